//! Orders: when they arrive, who is said to have sent them, and which are refused.

use serde::{Deserialize, Serialize};
use tickwork::netplay::SendError;
use tickwork::prelude::*;

use crate::game::{Destroy, Note, Shot, game};
use crate::lobby::{Lobby, Machine, Settings, settings};
use crate::net::Conditions;

#[test]
fn a_local_order_takes_effect_after_the_input_delay_and_on_that_tick_everywhere() {
    for (delay, prediction) in [(0, 8), (2, 8), (16, 32), (12, 0)] {
        let mut lobby = Lobby::playing(2, |s| s.input_delay(delay).max_prediction(prediction));
        let due = lobby.at(0).tick() + u64::from(delay) + 1;
        lobby.at(0).send_note(0, Vec::new()).unwrap();
        while lobby.at(0).tick() < due {
            assert!(lobby.at(0).ledger().notes.next.is_empty());
            lobby.run(1);
        }
        assert_eq!(lobby.at(0).ledger().note_ticks.0, due);
        lobby.settle();
        assert_eq!(lobby.at(1).ledger().note_ticks, (due, due));
    }
}

#[test]
fn each_reader_gets_each_order_once_and_in_order_through_a_bad_network() {
    let mut lobby = Lobby::new(3, Conditions::BAD);
    for me in 0..3 {
        let app = if me == 0 { game().sync_test() } else { game() }.build().unwrap();
        lobby.open_with(app, me, settings(me, 0..3), Settings::connect);
    }
    let (mut dice, mut bytes) = (fastrand::Rng::with_seed(3), 0);
    for frame in 0..300 {
        let me = dice.u8(..3);
        let len = if frame % 50 == 7 { 16_000 } else { dice.usize(..200) };
        let padding: Vec<_> = (0..len).map(|_| dice.u8(..)).collect();
        bytes += padding.iter().map(|&byte| u64::from(byte)).sum::<u64>();
        lobby.at(me).send_note(me, padding).unwrap();
        lobby.run(1);
    }
    lobby.settle();
    for machine in lobby.machines.values() {
        assert_eq!(machine.ledger().notes.bytes, bytes);
        assert_eq!(machine.screen().notes, machine.ledger().notes);
    }
}

#[test]
fn the_stamp_is_the_sender_whatever_the_order_says() {
    let mut lobby = Lobby::playing(2, |settings| settings);
    let forged = Note { player: 1, machine: 77, serial: 0, padding: Vec::new() };
    assert!(matches!(
        lobby.at(0).session.send(1, forged.clone()),
        Err(SendError::NotLocal { player: 1, .. })
    ));

    lobby.at(1).app.world_mut().events::<Note>();
    lobby.at(0).session.send(0, forged.clone()).unwrap();
    lobby.run(30);
    let stamps = |world: &mut World| -> Vec<_> {
        world.events::<Note>().read_with_player().map(|(player, _)| player).collect()
    };
    assert_eq!(stamps(lobby.at(1).app.world_mut()), [Some(0)]);

    let mut offline = World::new();
    offline.send(forged);
    assert_eq!(stamps(&mut offline), [None]);
}

#[test]
fn two_players_at_one_machine_have_their_own_stamps() {
    let mut lobby = Lobby::new(1, Conditions::GOOD);
    lobby.open(0, settings(0, [0, 1]).local_player(2), Settings::connect);
    lobby.open(1, settings(1, [0, 1]).remote_player(2, 0), Settings::connect);
    for player in [2, 0, 2] {
        lobby.at(0).send_note(player, Vec::new()).unwrap();
        lobby.run(30);
    }
    lobby.settle();
}

#[derive(Event, Clone, Serialize, Deserialize)]
#[event(input)]
struct Blob(Vec<u8>);

#[derive(Event, Clone, Serialize, Deserialize)]
#[event(input)]
struct OneWay(
    #[serde(skip_serializing)]
    #[checksum(skip)]
    u8,
    u8,
);

