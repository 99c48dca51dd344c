//! New snapshots of a world that is mostly still.

use tickwork::Snapshot;
use tickwork::prelude::*;

use super::movers;
use crate::bodies;
use crate::heap::heap_bytes;
use crate::measure::{Engine, Entry, Figures};

pub const COUNT: usize = MOVING + STILL;
const MOVING: usize = 2_000;
const STILL: usize = 100_000;
/// As many as a session keeps.
const KEPT: usize = 18;

fn app() -> App {
    let (mut app, _) = movers::app(MOVING);
    app.world_mut().spawn_batch(bodies::random(STILL).map(|body| body.at));
    bodies::frame(&mut app);
    app
}

fn snapshot(app: &App) -> Snapshot {
    app.snapshot().expect("every type is `Clone`")
}

/// A snapshot after a tick, while the one before it is alive, and while none is.
pub fn new() -> Vec<Entry> {
    let entry = |engine, kept: usize| {
        let prepare = move |(app, snapshots): &mut (App, Vec<Snapshot>)| {
            snapshots.drain(..snapshots.len().saturating_sub(kept));
            app.step(1);
        };
        let run = |(app, snapshots): &mut (App, Vec<_>)| snapshots.push(snapshot(app));
        Entry::prepared(engine, (app(), Vec::new()), prepare, run, |(app, snapshots)| {
            app.step(1);
            app.restore(snapshots.last().expect("it has run")).expect("it is this app's");
            movers::checksum(app.world())
        })
    };
    vec![entry(Engine::Tickwork, 1), entry(Engine::Baseline("the first"), 0)]
}

/// The bytes of heap per entity, in the snapshots of as many ticks in a row, and in the world.
#[expect(clippy::cast_precision_loss, reason = "counts are far below 2^52")]
pub fn heap() -> Figures {
    let (world, mut app, mut figures) = (heap_bytes(app), app(), Figures::default());
    let snapshots = heap_bytes(|| {
        [(); KEPT].map(|()| {
            app.step(1);
            snapshot(&app)
        })
    });
    figures.record(Engine::Tickwork, snapshots as f64 / COUNT as f64);
    figures.record(Engine::Baseline("the world"), world as f64 / COUNT as f64);
    figures
}
