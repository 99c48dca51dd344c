//! Players who leave, come back, and join late.

use std::time::Duration;

use tickwork::netplay::{Mismatch, PlayerEvent, SessionError, SessionEvent};
use tickwork::prelude::*;

use crate::game::{Key, game};
use crate::lobby::{Lobby, Machine, Settings, settings};
use crate::net::Conditions;

#[test]
fn nobody_waits_for_a_player_who_has_crashed_and_all_agree_on_the_tick_at_which_they_left() {
    let mut lobby = Lobby::playing(4, |settings| settings);
    lobby.at(3).controls(3).press(Key::Fire);
    lobby.at(3).send_note(3, vec![5]).unwrap();
    lobby.run(6);
    lobby.kill(3);
    let crashed_at = lobby.at(0).session.confirmed_tick();
    for _ in 0..200 {
        let before = [0, 1, 2].map(|me| lobby.at(me).tick() + 1);
        lobby.run(1);
        assert_eq!([0, 1, 2].map(|me| lobby.at(me).tick()), before);
    }
    lobby.settle();

    // Its last packet takes 4 frames, and the timeout 90.
    let (left_at, ..) = lobby.at(0).ledger().changes[0];
    assert!(left_at.abs_diff(crashed_at + 95) <= 1, "{crashed_at} and {left_at}");
    for machine in lobby.machines.values() {
        let ledger = machine.ledger();
        assert_eq!(ledger.changes, [(left_at, 3, false)]);
        assert_eq!((ledger.notes.bytes, ledger.held[3], ledger.releases[3]), (5, false, 1));
        assert_eq!(machine.screen().changes, [PlayerEvent::Left(3)]);
        let mut told = machine.events.iter().skip_while(|it| **it != SessionEvent::Started).skip(1);
        let mut told = told.by_ref().filter(|it| !matches!(it, SessionEvent::RolledBack { .. }));
        assert!(matches!(told.next(), Some(SessionEvent::Interrupted { player: 3, .. })));
        assert!(
            matches!(told.next(), Some(&SessionEvent::Left { player: 3, tick, .. }) if tick == left_at)
        );
        assert_eq!((told.next(), machine.session.players()), (None, vec![0, 1, 2]));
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
        assert_eq!(lobby.at(2).changes(), [(1, false)]);
        lobby.settle();
        assert_eq!(lobby.at(2).ledger().presses[0], taps);
    }
}

#[test]
fn a_player_who_crashes_while_the_host_is_handing_over_is_removed_too() {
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
    lobby.run(8);
    let machine = lobby.at(0);
    assert!(matches!(machine.error, Some(SessionError::Disconnected { player: 1, .. })));
    assert_eq!(machine.tick(), machine.session.confirmed_tick());

    let mut lobby = Lobby::playing(2, |settings| settings.min_players(1));
    lobby.kill(1);
    lobby.run(100);
    lobby.settle();
    lobby.open(1, settings(1, 0..2), Settings::join);
    lobby.settle();
    assert_eq!(lobby.at(1).changes(), [(1, false), (1, true)]);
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

    // A player leaves during the pause, and the paused machine catches up on that too.
    lobby.at(1).time().set_paused(true);
    let paused_at = lobby.at(1).tick();
    lobby.run(200);
    lobby.machines.remove(&2);
    lobby.run(300);
    assert_eq!(lobby.at(1).tick(), paused_at);
    lobby.at(1).time().set_paused(false);
    lobby.settle();
    assert_eq!(lobby.at(0).changes(), [(2, false)]);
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
    assert_eq!((lobby.at(1).changes(), lobby.at(2).ledger().presses[1]), (vec![], 1));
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
    assert_eq!(lobby.at(5).changes(), [(1, true), (5, true), (0, false)]);
    assert_eq!((lobby.at(1).session.players(), lobby.at(1).ledger().presses[5]), (vec![1, 5], 1));
}

