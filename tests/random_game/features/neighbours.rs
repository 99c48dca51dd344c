//! Animals that react to their neighbours, in ticks that check each answer against brute force.

use serde::{Deserialize, Serialize};
use tickwork::glam::Vec3;
use tickwork::prelude::*;

use super::Feature;
use crate::simulation::{Animal, Dice, Rock};
use crate::view::{Picture, Shown};

pub const FEATURE: Feature = Feature { setup, draw, ..Feature::NONE };

/// A running hash of a rock's neighbours, in the order in which it found them.
#[derive(Component, Clone, Serialize, Deserialize)]
struct Company(u64);

/// How many rocks the last frame found near the origin.
#[singleton(transient)]
#[derive(Default)]
struct InView(usize);

fn setup(world: &mut World) {
    let rocks: Vec<_> = world.query_filtered::<Entity, With<Rock>>().step_by(24).collect();
    for rock in rocks {
        world.insert(rock, Company(0)).unwrap();
    }
}

fn draw(world: &World, picture: &mut Picture) {
    let count = world.singleton::<InView>().0;
    picture.push((None, Shown::Text(format!("{count} rocks are in view")), None));
}

#[system(group = Physics, parallel)]
fn keep_company(
    at: &LocalTransform,
    company: &mut Company,
    all: &Nearby<LocalTransform>,
    animals: &Nearby<LocalTransform, With<Animal>>,
) {
    for (entity, position) in all.within(at.position, 0.75).chain(animals.nearest(at.position, 9.0))
    {
        company.0 = company.0.wrapping_mul(31) ^ entity.to_bits() ^ u64::from(position.x.to_bits());
    }
}

/// It moves an animal, and so writes what its own index is made from.
#[system(group = Physics, with = Animal)]
fn graze(at: &mut LocalTransform, rocks: &Nearby<LocalTransform, With<Rock>>) {
    if let Some((_, rock)) = rocks.nearest(at.position, 1.0) {
        at.position.y += (rock.y - at.position.y).signum() / 8.0;
    }
}

#[system(group = Contacts, every = 3)]
fn survey(
    nearby: &Nearby<LocalTransform>,
    enabled: &Query<Entity, With<LocalTransform>>,
    locals: &Query<(&LocalTransform, Option<&Disabled>)>,
    tree: &Hierarchy,
    dice: &mut Dice,
) {
    let (centre, radius) = (dice.position(), dice.length().abs());
    let place =
        |entity| tree.world_transform(entity, |it| Some(locals.get(it)?.0)).unwrap().position;
    let mut expected: Vec<_> = enabled.iter().map(|entity| (entity, place(entity))).collect();
    expected.retain(|(_, at)| at.distance_squared(centre) <= radius * radius);
    expected.sort_by_key(|(entity, _)| *entity);
    assert_eq!(nearby.within(centre, radius).collect::<Vec<_>>(), expected);
}

#[system(group = Presentation)]
fn count_in_view(rocks: &Nearby<LocalTransform, With<Rock>>, in_view: &mut InView) {
    in_view.0 = rocks.within(Vec3::ZERO, 3.0).len();
}
