//! Timings and `tracing` spans.

use std::fmt::{Debug, Write};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::{self, ThreadId};
use std::time::Duration;

use tickwork::OwnWork;
use tickwork::prelude::*;
use tracing::span::{Attributes, Id, Record};

use crate::support::{STEP, app_of};

/// Milliseconds on a clock that only `toil` moves.
#[singleton]
#[derive(Default)]
struct Clock(Arc<AtomicU64>);

#[system(group = Physics)]
fn toil(clock: &Clock, time: &EcsTime) {
    clock.0.fetch_add(time.tick(), Ordering::Relaxed);
}

#[test]
fn timings_count_each_systems_runs_until_they_are_taken() {
    let millis = Arc::<AtomicU64>::default();
    let builder = App::builder().systems::<toil>().headless().singleton(Clock(millis.clone()));
    let mut app = builder
        .timings(move || Duration::from_millis(millis.load(Ordering::Relaxed)))
        .build()
        .unwrap();
    let figures = |app: &mut App| -> Vec<_> {
        let timings = app.take_timings().into_iter();
        timings
            .map(|t| (t.system(), t.runs(), t.total().as_millis(), t.longest().as_millis()))
            .collect()
    };
    app.tick_fixed(3.0 * STEP);
    assert_eq!(figures(&mut app), [("toil", 3, 6, 3), ("EnsurePrevRender", 1, 0, 0)]);
    assert_eq!(figures(&mut app), [("toil", 0, 0, 0), ("EnsurePrevRender", 0, 0, 0)]);
    assert!(app_of::<toil>().take_timings().is_empty());
}

#[test]
fn own_timings_count_commands_snapshots_restores_checksums_saves_and_loads() {
    #[system(group = FixedStep)]
    fn hatch(commands: &mut Commands) {
        commands.spawn(());
    }

    // Each reading of this clock takes a millisecond, and so each run takes one.
    let mut now = Duration::ZERO;
    let clock = move || {
        now += Duration::from_millis(1);
        now
    };
    let mut app = App::builder().systems::<hatch>().timings(clock).build().unwrap();
    let snapshot = app.snapshot().unwrap();
    app.step(6);
    (0..2).for_each(|_| app.restore(&snapshot).unwrap());
    (0..3).for_each(|_| _ = app.checksum().unwrap());
    let saves = [(); 5].map(|()| app.save().unwrap());
    saves[1..].iter().for_each(|save| app.load(save).unwrap());

    let timings = app.take_own_timings();
    for (work, runs) in [
        (OwnWork::Snapshots, 1),
        (OwnWork::Restores, 2),
        (OwnWork::Checksums, 3),
        (OwnWork::Loads, 4),
        (OwnWork::Saves, 5),
        (OwnWork::Commands, 6),
    ] {
        let cost = timings.of(work);
        let figures = (cost.runs(), cost.total().as_millis(), cost.longest().as_millis());
        assert_eq!(figures, (runs, runs.into(), 1), "{work:?}");
    }
    assert!(timings.to_string().contains("Restores: 2ms in 2 runs"), "{timings}");
    assert_eq!(app.take_own_timings().of(OwnWork::Restores).runs(), 0);
}

#[test]
fn own_timings_name_each_type_that_is_never_skipped_and_the_part_to_blame() {
    #[derive(Clone, Hash)]
    struct Item(String);

    #[derive(Clone, Checksum, Default)]
    struct Bag(Vec<Item>);

    #[derive(Component, Clone)]
    struct Inventory(u32, Option<Bag>);

    #[derive(Component, Clone)]
    struct Name(String);

    #[singleton]
    #[derive(Clone, Default)]
    struct Shop(Option<Item>);

    #[derive(Action, Clone, Copy)]
    enum Key {
        Buy,
    }

    #[system(group = FixedStep)]
    fn trade(_: &Shop, _: &Input<Key>, _: &mut Local<Bag>, _: &mut Local<u8>) {}

    let mut app = App::builder().systems::<trade>().timings(|| Duration::ZERO).build().unwrap();
    app.world_mut().spawn((Inventory(0, None), Name(String::new()), LocalTransform::IDENTITY));
    app.world_mut().spawn(Inventory(0, None));
    app.world_mut().singleton_mut::<Input<Key>>().press(Key::Buy);
    app.step(1);
    let timings = app.take_own_timings();
    let found: Vec<_> = timings.never_skipped().iter().map(|it| (it.name(), it.part())).collect();
    assert_eq!(
        found,
        [
            ("Inventory", "Vec<Item>"),
            ("Local<Bag> of trade, state 1", "Vec<Item>"),
            ("Shop", "Option<Item>")
        ]
    );
    assert!(timings.to_string().contains("`Shop` is never skipped, since its `Option<Item>`"));
}

/// Writes one thread's spans as `name value (children)`.
struct Outline(ThreadId, Arc<Mutex<String>>);

impl tracing::Subscriber for Outline {
    fn register_callsite(&self, _: &tracing::Metadata<'_>) -> tracing::subscriber::Interest {
        tracing::subscriber::Interest::sometimes()
    }

    fn enabled(&self, _: &tracing::Metadata<'_>) -> bool {
        thread::current().id() == self.0
    }

    fn new_span(&self, span: &Attributes<'_>) -> Id {
        let mut text = self.1.lock().unwrap();
        text.push_str(span.metadata().name());
        span.record(&mut |_: &tracing::field::Field, value: &dyn Debug| {
            write!(text, " {value:?}").unwrap();
        });
        Id::from_u64(1)
    }

    fn enter(&self, _: &Id) {
        self.1.lock().unwrap().push('(');
    }

    fn exit(&self, _: &Id) {
        self.1.lock().unwrap().push(')');
    }

    fn record(&self, _: &Id, _: &Record<'_>) {}
    fn record_follows_from(&self, _: &Id, _: &Id) {}
    fn event(&self, _: &tracing::Event<'_>) {}
}

#[test]
fn spans_nest_as_frame_tick_group_and_system() {
    // A global subscriber, because other tests reach the same spans from their own threads.
    let (mut app, text) = (app_of::<toil>(), Arc::<Mutex<String>>::default());
    tracing::subscriber::set_global_default(Outline(thread::current().id(), text.clone())).unwrap();
    app.tick_fixed(STEP);
    let text = text.lock().unwrap().replace('"', "");
    let tick =
        "tick 1(group FixedStep(system CopyPrev())group Physics(system toil())group Contacts())";
    assert!(text.starts_with(&format!("frame(group ReadInput(){tick}group Update()")), "{text}");
}
