//! `offset` moves a slow system to other ticks.

use tickwork::prelude::*;

use crate::{app, run};

#[singleton]
#[derive(Default)]
struct Runs(Vec<(&'static str, u64)>);

fn note(runs: &mut Runs, name: &'static str, time: &EcsTime, steps: f32) {
    assert!((time.delta() - steps / 60.0).abs() < 1e-6, "{name} sees {}", time.delta());
    runs.0.push((name, time.tick()));
}

#[system(group = FixedStep, every = 4, offset = 0)]
fn plain(runs: &mut Runs, time: &EcsTime) {
    note(runs, "plain", time, 4.0);
}

/// It directly follows a system of the same `every`, whose turn must not be taken for its own.
#[system(group = FixedStep, every = 4, offset = 1)]
fn shifted(runs: &mut Runs, time: &EcsTime) {
    note(runs, "shifted", time, 4.0);
}

const SECOND: u32 = 1;

#[group(parent = FixedStep, every = 2, offset = SECOND)]
struct Odd;

#[system(group = Odd, every = 4)]
fn nested(runs: &mut Runs, time: &EcsTime) {
    note(runs, "nested", time, 4.0);
}

#[system(group = Odd, every = 3, offset = 2)]
fn both(runs: &mut Runs, time: &EcsTime) {
    note(runs, "both", time, 6.0);
}

#[test]
fn an_offset_counts_from_the_multiples_of_every_and_from_the_groups_offset() {
    let mut app = app(module_path!());
    run(&mut app, 12);
    let runs = &app.world().singleton::<Runs>().0;
    let ticks = |name| runs.iter().filter(|run| run.0 == name).map(|run| run.1).collect::<Vec<_>>();
    assert_eq!(ticks("plain"), [4, 8, 12]);
    assert_eq!(ticks("shifted"), [1, 5, 9]);
    assert_eq!(ticks("nested"), [1, 5, 9]);
    assert_eq!(ticks("both"), [3, 9]);
    assert!(app.schedule().to_string().contains("every 4; offset 1"));
}
