//! Prefabs and clones.

mod clones;
mod refusals;
mod spawning;
mod values;

use serde::{Deserialize, Serialize};
use tickwork::prelude::*;

const FIXTURE: &str = include_str!("units-v1.ron");

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Health(u32);

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Title(String);

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Recruit;

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Team {
    Red,
    Blue { squad: u8 },
}

#[derive(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Weapon {
    damage: u32,
    range: Option<f32>,
}

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(relation, on_target_despawn = despawn)]
struct OwnedBy(Entity);

/// A file with these prefabs, which begin on its second line.
fn file(prefabs: &str) -> String {
    format!("(version: 1, prefabs: {{\n{prefabs}\n}})")
}

/// A world that has loaded the fixture.
fn world() -> World {
    let mut world = World::new();
    world.load_prefabs("units.ron", FIXTURE).unwrap();
    world
}

fn spawn(world: &mut World, name: &str, overrides: impl Bundle) -> Entity {
    world.spawn_prefab(&world.prefab(name).unwrap(), overrides)
}

fn children(world: &World, parent: Entity) -> Vec<Entity> {
    world.singleton::<Hierarchy>().children_in_order(parent).collect()
}

fn title(world: &World, entity: Entity) -> &str {
    &world.get::<Title>(entity).unwrap().0
}
