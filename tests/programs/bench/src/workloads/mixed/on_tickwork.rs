//! The game on tickwork: row systems and commands.

use common::measure::{Engine, Entry};
use tickwork::prelude::*;

use super::game;
use crate::components::{Cooldown, Fuse, Health, Poison, Position, Velocity};

#[derive(Component)]
struct Quarry(Entity);

#[system(group = FixedStep)]
fn chase(position: &Position, velocity: &mut Velocity, quarry: &Quarry, all: &Query<&Position>) {
    game::chase(position, velocity, all.get(quarry.0).expect("walkers never die"));
}

#[system(group = FixedStep, after = chase, with = Fuse)]
fn fall(velocity: &mut Velocity) {
    game::fall(velocity);
}

#[system(group = FixedStep, after = fall)]
fn travel(position: &mut Position, velocity: &Velocity) {
    game::travel(position, velocity);
}

#[system(group = FixedStep, after = travel)]
fn sicken(health: &mut Health, poison: &Poison) {
    game::sicken(health, *poison);
}

#[system(group = FixedStep, after = sicken, without = Poison)]
fn heal(health: &mut Health) {
    game::heal(health);
}

#[system(group = FixedStep, after = heal)]
fn expire(bullet: Entity, fuse: &mut Fuse, commands: &mut Commands) {
    if game::expire(fuse) {
        commands.despawn(bullet);
    }
}

#[system(group = FixedStep, after = expire)]
fn fire(position: &Position, cooldown: &mut Cooldown, commands: &mut Commands) {
    if let Some(bullet) = game::fire(position, cooldown) {
        commands.spawn(bullet);
    }
}

pub fn entry() -> Entry {
    let mut app = App::builder().only(module_path!()).build().expect("the systems are valid");
    let world = app.world_mut();
    let walkers = world.spawn_batch(game::walkers());
    world.spawn_batch(game::poisoned());
    world.spawn_batch(game::hunters(&walkers, Quarry));
    world.spawn_batch(game::towers());
    world.spawn_batch(game::bullets());
    world.spawn_batch(game::rocks());
    Entry::new(Engine::Tickwork, app, |app| app.step(1), game::checksum)
}
