//! Moves the values of one interpolated component, with their previous and drawn copies.

use glam::Vec3;

use super::compose::Compose;
use super::interpolated::Interpolated;
use super::tree::descend;
use crate::ecs::{Component, Entity, World};

fn shifted<T>(mut value: T, shift: impl Fn(&mut T)) -> T {
    shift(&mut value);
    value
}

/// The entities below an ancestor that has a `T`, sorted. A shift of that ancestor moves them already.
fn relative_entities<T: Component>(world: &mut World) -> Vec<Entity> {
    let mut relative = Vec::new();
    descend(world, |world, entity, outer| {
        relative.extend(outer.map(|_| entity));
        world.get::<T>(entity).map(|_| entity).or(outer)
    });
    relative.sort_unstable();
    relative
}

/// Applies `shift` to each `T` and its copies. If `is_composed`, it leaves alone the present and the
/// previous values that are relative to a parent.
pub(super) fn shift_values<T: Interpolated>(
    world: &mut World,
    is_composed: bool,
    shift: impl Fn(&mut T),
) {
    let relative = if is_composed { relative_entities::<T>(world) } else { Vec::new() };
    let moves = |entity: &Entity| relative.binary_search(entity).is_err();
    for (_, present) in world.query_all::<(Entity, &mut T)>().filter(|row| moves(&row.0)) {
        shift(present);
    }
    for (_, prev) in world.query_all::<(Entity, &mut T::Prev)>().filter(|row| moves(&row.0)) {
        *prev = shifted(T::of_prev(prev), &shift).to_prev();
    }
    for drawn in world.query_all::<&mut T::Render>() {
        *drawn = shifted(T::of_render(drawn), &shift).to_render();
    }
}

pub(super) fn shift_all<T: Compose>(world: &mut World, offset: Vec3) {
    shift_values(world, true, |value: &mut T| value.translate(offset));
}

pub(super) fn shift_one<T: Compose>(world: &mut World, entity: Entity, offset: Vec3) {
    let shift = |value: &mut T| value.translate(offset);
    if world.hierarchy().ancestors(entity).all(|ancestor| world.get::<T>(ancestor).is_none()) {
        if let Some(present) = world.get_mut::<T>(entity) {
            shift(present);
        }
        if let Some(prev) = world.get_mut::<T::Prev>(entity) {
            *prev = shifted(T::of_prev(prev), shift).to_prev();
        }
    }
    if let Some(drawn) = world.get_mut::<T::Render>(entity) {
        *drawn = shifted(T::of_render(drawn), shift).to_render();
    }
}
