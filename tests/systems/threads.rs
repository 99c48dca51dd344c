//! A tick's systems run side by side and are split with no mark, and no program can tell.

use std::cell::Cell;
use std::collections::HashSet;
use std::rc::Rc;
use std::sync::atomic::AtomicU32;
use std::sync::{Arc, Condvar, LazyLock, Mutex, mpsc};
use std::thread::{self, ThreadId};
use std::time::Duration;

use rayon::prelude::*;
use tickwork::prelude::*;
use tickwork::{SystemList, Threads};

use crate::on_threads;
use crate::support::panic_of;

#[derive(Component, Clone, Copy, Debug, PartialEq)]
struct Seed(u32);

#[derive(Component, Clone, Copy, Debug, PartialEq)]
struct Stone(u32);

#[derive(Component)]
struct Sprout;

/// The threads that a test's systems have run on.
#[derive(Default)]
struct Visitors(Mutex<HashSet<ThreadId>>, Condvar);

impl Visitors {
    fn sign(&self) {
        self.0.lock().unwrap().insert(thread::current().id());
        self.1.notify_all();
    }

    /// Signs, and waits for a second thread to do so. Only a failing test waits for the whole minute.
    fn meet(&self) {
        self.sign();
        let (signed, minute) = (self.0.lock().unwrap(), Duration::from_mins(1));
        drop(self.1.wait_timeout_while(signed, minute, |signed| signed.len() < 2).unwrap());
    }

    fn all(&self) -> Vec<ThreadId> {
        self.0.lock().unwrap().iter().copied().collect()
    }
}

fn field<S: SystemList>(builder: AppBuilder, threads: Threads, rows: u32) -> App {
    let mut app = builder.systems::<S>().threads(threads).build().unwrap();
    app.world_mut().spawn_batch((0..rows).map(|row| (Seed(row), Stone(row))));
    app
}

fn forced<S: SystemList>(rows: u32) -> App {
    field::<S>(App::builder(), Threads::Always, rows)
}

/// Ticks until a second thread has signed. Only a failing test runs all of these ticks.
fn comes_to_use_threads(mut app: App, visitors: &Visitors) -> bool {
    (0..50_000).any(|_| {
        app.step(1);
        visitors.all().len() > 1
    })
}

/// A builder whose app keeps its errors in the list.
fn keeping_errors() -> (AppBuilder, Arc<Mutex<Vec<String>>>) {
    let errors = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&errors);
    (App::builder().on_error(move |error| log.lock().unwrap().push(error.to_string())), errors)
}

#[test]
fn systems_that_share_nothing_run_at_the_same_time() {
    static VISITORS: LazyLock<Visitors> = LazyLock::new(Visitors::default);

    #[system(group = FixedStep)]
    fn sow(_: &mut Query<&mut Seed>) {
        VISITORS.meet();
    }

    #[system(group = FixedStep, after = sow)]
    fn quarry(_: &mut Query<&mut Stone>) {
        VISITORS.meet();
    }

    on_threads(2, || forced::<(sow, quarry)>(1).step(1));
    assert_eq!(VISITORS.all().len(), 2);
}

#[test]
fn a_row_system_is_split_although_it_takes_commands_and_tickwork_s_own_singletons() {
    static VISITORS: LazyLock<Visitors> = LazyLock::new(Visitors::default);

    #[system(group = FixedStep)]
    fn sow(_: &mut Seed, _: &Query<&Stone>, _: &EcsTime, _: &Hierarchy, _: &mut Commands) {
        VISITORS.sign();
        thread::sleep(Duration::from_micros(200));
    }

    on_threads(2, || assert!(comes_to_use_threads(forced::<sow>(2), &VISITORS)));
}