#[test]
fn an_order_that_is_too_large_undeclared_or_unreadable_is_refused() {
    let mut lobby = Lobby::playing(2, |settings| settings.orders::<Blob>().orders::<OneWay>());
    lobby.at(1).app.world_mut().events::<Blob>();
    let session = &mut lobby.at(0).session;
    session.send(0, Blob(vec![200; 16 * 1024])).unwrap();
    let error = session.send(0, Blob(vec![200; 16 * 1024 + 1])).unwrap_err().to_string();
    assert!(error.starts_with("this `Blob` has 16388 bytes, and the limit is 16 KiB"), "{error}");
    assert!(matches!(session.send(0, OneWay(1, 2)), Err(SendError::Unreadable { .. })));
    lobby.settle();
    assert!(
        lobby
            .at(1)
            .app
            .world_mut()
            .events::<Blob>()
            .read()
            .map(|blob| blob.0)
            .eq([vec![200; 16 * 1024]])
    );

    let error =
        Lobby::playing(2, |settings| settings).at(0).session.send(0, Blob(Vec::new())).unwrap_err();
    assert!(error.to_string().contains("declare it with `orders::<Blob>()`"), "{error}");
}

#[test]
fn a_flood_is_refused_and_all_that_was_accepted_arrives() {
    for len in [0, 16_000] {
        let mut lobby = Lobby::playing(3, |settings| settings);
        lobby.net.wires().conditions.loss = 0.1;
        for _ in 0..2 {
            let refusal = (0..5_000).find_map(|_| lobby.at(0).send_note(0, vec![1; len]).err());
            assert_eq!(refusal, Some(SendError::Flood));
            lobby.at(1).send_note(1, vec![1; len]).unwrap();
            lobby.settle();
        }
        assert!(lobby.at(0).notes_sent >= 32);
    }
}

fn shots(machine: &mut Machine) -> Vec<(Entity, u8)> {
    let query = machine.app.world_mut().query::<(Entity, &Shot)>();
    query.map(|(entity, shot)| (entity, shot.player)).collect()
}

#[test]
fn an_order_cannot_name_an_id_that_a_rollback_may_give_to_another_entity() {
    let mut lobby = Lobby::playing(2, |settings| settings.input_delay(0));
    // The second round reuses the indices of the first.
    for _ in 0..2 {
        lobby.at(1).tap(1);
        lobby.run(2);
        lobby.at(0).tap(0);
        lobby.run(1);
        let [(predicted, 0)] = shots(lobby.at(0))[..] else {
            panic!("player 1's shot is known already")
        };
        assert!(!lobby.at(0).session.is_confirmed(predicted));
        let refusal = lobby.at(0).session.send(0, Destroy(vec![predicted]));
        assert!(
            matches!(refusal, Err(SendError::Unconfirmed { entity, .. }) if entity == predicted)
        );

        lobby.run(12);
        let [(theirs, 1), (ours, 0)] = shots(lobby.at(0))[..] else { panic!() };
        assert_eq!(theirs, predicted);
        assert!(lobby.at(0).session.is_confirmed(ours));
        lobby.at(0).session.send(0, Destroy(vec![ours])).unwrap();
        lobby.run(12);
        assert_eq!(shots(lobby.at(1)), [(theirs, 1)]);
        // An entity that is dead for certain can be named, since its id is never used again.
        lobby.at(0).session.send(0, Destroy(vec![ours])).unwrap();
        lobby.run(60);
    }
    let display = lobby.at(0).app.world_mut().spawn_display(LocalTransform::IDENTITY);
    let error = lobby.at(0).session.send(0, Destroy(vec![display])).unwrap_err().to_string();
    assert!(error.contains("which only this machine has"), "{error}");
}

#[test]
fn a_session_that_is_joining_or_has_ended_takes_no_order() {
    let mut lobby = Lobby::playing(2, |settings| settings);
    lobby.open(2, settings(2, 0..3), Settings::join);
    assert_eq!(lobby.at(2).send_note(2, Vec::new()), Err(SendError::NotPlaying));
    lobby.machines.remove(&1);
    lobby.run_until(|_| false);
    assert_eq!(lobby.at(0).send_note(0, Vec::new()), Err(SendError::NotPlaying));
}
