//! The clock in a session: where it starts, pacing, alpha, pause, scale and rate.

use tickwork::netplay::SessionError;
use tickwork::prelude::*;

use crate::game::Key;
use crate::lobby::{Lobby, Machine, STEP, Settings, settings};
use crate::net::Conditions;
use crate::tally::{Script, game, pair, started, table};

/// Where the picture is, in ticks.
fn picture(machine: &mut Machine) -> f64 {
    f64::from(u32::try_from(machine.tick()).unwrap()) + f64::from(machine.time().alpha())
}

/// How many ticks each machine gains in so many frames.
fn gain(lobby: &mut Lobby, frames: u32) -> Vec<u64> {
    let before: Vec<_> = lobby.machines.values().map(Machine::tick).collect();
    lobby.run(frames);
    lobby.machines.values().zip(before).map(|(machine, before)| machine.tick() - before).collect()
}

#[test]
fn a_session_starts_from_any_tick() {
    let mut lobby = Lobby::new(1, Conditions::GOOD);
    for me in 0..2 {
        let mut app = game().build().unwrap();
        app.step(5_003);
        lobby.open_with(app, me, settings(me, 0..2), Settings::connect);
    }
    lobby.run_until(Machine::has_started);
    lobby.at(1).tap(1);
    lobby.run(60);
    assert_eq!((lobby.at(0).tally().presses, lobby.at(0).rollbacks().len()), ([0, 1, 0], 1));
    let [ours, theirs] = [0, 1].map(|me| lobby.at(me).session.checksums(5_043).unwrap());
    assert_eq!(ours, theirs);
}

#[test]
fn checksums_are_those_of_the_app_and_only_of_confirmed_ticks() {
    let mut lobby = pair(|settings| settings);
    lobby.run(200);
    let machine = lobby.at(1);
    let confirmed = machine.session.confirmed_tick();
    assert!(confirmed + 1 < machine.tick());
    assert_eq!([confirmed + 1, 10].map(|tick| machine.session.checksums(tick)), [None, None]);

    let mut offline = game().build().unwrap();
    let oldest = confirmed / 10 * 10 - 70;
    offline.step(oldest.try_into().unwrap());
    assert_eq!(machine.session.checksums(oldest), Some(offline.checksums().unwrap()));
}

#[test]
fn one_against_one_the_host_and_its_guest_have_the_same_delay_and_the_same_rollbacks() {
    for latency in [1, 3, 6, 8] {
        let lobby = table([0, 1].map(|me| (game(), settings(me, 0..2))));
        lobby.net.wires().conditions.delay = latency..=latency;
        let mut lobby = started(lobby);
        lobby.run(120);
        for me in 0..2 {
            lobby.at(me).tap(me);
            let has_landed = |lobby: &mut Lobby| lobby.at(me).tally().presses[usize::from(me)] == 1;
            let frames = (0..9).position(|_| (lobby.run(1), has_landed(&mut lobby)).1);
            assert_eq!(frames, Some(2), "the input delay of machine {me}");
            lobby.run(40);
        }
        // A press is seen as late as its way takes, less the input delay, give or take a tick of margin.
        for me in 0..2 {
            let depths = lobby.at(me).rollbacks();
            let (depth, expected) = (depths.iter().sum::<u32>(), latency.saturating_sub(2));
            assert!(
                depths.len() <= 1 && depth.abs_diff(expected) <= 1,
                "{latency}, {me}: {depths:?}"
            );
        }
    }
}

#[test]
fn a_stall_holds_the_picture_and_ends_at_the_limit_of_prediction() {
    let mut lobby =
        started(table([0, 1, 2].map(|me| (game(), settings(me, 0..3).max_prediction(5)))));
    lobby.net.wires().is_jammed = true;
    let mut last = picture(lobby.at(1));
    for frame in 0..120 {
        if frame == 60 {
            // The others' input is known for a tick or two beyond the confirmed one.
            assert!((5..=7).contains(&lobby.at(1).session.stats().predicted_ticks()));
            lobby.net.wires().is_jammed = false;
        }
        lobby.frame(1.0 / 144.0);
        let now = picture(lobby.at(1));
        assert!(now >= last, "the picture went back from {last} to {now}");
        last = now;
    }
}