#[test]
fn of_two_machines_that_want_one_place_only_one_gets_it() {
    let mut lobby = Lobby::playing(2, |settings| settings.open_player(2));
    lobby.open(2, settings(2, 0..3), Settings::join);
    lobby.open(3, settings(3, 0..2).local_player(2), Settings::join);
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
        (plain(), 2, settings(2, [1, 2]), "its host does not answer"),
        (plain(), 2, settings(2, 0..3).match_id(4), "its host does not answer"),
        (plain(), 2, settings(2, 0..3).version("2"), &Mismatch::Version.to_string()),
        (small(), 2, settings(2, 0..3), "raise `save_limit`"),
    ] {
        let mut lobby = Lobby::playing(2, |settings| settings.open_player(1).open_player(2));
        let before = lobby.at(0).tick();
        lobby.open_with(*app, address, theirs, Settings::join);
        lobby.run(320);
        assert!(lobby.at(address).message().contains(cause), "{}", lobby.at(address).message());
        assert!(lobby.at(0).tick() - before >= 319 && lobby.at(0).changes().is_empty());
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

#[test]
fn a_joiner_behind_a_paused_screen_hears_of_its_progress_and_starts() {
    let mut lobby = Lobby::playing(2, |settings| settings.open_player(2));
    lobby.open(2, settings(2, 0..3), Settings::join);
    lobby.at(2).time().set_paused(true);
    lobby.run_until(Machine::has_started);
    assert!(
        matches!(
            lobby.at(2).events[..],
            [.., SessionEvent::Loading { received, total, .. }, SessionEvent::Loaded { .. }, SessionEvent::Started]
                if received == total
        ),
        "{:?}",
        lobby.at(2).events
    );
}

#[test]
fn a_player_can_come_back_while_all_the_others_are_paused() {
    let mut lobby = Lobby::playing(3, |settings| settings);
    lobby.kill(2);
    (0..2).for_each(|me| lobby.at(me).time().set_paused(true));
    lobby.run(300);
    lobby.open(2, settings(2, 0..3), Settings::join);
    lobby.run_until(Machine::has_started);
    (0..2).for_each(|me| lobby.at(me).time().set_paused(false));
    lobby.settle();
    assert_eq!(lobby.at(0).changes(), [(2, false), (2, true)]);
}

#[test]
fn a_ticket_takes_a_seat_back_from_a_new_address() {
    let mut lobby = Lobby::playing(3, |settings| settings.timeout(Duration::from_mins(1)));
    let ticket = lobby.at(2).session.ticket().to_string();
    lobby.kill(2);
    let returning = || settings(7, 0..2).local_player(2);
    lobby.open(7, returning(), Settings::join);
    lobby.open(
        8,
        returning().ticket(format!(" {}\r\n", ticket.to_uppercase()).parse().unwrap()),
        Settings::join,
    );
    lobby.finish();
    assert!(lobby.at(7).message().contains("may not join from this address"));
    assert_eq!((lobby.errors().len(), lobby.at(8).changes()), (1, vec![]));
    assert!(
        ticket[1..]
            .parse::<tickwork::netplay::Ticket>()
            .unwrap_err()
            .to_string()
            .contains("32 hex")
    );
}

#[test]
fn a_ticket_outlasts_a_change_of_host() {
    // The host's own seat, and that of a player who is absent when the host changes.
    for (returner, is_absent_by_then) in [(0, false), (4, true)] {
        let mut lobby = Lobby::playing(5, |settings| settings);
        let ticket = lobby.at(returner).session.ticket();
        lobby.kill(returner);
        lobby.run(if is_absent_by_then { 150 } else { 0 });
        lobby.machines.remove(&0);
        lobby.run(200);
        let returning = |at| settings(at, 1..4).local_player(returner);
        lobby.open(7, returning(7), Settings::join);
        lobby.open(8, returning(8).ticket(ticket), Settings::join);
        lobby.finish();
        assert!(matches!(lobby.errors()[..], [(7, SessionError::CannotJoin { .. })]));
        assert!(lobby.at(1).session.players().contains(&returner));
    }
}

/// The game of `docs/joining.md`, with coins to collect.
mod heroes {
    use super::*;

    #[derive(Component, Clone, serde::Serialize, serde::Deserialize)]
    struct Hero {
        player: u8,
        coins: u32,
    }

    #[system(group = FixedStep)]
    fn seat(
        players: &mut EventReader<PlayerEvent>,
        heroes: &Query<&Hero>,
        commands: &mut Commands,
    ) {
        for event in players.read() {
            if let PlayerEvent::Joined(player) = event
                && !heroes.iter().any(|hero| hero.player == player)
            {
                commands.spawn(Hero { player, coins: 0 });
            }
        }
    }

    #[system(group = Physics)]
    fn collect(hero: &mut Hero, input: &Input<Key>) {
        hero.coins += u32::from(input.player(hero.player).just_pressed(Key::Fire));
    }

    #[test]
    fn a_player_keeps_their_progress_and_has_left_only_if_they_return_after_the_timeout() {
        for (absence, has_left) in [(10, false), (200, true)] {
            let mut lobby = Lobby::new(1, Conditions::GOOD);
            let open = |lobby: &mut Lobby, address, settings: Settings, how| {
                let app = App::builder().only(module_path!()).build().unwrap();
                lobby.open_with(app, address, settings.open_player(2), how);
                lobby.run(5);
            };
            (0..2).for_each(|me| open(&mut lobby, me, settings(me, 0..2), Settings::connect));
            open(&mut lobby, 2, settings(2, 0..3), Settings::join);
            lobby.settle();
            lobby.at(2).tap(2);
            lobby.settle();

            let ticket = lobby.at(2).session.ticket();
            lobby.kill(2);
            lobby.run(absence);
            open(&mut lobby, 7, settings(7, 0..2).local_player(2).ticket(ticket), Settings::join);
            lobby.settle();
            lobby.at(7).tap(2);
            lobby.settle();
            let machine = lobby.at(1);
            assert!(machine.app.world().query::<&Hero>().map(|hero| hero.coins).eq([2]));
            let is_departure = |event: &SessionEvent| matches!(event, SessionEvent::Left { .. });
            assert_eq!(machine.events.iter().any(is_departure), has_left);
        }
    }
}

mod presence {
    use tickwork::netplay::PresentPlayers;
    use tickwork::replay::Replay;

    use super::*;

    /// Each list that the ticks have seen.
    #[singleton]
    #[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
    struct Seen(Vec<Vec<u8>>);

    #[system(group = FixedStep)]
    fn look(seen: &mut Seen, players: &PresentPlayers) {
        seen.0.push(players.iter().collect());
        seen.0.dedup();
    }

    #[test]
    fn ticks_know_who_is_present_on_every_machine_and_in_a_replay() {
        let game = || App::builder().only(module_path!());
        let mut lobby = Lobby::new(1, Conditions::BAD);
        let open = |lobby: &mut Lobby, me, players, how| {
            let settings = settings(me, 0..players).open_player(3);
            lobby.open_with(game().record().build().unwrap(), me, settings, how);
        };
        (0..3).for_each(|me| open(&mut lobby, me, 3, Settings::connect));
        lobby.settle();
        lobby.kill(1);
        lobby.run(120);
        open(&mut lobby, 3, 4, Settings::join);
        lobby.settle();

        let expected = [vec![0, 1, 2], vec![0, 2], vec![0, 2, 3]];
        for machine in lobby.machines.values() {
            assert_eq!(machine.app.world().singleton::<Seen>().0, expected);
            let mut replay =
                Replay::new(game().build().unwrap(), machine.app.recording().unwrap()).unwrap();
            replay.verify().unwrap();
            replay.seek(machine.session.confirmed_tick()).unwrap();
            assert_eq!(replay.app().world().singleton::<Seen>().0, expected);
        }
    }
}
