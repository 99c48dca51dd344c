//! Among peers: a host that leaves, crashes or is cut off.

use std::time::Duration;

use tickwork::netplay::{Line, SessionError, SessionEvent};

use crate::lobby::{Lobby, Machine, STEP, Settings, settings};
use crate::net::Conditions;

/// Every machine that still plays presses in each fourth frame, and sends an order in each third.
/// Returns the presses of each machine that did so all along.
fn play_busily(lobby: &mut Lobby, frames: u32, mut meanwhile: impl FnMut(&mut Lobby, u32)) -> u32 {
    for frame in 0..frames {
        meanwhile(lobby, frame);
        for (&me, machine) in lobby.machines.iter_mut().filter(|it| it.1.error.is_none()) {
            if frame % 4 == 0 {
                machine.tap(me);
            }
            if frame % 3 == 0 {
                machine.send_note(me, vec![1; 20]).unwrap();
            }
        }
        lobby.run(1);
    }
    frames.div_ceil(4)
}

fn survivors(lobby: &Lobby) -> Vec<u8> {
    lobby.machines.iter().filter(|it| it.1.error.is_none()).map(|it| *it.0).collect()
}

#[test]
fn a_host_that_leaves_hands_over_within_a_few_round_trips() {
    let mut lobby = Lobby::playing(4, |settings| settings.timeout(Duration::MAX));
    let before = lobby.at(3).tick();
    let presses = play_busily(&mut lobby, 120, |lobby, frame| {
        if frame == 30 {
            lobby.machines.remove(&0);
        }
    });
    // A round trip is 8 frames.
    assert!(lobby.at(3).tick() - before >= 120 - 3 * 8, "{}", lobby.at(3).tick() - before);
    lobby.settle();
    assert_eq!(lobby.at(2).changes(), [(0, false)]);
    assert_eq!(lobby.at(2).ledger().presses[1..4], [presses; 3]);
}

#[test]
fn a_host_that_crashes_is_replaced_and_no_confirmed_tick_press_or_order_is_lost() {
    // The last ticks reach only one machine, which may or may not be the next host.
    for (seed, best_informed) in [(1, 1), (2, 2), (3, 3)] {
        let mut lobby = Lobby::new(seed, Conditions { loss: 0.1, ..Conditions::GOOD });
        (0..4).for_each(|me| lobby.open(me, settings(me, 0..4), Settings::connect));
        lobby.run_until(Machine::has_started);
        let mut witnessed = None;
        let presses = play_busily(&mut lobby, 300, |lobby, frame| match frame {
            30 => {
                lobby.net.wires().cuts =
                    (1..4).filter(|&it| it != best_informed).map(|it| (0, it)).collect();
            }
            55 => lobby.kill(0),
            80 => {
                let session = &lobby.at(best_informed).session;
                let tick = session.confirmed_tick() / 10 * 10;
                witnessed = Some((tick, session.checksums(tick).unwrap()));
            }
            _ => {
                let Some((tick, sums)) = &witnessed else { return };
                let theirs = lobby.machines.values().filter_map(|it| it.session.checksums(*tick));
                theirs.for_each(|theirs| assert_eq!(theirs, *sums));
            }
        });
        lobby.settle();
        assert_eq!(lobby.at(3).ledger().presses[1..4], [presses; 3]);
        assert_eq!(
            (lobby.at(3).changes(), lobby.at(3).session.players()),
            (vec![(0, false)], vec![1, 2, 3])
        );
        assert!(
            lobby
                .at(3)
                .events
                .iter()
                .any(|it| matches!(it, SessionEvent::Interrupted { player: 0, .. }))
        );
    }
}

#[test]
fn a_new_host_waits_for_a_machine_that_is_slow_to_send_the_ticks_which_only_it_has() {
    let mut lobby = Lobby::playing(4, |settings| settings.timeout(Duration::from_secs(4)));
    lobby.net.wires().cuts = vec![(0, 1), (0, 2)];
    lobby.at(3).send_note(3, (0..=255).cycle().take(16_000).collect()).unwrap();
    lobby.run(40);
    lobby.net.wires().lines.set_line(3, Line::default().bandwidth(10_000, Duration::from_secs(2)));
    lobby.kill(0);
    lobby.run(600);
    lobby.settle();
    assert_eq!(lobby.at(1).session.players(), [1, 2, 3]);
}

