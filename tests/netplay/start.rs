//! Connecting, refusing, rematches, packets that do not belong, and the statistics.

use std::time::Duration;

use tickwork::netplay::{Mismatch, Session, SessionError, SessionEvent};
use tickwork::prelude::*;

use crate::game::{Destroy, Key, Note, game};
use crate::lobby::{Lobby, Machine, Open, STEP, Settings, settings};
use crate::net::{Conditions, Port};

#[test]
fn a_match_gives_the_checksums_of_the_same_game_offline() {
    let mut lobby = Lobby::playing(3, |settings| settings);
    let pressed_on = lobby.at(1).tick() + 3;
    lobby.at(1).tap(1);
    lobby.settle();

    let mut offline = game().build().unwrap();
    let checked = lobby.at(0).session.confirmed_tick() / 10 * 10;
    offline.step((pressed_on - 1).try_into().unwrap());
    let controls = offline.world_mut().singleton_mut::<Input<Key>>().player_mut(1);
    controls.press(Key::Fire);
    controls.release(Key::Fire);
    offline.step((checked + 1 - pressed_on).try_into().unwrap());
    assert_eq!(lobby.at(0).session.checksums(checked), Some(offline.checksums().unwrap()));
    assert_eq!(lobby.at(2).session.players(), [0, 1, 2]);
}

#[test]
fn wrong_settings_are_refused_with_their_cause() {
    #[derive(Event, Clone, serde::Serialize, serde::Deserialize)]
    struct Plain;

    let refusal = |settings: Settings, open: Open| {
        let port = Lobby::new(1, Conditions::GOOD).net.port(0);
        open(settings, &mut game().build().unwrap(), port).unwrap_err().to_string()
    };
    assert!(refusal(settings(0, [0, 2]), Settings::connect).starts_with("the players are [0, 2]"));
    assert!(
        refusal(settings(0, [0, 1, 1]), Settings::join).starts_with("the players are [0, 1, 1]")
    );
    assert!(refusal(settings(0, [0]), Settings::join).starts_with("there is no machine to ask"));
    assert!(refusal(settings(0, [1]), Settings::join).starts_with("no player is at this machine"));
    assert!(refusal(settings(0, [0, 1]), Settings::spectate).starts_with("a spectator has no"));
    let plain = settings(0, [0, 1]).orders::<Plain>();
    assert_eq!(
        refusal(plain, Settings::connect),
        "`Plain` is not an order; mark it `#[event(input)]`"
    );
    for (settings, cause) in [
        (settings(0, [0, 1]).input_delay(17), "`input_delay` is 17; use at most 16"),
        (settings(0, [0, 1]).max_prediction(33), "`max_prediction` is 33; use at most 32"),
        (settings(0, [0, 1]).players(2), "`players` is for a dedicated host"),
        (settings(0, [0, 1]).host(9), "a dedicated host needs no player's address"),
        (settings(0, []).host(9).players(0), "`players` is 0"),
        (settings(0, []), "no player is at this machine"),
    ] {
        assert!(refusal(settings, Settings::connect).starts_with(cause), "{cause}");
    }
    assert!(refusal(settings(0, [0]), Settings::referee).starts_with("a referee is the host"));
}

#[test]
fn every_machine_refuses_another_version_state_numbering_or_set_of_orders() {
    let bare = || Session::builder().remote_player(0, 0).remote_player(1, 1).local_player(2);
    let orders = |settings: Settings| settings.orders::<Destroy>().orders::<Note>();
    let swapped = Session::builder().remote_player(0, 0).local_player(1).remote_player(2, 1);
    for (ticks, odd, expected) in [
        (0, orders(bare()).version("2"), Mismatch::Version),
        (1, orders(bare()), Mismatch::State),
        (0, bare().orders::<Note>(), Mismatch::Orders),
        (0, orders(swapped), Mismatch::Players),
        (0, orders(bare()).local_player(3), Mismatch::Players),
    ] {
        let mut lobby = Lobby::new(2, Conditions::BAD);
        (0..2).for_each(|me| lobby.open(me, settings(me, 0..3), Settings::connect));
        let mut app = game().build().unwrap();
        app.step(ticks);
        lobby.open_with(app, 2, odd, Settings::connect);
        lobby.run_until(|_| false);
        for (_, error) in lobby.errors() {
            assert!(
                matches!(error, SessionError::Refused { mismatch, .. } if mismatch == expected),
                "{error}"
            );
        }
        assert_eq!(lobby.at(0).tick(), 0);
    }
}

