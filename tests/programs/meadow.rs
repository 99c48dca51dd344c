//! A game for the tests of the inspector's page: 100,000 blades of grass, a ewe whose lambs come and
//! go, and a singleton with a long list.
//!
//! `meadow` plays it. `meadow FILE` plays until the ewe falls off a cliff, and opens that recording.

use std::error::Error;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use tickwork::AppBuilder;
use tickwork::glam::Vec2;
use tickwork::prelude::*;

const FRAME: Duration = Duration::from_micros(16_667);
const LAMB_TICKS: u64 = 40;

#[derive(Component, Clone, Serialize, Deserialize)]
struct Grass {
    column: u16,
    row: u16,
}

#[derive(Component, Clone, Serialize, Deserialize)]
struct Ewe {
    steps: u32,
}

#[derive(Component, Clone, Serialize, Deserialize)]
struct Lamb {
    born: u64,
}

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(relation)]
struct Follows(Entity);

#[singleton]
#[derive(Clone, Default, Serialize, Deserialize)]
struct Terrain {
    heights: Vec<u32>,
}

/// How many steps the ewe can take.
#[singleton]
#[derive(Clone, Default, Serialize, Deserialize)]
struct Cliff(Option<u32>);

#[system(group = FixedStep)]
fn graze(ewe: &mut Ewe, at: &mut Transform2d, cliff: &Cliff) {
    ewe.steps += 1;
    assert!(cliff.0.is_none_or(|edge| ewe.steps < edge), "the ewe has fallen");
    at.position = Vec2::from_angle(0.01).rotate(at.position);
}

#[system(group = FixedStep, every = 5)]
fn give_birth(ewe: Entity, _: &Ewe, time: &EcsTime, commands: &mut Commands) {
    commands.spawn((Lamb { born: time.tick() }, Follows(ewe)));
}

#[system(group = Contacts)]
fn wean(world: &mut World) {
    let now = world.singleton::<EcsTime>().tick();
    let grown = world.query::<(Entity, &Lamb)>().find(|(_, lamb)| lamb.born + LAMB_TICKS <= now);
    if let Some((lamb, _)) = grown {
        world.despawn(lamb).unwrap();
    }
}

/// The grass stands on whole coordinates, around the origin.
fn meadow(builder: AppBuilder, columns: u16) -> Result<App, Box<dyn Error>> {
    let mut app = builder.record_save_period(Duration::from_hours(1)).build()?;
    let world = app.world_mut();
    world.spawn((Ewe { steps: 0 }, Transform2d::from_xy(80.0, 0.0)));
    let places = (0..250).flat_map(|row| (0..columns).map(move |column| (column, row)));
    world.spawn_batch(places.map(|(column, row)| {
        let (x, y) = (f32::from(column) - f32::from(columns / 2), f32::from(row) - 125.0);
        (Grass { column, row }, Transform2d::from_xy(x, y))
    }));
    world.set_singleton(Terrain { heights: (0..200_000).map(|at| 3 * at).collect() });
    Ok(app)
}

fn main() -> Result<(), Box<dyn Error>> {
    let announce = |address: &str| println!("inspect at {address}");
    if let Some(path) = std::env::args().nth(1) {
        let mut app = meadow(App::builder().singleton(Cliff(Some(130))).record_to(&path), 4)?;
        catch_unwind(AssertUnwindSafe(|| app.step(200))).expect_err("the ewe falls");
        drop(app);
        App::new()?.inspect_recording(path, announce)?;
    }
    let mut app = meadow(App::builder(), 400)?;
    announce(&app.start_inspector()?);
    loop {
        let began = Instant::now();
        app.tick_fixed(FRAME);
        std::thread::sleep(FRAME.saturating_sub(began.elapsed()));
    }
}
