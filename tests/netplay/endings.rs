//! What goes wrong: settings, other builds, desyncs, silence and meddling.

use std::thread;
use std::time::Duration;

use tickwork::netplay::{Mismatch, Session, SessionError, SessionEvent};
use tickwork::prelude::*;

use crate::memory::Network;
use crate::table::{Machine, STEP, Script, Settings, Table, game, seating};

/// Longer than the silence that counts as an interruption.
const SILENCE: Duration = Duration::from_millis(550);

#[test]
fn wrong_settings_are_refused_with_their_cause() {
    let refusal = |settings: Settings| {
        let outcome = settings.start(&mut game().build().unwrap(), Network::default().socket(0));
        outcome.unwrap_err().to_string()
    };
    let pair = || seating(0, &[0, 1]);
    assert!(refusal(pair().local_player(1)).starts_with("the players are [0, 1, 1]"));
    assert!(refusal(pair().local_player(3)).starts_with("the players are [0, 1, 3]"));
    assert!(refusal(seating(0, &[1, 2])).starts_with("no player is at this machine"));
    assert!(refusal(Session::builder()).starts_with("no player is at this machine"));
    assert!(refusal(pair().input_delay(0).max_prediction(0)).starts_with("lockstep would wait"));
    assert_eq!(refusal(pair().input_delay(17)), "`input_delay` is 17; use at most 16");
    assert_eq!(refusal(pair().max_prediction(33)), "`max_prediction` is 33; use at most 32");
}

#[test]
fn state_that_cannot_be_copied_is_named_at_the_start() {
    #[derive(Component)]
    struct Handle;

    let mut app = game().build().unwrap();
    app.world_mut().spawn(Handle);
    let error = seating(0, &[0, 1]).start(&mut app, Network::default().socket(0)).unwrap_err();
    assert!(error.to_string().starts_with("`Handle` cannot be put in a snapshot"), "{error}");
}

#[test]
fn both_machines_refuse_another_version_state_rate_or_numbering() {
    let plain = || game().build().unwrap();
    let mut later = plain();
    later.step(1);
    let slower = game().singleton(FixedConfig::from_hz(30.0)).build().unwrap();
    for (app, settings, mismatch) in [
        (Box::new(plain()), seating(1, &[0, 1]).version("2").input_delay(16), Mismatch::Version),
        (Box::new(later), seating(1, &[0, 1]), Mismatch::State),
        (Box::new(slower), seating(1, &[0, 1]), Mismatch::State),
        (Box::new(plain()), seating(1, &[1, 0]), Mismatch::Players),
    ] {
        let mut table = Table::new([(plain(), seating(0, &[0, 1])), (*app, settings)]);
        let before = table.machines.each_ref().map(Machine::tick);
        table.run_until(|machine| machine.error.is_some());
        for Machine { error, .. } in &table.machines {
            let refused =
                |m| matches!(error, Some(SessionError::Refused { mismatch, .. }) if *mismatch == m);
            assert!(refused(mismatch), "{error:?}");
        }
        assert_eq!(table.machines.each_ref().map(Machine::tick), before);
    }
}

#[test]
fn a_build_with_more_actions_is_refused_although_its_input_cannot_be_read() {
    #[derive(Action, Clone, Copy)]
    enum More {
        Tap,
        Look,
        Slow,
        Wave,
    }

    let mut table = Table::new([(game().build().unwrap(), seating(0, &[0, 1]))]);
    let mut app = game().build().unwrap();
    let settings = Session::<More, u8>::builder().remote_player(0, 0).local_player(1);
    let mut session = settings.start(&mut app, table.network.socket(1)).unwrap();
    let mut error = None;
    for action in [More::Tap, More::Look, More::Slow, More::Wave].into_iter().cycle().take(1_000) {
        if error.is_some() && table.machines[0].error.is_some() {
            break;
        }
        thread::sleep(Duration::from_millis(2));
        app.world_mut().singleton_mut::<Input<More>>().player_mut(1).add_motion(action, 1.0);
        table.frame(STEP);
        error = session.tick_fixed(&mut app, STEP).err();
    }
    for (error, other) in [(&table.machines[0].error, 1), (&error, 0)] {
        let Some(SessionError::Refused { player, mismatch, .. }) = error else {
            panic!("{error:?}")
        };
        assert_eq!((*player, *mismatch), (other, Mismatch::Actions));
    }
}