#[test]
fn a_rematch_starts_whichever_machine_is_first_and_whatever_is_still_on_its_way() {
    for frames_apart in [0, 3, 40, 200] {
        let mut lobby = Lobby::playing(3, |settings| settings);
        lobby.net.wires().tape = Some(Vec::new());
        lobby.at(0).send_note(0, Vec::new()).unwrap();
        lobby.run(30);
        let old_packets = lobby.net.wires().tape.take().unwrap();
        for me in [2, 0, 1] {
            lobby.open(me, settings(me, 0..3), Settings::connect);
            lobby.run(frames_apart);
        }
        lobby.run_until(Machine::has_started);
        for (from, to, packet) in old_packets {
            lobby.net.wires().post(from, to, packet);
        }
        lobby.settle();
        assert!(
            lobby.at(1).ledger().notes.next.is_empty() && lobby.at(1).ledger().changes.is_empty()
        );
        assert!(lobby.at(1).session.stats().packets_rejected() >= 30);
    }
}

#[test]
fn a_machine_that_restarts_while_the_others_still_wait_takes_its_place_again() {
    for says_goodbye in [false, true] {
        let mut lobby = Lobby::new(1, Conditions::GOOD);
        (0..2).for_each(|me| lobby.open(me, settings(me, 0..3), Settings::connect));
        lobby.run(300);
        if !says_goodbye {
            lobby.kill(1);
        }
        lobby.open(1, settings(1, 0..3), Settings::connect);
        lobby.run(60);
        lobby.open(2, settings(2, 0..3), Settings::connect);
        lobby.settle();
        assert_eq!(lobby.at(0).session.players(), [0, 1, 2]);
    }
}

#[test]
fn machines_with_different_match_ids_never_meet() {
    let mut lobby = Lobby::new(1, Conditions::GOOD);
    (0..2).for_each(|me| lobby.open(me, settings(me, 0..2).match_id(me.into()), Settings::connect));
    lobby.run(300);
    let stats = lobby.at(0).session.stats();
    assert!(
        lobby.at(0).events.is_empty() && stats.packets_rejected() > 10 && lobby.errors().is_empty()
    );
}

#[test]
fn machines_that_disagree_on_which_is_the_host_refuse_each_other() {
    for mine in [0, 1] {
        let mut lobby = Lobby::new(1, Conditions::BAD);
        for me in 0..2 {
            let settings = Session::builder().local_player(mine).remote_player(1 - mine, 1 - me);
            lobby.open(me, settings, Settings::connect);
        }
        lobby.run(120);
        let is_refused = |it: &&(u8, _)| {
            matches!(it.1, SessionError::Refused { mismatch: Mismatch::Players, .. })
        };
        assert_eq!(lobby.errors().iter().filter(is_refused).count(), 2);
    }
}

#[test]
fn a_machine_of_the_release_with_the_mesh_is_refused_and_told_so() {
    use tickwork::netplay::Transport;

    /// Its release, its id, the id that it has heard, whether it is a reply, and its details.
    type Hello = (u64, u64, Option<u64>, bool, Vec<u8>);
    let key = crc32fast::hash(&[*b"tickwork", [0; 8]].concat());
    for me in [0, 1] {
        let mut lobby = Lobby::new(1, Conditions::GOOD);
        lobby.open(me, settings(me, 0..2), Settings::connect);
        let mut old = lobby.net.port(1 - me);
        let hello = postcard::to_allocvec::<Hello>(&(2, 77, None, false, vec![0; 70])).unwrap();
        old.send(&me, &[&(crc32fast::hash(&hello) ^ key).to_le_bytes()[..], &hello].concat());
        lobby.run(10);
        assert!(lobby.at(me).message().contains("another version of the game"));
        let heard =
            std::iter::from_fn(|| postcard::from_bytes::<Hello>(&old.receive()?.1[4..]).ok());
        assert!(heard.into_iter().any(|it| it.0 != 2 && it.2 == Some(77) && it.3));
    }
}

