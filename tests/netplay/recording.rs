//! What an app records while a session runs it.

use tickwork::netplay::SessionEvent;
use tickwork::prelude::*;
use tickwork::replay::{Recording, Replay};

use crate::game::{Key, Ledger, game};
use crate::lobby::{Lobby, Machine, Open, Settings, settings};
use crate::net::Conditions;

fn open(lobby: &mut Lobby, address: u8, players: u8, open: Open) {
    let app = game().record_save_period(std::time::Duration::from_secs(1)).build().unwrap();
    let settings = settings(address, 0..players).input_delay(0).open_player(2).max_spectators(1);
    lobby.open_with(app, address, settings, open);
}

/// Everyone acts, so that most predictions are wrong. No recording may ever hold a predicted tick.
fn play(lobby: &mut Lobby, frames: u32) {
    for frame in 0..frames {
        for (&me, machine) in lobby.machines.range_mut(..3).filter(|it| it.1.has_started()) {
            machine.controls(me).set_held(Key::Fire, (frame + u32::from(me)) % 9 < 4);
            if frame % 7 == u32::from(me) {
                machine.send_note(me, vec![me + 1]).unwrap();
            }
        }
        lobby.run(1);
        for machine in lobby.machines.values() {
            let recorded = machine.app.recording().unwrap().last_tick();
            assert!(recorded <= machine.session.confirmed_tick());
        }
    }
}

/// The machine's recording, through its file, in an app that has no session.
fn verified(app: &App) -> Replay {
    let recording = Recording::from_bytes(&app.recording().unwrap().to_bytes()).unwrap();
    let mut replay = Replay::new(game().build().unwrap(), recording).unwrap();
    replay.verify().unwrap();
    replay
}

#[test]
fn players_a_joiner_and_a_spectator_all_record_the_confirmed_match_with_its_orders() {
    let mut lobby = Lobby::new(3, Conditions::BAD);
    (0..2).for_each(|me| open(&mut lobby, me, 2, Settings::connect));
    play(&mut lobby, 120);
    open(&mut lobby, 2, 3, Settings::join);
    open(&mut lobby, 9, 2, Settings::spectate);
    lobby.run_until(Machine::has_started);
    play(&mut lobby, 90);
    let gone = lobby.machines.remove(&1).unwrap();
    play(&mut lobby, 150);
    lobby.settle();

    let tick =
        lobby.machines.values().map(|it| it.session.confirmed_tick()).min().unwrap() / 10 * 10;
    let checksum = lobby.at(0).session.checksums(tick).unwrap().total();
    let sent = [lobby.at(0).notes_sent, lobby.at(2).notes_sent];
    assert!(lobby.at(0).events.iter().any(|it| matches!(it, SessionEvent::RolledBack { .. })));
    for machine in lobby.machines.values() {
        let mut replay = verified(&machine.app);
        assert_eq!(replay.recording().last_tick(), machine.session.confirmed_tick());
        replay.seek(tick).unwrap();
        assert_eq!(replay.app().checksum().unwrap(), checksum);
        let Ledger { notes, changes, .. } = replay.app().world().singleton();
        assert_eq!((notes.faults, [notes.next[&0], notes.next[&2]]), (0, sent));
        let changes: Vec<_> = changes.iter().map(|&(_, player, joined)| (player, joined)).collect();
        assert_eq!(changes, [(2, true), (1, false)]);
    }
    assert_eq!(verified(&gone.app).recording().last_tick(), gone.session.confirmed_tick());
}

#[test]
fn a_recording_goes_on_after_its_session_has_been_dropped_or_has_ended() {
    let mut lobby = Lobby::new(1, Conditions::GOOD);
    (0..2).for_each(|me| open(&mut lobby, me, 2, Settings::connect));
    play(&mut lobby, 60);
    let Machine { app: dropped, session, .. } = lobby.machines.remove(&1).unwrap();
    assert!(dropped.world().singleton::<EcsTime>().tick() > session.confirmed_tick());
    drop(session);
    lobby.run_until(|_| false);
    let Machine { app: ended, .. } = lobby.machines.remove(&0).unwrap();

    for mut app in [dropped, ended] {
        let before = app.world().singleton::<EcsTime>().tick();
        app.step(5);
        let mut replay = verified(&app);
        assert_eq!(replay.recording().last_tick(), before + 5);
        (before - 10..=before + 5).for_each(|tick| replay.seek(tick).unwrap());
        assert_eq!(replay.app().checksum(), app.checksum());
    }
}
