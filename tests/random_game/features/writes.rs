//! Every way of writing to a row that is otherwise still, which skipping must never miss.

use serde::{Deserialize, Serialize};
use tickwork::prelude::*;

use super::Feature;
use crate::simulation::{Dice, Glow, Health, Rock, stir_animals};
use crate::view::{Picture, Shown};

pub const FEATURE: Feature = Feature { setup, before_tick, draw, ..Feature::NONE };

/// A frame system adds to its `RenderTransform`.
#[derive(Component, Clone, Serialize, Deserialize)]
struct Floating;

fn setup(world: &mut World) {
    let rocks: Vec<_> = world.query_filtered::<Entity, With<Rock>>().step_by(16).collect();
    for rock in rocks {
        world.insert(rock, Floating).unwrap();
    }
}

fn before_tick(world: &mut World, dice: &mut Dice) {
    let rock = dice.pick(world.query_filtered::<Entity, With<Rock>>()).unwrap();
    match dice.below(12) {
        0 => world.get_mut::<LocalTransform>(rock).unwrap().position = dice.position(),
        1 => world.get_mut::<Health>(rock).unwrap().0 += dice.below(2),
        2 => {
            let rocks = world.query_filtered_mut::<&mut Health, With<Rock>>();
            rocks.step_by(41).for_each(|health| health.0 += 1);
        }
        _ => {}
    }
}

/// The previous values are not drawn at once, so a missed copy would otherwise show only later.
fn draw(world: &World, picture: &mut Picture) {
    let rocks = world.query_filtered::<&PrevTransform, With<Rock>>();
    let sum: f32 = rocks.map(|prev| prev.position.element_sum() + prev.scale).sum();
    picture.push((None, Shown::Text(format!("the previous transforms add up to {sum}")), None));
}

#[system(group = FixedStep, after = stir_animals)]
fn disturb_rocks(
    ids: &Query<Entity, With<Rock>>,
    rocks: &mut Query<(&mut LocalTransform, &mut Health, Option<&mut Glow>), With<Rock>>,
    dice: &mut Dice,
    commands: &mut Commands,
) {
    let rock = dice.pick(ids.iter()).unwrap();
    let to = LocalTransform::from_position(dice.position());
    match dice.below(14) {
        0 => *rocks.get_mut(rock).unwrap().0 = to,
        1 => rocks.get_mut(rock).unwrap().1.0 += dice.below(2),
        2 => rocks.get_mut(rock).unwrap().2.into_iter().for_each(|glow| glow.0 += 1.0),
        3 => rocks.iter_mut().step_by(37).for_each(|(at, ..)| at.position.y += 1.0),
        4 => commands.insert(rock, to),
        5 => commands.insert(rock, Health(50 + dice.below(2))),
        6 => commands.teleport(rock, to),
        7 => {
            commands
                .queue(move |world| world.get_mut::<LocalTransform>(rock).unwrap().scale += 0.5);
        }
        8 => commands.insert(rock, NoInterpolation),
        9 => commands.remove::<NoInterpolation>(rock),
        _ => {}
    }
}

/// It would add up from frame to frame if interpolation left a still entity's value in place.
#[system(group = Presentation, after = Interpolate, with = Floating)]
fn bob(drawn: &mut RenderTransform) {
    drawn.position.y += 0.25;
}