#[test]
fn a_match_that_cannot_start_ends_after_a_minute_and_names_who_is_missing() {
    let mut lobby = Lobby::new(1, Conditions::GOOD);
    for me in [0, 2] {
        lobby.open(me, settings(me, 0..3), Settings::connect);
    }
    lobby.open(7, settings(7, []).host(8), Settings::connect);
    lobby.run(3_590);
    assert!(matches!(lobby.at(0).events[..], [SessionEvent::Synchronized { player: 2, .. }]));
    assert_eq!(lobby.errors(), []);
    lobby.run(20);
    for (me, who) in [(0, "player 1"), (2, "player 1"), (7, "the host")] {
        assert!(lobby.at(me).message().starts_with(&format!("{who} has not answered in time")));
    }
}

#[test]
fn a_rematch_goes_on_with_the_apps_and_the_transports_of_the_last_match() {
    let mut lobby = Lobby::playing(3, |settings| settings);
    lobby.at(1).tap(1);
    for me in [2, 0, 1] {
        lobby.run(23);
        let mut machine = lobby.machines.remove(&me).unwrap();
        let port: Port = machine.session.into_transport().unwrap();
        machine.session = settings(me, 0..3).connect(&mut machine.app, port).unwrap();
        (machine.events, machine.error) = (Vec::new(), None);
        lobby.machines.insert(me, machine);
    }
    let hosts_tick = lobby.at(0).tick();
    assert_ne!(hosts_tick, lobby.at(2).tick());
    lobby.run_until(Machine::has_started);
    lobby.run(100);
    assert_eq!(lobby.errors(), []);
    let [ours, theirs] = [0, 2].map(|me| lobby.at(me).session.checksums(hosts_tick + 50).unwrap());
    assert_eq!((ours, lobby.at(2).ledger().presses[1]), (theirs, 1));
}

#[test]
fn a_machine_that_breaks_the_sessions_rules_ends_and_the_others_play_on() {
    let mistakes: [(fn(&mut App), _); 2] = [
        (|app| app.step(1), "the app is at tick"),
        (|app| app.world_mut().send(Destroy(Vec::new())), "`Destroy` was sent to the world"),
    ];
    for (mistake, message) in mistakes {
        let mut lobby = Lobby::playing(3, |settings| settings.timeout(Duration::from_mins(1)));
        mistake(&mut lobby.at(2).app);
        lobby.finish();
        assert!(lobby.at(2).message().starts_with(message), "{}", lobby.at(2).message());
        assert_eq!(lobby.at(0).session.players(), [0, 1]);
    }
}

macro_rules! axes {
    ($($name:ident)*) => {
        #[derive(Action, Clone, Copy)]
        enum Axis { $($name),* }
        const AXES: &[Axis] = &[$(Axis::$name),*];
    };
}
axes!(A B C D E F G H I J K L M N O P Q R S T U V W X Y Z);

#[test]
fn input_of_more_than_a_packet_for_each_tick_gets_through() {
    let net = Lobby::new(1, Conditions { loss: 0.1, ..Conditions::GOOD }).net;
    let mut machines = [0, 1].map(|me| {
        let mut app = game().build().unwrap();
        // Machine 0 has one player, and machine 1 has seven.
        let settings =
            (0..8).fold(Session::<Axis, u8>::builder(), |settings, player| match player.min(1) {
                seat if seat == me => settings.local_player(player),
                seat => settings.remote_player(player, seat),
            });
        (settings.connect(&mut app, net.port(me)).unwrap(), app)
    });
    let (mut dice, mut frames) = (fastrand::Rng::with_seed(1), 0..1_000);
    while machines.iter().any(|(session, _)| session.confirmed_tick() < 40) {
        net.wires().next_frame();
        assert!(frames.next().is_some());
        for (session, app) in &mut machines {
            for (player, &axis) in
                (0..8).flat_map(|player| AXES.iter().map(move |axis| (player, axis)))
            {
                let controls = app.world_mut().singleton_mut::<Input<Axis>>().player_mut(player);
                controls.set_axis(axis, dice.f32());
                controls.add_motion(axis, dice.f32());
            }
            session.tick_fixed(app, STEP).unwrap();
        }
    }
    let [ours, theirs] = machines.each_ref().map(|(session, _)| session.checksums(40).unwrap());
    assert_eq!(ours, theirs);
}

