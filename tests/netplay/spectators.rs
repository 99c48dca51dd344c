//! Spectators, who see only confirmed ticks and hold nobody up.

use tickwork::netplay::{SessionError, SessionEvent};
use tickwork::prelude::*;

use crate::game::game;
use crate::lobby::{Lobby, Settings, settings};
use crate::net::Conditions;

const SPECTATOR: u8 = 9;

fn watched(players: u8) -> Lobby {
    let mut lobby = Lobby::playing(players, |settings| settings.max_spectators(1));
    lobby.open(SPECTATOR, settings(SPECTATOR, 0..players), Settings::spectate);
    lobby
}

#[test]
fn a_spectator_joins_in_mid_match_and_runs_each_confirmed_tick_once() {
    let mut lobby = watched(2);
    lobby.net.wires().conditions = Conditions::BAD;
    for frame in 0..300 {
        let me = u8::from(frame % 2 == 0);
        lobby.at(me).tap(me);
        lobby.at(me).send_note(me, vec![1]).unwrap();
        // What the spectator presses moves no player.
        lobby.at(SPECTATOR).tap(0);
        lobby.run(1);
        let confirmed =
            lobby.at(0).session.confirmed_tick().max(lobby.at(1).session.confirmed_tick());
        let spectator = lobby.at(SPECTATOR);
        assert!(
            spectator.tick() == spectator.session.confirmed_tick() && spectator.tick() <= confirmed
        );
    }
    lobby.settle();
    assert!(lobby.at(0).screen().replays > 0);
    assert_eq!(lobby.at(SPECTATOR).screen().replays, 0);
    assert_eq!(lobby.at(SPECTATOR).session.players(), [0, 1]);
}

#[test]
fn a_spectator_that_is_slow_paused_or_gone_never_holds_up_the_players() {
    let troubles: [fn(&mut Lobby); 3] = [
        |lobby| lobby.at(SPECTATOR).time().set_paused(true),
        |lobby| lobby.kill(SPECTATOR),
        |lobby| lobby.net.wires().cuts = vec![(0, SPECTATOR), (1, SPECTATOR)],
    ];
    for trouble in troubles {
        let mut lobby = watched(2);
        for frame in 0..300 {
            if frame == 60 {
                trouble(&mut lobby);
            }
            lobby.run(1);
            assert!(lobby.at(0).session.stats().predicted_ticks() < 6, "frame {frame}");
        }
        assert!(lobby.at(0).tick() >= 290 && lobby.at(0).ledger().changes.is_empty());
    }
}

#[test]
fn a_spectator_catches_up_after_a_pause_and_then_runs_evenly() {
    let mut lobby = watched(2);
    lobby.run(60);
    lobby.at(SPECTATOR).time().set_paused(true);
    lobby.run(400);
    assert!(lobby.at(SPECTATOR).tick() < 100);
    lobby.at(SPECTATOR).time().set_paused(false);
    lobby.run(30);
    for _ in 0..30 {
        let before = lobby.at(SPECTATOR).tick();
        lobby.run(1);
        assert_eq!(lobby.at(SPECTATOR).tick(), before + 1);
    }
    assert!(lobby.at(0).tick() - lobby.at(SPECTATOR).tick() < 30);
}

#[test]
fn a_spectator_follows_the_new_host_and_ends_with_the_match() {
    let mut lobby = watched(3);
    lobby.run(90);
    lobby.kill(0);
    lobby.run(150);
    lobby.settle();
    let loads = lobby
        .at(SPECTATOR)
        .events
        .iter()
        .filter(|event| matches!(event, SessionEvent::Loaded { .. }));
    assert_eq!(loads.count(), 2);
    assert_eq!(lobby.at(SPECTATOR).session.players(), [1, 2]);

    lobby.machines.retain(|&address, _| address == SPECTATOR);
    lobby.run(10);
    assert!(lobby.at(SPECTATOR).session.is_over() && lobby.errors().is_empty());
}

#[test]
fn a_spectators_session_ends_with_no_error_if_the_players_say_goodbye_and_with_one_if_they_crash() {
    for (players, going, frames) in [(2, 0..1, 10), (2, 1..2, 10), (3, 0..3, 300)] {
        for crashes in [false, true] {
            let mut lobby = watched(players);
            lobby.settle();
            for me in going.clone() {
                if crashes { lobby.kill(me) } else { drop(lobby.machines.remove(&me)) }
            }
            lobby.run(if crashes { 400 } else { frames });
            let spectator = lobby.at(SPECTATOR);
            let ends = spectator.events.iter().filter(|it| **it == SessionEvent::MatchOver).count();
            assert_eq!((spectator.session.is_over(), ends), (true, usize::from(!crashes)));
            assert_eq!(spectator.error.is_some(), crashes);
            assert!(matches!(spectator.error, None | Some(SessionError::Disconnected { .. })));
        }
    }
}

#[test]
fn spectators_beyond_the_limit_are_refused_and_there_is_room_for_none_at_first() {
    let mut closed = Lobby::playing(2, |settings| settings);
    let mut full = watched(2);
    full.run(30);
    for lobby in [&mut closed, &mut full] {
        lobby.open(8, settings(8, 0..2), Settings::spectate);
        lobby.run(30);
        assert!(
            lobby.at(8).message().contains("raise `max_spectators`"),
            "{}",
            lobby.at(8).message()
        );
        assert_eq!(lobby.errors().len(), 1);
    }
}

#[test]
fn a_large_save_crosses_a_bad_network_unless_it_is_beyond_the_limit() {
    #[derive(Component, Clone, serde::Serialize, serde::Deserialize)]
    struct Map(String);

    let mut lobby = Lobby::new(4, Conditions::BAD);
    let mut host = game().build().unwrap();
    host.world_mut().spawn(Map("wide".repeat(150_000)));
    lobby.open_with(host, 0, settings(0, [0]).max_spectators(2), Settings::connect);
    for (address, limit) in [(8, 100_000), (SPECTATOR, 1_000_000)] {
        let app = game().loadable::<Map>().save_limit(limit).build().unwrap();
        lobby.open_with(app, address, settings(address, [0]), Settings::spectate);
    }
    lobby.finish();
    assert!(lobby.at(8).message().contains("`save_limit` is 100000"), "{}", lobby.at(8).message());
    assert_eq!(lobby.errors().len(), 1);
}

#[test]
fn a_spectator_needs_the_address_of_only_one_player_who_need_not_be_the_host() {
    let mut lobby = Lobby::new(1, Conditions::GOOD);
    for me in 0..3 {
        lobby.open(me, settings(me, 0..3).max_spectators(usize::from(me == 2)), Settings::connect);
    }
    lobby.net.wires().cuts = vec![(0, SPECTATOR), (SPECTATOR, 0)];
    lobby.open(SPECTATOR, settings(SPECTATOR, [2]), Settings::spectate);
    lobby.at(1).send_note(1, vec![1; 9_000]).unwrap();
    lobby.settle();
    lobby.machines.remove(&0);
    lobby.run(60);
    lobby.settle();
    assert_eq!(lobby.at(SPECTATOR).session.players(), [1, 2]);
}
