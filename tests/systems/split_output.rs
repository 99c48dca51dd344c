//! What the jobs of a split system leave behind is what one thread would.

use std::sync::{Arc, Mutex};

use tickwork::Threads;
use tickwork::prelude::*;

use crate::on_threads;

#[derive(Component, Clone)]
struct Seed(u32);

#[test]
fn lost_events_are_reported_in_one_order_however_their_writer_was_split() {
    #[derive(Event, Clone)]
    struct Bloomed;

    #[derive(Event, Clone)]
    struct Wilted;

    #[system(group = FixedStep)]
    fn grow(seed: &Seed, bloomed: &mut EventWriter<Bloomed>, wilted: &mut EventWriter<Wilted>) {
        if seed.0 == 0 { wilted.send(Wilted) } else { bloomed.send(Bloomed) }
    }

    #[system(group = FixedStep, after = grow, run_if = |time: &EcsTime| time.tick() == 1_030)]
    fn survey(bloomed: &mut EventReader<Bloomed>, wilted: &mut EventReader<Wilted>) {
        assert_eq!((bloomed.read().count(), wilted.read().count()), (1_024, 1_024));
    }

    for threads in [Threads::Off, Threads::Always] {
        let errors = Arc::new(Mutex::new(Vec::new()));
        let log = Arc::clone(&errors);
        on_threads(1, || {
            let builder = App::builder().systems::<(grow, survey)>().threads(threads);
            let builder = builder.on_error(move |it| log.lock().unwrap().push(it.to_string()));
            let mut app = builder.build().unwrap();
            app.world_mut().spawn_batch((0..2).map(Seed));
            app.step(1_031);
        });
        let errors = errors.lock().unwrap();
        let is_in_order = matches!(&errors[..], [first, second]
            if first.contains("`Bloomed`") && second.contains("`Wilted`"));
        assert!(is_in_order, "{threads:?}: {errors:?}");
    }
}

mod profiler {
    use std::cell::Cell;

    use tracing::span::{Attributes, Id, Record};
    use tracing::{Dispatch, Metadata, Subscriber, dispatcher};

    use super::*;
    use crate::support::panic_of;

    thread_local! {
        static IS_FULL: Cell<bool> = const { Cell::new(false) };
    }

    /// Panics at the end of the span in which it has become full.
    struct Profiler;

    impl Subscriber for Profiler {
        fn enabled(&self, _: &Metadata<'_>) -> bool {
            true
        }

        fn new_span(&self, _: &Attributes<'_>) -> Id {
            Id::from_u64(1)
        }

        fn exit(&self, _: &Id) {
            assert!(!IS_FULL.take(), "full");
        }

        fn enter(&self, _: &Id) {}
        fn record(&self, _: &Id, _: &Record<'_>) {}
        fn record_follows_from(&self, _: &Id, _: &Id) {}
        fn event(&self, _: &tracing::Event<'_>) {}
    }

    #[system(group = FixedStep)]
    fn sow(seed: &Seed, time: &EcsTime, commands: &mut Commands) {
        if time.tick() == 1 {
            commands.spawn(Seed(100));
            IS_FULL.set(seed.0 == 7);
        }
    }

    #[test]
    fn a_profiler_that_panics_after_a_job_leaves_no_command_for_a_later_tick() {
        // While there is only one, `tracing` lets the threads of other tests turn spans off for all.
        let [profiler, _second] = [Profiler, Profiler].map(Dispatch::new);
        on_threads(1, || {
            let mut app = App::builder().systems::<sow>().threads(Threads::Always).build().unwrap();
            app.world_mut().spawn_batch((0..8).map(Seed));
            assert_eq!(dispatcher::with_default(&profiler, || panic_of(|| app.step(1))), "full");
            app.step(1);
            assert_eq!(app.world().len(), 8);
        });
    }
}