#[test]
fn the_statistics_count_what_the_transport_carries_and_how_deep_rollbacks_go() {
    let mut lobby = Lobby::new(1, Conditions { delay: 6..=6, ..Conditions::GOOD });
    lobby.net.wires().tape = Some(Vec::new());
    (0..2).for_each(|me| lobby.open(me, settings(me, 0..2), Settings::connect));
    lobby.run(100);
    assert_eq!(lobby.at(0).session.stats().rollback_depth(), 0);
    lobby.at(1).tap(1);
    lobby.run(20);

    let tape = lobby.net.wires().tape.take().unwrap();
    let sent: usize =
        tape.iter().filter(|(from, ..)| *from == 0).map(|(.., bytes)| bytes.len()).sum();
    let machine = lobby.at(0);
    let stats = machine.session.stats();
    assert_eq!(stats.bytes_sent(), sent as u64);
    assert_eq!(Some(stats.rollback_depth()), machine.rollbacks().into_iter().max());
    assert_eq!(stats.predicted_ticks(), machine.tick() - machine.session.confirmed_tick());

    lobby.run(60);
    let before = lobby.at(0).session.stats();
    lobby.run(120);
    let after = lobby.at(0).session.stats();
    let mean = (after.bytes_received() - before.bytes_received()) / 2;
    assert!(after.bytes_received_per_second().abs_diff(mean) < mean / 4, "{after:?}");
    assert!(after.rollback_depth() == 0 && after.packets_rejected() < 5);
    // Twelve frames are 200 ms.
    for me in 0..2 {
        let session = &lobby.at(me).session;
        for time in [session.stats().ping(), session.round_trip(1 - me)] {
            assert!(time.unwrap().as_millis().abs_diff(200) <= 2, "{time:?}");
        }
        assert_eq!(session.round_trip(me), None);
    }
}

/// The figures in `docs/networks.md`. Run it with `--nocapture` to see them.
#[test]
fn a_typical_match_sends_a_few_kilobytes_a_second_to_each_machine() {
    let mut lobby = Lobby::playing(4, |settings| settings.max_spectators(1));
    lobby.net.wires().conditions = Conditions { delay: 3..=3, loss: 0.01, ..Conditions::GOOD };
    lobby.open(9, settings(9, [0]), Settings::spectate);
    lobby.run(60);
    lobby.net.wires().tape = Some(Vec::new());
    let mut dice = fastrand::Rng::with_seed(1);
    for frame in 0..600 {
        for me in 0..4 {
            let (machine, moment) = (lobby.at(me), frame + 7 * u32::from(me));
            machine.controls(me).set_held(Key::Fire, moment % 30 < 10);
            if moment % 6 == 0 {
                machine.controls(me).set_axis(Key::Steer, dice.f32());
            }
            if moment % 60 == 0 {
                machine.send_note(me, vec![1; 100]).unwrap();
            }
        }
        lobby.run(1);
    }
    let tape = lobby.net.wires().tape.take().unwrap();
    for (from, to, most) in [(1, 0, 4_000), (0, 1, 6_000), (0, 9, 6_000)] {
        let sizes: Vec<_> =
            tape.iter().filter(|it| (it.0, it.1) == (from, to)).map(|it| it.2.len()).collect();
        let (packets, bytes) = (sizes.len() / 10, sizes.iter().sum::<usize>() / 10);
        println!("from {from} to {to}: {packets} packets and {bytes} bytes a second");
        assert!(bytes < most && packets < 70);
    }
}
