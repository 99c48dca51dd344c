//! A large tile map in a `PagedVec`.

use std::hint::black_box;
use std::ops::Index;

use fastrand::Rng;
use tickwork::prelude::*;
use tickwork::{PagedVec, Snapshot};

use crate::checksum::Checksum;
use crate::measure::{Engine, Entry};

const LARGE: usize = 4_000_000;
const SMALL: usize = 40_000;
pub const READS: usize = 10_000;

#[singleton]
#[derive(Clone, Default)]
struct Tiles(PagedVec<u8>);

/// A write to one random cell, a snapshot and a checksum.
pub fn written() -> Vec<Entry> {
    vec![writer(Engine::Tickwork, LARGE), writer(Engine::Baseline("a map of 40 KB"), SMALL)]
}

fn writer(engine: Engine, cells: usize) -> Entry {
    let tiles = Tiles(std::iter::repeat_n(0, cells).collect());
    let app = App::builder().systems::<()>().singleton(tiles).build().expect("it has no system");
    let run = move |(app, snapshot, rng): &mut (App, Snapshot, Rng)| {
        let cell = &mut app.world_mut().singleton_mut::<Tiles>().0[rng.usize(..cells)];
        *cell = cell.wrapping_add(1);
        app.snapshot_into(snapshot).expect("every type is `Clone`");
        black_box(app.checksum().expect("every type can be hashed"));
    };
    // The number of writes, as far as a byte holds it.
    Entry::new(engine, (app, Snapshot::default(), Rng::with_seed(4)), run, |(app, snapshot, _)| {
        app.restore(snapshot).expect("it is this app's");
        let tiles = app.world().singleton::<Tiles>().0.iter();
        Checksum::exactly(tiles.fold(0, |sum: u8, &cell| sum.wrapping_add(cell)).into())
    })
}

/// Reads of random cells.
pub fn read() -> Vec<Entry> {
    let mut rng = Rng::with_seed(5);
    let cells: Vec<u8> = (0..LARGE).map(|_| rng.u8(..)).collect();
    let paged = PagedVec::from(cells.clone());
    vec![reader(Engine::Tickwork, paged), reader(Engine::Baseline("a `Vec`"), cells)]
}

fn reader<M: Index<usize, Output = u8> + 'static>(engine: Engine, map: M) -> Entry {
    let run = |(map, rng, sum): &mut (M, Rng, u64)| {
        *sum += (0..READS).map(|_| u64::from(map[rng.usize(..LARGE)])).sum::<u64>();
    };
    Entry::new(engine, (map, Rng::with_seed(6), 0), run, |(.., sum)| Checksum::exactly(*sum))
}