#[test]
fn lockstep_finds_its_input_delay_runs_at_full_speed_and_never_rolls_back() {
    for delay in [0, 6, 16] {
        let mut lobby = pair(|settings| settings.max_prediction(0).input_delay(delay));
        (0..2).for_each(|me| lobby.at(me).tap(me));
        assert_eq!(gain(&mut lobby, 200), [200, 200]);
        assert!(
            lobby
                .machines
                .values()
                .all(|it| it.rollbacks().is_empty() && it.tally().presses == [1, 1, 0])
        );
    }
}

#[test]
fn a_machine_that_is_ahead_slows_down_smoothly_even_under_the_rate_lock() {
    let locked = || game().singleton(FixedConfig::default().with_rate_lock(5, 0.15));
    let mut lobby =
        started(table([0, 1].map(|me| (locked(), settings(me, 0..2).max_prediction(32)))));
    (0..12).for_each(|_| lobby.at(1).frame(STEP));
    let lead = |lobby: &mut Lobby| lobby.at(1).tick().saturating_sub(lobby.at(0).tick());
    assert!(lead(&mut lobby) >= 10);

    let mut last = picture(lobby.at(1));
    for _ in 0..240 {
        lobby.run(1);
        let now = picture(lobby.at(1));
        // The brake takes up to 0.1 of a tick, and the lock's own glide up to 0.15 either way.
        assert!((0.84..1.16).contains(&(now - last)), "the picture moved {} ticks", now - last);
        assert_eq!(lobby.at(1).time().frame_delta(), 1.0 / 60.0);
        last = now;
    }
    assert!(lead(&mut lobby) <= 2, "still {} ticks ahead", lead(&mut lobby));
}

#[test]
fn machines_keep_time_at_any_frame_rate_and_with_clocks_that_drift() {
    let mut lobby = started(table([0, 1, 2].map(|me| (game(), settings(me, 0..3)))));
    for frame in 0..1_200 {
        lobby.net.wires().next_frame();
        lobby.at(0).frame(STEP);
        (0..3).for_each(|_| lobby.at(1).frame(STEP / 3.0 * 1.01));
        if frame % 2 == 0 {
            lobby.at(2).frame(2.0 * STEP * 0.99);
        }
        let ticks = [0, 1, 2].map(|me| lobby.at(me).tick());
        assert!(ticks.iter().all(|tick| tick.abs_diff(ticks[0]) <= 3), "{frame}: {ticks:?}");
    }
}

#[test]
fn a_pause_on_one_machine_holds_up_nobody_even_if_it_is_the_hosts() {
    for (paused, other) in [(0, 1), (1, 0)] {
        let mut lobby = pair(|settings| settings);
        lobby.at(paused).controls(paused).press(Key::Fire);
        lobby.run(5);
        lobby.at(paused).time().set_paused(true);
        lobby.at(paused).controls(paused).release(Key::Fire);
        let gains = gain(&mut lobby, 300);
        assert!(gains[usize::from(paused)] == 0 && gains[usize::from(other)] >= 296, "{gains:?}");
        // The key that was let go in the pause is not held for the others either.
        assert!(lobby.at(other).tally().held[usize::from(paused)] < 10);

        lobby.at(paused).time().set_paused(false);
        lobby.run(15);
        assert!(lobby.at(0).tick().abs_diff(lobby.at(1).tick()) <= 3);
        lobby.settle();
    }
}

#[test]
fn a_match_stands_still_while_all_its_machines_are_paused() {
    let mut lobby = pair(|settings| settings);
    (0..2).for_each(|me| lobby.at(me).time().set_paused(true));
    lobby.run(600);
    (0..2).for_each(|me| lobby.at(me).time().set_paused(false));
    assert!(gain(&mut lobby, 60).iter().all(|ticks| (55..=70).contains(ticks)));
    lobby.settle();
}

#[test]
fn a_replay_does_not_pause_the_game_again() {
    let mut lobby = pair(|settings| settings.input_delay(0));
    let pause = lobby.at(1).tick() + 2;
    assert!(lobby.at(0).tick() < pause);
    lobby.at(0).app.world_mut().singleton_mut::<Script>().pause = pause;
    lobby.at(1).tap(1);
    lobby.run(20);
    assert_eq!((lobby.at(0).tick(), lobby.at(0).rollbacks().len()), (pause, 0));
    lobby.at(0).time().set_paused(false);
    lobby.settle();
    assert_eq!(lobby.at(0).rollbacks().len(), 1);
}

