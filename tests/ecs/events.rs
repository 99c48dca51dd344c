//! Events between systems that run at different rates.

use std::sync::mpsc;

use tickwork::SystemList;
use tickwork::prelude::*;

use crate::support::{STEP, app_of};

#[derive(Event, Clone, Debug, PartialEq)]
struct Ping(u64);

#[singleton]
#[derive(Default)]
struct Heard {
    by_reader: [Vec<u64>; 3],
    missed: u64,
    listening: bool,
}

#[system]
fn send_each_frame(pings: &mut EventWriter<Ping>, time: &EcsTime) {
    pings.send(Ping(time.frame_count()));
}

#[system(group = FixedStep)]
fn send_each_tick(pings: &mut EventWriter<Ping>, time: &EcsTime) {
    pings.send(Ping(time.tick()));
}

macro_rules! reader {
    ($name:ident, $index:literal, $($arguments:tt)*) => {
        #[system($($arguments)*)]
        fn $name(pings: &mut EventReader<Ping>, heard: &mut Heard) {
            heard.by_reader[$index].extend(pings.read().map(|ping| ping.0));
            heard.missed = pings.missed();
        }
    };
}

reader!(each_tick, 0, group = Physics);
reader!(each_tenth_tick, 1, group = Physics, every = 10);
reader!(each_frame, 2, group = LateUpdate);
reader!(if_listening, 0, group = Update, run_if = |heard: &Heard| heard.listening);

fn heard_in<Sender: SystemList>(frames: u32, fps: u32) -> [Vec<u64>; 3] {
    let mut app = app_of::<(Sender, each_tick, each_tenth_tick, each_frame)>();
    (0..frames).for_each(|_| _ = app.tick_fixed(1.0 / f64::from(fps)));
    app.world().singleton::<Heard>().by_reader.clone()
}

fn up_to(last: u64) -> Vec<u64> {
    (1..=last).collect()
}

#[test]
fn every_reader_gets_every_event_once_and_in_order() {
    assert_eq!(heard_in::<send_each_tick>(240, 240), [up_to(60), up_to(60), up_to(60)]);
    assert_eq!(heard_in::<send_each_tick>(20, 20), [up_to(60), up_to(60), up_to(60)]);
}

#[test]
fn an_idle_reader_keeps_the_last_1024_sendings_and_counts_the_rest() {
    let mut app = app_of::<(send_each_frame, if_listening)>();
    (0..5000).for_each(|_| _ = app.tick_fixed(STEP));
    app.world_mut().run::<if_listening>();
    app.tick_fixed(STEP);
    let heard = app.world().singleton::<Heard>();
    assert_eq!((&heard.by_reader[0], heard.missed), (&(3977..=5000).collect(), 3976));
}

/// An app, and what it reports.
fn reporting<Systems: SystemList>() -> (App, mpsc::Receiver<String>) {
    let (sender, reports) = mpsc::channel();
    let builder = App::builder().systems::<Systems>();
    (builder.on_error(move |error| _ = sender.send(error.to_string())).build().unwrap(), reports)
}

#[test]
fn a_reader_that_reads_on_after_a_loss_is_reported_once() {
    #[system(group = Physics, run_if = |time: &EcsTime| time.tick().is_multiple_of(1100))]
    fn count(pings: &mut EventReader<Ping>) {
        pings.read().for_each(drop);
    }

    #[system(group = Physics, run_if = |time: &EcsTime| time.tick().is_multiple_of(1100))]
    fn react(pings: &mut EventReader<Ping>) {
        pings.take_any();
    }

    let (mut app, reports) = reporting::<(send_each_tick, count, react)>();
    app.world_mut().events::<Ping>();
    app.step(1099);
    assert_eq!(reports.try_iter().count(), 0, "nobody has read on yet");
    app.step(2000);
    let found: Vec<_> = reports.try_iter().collect();
    assert!(
        matches!(&found[..], [it] if it.contains("`count`") && it.contains("76 events of `Ping`")),
        "{found:?}"
    );

    assert_eq!(app.world_mut().events::<Ping>().read().count(), 1024);
    app.tick_fixed(0.0);
    assert!(reports.try_recv().unwrap().contains("2075 events of `Ping`"));
}

#[test]
fn a_frame_system_with_a_writer_of_what_a_tick_reads_is_refused() {
    let error = App::builder().systems::<(send_each_frame, each_tick)>().build().unwrap_err();
    assert_eq!(
        error.to_string(),
        "`send_each_frame`: the frame phase `Update` sends `Ping`, and `each_tick` reads it in a \
         tick, so the game would depend on the frame rate; if it is a player's order, mark `Ping` \
         with `#[event(input)]`, and otherwise send it from a tick"
    );
}

#[test]
fn a_frame_or_a_loop_that_sends_to_a_tick_through_the_world_is_reported() {
    #[system(group = LateUpdate)]
    fn send_unseen(world: &mut World) {
        world.send(Ping(0));
    }

    let (mut app, reports) = reporting::<(send_unseen, each_tick)>();
    app.tick_fixed(STEP);
    app.step(1);
    assert!(reports.try_recv().unwrap().contains("the frame phase `LateUpdate` sends `Ping`"));

    let (mut app, reports) = reporting::<each_tick>();
    app.tick_fixed(STEP);
    app.world_mut().send(Ping(1));
    app.tick_fixed(STEP);
    let report = reports.try_recv().unwrap();
    assert!(
        report.contains("loop sends `Ping`") && report.contains("`#[event(input)]`"),
        "{report}"
    );
}

