//! A system asks for a save or a load.

use std::path::{Path, PathBuf};
use std::sync::mpsc;

use tickwork::prelude::*;
use tickwork::{AppBuilder, SaveOutcome, Saves};

use crate::files::folder;

#[singleton(manual, transient)]
struct Slot(PathBuf);

#[system(group = FixedStep)]
fn save_at_2(time: &EcsTime, slot: &mut Slot, saves: &mut Saves) {
    if time.tick() == 2 {
        saves.save_to(&slot.0);
    }
}

#[system(group = FixedStep)]
fn load_at_5(time: &EcsTime, slot: &mut Slot, saves: &mut Saves) {
    if time.tick() == 5 {
        saves.load_from(&slot.0);
    }
}

#[system(group = Startup)]
fn resume(slot: &Slot, saves: &mut Saves) {
    saves.load_from(&slot.0);
}

#[system(group = Shutdown)]
fn quit(slot: &Slot, saves: &mut Saves) {
    saves.save_to(&slot.0);
}

fn builder<L: tickwork::SystemList>(path: &Path) -> AppBuilder {
    App::builder().systems::<L>().singleton(Slot(path.to_owned()))
}

fn outcomes(app: &mut App) -> Vec<SaveOutcome> {
    app.wait_for_saves();
    app.world_mut().events().read().collect()
}

fn listening(builder: AppBuilder) -> App {
    let mut app = builder.build().unwrap();
    assert_eq!(outcomes(&mut app), []);
    app
}

fn tick(app: &App) -> u64 {
    app.world().singleton::<EcsTime>().tick()
}

#[test]
fn a_request_is_met_at_the_end_of_its_frame() {
    let path = folder("frame").join("slot.sav");
    let mut app = listening(builder::<(save_at_2, load_at_5)>(&path));
    assert_eq!(app.tick_fixed(0.05).ticks(), 3);
    assert_eq!(outcomes(&mut app), [SaveOutcome::Saved(path.clone())]);

    app.begin_frame(0.05);
    app.step(3);
    assert_eq!((tick(&app), outcomes(&mut app)), (6, vec![]));
    app.end_frame();
    assert_eq!((tick(&app), outcomes(&mut app)), (3, vec![SaveOutcome::Loaded(path)]));
}

#[test]
fn on_a_server_without_frames_it_is_met_at_the_end_of_its_tick() {
    let path = folder("server").join("slot.sav");
    let mut app = listening(builder::<(save_at_2, load_at_5)>(&path));
    app.step(6);
    assert_eq!(tick(&app), 3, "five ticks, back to 2, and one more");
    assert_eq!(outcomes(&mut app), [SaveOutcome::Saved(path.clone()), SaveOutcome::Loaded(path)]);
}

#[test]
fn a_replay_does_not_ask_again_and_the_sync_test_has_no_complaint() {
    let path = folder("replay").join("slot.sav");
    let mut app = listening(builder::<save_at_2>(&path));
    let start = app.snapshot().unwrap();
    app.step(3);
    app.restore(&start).unwrap();
    app.step(3);
    assert_eq!(outcomes(&mut app).len(), 1);

    let mut app = listening(builder::<(save_at_2, load_at_5)>(&path).sync_test());
    for _ in 0..6 {
        app.tick_fixed(1.0 / 60.0);
    }
    assert_eq!((tick(&app), outcomes(&mut app).len()), (3, 2));
}

#[test]
fn a_game_can_save_as_it_ends_and_load_as_it_starts() {
    let path = folder("resume").join("slot.sav");
    builder::<quit>(&path).build().unwrap().step(9);
    assert_eq!(tick(&builder::<resume>(&path).build().unwrap()), 9);
}

#[test]
fn a_failure_goes_to_its_reader_or_else_to_on_error() {
    let (path, (sender, errors)) = (folder("unheard").join("slot.sav"), mpsc::channel());
    let reporting = || {
        let sender = sender.clone();
        builder::<load_at_5>(&path).on_error(move |error| sender.send(error).unwrap())
    };
    let mut app = listening(reporting());
    app.step(6);
    assert!(matches!(outcomes(&mut app)[..], [SaveOutcome::NotLoaded(..)]));
    assert_eq!((tick(&app), errors.try_iter().count()), (6, 0));

    reporting().build().unwrap().step(6);
    let error = errors.try_recv().unwrap();
    assert_eq!((error.system(), error.tick()), ("Saves", 5));
    assert!(error.message().contains("slot.sav"));
}