#[test]
fn by_default_slow_rows_come_to_be_split_and_with_threads_off_they_never_are() {
    static VISITORS: LazyLock<Visitors> = LazyLock::new(Visitors::default);

    #[system(group = FixedStep)]
    fn ponder(_: &mut Seed) {
        VISITORS.sign();
        thread::sleep(Duration::from_micros(200));
    }

    #[system(group = FixedStep, parallel)]
    fn survey(_: &[Stone]) {
        VISITORS.sign();
        thread::sleep(Duration::from_millis(1));
    }

    on_threads(8, || {
        field::<ponder>(App::builder(), Threads::Off, 4).step(20);
        field::<survey>(App::builder(), Threads::Off, 20_000).step(2);
        assert_eq!(VISITORS.all(), [thread::current().id()]);

        let app = field::<ponder>(App::builder(), Threads::default(), 4);
        assert!(comes_to_use_threads(app, &VISITORS));
    });
}

mod alone {
    use super::*;

    static VISITORS: LazyLock<Visitors> = LazyLock::new(Visitors::default);

    fn dawdle() {
        VISITORS.sign();
        thread::sleep(Duration::from_micros(100));
    }

    #[singleton]
    #[derive(Default)]
    struct Window(Rc<u32>);

    #[singleton]
    #[derive(Default)]
    struct Tally(Cell<u32>);

    #[singleton]
    #[derive(Default)]
    struct Counter(AtomicU32);

    #[singleton]
    #[derive(Default)]
    struct Mailbox(Arc<Mutex<u32>>);

    #[derive(Event, Clone)]
    struct Parcel(Arc<Mutex<u32>>);

    #[derive(Component, Clone)]
    struct Purse(Arc<Mutex<u32>>);

    #[group(parent = FixedStep, serial)]
    struct Scripts;

    macro_rules! systems {
        ($([$($argument:tt)*] $name:ident($($parameter:ty),*);)*) => {$(
            #[system($($argument)*)]
            fn $name(_: &Seed, $(_: $parameter),*) {
                dawdle();
            }
        )*};
    }

    systems! {
        [group = FixedStep, serial] marked();
        [group = FixedStep] not_send(&mut Window);
        [group = FixedStep] not_sync(&Tally);
        [group = FixedStep] not_frozen(&Counter);
        [group = FixedStep] shared(&mut Mailbox);
        [group = FixedStep] shared_local(&mut Local<Arc<Mutex<u32>>>);
        [group = FixedStep] clock(&mut EcsTime);
        [group = FixedStep] both(&mut Commands, &mut ParallelCommands);
        [group = Scripts, parallel] in_marked_group();
        [group = Update] in_a_frame();
    }

    #[system(group = FixedStep)]
    fn shared_event(_: &mut EventReader<Parcel>) {
        dawdle();
    }

    #[system(group = FixedStep)]
    fn shared_removal(_: &mut EventReader<tickwork::RemovedValue<Purse>>) {
        dawdle();
    }

    /// A `Cell` is no obstacle to a system that has it by `&mut`.
    #[system(group = FixedStep)]
    fn free(tally: &mut Tally) {
        tally.0.set(1);
    }

    #[test]
    fn a_system_that_threads_could_harm_stays_on_the_caller_s_thread_and_the_schedule_says_why() {
        on_threads(4, || {
            let builder = App::builder().only(module_path!()).threads(Threads::Always);
            let mut app = builder.build().unwrap();
            app.world_mut().spawn_batch((0..8).map(Seed));
            crate::run(&mut app, 2);
            assert_eq!(VISITORS.all(), [thread::current().id()]);

            let mut reasons = app.schedule().serial_systems();
            reasons.sort();
            let expected = [
                ("both", "both `Commands` and `ParallelCommands`"),
                ("clock", "`&mut EcsTime`"),
                ("in_marked_group", "says `serial`"),
                ("marked", "says `serial`"),
                ("not_frozen", "`Counter`, which could change through `&`"),
                ("not_send", "`Window`, which is not `Send`"),
                ("not_sync", "`Tally`, which is not `Sync`"),
                ("shared", "`Mailbox`, which holds mutable state"),
                ("shared_event", "`Parcel`, which holds mutable state"),
                ("shared_local", "holds mutable state"),
                ("shared_removal", "`RemovedValue<Purse>`, which holds mutable state"),
            ];
            assert_eq!(reasons.len(), expected.len(), "{reasons:?}");
            for ((system, reason), (name, words)) in reasons.iter().zip(expected) {
                assert!(*system == name && reason.contains(words), "{system}: {reason}");
            }
        });
    }
}

