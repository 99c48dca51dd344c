//! What the simulation is told when it asks for a figure of the frame.

use std::time::Duration;

use tickwork::Stopwatch;
use tickwork::calendar::WorldTime;
use tickwork::prelude::*;

use crate::{build, time, time_mut};

/// A power of two, so that every figure below is exact.
const HZ: f32 = 64.0;

#[derive(States, Clone, PartialEq, Default)]
enum Screen {
    #[default]
    Menu,
    Playing,
}

#[singleton(transient)]
#[derive(Default)]
struct Checks(Vec<&'static str>);

/// Checks every figure against the tick's number, for a run that stands for `steps`.
fn is_the_ticks_own(time: &EcsTime, world: &WorldTime, steps: f32) -> bool {
    let elapsed = Duration::from_micros(time.tick() * 15_625);
    assert_eq!([time.delta(), time.frame_delta(), time.unscaled_delta()], [steps / HZ; 3]);
    assert_eq!([time.total(), time.unscaled_total(), world.played()], [elapsed; 3]);
    assert_eq!((time.frame_count(), time.alpha(), time.spills()), (time.tick(), 0.0, 0));
    let stepper = time.stepper();
    assert_eq!([stepper.accumulator(), stepper.dropped()], [Duration::ZERO; 2]);
    assert_eq!((stepper.elapsed(), stepper.alpha()), (elapsed, 0.0));
    let mut watch = Stopwatch::new().unscaled();
    watch.tick(time);
    watch.elapsed().as_secs_f32() == steps / HZ
}

#[system(group = FixedStep, every = 2, run_if = |time: &EcsTime, world: &WorldTime| is_the_ticks_own(time, world, 2.0))]
fn think(time: &EcsTime, world: &WorldTime, checks: &mut Checks) {
    assert!(is_the_ticks_own(time, world, 2.0));
    checks.0.push("tick");
}

#[system(on_enter = Screen::Playing)]
fn enter(time: &EcsTime, world: &WorldTime, checks: &mut Checks) {
    assert!(is_the_ticks_own(time, world, 1.0));
    checks.0.push("enter");
}

#[test]
fn ticks_conditions_and_changes_of_state_get_the_ticks_own_figures() {
    let mut app = build(module_path!(), FixedConfig::from_hz(HZ));
    time_mut(&mut app).set_time_scale(0.5).unwrap();
    assert!(app.tick_fixed(21.0 / 64.0).spilled());
    app.world_mut().singleton_mut::<State<Screen>>().set(Screen::Playing);
    app.tick_fixed(2.0 / 64.0);
    assert_eq!(app.world().singleton::<Checks>().0, ["tick", "tick", "enter"]);

    let clock = time(&app);
    assert_eq!((clock.frame_count(), clock.alpha(), clock.spills()), (2, 0.5, 1));
    assert_eq!((clock.delta(), clock.unscaled_delta()), (1.0 / 64.0, 2.0 / 64.0));
    assert_eq!(app.world().singleton::<WorldTime>().played().as_secs_f64(), 23.0 / 64.0);
}
