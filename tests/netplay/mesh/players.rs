//! Players who leave, come back, and join late.

use std::time::Duration;

use tickwork::netplay::{Mismatch, PlayerEvent, SessionError, SessionEvent};
use tickwork::prelude::*;

use super::game::{Key, game};
use super::lobby::{Lobby, Machine, Settings, settings};
use super::net::Conditions;

/// Who has joined (`true`) or left, as the ticks of this machine heard it.
fn changes(machine: &Machine) -> Vec<(u8, bool)> {
    machine.ledger().changes.iter().map(|&(_, player, has_joined)| (player, has_joined)).collect()
}

#[test]
fn the_others_agree_on_the_tick_at_which_a_player_left_although_they_had_different_input() {
    let mut lobby = Lobby::playing(4, |settings| settings);
    lobby.at(3).controls(3).press(Key::Fire);
    lobby.run(10);
    // Player 3's last order and ticks reach only some of the others.
    lobby.net.wires().cuts = vec![(3, 0), (3, 1)];
    lobby.at(3).send_note(3, vec![5]).unwrap();
    lobby.run(6);
    lobby.kill(3);
    lobby.run(30);
    let confirmed = [0, 2].map(|at| lobby.at(at).session.confirmed_tick());
    assert!(confirmed[0] < confirmed[1]);
    lobby.settle();

    for machine in lobby.machines.values() {
        let ledger = machine.ledger();
        assert_eq!(ledger.changes, [(confirmed[1] + 1, 3, false)]);
        assert_eq!((ledger.notes.bytes, ledger.held[3], ledger.releases[3]), (5, false, 1));
        assert_eq!(machine.screen().changes, [PlayerEvent::Left(3)]);
        let is_told = |event: &&SessionEvent| matches!(event, SessionEvent::Left { player: 3, tick, .. } if *tick == confirmed[1] + 1);
        assert_eq!(machine.events.iter().filter(is_told).count(), 1);
        assert_eq!(machine.session.players(), [0, 1, 2]);
    }
}

#[test]
fn a_player_who_says_goodbye_is_not_waited_for_and_no_press_or_order_is_lost() {
    for (delay, prediction) in [(0, 8), (2, 8), (16, 32), (6, 0)] {
        let adjust =
            |s: Settings| s.input_delay(delay).max_prediction(prediction).timeout(Duration::MAX);
        let mut lobby = Lobby::playing(3, adjust);
        let (mut taps, mut last_tap) = (0, 0);
        for frame in 0..90 {
            if frame == 10 {
                lobby.machines.remove(&1);
            }
            let machine = lobby.at(0);
            if machine.tick() > last_tap {
                (taps, last_tap) = (taps + 1, machine.tick());
                machine.tap(0);
            }
            machine.send_note(0, Vec::new()).unwrap();
            lobby.run(1);
            assert!(lobby.at(0).tick() >= last_tap, "the game went back");
        }
        assert_eq!(changes(lobby.at(2)), [(1, false)]);
        lobby.settle();
        assert_eq!(lobby.at(2).ledger().presses[0], taps);
    }
}

#[test]
fn players_who_leave_while_the_others_are_agreeing_on_an_earlier_one_are_removed_too() {
    for frames_apart in [0, 2, 16, 20, 24, 28] {
        let mut lobby = Lobby::playing(4, |settings| settings);
        lobby.machines.remove(&0);
        lobby.run(frames_apart);
        lobby.kill(2);
        lobby.run(120);
        lobby.settle();
        assert_eq!(lobby.at(1).session.players(), [1, 3]);
    }
}

#[test]
fn the_last_player_gets_an_error_at_the_confirmed_tick_unless_they_may_play_alone() {
    let mut lobby = Lobby::playing(2, |settings| settings);
    lobby.kill(1);
    lobby.run(90);
    assert!(lobby.errors().is_empty());
    lobby.run(6);
    let machine = lobby.at(0);
    assert!(matches!(machine.error, Some(SessionError::Disconnected { player: 1, .. })));
    assert_eq!(machine.tick(), machine.session.confirmed_tick());

    let mut lobby = Lobby::playing(2, |settings| settings.min_players(1));
    lobby.kill(1);
    lobby.settle();
    lobby.open(1, settings(1, 0..2), Settings::join);
    lobby.settle();
    assert_eq!(changes(lobby.at(1)), [(1, false), (1, true)]);
}

#[test]
fn a_machine_that_can_send_but_not_receive_takes_nobody_with_it() {
    let mut lobby = Lobby::playing(4, |settings| settings);
    for from in 0..3 {
        lobby.net.wires().cuts.push((from, 3));
        lobby.run(5);
    }
    lobby.finish();
    assert!(matches!(lobby.errors()[..], [(3, SessionError::Disconnected { .. })]));
    assert_eq!(lobby.at(0).session.players(), [0, 1, 2]);
}

#[test]
fn a_machine_that_wakes_after_the_timeout_is_told_that_it_was_removed() {
    let mut lobby = Lobby::playing(3, |settings| settings);
    let asleep = lobby.machines.remove(&2).unwrap();
    lobby.run(200);
    lobby.machines.insert(2, asleep);
    lobby.at(2).frame(200.0 / 60.0);
    lobby.finish();
    assert_eq!(lobby.errors(), [(2, SessionError::Removed)]);
}

