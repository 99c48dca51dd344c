//! The clock in a session: where it starts, pacing, alpha, pause, scale and rate.

use std::thread;
use std::time::Duration;

use tickwork::prelude::*;

use crate::table::{Key, Machine, STEP, Script, Table, game, seating};

/// Where the picture is, in ticks.
fn picture(machine: &mut Machine) -> f64 {
    f64::from(u32::try_from(machine.tick()).unwrap()) + f64::from(machine.time().alpha())
}

#[test]
fn a_session_starts_and_plays_without_waiting_for_a_lost_acknowledgement() {
    for (delay, prediction) in [(2, 8), (16, 0), (16, 32)] {
        let settings = |me| seating(me, &[0, 1]).input_delay(delay).max_prediction(prediction);
        let mut table = Table::new([0, 1].map(|me| (game().build().unwrap(), settings(me))));
        table.network.wires().loses_acks = true;
        // The handshake is five round trips of eight frames.
        table.run(160);
        assert!(table.machines.iter().all(|machine| machine.tick() >= 100));
    }
}

#[test]
fn a_session_starts_from_any_tick() {
    let mut table = Table::new([0, 1].map(|me| {
        let mut app = game().build().unwrap();
        app.step(5_003);
        (app, seating(me, &[0, 1]))
    }))
    .started();
    table.machines[1].tap(1);
    table.settle();
    let [first, second] = &table.machines;
    assert_eq!((first.tally().presses, first.rollbacks()), ([0, 1, 0], 1));
    assert!(first.session.checksums(5_013).is_some());
    assert_eq!(first.session.checksums(5_013), second.session.checksums(5_013));
}

#[test]
fn checksums_are_those_of_the_app_and_only_of_confirmed_ticks() {
    let mut table = Table::pair(|settings| settings);
    table.run(200);
    // Which machine leads depends on the real clock. With the wires slowed, both must guess.
    table.network.wires().latency = 100;
    table.run(20);
    let Machine { session, .. } = &table.machines[0];
    let confirmed = session.confirmed_tick();
    assert!(confirmed + 1 < table.machines[0].tick());
    assert_eq!((session.checksums(confirmed + 1), session.checksums(10)), (None, None));

    let mut offline = game().build().unwrap();
    let oldest = confirmed / 10 * 10 - 70;
    offline.step(oldest.try_into().unwrap());
    assert_eq!(session.checksums(oldest), Some(offline.checksums().unwrap()));
}

#[test]
fn a_stall_holds_the_picture_and_ends_at_the_limit_of_prediction() {
    let mut table = Table::pair(|settings| settings.max_prediction(5));
    table.run(30);
    table.network.wires().jammed = true;
    let mut last = picture(&mut table.machines[0]);
    for frame in 0..120 {
        if frame == 60 {
            let machine = &table.machines[0];
            assert_eq!(machine.tick(), machine.session.confirmed_tick() + 5);
            table.network.wires().jammed = false;
        }
        table.frame(1.0 / 144.0);
        let now = picture(&mut table.machines[0]);
        assert!(now >= last, "the picture went back from {last} to {now}");
        last = now;
    }
}

#[test]
fn lockstep_runs_at_full_speed_when_the_delay_covers_the_latency() {
    let mut table = Table::pair(|settings| settings.max_prediction(0).input_delay(6));
    table.run(60);
    let before = table.machines[0].tick();
    table.run(200);
    // Pacing may take up to a tenth.
    assert!(table.machines[0].tick() - before >= 180);
}

#[test]
fn a_machine_that_is_ahead_slows_down_smoothly_even_under_the_rate_lock() {
    let table = Table::new([0, 1].map(|me| {
        let app = game().singleton(FixedConfig::default().with_rate_lock(5, 0.15)).build();
        (app.unwrap(), seating(me, &[0, 1]).max_prediction(32))
    }));
    table.network.wires().latency = 1;
    let mut table = table.started();
    table.run(10);
    (0..12).for_each(|_| table.machines[0].frame(STEP));
    let lead = |table: &Table<2>| table.machines[0].tick().saturating_sub(table.machines[1].tick());
    assert!(lead(&table) >= 10);

    // GGRS tells a peer of its lead every 200 ms of real time.
    let mut last = picture(&mut table.machines[0]);
    for frame in 0..240 {
        if frame % 30 == 0 {
            thread::sleep(Duration::from_millis(210));
        }
        table.frame(STEP);
        let now = picture(&mut table.machines[0]);
        // The brake takes up to 0.1 of a tick, and the lock's own glide up to 0.15 either way.
        assert!((0.84..1.16).contains(&(now - last)), "the picture moved {} ticks", now - last);
        assert_eq!(table.machines[0].time().frame_delta(), 1.0 / 60.0);
        last = now;
    }
    assert!(lead(&table) <= 4, "still {} ticks ahead", lead(&table));
}

#[test]
fn a_pause_on_one_machine_holds_up_the_other_and_does_no_harm() {
    let mut table = Table::pair(|settings| settings);
    table.run(30);
    table.machines[0].time().set_paused(true);
    let paused_at = table.machines[0].tick();
    table.run(100);
    // The input delay, and then the limit of prediction.
    assert_eq!(table.machines.each_ref().map(Machine::tick), [paused_at, paused_at + 2 + 8]);
    table.machines[0].time().set_paused(false);
    table.settle();
}

#[test]
fn a_replay_does_not_pause_the_game_again() {
    let mut table = Table::pair(|settings| settings.input_delay(0));
    table.run(30);
    let pause = table.machines[1].tick() + 2;
    assert!(table.machines[0].tick() < pause);
    table.machines[0].app.world_mut().singleton_mut::<Script>().pause = pause;
    table.machines[1].tap(1);
    table.run(20);
    assert_eq!((table.machines[0].tick(), table.machines[0].rollbacks()), (pause, 0));
    table.machines[0].time().set_paused(false);
    table.settle();
    assert_eq!(table.machines[0].rollbacks(), 1);
}

#[test]
fn the_slowest_time_scale_sets_the_speed_of_the_match() {
    let mut table = Table::pair(|settings| settings);
    table.machines[0].time().set_time_scale(0.5).unwrap();
    table.machines[1].time().set_time_scale(2.0).unwrap();
    table.run(100);
    let before = table.machines[1].tick();
    table.run(100);
    assert!((44..=52).contains(&(table.machines[1].tick() - before)));
    table.settle();
}

#[test]
fn a_rate_changed_in_a_tick_changes_on_every_machine() {
    let mut table = Table::pair(|settings| settings.input_delay(0));
    table.machines[1].controls(1).press(Key::Slow);
    table.settle();
    assert_eq!(table.machines[0].rollbacks(), 1);
    assert_eq!(table.machines.each_mut().map(|m| m.time().fixed_delta()), [1.0 / 30.0; 2]);
}

#[test]
fn a_rate_changed_on_one_machine_is_a_desync_that_names_the_config() {
    let mut table = Table::pair(|settings| settings);
    table.run(30);
    table.machines[0].app.world_mut().singleton_mut::<FixedConfig>().set_hz(50.0);
    table.run_until(|machine| !machine.desyncs().is_empty());
    let tick = table.machines[0].desyncs()[0];
    let [ours, theirs] = table.machines.each_ref().map(|m| m.session.checksums(tick).unwrap());
    assert!(ours.compare(&theirs).iter().any(|difference| difference.name() == "FixedConfig"));
}