#[test]
fn a_time_scale_sets_the_speed_of_the_match_only_if_most_machines_share_it() {
    let mut lobby = started(table([0, 1, 2].map(|me| (game(), settings(me, 0..3)))));
    for (scales, ticks) in [([0.5, 1.0, 2.0], 200), ([0.5, 0.5, 1.0], 100), ([2.0; 3], 400)] {
        (0..)
            .zip(scales)
            .for_each(|(me, scale)| lobby.at(me).time().set_time_scale(scale).unwrap());
        lobby.run(120);
        let gains = gain(&mut lobby, 200);
        assert!(gains.iter().all(|gain| gain.abs_diff(ticks) <= 3), "{scales:?}: {gains:?}");
    }
    lobby.settle();
}

#[test]
fn one_players_time_scale_does_not_outlast_the_others_pause() {
    let mut lobby = pair(|settings| settings);
    lobby.at(0).time().set_time_scale(0.25).unwrap();
    lobby.at(1).time().set_paused(true);
    lobby.run(60);
    lobby.at(1).time().set_paused(false);
    lobby.run(120);
    assert!(gain(&mut lobby, 100).iter().all(|gain| gain.abs_diff(100) <= 3));
}

#[test]
fn a_long_frame_while_connecting_leaves_no_long_input_delay() {
    for hangs_at in 1..30 {
        let mut lobby = table(
            [0, 1]
                .map(|me| (game(), settings(me, 0..2).timeout(std::time::Duration::from_secs(5)))),
        );
        lobby.run(hangs_at);
        let mut hung = lobby.machines.remove(&1).unwrap();
        lobby.run(90);
        hung.frame(91.0 * STEP);
        lobby.machines.insert(1, hung);
        let mut lobby = started(lobby);
        assert!(
            lobby.at(1).session.stats().input_delay() <= 6,
            "{hangs_at}: {:?}",
            lobby.at(1).session.stats()
        );
    }
}

#[test]
fn a_rate_changed_in_a_tick_changes_on_every_machine_and_at_the_host() {
    let mut lobby = pair(|settings| settings.input_delay(0));
    lobby.at(1).controls(1).press(Key::Slow);
    lobby.settle();
    assert_eq!(lobby.at(0).rollbacks().len(), 1);
    assert_eq!([0, 1].map(|me| lobby.at(me).time().fixed_delta()), [1.0 / 30.0; 2]);
    assert!(gain(&mut lobby, 200).iter().all(|gain| gain.abs_diff(100) <= 2));
}

#[test]
fn a_rate_changed_on_one_machine_is_a_desync_that_names_the_config() {
    let mut lobby = pair(|settings| settings);
    lobby.at(0).app.world_mut().singleton_mut::<FixedConfig>().set_hz(50.0);
    lobby.run_until(|_| false);
    let Some(SessionError::Desync { tick, .. }) = lobby.at(0).error else { panic!() };
    let [ours, theirs] = [0, 1].map(|me| lobby.at(me).session.checksums(tick).unwrap());
    assert!(ours.compare(&theirs).iter().any(|difference| difference.name() == "FixedConfig"));
}

#[test]
fn a_seeded_match_is_the_same_packet_for_packet_every_time() {
    let play = || {
        let mut lobby = Lobby::new(5, Conditions::BAD);
        lobby.net.wires().tape = Some(Vec::new());
        (0..2).for_each(|me| lobby.open(me, settings(me, 0..2).open_player(2), Settings::connect));
        for frame in 0..400 {
            if frame == 100 {
                lobby.open(2, settings(2, 0..3), Settings::join);
            }
            lobby.at(1).controls(1).set_held(Key::Fire, frame % 20 < 5);
            lobby.run(1);
        }
        assert!(lobby.at(2).has_started());
        let tape = lobby.net.wires().tape.take().unwrap();
        let sizes: Vec<_> =
            tape.iter().map(|(from, to, packet)| (*from, *to, packet.len())).collect();
        (sizes, lobby.at(2).app.checksum().unwrap())
    };
    assert!(play() == play());
}