#[test]
fn the_host_and_its_successor_can_crash_together_and_the_host_can_come_back_as_a_guest() {
    let mut lobby = Lobby::playing(5, |settings| settings);
    for me in [0, 1] {
        lobby.kill(me);
    }
    lobby.run(420);
    assert_eq!(lobby.at(4).session.players(), [2, 3, 4]);
    lobby.open(0, settings(0, 0..5), Settings::join);
    lobby.settle();
    lobby.kill(2);
    lobby.run(150);
    lobby.settle();
    assert_eq!(lobby.at(0).session.players(), [0, 3, 4]);
}

#[test]
fn a_host_that_restarts_is_replaced_without_waiting_for_the_timeout() {
    let patient = |settings: Settings| settings.timeout(Duration::from_mins(1));
    let mut lobby = Lobby::playing(3, patient);
    lobby.kill(0);
    lobby.open(0, patient(settings(0, 0..3)), Settings::join);
    lobby.run(200);
    assert_eq!(lobby.at(0).changes(), [(0, false), (0, true)]);
    lobby.settle();
}

#[test]
fn of_a_split_only_the_larger_side_plays_on_or_the_half_with_the_host() {
    for (players, apart, expected) in [
        (4, vec![2, 3], vec![0, 1]),
        (4, vec![0, 3], vec![0, 3]),
        (4, vec![0], vec![1, 2, 3]),
        (5, vec![0, 1], vec![2, 3, 4]),
        (5, vec![1, 3], vec![0, 2, 4]),
    ] {
        for heals in [false, true] {
            let mut lobby = Lobby::playing(players, |settings| settings);
            lobby.net.wires().lines.split(apart.clone());
            lobby.run(110);
            if heals {
                lobby.net.wires().lines.split([]);
            }
            lobby.run(500);
            lobby.finish();
            assert_eq!(survivors(&lobby), expected, "{apart:?} of {players}: {:?}", lobby.errors());
            assert_eq!(lobby.at(expected[0]).session.players(), expected);
            for (_, error) in lobby.errors() {
                assert!(matches!(error, SessionError::Disconnected { .. } | SessionError::Removed));
            }
        }
    }
}

#[test]
fn a_host_that_is_cut_off_from_most_machines_stops_confirming_ticks() {
    let mut lobby = Lobby::playing(3, |settings| settings.timeout(Duration::from_secs(5)));
    lobby.net.wires().lines.split([0]);
    lobby.run(35);
    let confirmed = lobby.at(0).session.confirmed_tick();
    lobby.run(120);
    assert_eq!(lobby.at(0).session.confirmed_tick(), confirmed);
    lobby.net.wires().lines.split([]);
    lobby.settle();
}

#[test]
fn machines_that_are_cut_off_one_after_another_leave_one_game() {
    for apart in [10, 40, 70, 85, 100] {
        let mut lobby = Lobby::playing(5, |settings| settings);
        lobby.net.wires().lines.split([2]);
        lobby.run(apart);
        lobby.net.wires().lines.split([2, 3, 4]);
        lobby.run(700);
        let mut games: Vec<_> =
            survivors(&lobby).into_iter().map(|me| lobby.at(me).session.players()).collect();
        games.dedup();
        assert!(games.len() <= 1, "{apart}: {games:?}");
    }
}

#[test]
fn a_short_stall_removes_nobody_although_another_player_times_out_meanwhile() {
    for players in [3, 4] {
        let mut lobby = Lobby::playing(players, |settings| settings);
        lobby.kill(2);
        lobby.run(50);
        let stalled = lobby.machines.remove(&1).unwrap();
        lobby.run(70);
        lobby.machines.insert(1, stalled);
        lobby.at(1).frame(70.0 * STEP);
        lobby.settle();
        assert_eq!(lobby.at(0).changes(), [(2, false)]);
    }
}

#[test]
fn a_host_whose_frames_hang_stalls_the_match_and_loses_nothing() {
    let mut lobby = Lobby::playing(3, |settings| settings);
    let mut hung = lobby.machines.remove(&0).unwrap();
    let presses = play_busily(&mut lobby, 70, |_, _| {});
    hung.frame(70.0 * STEP);
    lobby.machines.insert(0, hung);
    lobby.settle();
    assert_eq!((lobby.at(0).ledger().presses[1], lobby.at(0).changes()), (presses, vec![]));
}
