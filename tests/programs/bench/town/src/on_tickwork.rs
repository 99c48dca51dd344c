//! The town on tickwork: eleven plain systems, with no mark for threads.

use common::checksum::Checksum;
use common::measure::{Engine, Entry};
use tickwork::prelude::*;

use crate::TICKS;
use crate::game::{self, Aim, Choice, Drift, Growth, Harvests, Life, MapSize, Needs, Offset};
use crate::game::{Options, Patrol, Position, Push, Red, Soil, Town, Velocity};
use crate::grid::Grid;

#[system(group = FixedStep)]
pub fn fill_grid(grid: &mut Grid, size: &MapSize, soldiers: &Query<(&Position, Option<&Red>)>) {
    grid.fill(*size, soldiers.iter().map(|(at, red)| (*at, red.is_some())));
}

#[system(group = FixedStep, after = fill_grid, before = steer)]
pub fn look(aim: &mut Aim, at: &Position, red: Option<&Red>, grid: &Grid) {
    *aim = grid.aim(*at, red.is_some());
}

#[system(group = FixedStep, after = fill_grid, before = steer)]
pub fn avoid(push: &mut Push, at: &Position, grid: &Grid) {
    *push = grid.push(*at);
}

#[system(group = FixedStep)]
pub fn steer(velocity: &mut Velocity, at: &Position, patrol: &Patrol, aim: &Aim, push: &Push) {
    game::steer(velocity, *at, *patrol, *aim, *push);
}

#[system(group = FixedStep, after = steer)]
fn march(at: &mut Position, velocity: &Velocity, size: &MapSize) {
    game::march(at, *velocity, *size);
}

#[system(group = FixedStep)]
fn crave(needs: &mut Needs) {
    game::crave(needs);
}

#[system(group = FixedStep, after = crave)]
fn choose(choice: &mut Choice, needs: &Needs, options: &Options) {
    game::choose(choice, needs, options);
}

#[system(group = FixedStep, after = choose)]
fn indulge(needs: &mut Needs, choice: &Choice, options: &Options) {
    game::indulge(needs, *choice, options);
}

#[system(group = FixedStep)]
fn grow(growth: &mut Growth, soil: &Soil, harvests: &mut Harvests) {
    game::grow(growth, *soil, harvests);
}

#[system(group = FixedStep)]
fn drift(offset: &mut Offset, drift: &Drift) {
    game::drift(offset, *drift);
}

#[system(group = FixedStep, after = drift)]
fn fade(life: &mut Life, offset: &mut Offset) {
    game::fade(life, offset);
}

pub type GridSystems = (fill_grid, look, avoid);

/// The town has this module's systems, and whatever `builder` adds or excludes.
pub fn entry(engine: Engine, count: usize, builder: AppBuilder) -> Entry {
    let town = Town::new(count);
    let builder = builder.only(module_path!()).singleton(town.size).singleton(town.options);
    let mut app = builder.build().expect("the systems are valid");
    let world = app.world_mut();
    world.spawn_batch(town.red);
    world.spawn_batch(town.blue);
    world.spawn_batch(town.citizens);
    world.spawn_batch(town.crops);
    world.spawn_batch(town.sparks);
    Entry::new(engine, app, |app| (0..TICKS).for_each(|_| app.step(1)), checksum)
}

fn checksum(app: &mut App) -> Checksum {
    let world = app.world();
    game::checksum(
        world.query::<(&Position, &Velocity)>(),
        world.query::<(&Needs, &Choice)>(),
        world.query::<(&Growth, &Harvests)>(),
        world.query::<(&Offset, &Life)>(),
    )
}
