//! The tools look at, and print, only what has changed in a large value.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use serde::{Deserialize, Serialize, Serializer};
use tickwork::PagedVec;
use tickwork::prelude::*;
use tickwork::replay::Replay;

use crate::replay_of;

const TILES: usize = 100_000;

/// How often a [`Soil`] has been serialized, which is also how it is described.
static LOOKS: AtomicUsize = AtomicUsize::new(0);

#[derive(Clone, Hash, Deserialize)]
#[serde(transparent)]
struct Soil(u8);

impl Serialize for Soil {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        LOOKS.fetch_add(1, Relaxed);
        self.0.serialize(serializer)
    }
}

#[singleton]
#[derive(Clone, Default, Serialize, Deserialize)]
struct Map {
    tiles: Vec<u8>,
    heights: Vec<f32>,
    water: PagedVec<u16>,
    soil: PagedVec<Soil>,
}

#[system(group = FixedStep)]
fn dig(map: &mut Map, time: &EcsTime) {
    match time.tick() {
        1 => map.tiles[1234] = 0,
        2 => map.heights[700] = -0.0,
        3 => map.water[TILES - 1] = 9,
        4 => map.water.push(5),
        5 => map.heights[999] = f32::NAN,
        _ if map.soil.is_empty() => {}
        _ => map.soil[50_000].0 += 1,
    }
}

fn replay(soil: usize) -> Replay {
    let builder = || App::builder().only(module_path!());
    let (tiles, heights) = (vec![1; TILES], vec![0.0; 1000]);
    let (water, soil) = (vec![0; TILES].into(), vec![Soil(0); soil].into());
    let mut app =
        builder().singleton(Map { tiles, heights, water, soil }).record().build().unwrap();
    app.step(7);
    replay_of(&app, builder())
}

fn changes(replay: &mut Replay, ticks: std::ops::RangeInclusive<u64>) -> Vec<String> {
    let trace = replay.trace(ticks).unwrap();
    trace.changes().filter(|it| it.system() == "dig").map(|it| it.to_string()).collect()
}

#[test]
fn a_trace_and_a_write_name_the_one_item_that_changed() {
    let mut replay = replay(0);
    assert_eq!(
        changes(&mut replay, 1..=5),
        [
            "tick 1: `dig` changed `Map.tiles.1234` from 1 to 0",
            "tick 2: `dig` changed `Map.heights.700` from 0.0 to -0.0",
            "tick 3: `dig` changed `Map.water.99999` from 0 to 9",
            "tick 4: `dig` changed `Map.water.100000` from absent to 5",
            "tick 5: `dig` changed `Map.heights.999` from 0.0 to NaN",
        ]
    );
    assert_eq!(replay.first_nan(1..=7).unwrap().unwrap().field(), "heights.999");

    let write = replay.singleton_writes::<Map>(1..=1).unwrap().remove(0);
    assert_eq!(write.to_string(), "tick 1: `dig` changed `tiles.1234` from 1 to 0");
    assert_eq!(write.after().unwrap().get("water.17").unwrap().as_f64(), Some(0.0));
}

#[test]
fn a_trace_looks_only_at_the_pages_that_were_written() {
    let mut replay = replay(TILES);
    replay.seek(5).unwrap();
    let before = LOOKS.load(Relaxed);
    assert_eq!(
        changes(&mut replay, 6..=7)[1],
        "tick 7: `dig` changed `Map.soil.50000` from 1 to 2"
    );
    let looks = LOOKS.load(Relaxed) - before;
    assert!(looks < TILES / 5, "{looks}");
}