#[test]
fn a_desync_in_a_local_is_found_at_the_next_check_also_in_lockstep() {
    for prediction in [0, 8, 32] {
        let mut table = Table::pair(|settings| settings.max_prediction(prediction));
        table.machines[1].app.world_mut().singleton_mut::<Script>().miscount = 41;
        table.run_until(|machine| !machine.desyncs().is_empty());
        let mut events = table.machines[0].events.iter();
        assert!(events.any(|e| matches!(e, SessionEvent::Desync { player: 1, tick: 50, .. })));
        assert_eq!(table.machines.each_ref().map(|machine| machine.desyncs()[0]), [50, 50]);

        let [ours, theirs] = table.machines.each_ref().map(|m| m.session.checksums(50).unwrap());
        let differences = ours.compare(&theirs);
        assert_eq!(differences.len(), 1);
        assert!(differences[0].name().contains("follow_script"), "{differences:?}");
    }
}

#[test]
fn the_game_is_told_of_the_handshake_of_an_interruption_and_of_its_end() {
    let mut table = Table::pair(|settings| settings);
    let events = &table.machines[0].events;
    assert!(matches!(events[0], SessionEvent::Synchronizing { player: 1, done: 1, total: 5, .. }));
    assert!(events.iter().any(|e| matches!(e, SessionEvent::Synchronized { player: 1, .. })));

    table.network.wires().jammed = true;
    thread::sleep(SILENCE);
    table.run(60);
    let last = table.machines[0].events.last();
    assert!(matches!(last, Some(SessionEvent::Interrupted { player: 1, .. })), "{last:?}");
    table.network.wires().jammed = false;
    table.run(1);
    let last = table.machines[0].events.last();
    assert!(matches!(last, Some(SessionEvent::Resumed { player: 1, .. })), "{last:?}");
    table.run(600);
    table.settle();
}

#[test]
fn a_disconnect_leaves_the_app_at_the_confirmed_tick_and_able_to_play_on() {
    for (prediction, paused) in [(8, false), (8, true), (0, false)] {
        let mut table =
            Table::pair(|s| s.max_prediction(prediction).timeout(Duration::from_secs(1)));
        table.run(60);
        table.network.wires().jammed = true;
        let machine = &mut table.machines[0];
        machine.time().set_paused(paused);
        thread::sleep(SILENCE);
        (0..55).for_each(|_| machine.frame(STEP));
        assert_eq!(machine.error, None);
        (0..10).for_each(|_| machine.frame(STEP));
        assert!(matches!(machine.error, Some(SessionError::Disconnected { player: 1, .. })));

        let confirmed = machine.session.confirmed_tick();
        assert_eq!(machine.tick(), confirmed);
        machine.time().set_paused(false);
        let solo = seating(0, &[0]).input_delay(0);
        machine.session = solo.start(&mut machine.app, Network::default().socket(0)).unwrap();
        machine.tap(0);
        (0..10).for_each(|_| machine.frame(STEP));
        assert_eq!((machine.tick(), machine.tally().presses[0]), (confirmed + 10, 1));
    }
}

#[test]
fn stepping_the_app_behind_the_sessions_back_ends_it_and_frames_go_on() {
    let mut table = Table::pair(|settings| settings);
    let machine = &mut table.machines[0];
    let (expected, frames) = (machine.tick(), machine.time().frame_count());
    machine.app.step(2);
    (0..3).for_each(|_| machine.frame(STEP));
    let Some(SessionError::OutOfStep { expected: left_at, found, .. }) = machine.error else {
        panic!("{:?}", machine.error)
    };
    assert_eq!((left_at, found), (expected, expected + 2));
    assert_eq!((machine.tick(), machine.time().frame_count()), (expected + 2, frames + 3));
}
