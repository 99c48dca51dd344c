//! 2D transforms that flip and stretch, changes of parent in place, and the order of attachment.

use serde::{Deserialize, Serialize};
use tickwork::glam::Vec2;
use tickwork::prelude::*;
use tickwork::transform::Transform2d;

use super::Feature;
use crate::simulation::{Animal, Dice, Observed, Reported, Rock, observe};
use crate::view::{Picture, Shown};

pub const FEATURE: Feature = Feature { setup, draw, check, ..Feature::NONE };

/// Enough for several blocks of rows, so that some are skipped.
const PUPPETS: usize = 150;
/// Only the first so many are linked, so that they come to have several children each.
const LINKED: usize = 10;

#[derive(Component, Clone, Serialize, Deserialize)]
struct Puppet;

/// A display child that a frame gives to some puppets.
#[derive(Component)]
struct Halo;

/// A naive model of the puppets' links: each child with its parent, oldest first.
#[singleton]
#[derive(Clone, Default, Serialize, Deserialize)]
struct Attached(Vec<(Entity, Entity)>);

fn setup(world: &mut World) {
    for _ in 0..PUPPETS {
        let position = world.singleton_mut::<Dice>().position().truncate();
        world.spawn((Puppet, Transform2d::from_position(position)));
    }
}

#[system(group = Physics)]
fn pull_strings(
    puppets: &mut Query<(Entity, &mut Transform2d), With<Puppet>>,
    dice: &mut Dice,
    commands: &mut Commands,
) {
    let among = [LINKED, PUPPETS][dice.below(2) as usize];
    let puppet = dice.pick(puppets.iter_mut().take(among).map(|row| row.0)).unwrap();
    let (_, at) = puppets.get_mut(puppet).unwrap();
    match dice.below(8) {
        0 => at.position += dice.position().truncate(),
        1 => at.rotation += dice.length(),
        2 => at.scale.x = -at.scale.x,
        3 => at.scale = Vec2::new(1.25, 0.75),
        4 => commands.teleport(puppet, Transform2d::from_position(dice.position().truncate())),
        _ => {}
    }
}

#[system(group = Physics, after = pull_strings)]
fn relink_puppets(
    puppets: &Query<Entity, With<Puppet>>,
    tree: &Hierarchy,
    attached: &mut Attached,
    dice: &mut Dice,
    commands: &mut Commands,
) {
    let child = dice.pick(puppets.iter().take(LINKED)).unwrap();
    let parent = dice.pick(puppets.iter().take(3)).unwrap();
    if child == parent || tree.ancestors(parent).any(|it| it == child) {
        attached.0.retain(|link| link.0 != child);
        return commands.remove_parent_in_place(child);
    }
    if tree.parent(child) != Some(parent) {
        attached.0.retain(|link| link.0 != child);
        attached.0.push((child, parent));
    }
    match dice.below(3) {
        0 => commands.set_parent(child, parent),
        _ => commands.set_parent_in_place(child, parent),
    }
}

#[system(group = Physics, every = 4)]
fn perch(
    animals: &Query<Entity, With<Animal>>,
    rocks: &Query<Entity, With<Rock>>,
    dice: &mut Dice,
    commands: &mut Commands,
) {
    if let Some(animal) = dice.pick(animals.iter()) {
        commands.set_parent_in_place(animal, dice.pick(rocks.iter().take(2)).unwrap());
    }
}

/// Puts the order into the checksum, for links that come and go with their entities too.
#[system(group = Contacts, every = 3)]
fn roll_call(
    rocks: &Query<Entity, With<Rock>>,
    tree: &Hierarchy,
    observed: &mut Observed,
    reported: &mut Reported,
) {
    for child in rocks.iter().take(2).flat_map(|rock| tree.children_in_order(rock)) {
        observe("roll_call", child, observed, reported);
    }
}

#[system(group = Update, added = Puppet)]
fn crown(puppet: Entity, commands: &mut Commands) {
    if puppet.to_bits().is_multiple_of(8) {
        let halo =
            commands.spawn_display((Halo, Transform2d::from_xy(0.0, 1.0).with_rotation(1.0)));
        commands.set_parent(halo, puppet);
    }
}

fn draw(world: &World, picture: &mut Picture) {
    for (entity, drawn, halo) in world.query::<(Entity, &Render<Transform2d>, Option<&Halo>)>() {
        let owner = halo.map_or(Some(entity), |_| world.singleton::<Hierarchy>().parent(entity));
        picture.push((owner, Shown::Puppet(**drawn), None));
    }
}

fn check(world: &World) {
    let (tree, Attached(attached)) = (world.singleton::<Hierarchy>(), world.singleton());
    for parent in world.query_filtered::<Entity, With<Puppet>>().take(LINKED) {
        let expected = attached.iter().filter(|link| link.1 == parent).map(|link| link.0);
        assert!(tree.children_in_order(parent).eq(expected), "the children of {parent:?}");
    }
}
