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