#[test]
fn split_commands_return_the_ids_of_one_thread_even_if_the_first_row_is_the_slowest() {
    #[derive(Component)]
    struct Offspring(Entity, u32);

    #[system(group = FixedStep)]
    fn sow(seed: &Seed, commands: &mut Commands) {
        thread::sleep(Duration::from_millis(if seed.0 == 0 { 20 } else { 0 }));
        let sprout = commands.spawn(Sprout);
        commands.insert(sprout, Offspring(sprout, seed.0));
    }

    #[system(group = FixedStep)]
    fn split(stone: &Stone, commands: &mut Commands) {
        let sprout = commands.spawn(Sprout);
        commands.insert(sprout, Offspring(sprout, 100 + stone.0));
    }

    let offspring = |threads| {
        let mut app = field::<(sow, split)>(App::builder(), threads, 100);
        app.step(1);
        app.world().query::<&Offspring>().map(|it| (it.0, it.1)).collect::<Vec<_>>()
    };
    let expected = offspring(Threads::Off);
    assert!(expected.iter().map(|it| it.1).eq(0..200));
    assert_eq!(on_threads(4, || offspring(Threads::Always)), expected);
}

#[test]
fn errors_and_missing_singletons_are_reported_in_the_systems_order_whichever_ran_first() {
    #[singleton(manual)]
    #[derive(Clone)]
    struct Rain;

    #[singleton(manual)]
    #[derive(Clone)]
    struct Sun;

    #[system(group = FixedStep)]
    fn first(seed: &mut Seed) {
        seed.0 += 10;
    }

    #[system(group = FixedStep, after = first)]
    fn second(seed: &Seed) -> Result<(), String> {
        Err(seed.0.to_string())
    }

    #[system(group = FixedStep, after = second)]
    fn water(_: &Seed, _: &Rain) {}

    // These two wait for nothing, and so run beside `first`.
    #[system(group = FixedStep, after = water, run_if = |_: &Sun| true)]
    fn warm(_: &Stone) {}

    #[system(group = FixedStep, after = warm)]
    fn third(stone: &Stone) -> Result<(), String> {
        Err(stone.0.to_string())
    }

    let errors = |threads| {
        let (builder, errors) = keeping_errors();
        let builder = builder.singleton(Rain).singleton(Sun);
        let mut app = field::<(first, second, water, warm, third)>(builder, threads, 2);
        let without_weather = field::<first>(App::builder(), threads, 2).snapshot().unwrap();
        app.restore(&without_weather).unwrap();
        app.step(1);
        errors.lock().unwrap().clone()
    };
    let expected = errors(Threads::Off);
    let systems = expected.iter().map(|error| error.split('`').nth(1).unwrap());
    assert!(systems.eq(["second", "second", "third", "third", "water"]), "{expected:?}");
    assert_eq!(on_threads(3, || errors(Threads::Always)), expected);
}

#[test]
fn a_panic_on_another_thread_reaches_the_caller_and_leaves_no_command_id_or_error_behind() {
    #[system(group = FixedStep)]
    fn blight(seed: &Seed, time: &EcsTime, commands: &mut Commands) -> Result<(), String> {
        if time.tick() > 1 {
            return Ok(());
        }
        assert!(seed.0 != 50, "blight");
        commands.spawn(Sprout);
        Err("stale".into())
    }

    on_threads(3, || {
        let (builder, errors) = keeping_errors();
        let mut app = field::<blight>(builder, Threads::Always, 100);
        assert_eq!(panic_of(|| app.step(1)), "blight");
        app.step(1);
        assert_eq!((app.world().len(), errors.lock().unwrap().len()), (100, 0));
        // Every id that the lost commands held is free again, so no index is passed over.
        let spawned = app.world_mut().spawn_batch((0..100).map(|_| Sprout));
        assert_eq!(spawned.iter().map(|entity| entity.to_bits() & 0xffff_ffff).max(), Some(199));
    });
}

