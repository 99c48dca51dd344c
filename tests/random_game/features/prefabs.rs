//! Prefabs and clones, with children, hooks, and required and sparse components.

use serde::{Deserialize, Serialize};
use tickwork::Disabled;
use tickwork::prefab::Prefabs;
use tickwork::prelude::*;

use super::Feature;
use crate::simulation::{Dice, stir_animals};

pub const FEATURE: Feature = Feature { setup, before_tick, check, ..Feature::NONE };

const FILE: &str = r#"(version: 1, prefabs: {
    "egg": (components: { "Egg": (), "LocalTransform": (position: (0, 1, 0)) }),
    "nest": (components: { "Nest": (1) }, children: [(extends: "egg")]),
    "full nest": (extends: "nest", components: { "Nest": (2), "Warm": () }, children: [(extends: "egg")]),
})"#;

/// Its number of eggs.
#[derive(Component, Clone, Serialize, Deserialize)]
#[component(requires = LocalTransform)]
struct Nest(usize);

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(on_add = lay, on_remove = hatch)]
struct Egg;

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(sparse)]
struct Warm;

/// From a nest to one of its own eggs.
#[derive(Component, Clone, Serialize, Deserialize)]
#[component(relation)]
struct Favours(Entity);

#[singleton]
#[derive(Clone, Default, Serialize, Deserialize)]
struct Eggs(usize);

fn lay(world: &mut World, _: Entity) {
    world.singleton_mut::<Eggs>().0 += 1;
}

fn hatch(world: &mut World, _: Entity) {
    world.singleton_mut::<Eggs>().0 -= 1;
}

/// It is a system, so that an app which loads a save has the prefabs too.
#[system(group = Startup)]
fn load_nests(world: &mut World) {
    world.load_prefabs("nests.ron", FILE).unwrap();
}

fn setup(world: &mut World) {
    world.spawn_prefab(&world.prefab("nest").unwrap(), ());
}

fn before_tick(world: &mut World, dice: &mut Dice) {
    // Between ticks, a new nest's row depends on whether a frame has given it a `RenderTransform` yet.
    let mut nests: Vec<_> = world.query_filtered::<Entity, With<Nest>>().collect();
    nests.sort_unstable();
    let nest = dice.pick(nests.into_iter());
    if let (0, Some(nest)) = (dice.below(16), nest) {
        world.clone_entity(nest).unwrap();
    }
}

#[system(group = FixedStep, after = stir_animals)]
fn build_nests(
    nests: &Query<Entity, With<Nest>>,
    prefabs: &Prefabs,
    tree: &Hierarchy,
    dice: &mut Dice,
    commands: &mut Commands,
) {
    let at = LocalTransform::from_position(dice.position());
    match (dice.below(10), dice.pick(nests.iter())) {
        (0, _) => _ = commands.spawn_prefab(prefabs.get("nest").unwrap(), ()),
        (1, _) => _ = commands.spawn_prefab(prefabs.get("full nest").unwrap(), at),
        (2, Some(nest)) => _ = commands.clone_entity(nest),
        (3..=5, Some(nest)) => commands.despawn(nest),
        (6..=8, Some(nest)) => commands.insert(nest, tree.children(nest).last().map(Favours)),
        _ => {}
    }
}

fn check(world: &World) {
    let (hierarchy, mut eggs) = (world.singleton::<Hierarchy>(), 0);
    for (entity, nest, warm, _) in
        world.query::<(Entity, &Nest, Option<&Warm>, Option<&Disabled>)>()
    {
        assert_eq!(hierarchy.children(entity).count(), nest.0);
        assert_eq!(warm.is_some(), nest.0 == 2);
        assert!(world.get::<LocalTransform>(entity).is_some());
        assert!(
            world.get::<Favours>(entity).is_none_or(|it| hierarchy.parent(it.0) == Some(entity))
        );
        eggs += nest.0;
    }
    assert_eq!(world.singleton::<Eggs>().0, eggs);
}
