//! `every` and `repeat`, alone and nested.

use tickwork::prelude::*;

use crate::build;

/// A power of two, so that every delta below is exact.
const STEP: f32 = 1.0 / 64.0;

#[singleton]
#[derive(Default)]
struct Runs(Vec<(&'static str, u64, f32)>);

/// Declares systems that note their name, the tick and the delta.
macro_rules! noting {
    ($($name:ident($($argument:tt)*);)*) => {$(
        #[system($($argument)*)]
        fn $name(runs: &mut Runs, time: &EcsTime) {
            runs.0.push((stringify!($name), time.tick(), time.delta()));
        }
    )*};
}

#[group(parent = FixedStep, every = 2)]
struct Think;

#[group(parent = Think, repeat = 4)]
struct Search;

#[group(parent = Physics, repeat = 2)]
struct Substep;

#[group(parent = Substep, repeat = 4, after = integrate)]
struct Solve;

noting! {
    regrow(group = FixedStep, every = 5);
    look(group = Think);
    plan(group = Think, every = 3);
    expand(group = Search);
    integrate(group = Substep);
    relax(group = Solve);
    settle(group = Substep, after = Solve);
    resolve(group = Physics, after = Substep);
    animate(group = Update);
}

/// The runs of twelve ticks, in four frames.
fn runs() -> Vec<(&'static str, u64, f32)> {
    let mut app = build(module_path!(), FixedConfig::from_hz(64.0));
    for _ in 0..4 {
        app.tick_fixed(3.0 * STEP);
    }
    std::mem::take(&mut app.world_mut().singleton_mut::<Runs>().0)
}

#[track_caller]
fn assert_runs(system: &str, ticks: impl IntoIterator<Item = u64>, times: usize, steps: f32) {
    let found: Vec<_> = runs().into_iter().filter(|run| run.0 == system).collect();
    let expected = ticks.into_iter().flat_map(|tick| vec![(system, tick, steps * STEP); times]);
    assert_eq!(found, expected.collect::<Vec<_>>());
}

#[test]
fn every_runs_on_multiples_with_that_many_steps() {
    assert_runs("regrow", [5, 10], 1, 5.0);
    assert_runs("look", [2, 4, 6, 8, 10, 12], 1, 2.0);
}

#[test]
fn repeat_divides_the_step() {
    assert_runs("integrate", 1..=12, 2, 0.5);
}

#[test]
fn nested_rates_combine() {
    assert_runs("plan", [6, 12], 1, 6.0);
    assert_runs("expand", [2, 4, 6, 8, 10, 12], 4, 0.5);
    assert_runs("relax", 1..=12, 8, 0.125);
}

#[test]
fn a_rate_ends_with_its_group() {
    assert_runs("settle", 1..=12, 2, 0.5);
    assert_runs("resolve", 1..=12, 1, 1.0);
    assert_runs("animate", [3, 6, 9, 12], 1, 3.0);
}

#[test]
fn a_group_repeats_as_a_whole() {
    let first_tick = runs().into_iter().filter(|run| run.1 == 1).map(|run| run.0);
    let substep = ["integrate", "relax", "relax", "relax", "relax", "settle"];
    assert_eq!(first_tick.collect::<Vec<_>>(), [&substep[..], &substep, &["resolve"]].concat());
}