#[test]
fn a_split_system_copies_each_transform_before_it_moves_it_even_if_it_panics() {
    #[system(group = FixedStep)]
    fn roll(at: &mut LocalTransform, stone: &Stone, time: &EcsTime) {
        assert!((time.tick(), stone.0) != (3, 700), "landslide");
        at.position.x += 1.0;
    }

    on_threads(3, || {
        let mut app = forced::<roll>(0);
        let world = app.world_mut();
        world.spawn_batch((0..2_000).map(|row| (Stone(row), LocalTransform::IDENTITY)));
        let previous = |app: &App| -> HashSet<_> {
            app.world().query::<&PrevTransform>().map(|it| it.position.x.to_bits()).collect()
        };
        app.step(2);
        assert_eq!(previous(&app), [1.0_f32.to_bits()].into());
        assert_eq!(panic_of(|| app.step(1)), "landslide");
        assert_eq!(previous(&app), [2.0_f32.to_bits()].into());
    });
}

#[test]
fn a_tick_does_not_wait_for_a_pool_that_is_busy() {
    #[system(group = FixedStep)]
    fn sow(seed: &mut Seed) {
        seed.0 += 1;
    }

    on_threads(2, || {
        let ((release, wait), (begin, started)) = (mpsc::channel::<()>(), mpsc::channel());
        rayon::spawn(move || {
            begin.send(()).unwrap();
            _ = wait.recv();
        });
        started.recv().unwrap();
        let mut app = forced::<sow>(10);
        app.step(100);
        assert!(app.world().query::<&Seed>().map(|seed| seed.0).eq(100..110));
        drop(release);
    });
}

#[test]
fn many_apps_can_tick_in_one_pool_with_systems_that_use_rayon_and_other_apps() {
    #[system(group = FixedStep)]
    fn count(stone: &mut Stone) {
        stone.0 += 1;
    }

    #[system(group = FixedStep)]
    fn dream(seed: &mut Seed, commands: &mut Commands) {
        let mut dream = forced::<count>(3);
        dream.step(2);
        seed.0 += dream.world().query::<&Stone>().map(|stone| stone.0).sum::<u32>();
        seed.0 += (0..50_u32).into_par_iter().sum::<u32>();
        commands.spawn(Sprout);
    }

    let play = |_| {
        let mut app = forced::<dream>(5);
        app.step(2);
        app.world().query::<&Seed>().map(|seed| seed.0).collect::<Vec<_>>()
    };
    let games: Vec<_> = on_threads(4, || (0..3).into_par_iter().map(play).collect());
    let gained = 2 * (2 + 3 + 4 + 49 * 50 / 2);
    assert_eq!(games, vec![(gained..gained + 5).collect::<Vec<_>>(); 3]);
}

#[test]
fn systems_that_ran_side_by_side_share_the_time_that_passed() {
    #[system(group = FixedStep)]
    fn sow(_: &mut Seed) {}

    #[system(group = FixedStep)]
    fn quarry(_: &mut Stone) {}

    // A second passes between any two readings.
    let mut now = Duration::ZERO;
    let builder = App::builder().headless().timings(move || {
        now += Duration::from_secs(1);
        now
    });
    let mut app = field::<(sow, quarry)>(builder, Threads::Always, 10);
    app.step(3);
    let mut timings = app.take_timings();
    timings.retain(|timing| ["sow", "quarry"].contains(&timing.system()));
    assert!(timings.iter().map(tickwork::Timing::runs).eq([3, 3]));
    assert_eq!(timings.iter().map(tickwork::Timing::total).sum::<Duration>().as_millis(), 3_000);
}
