//! The phases from start to end, hooks, errors, and apps side by side.

use std::sync::{Arc, Mutex};

use tickwork::prelude::*;

use crate::support::{Log, STEP, app_of, log};

macro_rules! announce {
    ($($name:ident in $phase:ident),*) => {
        $(#[system(group = $phase)]
        fn $name(log: &mut Log) {
            log.note(stringify!($phase));
        })*

        type Announcers = ($($name,)*);
    };
}

announce!(
    i in Shutdown, h in LateUpdate, g in Presentation, f in Update, e in Contacts, d in Physics,
    c in FixedStep, b in ReadInput, a in Startup
);

const TICK: &str = "FixedStep Physics Contacts";

#[test]
fn a_frame_runs_its_phases_in_order_and_a_step_only_the_ticks() {
    let mut app = app_of::<Announcers>();
    assert_eq!(log(&mut app), ["Startup"]);
    app.tick_fixed(2.0 * STEP);
    assert_eq!(
        log(&mut app).join(" "),
        format!("ReadInput {TICK} {TICK} Update Presentation LateUpdate")
    );

    assert_eq!(app.begin_frame(2.0 * STEP), 2);
    app.step(1);
    assert_eq!(app.end_frame().ticks(), 1);
    assert_eq!(log(&mut app).join(" "), format!("ReadInput {TICK} Update Presentation LateUpdate"));
}

#[test]
fn hooks_surround_startup_and_shutdown_which_runs_once() {
    fn note<const LETTER: char>(world: &mut World) {
        world.singleton_mut::<Log>().note(LETTER);
    }

    #[system(group = Update, on_create = note::<'B'>, on_destroy = note::<'b'>)]
    fn later() {}

    #[system(group = FixedStep, on_create = note::<'A'>, on_destroy = note::<'a'>)]
    fn earlier() {}

    let mut app = app_of::<(Announcers, later, earlier)>();
    app.shutdown();
    app.shutdown();
    app.step(1);
    assert_eq!(app.tick_fixed(1.0).ticks(), 0);
    assert_eq!(log(&mut app), ["A", "B", "Startup", "Shutdown", "b", "a"]);
}

#[test]
fn dropping_an_app_shuts_it_down_and_each_error_goes_to_on_error() {
    #[derive(Debug)]
    struct Unprintable;

    #[system(group = FixedStep)]
    fn parse(transform: &mut LocalTransform) -> Result<(), Box<dyn std::error::Error>> {
        transform.scale = if transform.scale == 2.0 { "two" } else { "5" }.parse()?;
        Ok(())
    }

    #[system(group = Shutdown)]
    fn farewell() -> Result<(), Unprintable> {
        Err(Unprintable)
    }

    let errors = Arc::new(Mutex::new(Vec::new()));
    let sink = Arc::clone(&errors);
    let builder = App::builder().systems::<(parse, farewell)>();
    let mut app = builder
        .on_error(move |error| sink.lock().unwrap().push(error.to_string()))
        .build()
        .unwrap();
    let ids = app.world_mut().spawn_batch([2.0, 3.0].map(LocalTransform::from_scale));
    app.step(1);
    assert_eq!(
        app.world().get::<LocalTransform>(ids[1]).unwrap().scale,
        5.0,
        "later rows still run"
    );
    drop(app);
    let expected = [
        "`parse` failed at tick 1: invalid float literal",
        "`farewell` failed at tick 1: Unprintable",
    ];
    assert_eq!(*errors.lock().unwrap(), expected);
}

#[test]
#[should_panic(expected = "`fail` failed at tick 3: no fuel")]
fn by_default_an_error_panics_with_the_system_and_the_tick() {
    #[system(group = FixedStep, every = 3)]
    fn fail() -> Result<(), &'static str> {
        Err("no fuel")
    }

    app_of::<fail>().step(5);
}

#[test]
fn each_local_is_one_systems_in_one_app() {
    #[system(group = FixedStep)]
    fn count(ones: &mut Local<u32>, tens: &mut Local<u32>, log: &mut Log) {
        (**ones, **tens) = (**ones + 1, **tens + 10);
        log.note(**ones + **tens);
    }

    let (mut first, mut second) = (app_of::<count>(), app_of::<count>());
    first.step(2);
    second.step(1);
    second.world_mut().run::<count>();
    assert_eq!([log(&mut first), log(&mut second)], [["11", "22"], ["11", "22"]]);
}

#[test]
fn ticks_never_see_a_display_entity() {
    #[system(group = FixedStep)]
    fn rows(_: &LocalTransform, all: &Query<Entity>, log: &mut Log) {
        log.note(format_args!("row of {}", all.len()));
    }

    #[system(group = Physics)]
    fn whole(world: &mut World) {
        let seen = (world.len(), world.query::<&LocalTransform>().count());
        world.singleton_mut::<Log>().note(format_args!("{seen:?}"));
    }

    #[system(group = Update)]
    fn frame(all: &Query<&LocalTransform>, log: &mut Log) {
        log.note(all.len());
    }

    let mut app = app_of::<(rows, whole, frame)>();
    app.world_mut().spawn_display(LocalTransform::IDENTITY);
    app.world_mut().spawn(LocalTransform::IDENTITY);
    app.tick_fixed(STEP);
    assert_eq!(log(&mut app), ["row of 1", "(1, 1)", "2"]);
}

#[test]
fn namesakes_from_one_macro_call_run_in_an_order_that_their_text_decides() {
    macro_rules! twins {
        ($module:ident: $($number:literal)*) => {
            mod $module {
                use super::*;

                $(const _: () = {
                    #[system(group = Startup)]
                    fn twin(log: &mut Log) {
                        log.note($number);
                    }
                };)*
            }
        };
    }

    twins!(forward: 1 2 3 4 5);
    twins!(shuffled: 4 1 5 3 2);
    let order = |name: &str| {
        log(&mut App::builder().only(&format!("{}::{name}", module_path!())).build().unwrap())
    };
    assert_eq!(order("forward"), order("shuffled"));
    assert_eq!(order("forward").len(), 5);
}

#[test]
fn a_rate_set_while_the_app_is_built_is_in_force_for_what_runs_next() {
    #[derive(States, Clone, PartialEq, Default)]
    struct Level;

    fn slow_down(world: &mut World) {
        let step = world.singleton::<EcsTime>().fixed_delta();
        world.singleton_mut::<Log>().note(step);
        world.set_singleton(FixedConfig::from_hz(0.5 / step));
    }

    #[system(group = Startup, on_create = slow_down)]
    fn start(world: &mut World) {
        slow_down(world);
    }

    #[system(on_enter = Level)]
    fn enter(world: &mut World) {
        slow_down(world);
    }

    let builder = App::builder().systems::<(start, enter)>();
    let mut app = builder.singleton(FixedConfig::from_hz(128.0)).build().unwrap();
    assert_eq!(log(&mut app), ["0.0078125", "0.015625", "0.03125"]);
    assert_eq!(app.world().singleton::<EcsTime>().fixed_delta(), 0.0625);
}
