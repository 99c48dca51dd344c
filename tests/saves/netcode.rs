//! Requests to `Saves` under netcode of the game's own, which predicts ticks and rolls them back.

use std::fs;
use std::path::{Path, PathBuf};

use fastrand::Rng;
use serde::{Deserialize, Serialize};
use tickwork::prelude::*;
use tickwork::{AppBuilder, PlayerInput, SaveError, SaveOutcome, Saves, Snapshot};

use crate::files::folder;

#[derive(Action, Clone, Copy)]
enum Key {
    Save,
}

/// The input of each tick so far.
#[singleton]
#[derive(Clone, Default, Serialize, Deserialize)]
struct Inputs(Vec<bool>);

#[singleton(manual, transient)]
struct Folder(PathBuf);

/// The file that the next Update saves to.
#[singleton(transient)]
#[derive(Default)]
struct Menu(Option<PathBuf>);

#[system(group = FixedStep)]
fn checkpoint(input: &Input<Key>, inputs: &mut Inputs, folder: &mut Folder, saves: &mut Saves) {
    inputs.0.push(input.held(Key::Save));
    if input.held(Key::Save) {
        saves.save_to(folder.0.join(format!("tick-{}", inputs.0.len())));
    }
}

#[system(group = Update)]
fn menu(world: &mut World) {
    if let Some(path) = world.singleton_mut::<Menu>().0.take() {
        world.singleton_mut::<Saves>().save_to(path);
    }
}

fn game(folder: &Path) -> AppBuilder {
    App::builder().only(module_path!()).singleton(Folder(folder.to_owned()))
}

fn listening(builder: AppBuilder) -> App {
    let mut app = builder.build().unwrap();
    assert_eq!(outcomes(&mut app), []);
    app
}

fn outcomes(app: &mut App) -> Vec<SaveOutcome> {
    app.wait_for_saves();
    app.world_mut().events().read().collect()
}

fn run(app: &mut App, inputs: &[bool]) {
    for &held in inputs {
        let mut input = PlayerInput::default();
        input.set_held(Key::Save, held);
        app.world_mut().singleton_mut::<Input<Key>>().set_next_tick(input);
        app.step(1);
    }
}

/// One frame, which goes back to `from` if there is one, and then runs a tick on each input.
fn frame(app: &mut App, confirmed: u64, from: Option<&Snapshot>, inputs: &[bool]) {
    app.begin_frame(0.0);
    app.set_confirmed_tick(confirmed);
    if let Some(snapshot) = from {
        app.restore(snapshot).unwrap();
    }
    run(app, inputs);
    app.end_frame();
}

fn saved_inputs(path: &Path) -> Vec<bool> {
    let mut app = game(Path::new("")).build().unwrap();
    app.load_from(path).unwrap();
    app.world().singleton::<Inputs>().0.clone()
}

fn click(app: &mut App, path: &Path) {
    app.world_mut().singleton_mut::<Menu>().0 = Some(path.to_owned());
}

#[test]
fn under_random_rollbacks_each_true_request_is_served_once_with_a_true_state() {
    const TICKS: usize = 24;
    for seed in 0..12 {
        let (folder, mut rng) = (folder("netcode-random"), Rng::with_seed(seed));
        let truth: Vec<_> = (0..TICKS).map(|_| rng.u8(..4) == 0).collect();
        let builder = game(&folder);
        let mut app = listening(if seed % 3 == 0 { builder.sync_test_saves() } else { builder });
        let (mut confirmed, mut at_confirmed) = (0, app.snapshot().unwrap());
        let (mut clicks, mut heard) = (Vec::new(), Vec::new());
        while confirmed < TICKS {
            app.begin_frame(0.0);
            app.set_confirmed_tick(confirmed as u64);
            app.restore(&at_confirmed).unwrap();
            let known = TICKS.min(confirmed + rng.usize(..4));
            run(&mut app, &truth[confirmed..known]);
            (confirmed, at_confirmed) = (known, app.snapshot().unwrap());
            let guessed = rng.usize(..6).min(TICKS - known);
            run(&mut app, &(0..guessed).map(|_| rng.bool()).collect::<Vec<_>>());
            app.set_confirmed_tick(confirmed as u64);
            if rng.u8(..4) == 0 {
                clicks.push((folder.join(format!("menu-{}", clicks.len())), known + guessed));
                click(&mut app, &clicks.last().unwrap().0);
            }
            app.end_frame();
            heard.extend(outcomes(&mut app));
        }

        let asking = (1..=TICKS).filter(|tick| truth[tick - 1]);
        let mut expected: Vec<_> =
            asking.map(|it| (folder.join(format!("tick-{it}")), it)).collect();
        expected.extend(clicks);
        assert_eq!(fs::read_dir(&folder).unwrap().count(), expected.len(), "seed {seed}");
        assert_eq!(heard.len(), expected.len(), "seed {seed}");
        for (path, tick) in expected {
            assert_eq!(saved_inputs(&path), truth[..tick], "seed {seed}, {path:?}");
            assert!(heard.contains(&SaveOutcome::Saved(path)));
        }
    }
}

