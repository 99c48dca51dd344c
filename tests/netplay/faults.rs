//! Stale, damaged and oversized packets on a GGRS socket, and orders that bypass the session.

use std::thread;
use std::time::Duration;

use tickwork::netplay::{Mismatch, Session, SessionError, SessionEvent};
use tickwork::prelude::*;

use crate::memory::{Network, is_input};
use crate::table::{Machine, STEP, Table, game, seating};

fn restart(table: &mut Table<2>, me: u8) {
    let mut app = game().build().unwrap();
    let session = seating(me, &[0, 1]).start(&mut app, table.network.socket(me)).unwrap();
    table.machines[usize::from(me)] = Machine { app, session, events: Vec::new(), error: None };
}

#[test]
fn a_rematch_starts_whatever_the_old_sessions_still_send() {
    for (first, frames_apart) in [(0, 0), (1, 1), (0, 6), (1, 40)] {
        let mut table = Table::pair(|settings| settings);
        table.run(200);
        restart(&mut table, first);
        table.run(frames_apart);
        restart(&mut table, 1 - first);
        let mut table = table.started();
        table.machines[1].tap(1);
        table.settle();
        assert_eq!(table.machines[0].tally().presses, [0, 1, 0]);
    }
}

/// Flips a bit, overwrites a stretch or loses the packet, each in one packet of about sixteen.
fn damage(seed: u64) -> impl FnMut(u8, &mut Vec<u8>) + Send {
    let mut dice = fastrand::Rng::with_seed(seed);
    move |_, bytes| {
        let at = dice.usize(..bytes.len());
        match dice.u8(..16) {
            0 => bytes[at] ^= 1 << dice.u8(..8),
            1 => bytes[at..].iter_mut().take(dice.usize(1..9)).for_each(|byte| *byte = dice.u8(..)),
            2 => bytes.clear(),
            _ => {}
        }
    }
}

#[test]
fn a_damaged_packet_is_no_worse_than_a_lost_one() {
    for seed in 0..40 {
        let mut table = Table::pair(|settings| settings);
        table.network.wires().tamper = Some(Box::new(damage(seed)));
        for player in [0, 1].into_iter().cycle().take(20) {
            let before = table.machines[usize::from(player)].tick();
            table.machines[usize::from(player)].tap(player);
            table.run_until(|machine| machine.tick() > before + 5);
        }
        table.settle();
        assert_eq!(table.machines.each_ref().map(|m| m.tally().presses), [[10, 10, 0]; 2]);
    }
}

