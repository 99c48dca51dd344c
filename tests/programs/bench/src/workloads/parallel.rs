//! One heavy row system, with `parallel` and without.

use common::measure::{Engine, Entry};
use tickwork::prelude::*;

use super::app_of;
use super::iterate::healths;
use crate::components::{Health, number};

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
    let filled = |mut app: App| {
        app.world_mut().spawn_batch((0..count).map(|row| Health(number(row))));
        app
    };
    let tick = |app: &mut App| app.step(1);
    vec![
        Entry::on_two_threads(Engine::Tickwork, filled(app_of::<on_threads>()), tick, healths),
        Entry::new(Engine::Baseline("serial"), filled(app_of::<in_turn>()), tick, healths),
    ]
}
