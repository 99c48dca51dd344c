//! A checksum of a world in which every entity has just moved, beside a snapshot of that world.

use tickwork::Snapshot;
use tickwork::prelude::*;

use super::movers;
use crate::checksum::Checksum;
use crate::measure::{Engine, Entry};

pub const COUNT: usize = 10_000;

fn hash(app: &App) -> u64 {
    app.checksum().expect("every type can be hashed")
}

/// The baseline is hashed only once, at the end, which shows that hashing on every tick gives the
/// same value.
pub fn entries() -> Vec<Entry> {
    vec![
        Entry::prepared(
            Engine::Tickwork,
            (movers::app(COUNT).0, 0),
            |(app, _)| app.step(1),
            |(app, latest)| *latest = hash(app),
            |(_, latest)| Checksum::exactly(*latest),
        ),
        Entry::prepared(
            Engine::Baseline("a snapshot"),
            (movers::app(COUNT).0, Snapshot::default()),
            |(app, _)| app.step(1),
            |(app, snapshot)| app.snapshot_into(snapshot).expect("every type is `Clone`"),
            |(app, _)| Checksum::exactly(hash(app)),
        ),
    ]
}