#[test]
fn a_damaged_magic_number_in_the_last_reply_of_the_handshake_does_no_harm() {
    let mut table = Table::new([0, 1].map(|me| (game().build().unwrap(), seating(me, &[0, 1]))));
    let mut replies = 0;
    table.network.wires().tamper = Some(Box::new(move |from, bytes| {
        let (_, body) = postcard::take_from_bytes::<u16>(bytes).unwrap();
        replies += u32::from(from == 0 && body[0] == 1);
        bytes[0] ^= u8::from(from == 0 && body[0] == 1 && replies == 5) << 1;
    }));
    table.settle();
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
fn a_backlog_of_input_beyond_a_packet_is_sent_in_several() {
    let network = Network::default();
    network.wires().tamper = Some(Box::new(|_, bytes| assert!(bytes.len() <= 1_200)));
    let mut machines = [0, 1].map(|me| {
        let mut app = game().build().unwrap();
        let settings =
            Session::<Axis, u8>::builder().local_player(me).remote_player(1 - me, 1 - me);
        let settings = settings.input_delay(16).max_prediction(32);
        (settings.start(&mut app, network.socket(me)).unwrap(), app, me)
    });
    let mut dice = fastrand::Rng::with_seed(1);
    for frame in 0..300 {
        // The backlog of these frames is some 30 ticks of 200 bytes.
        network.wires().jammed = (100..160).contains(&frame);
        for (session, app, me) in &mut machines {
            let controls = app.world_mut().singleton_mut::<Input<Axis>>().player_mut(*me);
            for &axis in AXES {
                controls.set_axis(axis, dice.f32());
                controls.add_motion(axis, dice.f32());
            }
            session.tick_fixed(app, STEP).unwrap();
        }
    }
    let [ours, theirs] = machines.each_ref().map(|(session, ..)| session.checksums(240).unwrap());
    assert_eq!(ours, theirs);
}

#[test]
fn a_match_whose_input_is_lost_in_one_direction_ends_on_both_machines() {
    let mut table = Table::pair(|settings| settings.timeout(Duration::from_secs(1)));
    table.network.wires().tamper = Some(Box::new(|from, bytes| {
        if from == 0 && is_input(bytes) {
            bytes.clear();
        }
    }));
    table.run(40);
    // Machine 0 has stopped keeping the connection alive, which GGRS notices by the real clock.
    thread::sleep(Duration::from_millis(550));
    table.run(65);
    for (machine, other) in table.machines.iter().zip([1, 0]) {
        let gone = |player| matches!(machine.error, Some(SessionError::Disconnected { player: p, .. }) if p == player);
        assert!(gone(other), "{:?}", machine.error);
        assert_eq!(machine.tick(), machine.session.confirmed_tick());
    }
}

#[test]
fn a_pause_longer_than_the_timeout_ends_nothing() {
    let mut table = Table::pair(|settings| settings.timeout(Duration::from_secs(1)));
    table.machines[0].time().set_paused(true);
    table.run(300);
    table.machines[0].time().set_paused(false);
    table.settle();
}

fn refusal(machine: &Machine) -> Option<Mismatch> {
    match machine.error {
        Some(SessionError::Refused { mismatch, .. }) => Some(mismatch),
        _ => None,
    }
}

#[test]
fn machines_that_count_the_players_differently_refuse_each_other() {
    let seatings = [seating(0, &[0, 1]), seating(1, &[0, 1, 1])];
    let mut table = Table::new(seatings.map(|settings| (game().build().unwrap(), settings)));
    table.run_until(|machine| machine.error.is_some());
    assert_eq!(table.machines.each_ref().map(refusal), [Some(Mismatch::Players); 2]);
}

#[test]
fn a_release_whose_input_has_no_checksum_is_refused() {
    type Inputs = (u16, u8, Vec<(bool, i32)>, bool, i32, i32, Vec<u8>);
    let mut table = Table::new([0, 1].map(|me| (game().build().unwrap(), seating(me, &[0, 1]))));
    table.network.wires().tamper = Some(Box::new(|_, bytes| {
        if is_input(bytes) {
            let mut message: Inputs = postcard::from_bytes(bytes).unwrap();
            message.2.fill((false, 21));
            *bytes = postcard::to_allocvec(&message).unwrap();
        }
    }));
    table.run_until(|machine| machine.error.is_some());
    assert_eq!(table.machines.each_ref().map(refusal), [Some(Mismatch::Version); 2]);
}

#[derive(Event, Clone)]
#[event(input)]
struct Build;

/// No tick reads this one.
#[derive(Event, Clone)]
#[event(input)]
struct Hover;

#[singleton(transient)]
#[derive(Default)]
struct Clicks(bool);

#[system(group = Update)]
fn click(clicks: &Clicks, hovers: &mut EventReader<Hover>, builds: &mut EventWriter<Build>) {
    hovers.clear();
    if clicks.0 {
        builds.send(Build);
    }
}

#[system(group = FixedStep)]
fn computer_player(builds: &mut EventWriter<Build>) {
    builds.send(Build);
}

#[system(group = Physics)]
fn obey(builds: &mut EventReader<Build>) {
    builds.clear();
}

#[test]
fn an_order_that_only_this_machine_would_get_ends_the_session_with_the_right_call() {
    let mistakes: [fn(&mut World); 2] =
        [|world| world.send(Build), |world| world.singleton_mut::<Clicks>().0 = true];
    for mistake in mistakes {
        let mut table = Table::new([0, 1].map(|me| {
            let mut app = App::builder().only(module_path!()).build().unwrap();
            app.world_mut().send(Build);
            (app, seating(me, &[0, 1]))
        }));
        table.machines[0].app.world_mut().send(Hover);
        table.settle();
        assert!(table.machines[0].events.contains(&SessionEvent::Started));

        mistake(table.machines[0].app.world_mut());
        table.run(2);
        let error = table.machines[0].error.as_ref().unwrap().to_string();
        assert!(error.starts_with("`Build` was sent to the world"), "{error}");
        assert!(error.contains("`session.send(player, order)`"), "{error}");
    }
}