#[test]
fn an_interruption_or_a_pause_removes_nobody() {
    let mut lobby = Lobby::playing(3, |settings| settings);
    lobby.net.wires().isolate(2);
    lobby.run(60);
    assert!(matches!(lobby.at(0).events.last(), Some(SessionEvent::Interrupted { player: 2, .. })));
    lobby.net.wires().cuts.clear();
    lobby.run(10);
    assert!(
        lobby
            .at(0)
            .events
            .iter()
            .any(|event| matches!(event, SessionEvent::Resumed { player: 2, .. }))
    );

    // A player leaves during the pause, and the paused machine agrees to that too.
    lobby.at(1).time().set_paused(true);
    let paused_at = lobby.at(1).tick();
    lobby.run(200);
    lobby.machines.remove(&2);
    lobby.run(300);
    assert_eq!(lobby.at(1).tick(), paused_at);
    lobby.at(1).time().set_paused(false);
    lobby.settle();
    assert_eq!(changes(lobby.at(0)), [(2, false)]);
}

#[test]
fn a_player_rejoins_from_the_same_address_without_waiting_for_the_timeout() {
    let patient = |settings: Settings| settings.timeout(Duration::from_mins(1));
    let mut lobby = Lobby::playing(3, patient);
    lobby.net.wires().conditions = Conditions::BAD;
    lobby.kill(1);
    lobby.open(1, patient(settings(1, 0..3)), Settings::join);
    for _ in 0..400 {
        lobby.at(0).send_note(0, vec![1]).unwrap();
        lobby.run(1);
    }
    assert!(lobby.at(1).has_started());
    lobby.at(1).tap(1);
    lobby.at(1).send_note(1, vec![1]).unwrap();
    lobby.settle();
    assert_eq!(
        (changes(lobby.at(1)), lobby.at(2).ledger().presses[1]),
        (vec![(1, false), (1, true)], 1)
    );
}

#[test]
fn players_join_a_host_who_began_alone_and_outlast_them() {
    let open = |settings: Settings| settings.open_player(1).open_player(5);
    let mut lobby = Lobby::playing(1, open);
    lobby.run(33);
    lobby.open(1, open(settings(1, [0, 1])), Settings::join);
    lobby.settle();
    lobby.open(5, open(settings(5, [0, 1, 5])), Settings::join);
    lobby.settle();
    lobby.machines.remove(&0);
    lobby.at(5).tap(5);
    lobby.settle();
    assert_eq!(changes(lobby.at(5)), [(1, true), (5, true), (0, false)]);
    assert_eq!((lobby.at(1).session.players(), lobby.at(1).ledger().presses[5]), (vec![1, 5], 1));
}

#[test]
fn of_two_machines_that_want_one_place_only_one_gets_it() {
    let mut lobby = Lobby::playing(2, |settings| settings.open_player(2));
    // Each hears from another member first, and so asks another for admission.
    lobby.net.wires().cuts = vec![(0, 3), (1, 2)];
    lobby.open(2, settings(2, 0..3), Settings::join);
    lobby.open(3, settings(3, 0..2).local_player(2), Settings::join);
    lobby.run(60);
    lobby.net.wires().cuts.clear();
    lobby.finish();
    assert!(matches!(lobby.errors()[..], [(2 | 3, _)]), "{:?}", lobby.errors());
    assert_eq!(lobby.at(0).session.players(), [0, 1, 2]);
}

#[test]
fn a_machine_that_cannot_join_is_told_why_and_the_players_never_stop() {
    let impostor = || settings(7, [0]).local_player(1);
    let small = || Box::new(game().save_limit(100).build().unwrap());
    let plain = || Box::new(game().build().unwrap());
    for (app, address, theirs, cause) in [
        (plain(), 3, settings(3, [0, 1, 3]), "player 3 may not join from this address"),
        (plain(), 7, impostor(), "player 1 is still in the match"),
        (plain(), 2, settings(2, [0, 2]), "player 1 does not answer"),
        (plain(), 2, settings(2, 0..3).match_id(4), "none of its machines answers"),
        (plain(), 2, settings(2, 0..3).version("2"), &Mismatch::Version.to_string()),
        (small(), 2, settings(2, 0..3), "its save cannot be loaded"),
    ] {
        let mut lobby = Lobby::playing(2, |settings| settings.open_player(1).open_player(2));
        let before = lobby.at(0).tick();
        lobby.open_with(*app, address, theirs, Settings::join);
        lobby.run(320);
        assert!(lobby.at(address).message().contains(cause), "{}", lobby.at(address).message());
        // Keeping pace may take up to a tenth.
        assert!(lobby.at(0).tick() - before >= 288 && changes(lobby.at(0)).is_empty());
    }
}

#[test]
fn a_match_that_cannot_be_saved_or_whose_save_loses_state_says_so_to_the_joiner() {
    #[derive(Component, Clone)]
    struct Unsaved;

    #[derive(Component, Clone, serde::Serialize, serde::Deserialize)]
    struct Lossy(#[serde(serialize_with = "tickwork_tests::as_zero")] u8, u8);

    type Spawn = fn(&mut World) -> Entity;

    let spawns: [(Spawn, _); 2] = [
        (|world| world.spawn(Unsaved), "`Unsaved`"),
        (|world| world.spawn(Lossy(1, 1)), "another checksum"),
    ];
    for (spawn, cause) in spawns {
        let mut lobby = Lobby::new(1, Conditions::GOOD);
        let [mut host, guest] = [(); 2].map(|()| game().loadable::<Lossy>().build().unwrap());
        spawn(host.world_mut());
        lobby.open_with(host, 0, settings(0, [0]).open_player(1), Settings::connect);
        lobby.open_with(guest, 1, settings(1, [0, 1]), Settings::join);
        lobby.finish();
        assert!(lobby.at(1).message().contains(cause), "{}", lobby.at(1).message());
        assert_eq!(lobby.errors().len(), 1);
    }
}
