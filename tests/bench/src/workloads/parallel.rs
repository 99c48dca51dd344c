//! One heavy row system, with `parallel` and without.

use tickwork::prelude::*;

use super::app_of;
use super::iterate::healths;
use crate::components::{Health, number};
use crate::measure::{Engine, Entry};

#[inline]
fn churn(health: &mut Health) {
    for _ in 0..4 {
        health.0 = (health.0 * 3.7).sin() + 2.0;
    }
}

#[system(group = FixedStep, parallel)]
fn on_threads(health: &mut Health) {
    churn(health);
}

#[system(group = FixedStep)]
fn in_turn(health: &mut Health) {
    churn(health);
}

pub fn entries(count: usize) -> Vec<Entry> {
    let entry = |engine, mut app: App| {
        app.world_mut().spawn_batch((0..count).map(|row| Health(number(row))));
        Entry::new(engine, app, |app| app.step(1), healths)
    };
    vec![
        entry(Engine::Tickwork, app_of::<on_threads>()),
        entry(Engine::Baseline("serial"), app_of::<in_turn>()),
    ]
}
