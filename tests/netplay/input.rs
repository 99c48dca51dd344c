//! Each press reaches one tick, on every machine.

use tickwork::replay::Replay;

use crate::table::{Clicks, Key, STEP, Table, Tally, game, seating};

#[test]
fn no_press_or_motion_is_lost_or_doubled_through_stalls_and_rollbacks() {
    for (seed, delay, prediction) in [(1, 0, 8), (2, 2, 8), (3, 16, 32), (4, 3, 1), (5, 6, 0)] {
        let mut table = Table::pair(|s| s.input_delay(delay).max_prediction(prediction));
        let mut dice = fastrand::Rng::with_seed(seed);
        let (mut presses, mut motion, mut next_tap) = ([0; 3], [0.0; 3], [0; 2]);
        for frame in 0..1_500 {
            for (player, machine) in (0..).zip(&mut table.machines) {
                let at = usize::from(player);
                // Two presses that wait for the same tick are one.
                if machine.tick() >= next_tap[at] && dice.u8(..4) == 0 {
                    machine.tap(player);
                    (presses[at], next_tap[at]) = (presses[at] + 1, machine.tick() + 1);
                }
                machine.controls(player).add_motion(Key::Look, 1.0);
                motion[at] += 1.0;
            }
            table.network.wires().jammed = frame % 150 > 90;
            table.frame(dice.f64() * 2.5 * STEP);
        }
        table.network.wires().jammed = false;
        table.settle();
        for machine in &table.machines {
            assert_eq!((machine.tally().presses, machine.tally().motion), (presses, motion));
            assert_eq!(machine.rollbacks() > 0, prediction > 0, "seed {seed}");
        }
    }
}

#[test]
fn a_guess_keeps_what_is_held_and_repeats_no_edge() {
    let mut table = Table::pair(|settings| settings.input_delay(0));
    table.machines[1].controls(1).press(Key::Tap);
    table.machines[1].controls(1).add_motion(Key::Look, 3.0);
    for _ in 0..60 {
        table.frame(STEP);
        let tally = table.machines[0].tally();
        assert!(tally.presses[1] <= 1 && tally.motion[1] <= 3.0, "{tally:?}");
    }
    assert_eq!(table.machines[0].rollbacks(), 1);
    assert!(table.machines[0].tally().held[1] > 50);
}

#[test]
fn a_rollback_does_not_bring_back_a_key_for_the_rest_of_the_frame() {
    let mut table = Table::pair(|settings| settings.input_delay(0).max_prediction(32));
    let mut held = 0;
    for frame in 0..100 {
        let (down, before) = (frame % 20 < 10, table.machines[0].tick());
        table.machines[0].controls(0).set_held(Key::Tap, down);
        table.machines[1].tap(1);
        table.frame(3.0 * STEP);
        held += u64::from(down) * (table.machines[0].tick() - before);
    }
    table.settle();
    assert!(table.machines[0].rollbacks() > 90);
    assert_eq!(u64::from(table.machines[1].tally().held[0]), held);
}

#[test]
fn a_frame_reader_hears_of_a_replayed_tick_once() {
    let mut table = Table::pair(|settings| settings.input_delay(0));
    for _ in 0..20 {
        table.machines[1].tap(1);
        table.run(1);
        table.machines[0].tap(0);
        table.run(6);
    }
    table.settle();
    assert_eq!(table.machines[0].rollbacks(), 20);
    assert_eq!(table.machines[0].app.world().singleton::<Clicks>().0, 20);
}

#[test]
fn the_first_tick_gets_only_what_is_still_held_from_the_wait() {
    let mut table = Table::new([0, 1].map(|me| (game().build().unwrap(), seating(me, &[0, 1]))));
    table.machines[0].controls(0).press(Key::Tap);
    table.machines[0].controls(0).add_motion(Key::Look, 500.0);
    table.settle();
    let tally = table.machines[1].tally();
    assert_eq!((tally.presses[0], tally.motion[0]), (0, 0.0));
    assert!(tally.held[0] > 0);
}

#[test]
fn two_players_can_share_a_machine_and_machines_can_differ_in_delay() {
    let machine = |me, delay| (game().build().unwrap(), seating(me, &[0, 1, 0]).input_delay(delay));
    let mut table = Table::new([machine(0, 0), machine(1, 16)]).started();
    for (machine, player) in [(0, 0), (1, 1), (0, 2), (1, 1), (0, 2), (0, 2)] {
        table.machines[machine].tap(player);
        table.run(20);
    }
    table.settle();
    assert_eq!(table.machines.each_ref().map(|machine| machine.tally().presses), [[1, 2, 3]; 2]);
}

#[test]
fn three_machines_agree_under_the_sync_test() {
    let machine = |me| (game().sync_test().build().unwrap(), seating(me, &[0, 1, 2]));
    let mut table = Table::new([0, 1, 2].map(machine)).started();
    for player in [0, 1, 2, 1, 2, 2] {
        table.machines[usize::from(player)].tap(player);
        table.run(20);
    }
    table.settle();
    assert_eq!(table.machines.each_ref().map(|machine| machine.tally().presses), [[1, 2, 3]; 3]);
}

#[test]
fn a_recording_has_the_confirmed_input_and_none_of_the_guesses() {
    let machine = |me| (game().record().build().unwrap(), seating(me, &[0, 1]).input_delay(0));
    let mut table = Table::new([0, 1].map(machine)).started();
    for _ in 0..10 {
        table.machines[1].tap(1);
        table.run(7);
    }
    table.settle();
    let machine = &table.machines[0];
    let recording = machine.app.recording().unwrap();
    let last_tick = recording.last_tick();
    assert!(machine.rollbacks() > 0 && last_tick < machine.tick());
    assert_eq!(last_tick, machine.session.confirmed_tick());

    let mut replay = Replay::new(game().build().unwrap(), recording).unwrap();
    replay.verify().unwrap();
    replay.seek(last_tick).unwrap();
    assert_eq!(replay.app().world().singleton::<Tally>().presses, [0, 10, 0]);
}
