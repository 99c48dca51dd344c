//! Requests to `Saves` in a real session.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tickwork::prelude::*;
use tickwork::{SaveError, SaveOutcome, Saves};

use crate::game::Key;
use crate::lobby::{Lobby, Machine, Open, Settings, settings};
use crate::net::Conditions;

/// The ticks in which player 1 has held the button, which is what a guess gets wrong.
#[singleton]
#[derive(Clone, Default, Serialize, Deserialize)]
struct Steps(Vec<u64>);

#[singleton(transient)]
#[derive(Default)]
struct Disk {
    folder: PathBuf,
    outcomes: Vec<SaveOutcome>,
}

#[system(group = FixedStep)]
fn walk(steps: &mut Steps, input: &Input<Key>, time: &EcsTime, disk: &mut Disk, saves: &mut Saves) {
    if input.player(1).held(Key::Fire) {
        steps.0.push(time.tick());
        saves.save_to(disk.folder.join(time.tick().to_string()));
    }
}

#[system(group = Update)]
fn hear(disk: &mut Disk, outcomes: &mut EventReader<SaveOutcome>) {
    disk.outcomes.extend(outcomes.read());
}

fn game(folder: PathBuf) -> App {
    let disk = Disk { folder, outcomes: Vec::new() };
    App::builder().only(module_path!()).singleton(disk).build().unwrap()
}

fn open(lobby: &mut Lobby, test: &str, me: u8, settings: Settings, open: Open) {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("netplay/{test}-{me}"));
    _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    lobby.open_with(game(folder), me, settings, open);
    lobby.run(1);
}

fn pair(test: &str) -> Lobby {
    let mut lobby = Lobby::new(1, Conditions::GOOD);
    for me in 0..2 {
        let settings = settings(me, 0..2).open_player(2).max_spectators(1);
        open(&mut lobby, test, me, settings, Settings::connect);
    }
    lobby.run_until(Machine::has_started);
    lobby.run(20);
    lobby
}

fn disk(machine: &Machine) -> &Disk {
    machine.app.world().singleton()
}

fn steps(app: &App) -> &[u64] {
    &app.world().singleton::<Steps>().0
}

fn loaded(path: &Path) -> App {
    let mut app = game(PathBuf::new());
    app.load_from(path).unwrap();
    app
}

/// Waits for the disk, and lets the frames hear of it.
fn finish_writing(lobby: &mut Lobby) {
    lobby.machines.values_mut().for_each(|machine| machine.app.wait_for_saves());
    lobby.run(2);
}

fn hold(lobby: &mut Lobby, is_held: bool, frames: u32) {
    lobby.at(1).controls(1).set_held(Key::Fire, is_held);
    lobby.run(frames);
}

#[test]
fn players_joiners_and_spectators_write_the_same_saves_each_once() {
    let mut lobby = pair("same");
    open(&mut lobby, "same", 2, settings(2, 0..3), Settings::join);
    open(&mut lobby, "same", 3, settings(3, 0..2).open_player(2), Settings::spectate);
    lobby.run_until(Machine::has_started);
    lobby.run(30);
    for _ in 0..3 {
        hold(&mut lobby, true, 3);
        hold(&mut lobby, false, 9);
    }
    lobby.run(60);
    finish_writing(&mut lobby);

    let truth = steps(&lobby.at(1).app).to_vec();
    assert!(truth.len() >= 6);
    let mut checksums = Vec::new();
    for machine in lobby.machines.values() {
        let path = |tick: &u64| disk(machine).folder.join(tick.to_string());
        let saved: Vec<_> = truth.iter().map(|tick| SaveOutcome::Saved(path(tick))).collect();
        assert_eq!(disk(machine).outcomes, saved);
        assert_eq!(fs::read_dir(&disk(machine).folder).unwrap().count(), truth.len());
        let apps: Vec<_> = truth.iter().map(|tick| loaded(&path(tick))).collect();
        for (index, app) in apps.iter().enumerate() {
            assert_eq!(steps(app), &truth[..=index]);
        }
        checksums.push(apps.iter().map(|app| app.checksum().unwrap()).collect::<Vec<_>>());
    }
    assert!(checksums.iter().all(|sums| *sums == checksums[0]));
}

#[test]
fn a_player_s_save_holds_the_corrected_state_and_a_load_is_refused() {
    let mut lobby = pair("player");
    hold(&mut lobby, true, 3);
    let path = disk(lobby.at(0)).folder.join("menu");
    let saves = lobby.at(0).app.world_mut().singleton_mut::<Saves>();
    saves.save_to(&path);
    saves.load_from(&path);
    lobby.run(1);
    let (tick, guessed) = (lobby.at(0).tick(), steps(&lobby.at(0).app).to_vec());
    hold(&mut lobby, false, 30);
    finish_writing(&mut lobby);

    let mut truth = steps(&lobby.at(1).app).to_vec();
    truth.retain(|&step| step <= tick);
    assert_ne!(guessed, truth);
    assert_eq!(steps(&loaded(&path)), truth);
    let refusal = SaveOutcome::NotLoaded(path, SaveError::InSession);
    assert!(disk(lobby.at(0)).outcomes.contains(&refusal));
    assert_eq!(lobby.errors(), []);
}

#[test]
fn a_disconnection_drops_the_guessed_requests_and_lets_the_player_save_and_load() {
    let mut lobby = pair("ended");
    hold(&mut lobby, true, 15);
    lobby.kill(0);
    lobby.run(20);
    let path = disk(lobby.at(1)).folder.join("menu");
    lobby.at(1).app.world_mut().singleton_mut::<Saves>().save_to(&path);
    let guessed = steps(&lobby.at(1).app).len();
    lobby.run_until(|machine| machine.error.is_some());
    lobby.at(1).app.world_mut().singleton_mut::<Saves>().load_from(&path);
    lobby.run(2);

    let machine = lobby.at(1);
    let truth = steps(&machine.app);
    assert!(truth.len() < guessed);
    assert_eq!(truth.last(), Some(&machine.session.confirmed_tick()));
    let saved =
        truth.iter().map(|it| SaveOutcome::Saved(disk(machine).folder.join(it.to_string())));
    let last = [SaveOutcome::Saved(path.clone()), SaveOutcome::Loaded(path)];
    assert_eq!(disk(machine).outcomes, saved.chain(last).collect::<Vec<_>>());
}
