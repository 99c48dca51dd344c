//! Timings and `tracing` spans.

use std::fmt::{Debug, Write};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::{self, ThreadId};
use std::time::Duration;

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
