//! A frame in which everything moves, beside the game's own arithmetic alone.
//!
//! It is for comparing builds with and without `portable-math`, which cannot be in one program.

use std::hint::black_box;

use super::movers;
use crate::bodies::{self, Body, STEP};
use crate::checksum::Checksum;
use crate::measure::{Engine, Entry};

pub const COUNT: usize = 10_000;

pub fn entries() -> Vec<Entry> {
    let (mut app, _) = movers::app(COUNT);
    bodies::first_frame(&mut app);
    let advance = |all: &mut Vec<Body>| {
        let delta = black_box(STEP);
        for Body { at, velocity, spin } in all {
            bodies::advance(at, *velocity, *spin, delta);
        }
    };
    let alone = Engine::Baseline("the system's arithmetic on an array");
    vec![
        Entry::new(Engine::Tickwork, app, bodies::frame, |app| movers::checksum(app.world())),
        Entry::new(alone, bodies::random(COUNT).collect(), advance, |all| {
            Checksum::of(all.iter().map(|body| bodies::floats(&body.at)))
        }),
    ]
}