#[test]
fn without_confirmations_a_replay_is_served_only_what_it_asks_for_the_first_time() {
    let folder = folder("netcode-unconfirmed");
    let mut app = listening(game(&folder));
    let start = app.snapshot().unwrap();
    run(&mut app, &[false, true]);
    app.restore(&start).unwrap();
    run(&mut app, &[true, true]);
    let saved = ["tick-2", "tick-1"].map(|name| SaveOutcome::Saved(folder.join(name)));
    assert_eq!(outcomes(&mut app), saved);
}

#[test]
fn after_a_restore_to_a_checkpoint_the_same_tick_saves_again() {
    let folder = folder("netcode-checkpoint");
    let mut app = listening(game(&folder));
    let start = app.snapshot().unwrap();
    run(&mut app, &[false, true]);
    app.restore(&start).unwrap();
    app.end_frame();
    run(&mut app, &[true, true]);
    app.wait_for_saves();
    assert_eq!(saved_inputs(&folder.join("tick-2")), [true, true]);
}

#[test]
fn when_netcode_stops_the_predictions_that_it_leaves_are_served() {
    let folder = folder("netcode-stops");
    let mut app = listening(game(&folder));
    frame(&mut app, 0, None, &[true, false]);
    let kept = app.snapshot().unwrap();
    click(&mut app, &folder.join("menu"));
    frame(&mut app, 0, None, &[true]);
    frame(&mut app, 0, Some(&kept), &[]);
    assert_eq!(outcomes(&mut app), []);

    app.end_frame();
    let saved = ["tick-1", "menu"].map(|name| SaveOutcome::Saved(folder.join(name)));
    assert_eq!(outcomes(&mut app), saved);
    assert_eq!(saved_inputs(&folder.join("tick-1")), [true]);
    assert_eq!(saved_inputs(&folder.join("menu")), [true, false]);
}

#[test]
fn an_app_that_ends_or_loads_writes_the_player_s_save_and_none_of_an_unconfirmed_tick() {
    let endings: [fn(&mut App, &[u8]); 2] =
        [|app, _| app.shutdown(), |app, other| app.load(other).unwrap()];
    for end in endings {
        let folder = folder("netcode-ends");
        let mut app = listening(game(&folder));
        let other = app.save().unwrap();
        click(&mut app, &folder.join("menu"));
        frame(&mut app, 0, None, &[false, true]);
        end(&mut app, &other);
        app.step(3);
        assert_eq!(outcomes(&mut app), [SaveOutcome::Saved(folder.join("menu"))]);
        assert_eq!(saved_inputs(&folder.join("menu")), [false, true]);
    }
}

#[test]
fn a_save_outlasts_a_load_by_netcode_and_holds_the_corrected_state() {
    let folder = folder("netcode-loads");
    let mut server = game(&folder).build().unwrap();
    run(&mut server, &[false, false]);
    let mut app = listening(game(&folder));
    click(&mut app, &folder.join("menu"));
    frame(&mut app, 0, None, &[false, true]);

    app.begin_frame(0.0);
    app.set_confirmed_tick(0);
    app.load(&server.save().unwrap()).unwrap();
    app.set_confirmed_tick(2);
    app.end_frame();
    assert_eq!(outcomes(&mut app), [SaveOutcome::Saved(folder.join("menu"))]);
    assert_eq!(saved_inputs(&folder.join("menu")), [false, false]);
}

#[test]
fn a_load_is_refused_while_netcode_runs_the_frames() {
    let path = folder("netcode-refuses").join("slot.sav");
    let mut app = listening(game(Path::new("")));
    app.save_to(&path).unwrap();
    app.world_mut().singleton_mut::<Saves>().load_from(&path);
    frame(&mut app, 1, None, &[false]);
    assert_eq!(outcomes(&mut app), [SaveOutcome::NotLoaded(path.clone(), SaveError::InSession)]);
    assert_eq!(app.world().singleton::<Inputs>().0, [false]);

    app.world_mut().singleton_mut::<Saves>().load_from(&path);
    app.end_frame();
    assert_eq!(outcomes(&mut app), [SaveOutcome::Loaded(path)]);
}

#[test]
fn a_failure_that_panics_does_not_cost_a_later_request_its_file() {
    let folder = folder("netcode-panics");
    let mut app = game(&folder).build().unwrap();
    app.world_mut().singleton_mut::<Saves>().save_to(folder.join("missing/slot.sav"));
    click(&mut app, &folder.join("menu"));
    let frame = || {
        app.end_frame();
        app.wait_for_saves();
    };
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(frame)).unwrap_err();
    drop(app);
    assert!(folder.join("menu").exists());
}