#[test]
fn whatever_sends_at_a_known_tick_may_send_to_a_tick() {
    #[derive(States, Clone, PartialEq, Default)]
    enum Screen {
        #[default]
        Playing,
    }

    #[system(group = Startup)]
    fn start(pings: &mut EventWriter<Ping>) {
        pings.send(Ping(1));
    }

    #[system(on_enter = Screen::Playing)]
    fn enter(pings: &mut EventWriter<Ping>) {
        pings.send(Ping(2));
    }

    let mut app = app_of::<(start, enter, each_tick)>();
    app.world_mut().send(Ping(3));
    app.tick_fixed(STEP);
    app.world_mut().singleton_mut::<State<Screen>>().set(Screen::Playing);
    app.tick_fixed(STEP);
    app.world_mut().send(Ping(4));
    app.step(1);
    app.begin_frame(STEP);
    app.world_mut().send(Ping(5));
    app.step(1);
    app.end_frame();
    assert_eq!(app.world().singleton::<Heard>().by_reader[0], [1, 2, 3, 2, 4, 5]);
}

#[test]
fn a_hook_that_the_loop_sets_off_may_send_to_a_tick() {
    #[derive(Component)]
    #[component(on_add = announce)]
    struct Guest;

    fn announce(world: &mut World, _: Entity) {
        world.send(Ping(1));
    }

    let mut app = app_of::<each_tick>();
    app.tick_fixed(STEP);
    app.world_mut().spawn(Guest);
    app.tick_fixed(STEP);
    assert_eq!(app.world().singleton::<Heard>().by_reader[0], [1]);
}

#[test]
fn a_loop_that_first_asks_for_its_inbox_after_a_frame_has_missed_nothing() {
    let mut app = app_of::<send_each_tick>();
    let mut heard = Vec::new();
    for _ in 0..3 {
        app.tick_fixed(2.0 * STEP);
        heard.extend(app.world_mut().events::<Ping>().read().map(|ping| ping.0));
    }
    assert_eq!(heard, up_to(6));
}

#[test]
fn an_event_without_a_reader_is_not_kept_once_the_app_has_started() {
    #[derive(Event, Clone)]
    struct Parcel(std::sync::Arc<()>);

    let (mut app, contents) = (app_of::<()>(), std::sync::Arc::new(()));
    for _ in 0..2 {
        app.tick_fixed(STEP);
        app.world_mut().send(Parcel(contents.clone()));
    }
    assert_eq!(std::sync::Arc::strong_count(&contents), 1);
}

#[test]
fn a_burst_is_never_cut() {
    let mut app = app_of::<each_tick>();
    (1..=100_000).for_each(|number| app.world_mut().send(Ping(number)));
    app.step(1);
    assert_eq!(app.world().singleton::<Heard>().by_reader[0], up_to(100_000));
}

#[test]
fn the_host_has_an_inbox_and_what_it_leaves_waits() {
    let mut app = app_of::<send_each_tick>();
    app.world_mut().events::<Ping>();
    app.step(3);
    assert_eq!(app.world_mut().events().read().next(), Some(Ping(1)));
    app.step(1);
    assert!(app.world_mut().events::<Ping>().read().eq([2, 3, 4].map(Ping)));
}

#[test]
fn a_unit_test_can_call_readers_and_writers_directly() {
    let (mut writer, mut heard) = (EventWriter::default(), Heard::default());
    send_each_tick(&mut writer, &EcsTime::with_delta(0.1));
    each_tick(&mut writer.sent().iter().cloned().collect(), &mut heard);
    assert_eq!(heard.by_reader[0], [0]);
}

#[test]
fn on_a_bare_world_a_system_that_is_run_later_gets_what_was_sent() {
    let mut world = World::new();
    world.send(Ping(7));
    world.run::<send_each_tick>();
    world.run::<each_tick>();
    world.run::<each_tick>();
    assert_eq!(world.singleton::<Heard>().by_reader[0], [7, 0]);
    assert_eq!(world.events::<Ping>().len(), 2);
    world.events::<Ping>().clear();
    assert_eq!(world.events::<Ping>().read().next(), None);
}

#[test]
fn two_writers_of_one_generic_event_are_refused_when_the_app_is_built() {
    #[derive(Event, Clone)]
    struct Hit<T: Clone>(T);

    #[system(parallel)]
    fn two_types(_: Entity, _: &mut EventWriter<Hit<u8>>, _: &mut EventWriter<Hit<u16>>) {}

    #[system]
    fn echo(_: &mut EventReader<Hit<u8>>, _: &mut EventWriter<Hit<u8>>) {}

    #[system(parallel)]
    fn one_type(_: Entity, _: &mut EventWriter<Hit<u8>>, _: &mut EventWriter<Hit<u8>>) {}

    assert!(App::builder().systems::<(two_types, echo)>().build().is_ok());
    let error = App::builder().systems::<one_type>().build().unwrap_err();
    assert_eq!(error.to_string(), "`one_type` takes two writers of `Hit<u8>`; take one");
}

#[test]
fn take_any_answers_once_for_the_events_that_are_waiting() {
    let mut reader: EventReader<Ping> = [Ping(1), Ping(2)].into_iter().collect();
    assert_eq!([reader.take_any(), reader.take_any()], [true, false]);
}
