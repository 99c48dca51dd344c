//! `parallel` changes nothing but the speed.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};
use std::thread::{self, ThreadId};
use std::time::Duration;

use tickwork::prelude::*;

use crate::on_threads;
use crate::support::panic_of;

#[derive(Component, Clone, Copy, Debug, PartialEq)]
struct Seed(u32);

#[derive(Component)]
struct Odd;

#[derive(Component)]
struct Rock(u32);

#[derive(Event, Clone, Debug, PartialEq)]
struct Sprouted(Entity);

#[singleton]
#[derive(Default)]
struct Threads(Mutex<HashSet<ThreadId>>);

/// One body, with and without `parallel`.
macro_rules! grow {
    ($name:ident, $commands:ty $(, $parallel:ident)?) => {
        #[system(group = FixedStep $(, $parallel)?)]
        fn $name(
            entity: Entity,
            seed: &mut Seed,
            rocks: &Query<&Rock>,
            commands: &mut $commands,
            sprouted: &mut EventWriter<Sprouted>,
        ) -> Result<(), String> {
            seed.0 = seed.0.wrapping_mul(2_654_435_761).rotate_left(7) ^ rocks.single().unwrap().0;
            match seed.0 % 97 {
                0 => commands.despawn(entity),
                1 => _ = commands.spawn(Seed(seed.0 / 2)),
                2 => commands.insert(entity, Odd),
                3 => sprouted.send(Sprouted(entity)),
                4 => return Err(format!("{entity:?}")),
                _ => {}
            }
            Ok(())
        }
    };
}

grow!(in_series, Commands);
grow!(in_parallel, ParallelCommands, parallel);

fn field<S: tickwork::SystemList>(
    rows: u32,
    on_error: impl FnMut(tickwork::SystemError) + Send + 'static,
) -> App {
    let mut app = App::builder().systems::<S>().on_error(on_error).build().unwrap();
    app.world_mut().spawn_batch((0..rows).map(Seed));
    app.world_mut().spawn(Rock(12_345));
    app
}

fn history<S: tickwork::SystemList>() -> (Vec<(Entity, Seed)>, Vec<Sprouted>, Vec<String>) {
    let errors = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&errors);
    let mut app =
        field::<S>(20_000, move |error| log.lock().unwrap().push(error.message().to_owned()));
    app.world_mut().events::<Sprouted>();
    app.step(4);
    let rows =
        app.world().query::<(Entity, &Seed)>().map(|(entity, seed)| (entity, *seed)).collect();
    let errors = errors.lock().unwrap().clone();
    (rows, app.world_mut().events().read().collect(), errors)
}

#[test]
fn state_ids_events_and_errors_are_those_of_a_serial_run_on_any_number_of_threads() {
    let serial = history::<in_series>();
    assert!(serial.1.len() > 500 && serial.2.len() > 500);
    for threads in [1, 2, 3, 8] {
        assert!(on_threads(threads, history::<in_parallel>) == serial, "on {threads} threads");
    }
}

#[test]
fn a_parallel_chunk_system_sees_the_same_chunks_on_any_number_of_threads() {
    #[system(group = FixedStep, parallel)]
    fn survey(ids: &[Entity], _: &[Seed], sprouted: &mut EventWriter<Sprouted>) {
        sprouted.send(Sprouted(ids[0]));
    }

    let firsts = || {
        let mut app = field::<survey>(20_000, drop);
        app.world_mut().events::<Sprouted>();
        app.step(1);
        app.world_mut().events::<Sprouted>().read().collect::<Vec<_>>()
    };
    assert_eq!(on_threads(1, firsts), on_threads(3, firsts));
}

#[test]
fn many_rows_are_split_and_few_stay_on_one_thread() {
    #[system(group = FixedStep, parallel)]
    fn sign(_: &[Seed], threads: &Threads) {
        threads.0.lock().unwrap().insert(thread::current().id());
        thread::sleep(Duration::from_millis(2));
    }

    let threads_used = |rows, patience| {
        let mut app = field::<sign>(rows, drop);
        let used = |app: &App| app.world().singleton::<Threads>().0.lock().unwrap().len();
        for _ in 0..patience {
            if used(&app) < 2 {
                app.step(1);
            }
        }
        used(&app)
    };
    assert_eq!(on_threads(2, || (threads_used(1000, 20), threads_used(20_000, 2000))), (1, 2));
}

#[test]
fn a_panic_in_a_worker_reaches_the_caller_and_its_commands_are_dropped() {
    #[system(group = FixedStep, parallel)]
    fn blight(seed: &Seed, time: &EcsTime, commands: &mut ParallelCommands) {
        if time.tick() == 1 {
            commands.spawn(Odd);
            assert!(seed.0 != 19_000, "blight");
        }
    }

    on_threads(2, || {
        let mut app = field::<blight>(20_000, drop);
        assert_eq!(panic_of(|| app.step(1)), "blight");
        app.step(1);
        assert_eq!(app.world().query::<&Odd>().count(), 0);
    });
}
