//! The system that runs physics.
#![expect(non_snake_case, reason = "the built-in systems are named like the phases")]

use tickwork_macros::system;

use super::changes::Scene;
use super::dimension::Transform;
use super::follower::member_ids;
use super::mistake::{Checked, Mistake, Mistakes};
use super::solver::{Moved, Solver};
use super::{Impulse, PhysicsConfig, Velocity};
use crate::ecs::{ComponentId, World};
use crate::game::transform::Compose;
use crate::order::phase::Physics;

/// Takes up what the game has changed, advances every body by one tick, and sends the contacts.
///
/// It runs before the game's own systems of the phase `Physics`, unless they say `before = StepPhysics`.
/// To stop physics while the ticks go on, give it a condition with the builder's `run_if`.
///
/// # Errors
/// For a component with a value that physics cannot use. The rest of the world is stepped all the same.
#[system(group = Physics, __built_in)]
pub fn StepPhysics(world: &mut World) -> Result<(), Mistakes> {
    let has_no_members = member_ids(world.storage()) == [ComponentId::UNKNOWN; 3];
    let solver = world.singleton_slot::<Solver>();
    if has_no_members && !world.slots()[solver].is_filled() {
        return Ok(());
    }
    let mut mistakes = Mistakes::default();
    world.with_index(|scene, world| step(scene, world, &mut mistakes));
    mistakes.into_result()
}

fn step(scene: &mut Scene, world: &mut World, mistakes: &mut Mistakes) {
    let config = mistakes.take(read_config(world).map(Some)).unwrap_or_default();
    let changes = scene.changes(world, world.singleton(), mistakes);
    // The solver is not even borrowed mutably then, so no snapshot copies it.
    if changes.is_empty() && world.singleton::<Solver>().is_at_rest(&config) {
        return;
    }

    for &(entity, _) in &changes.impulses {
        world.get_mut(entity).map(std::mem::take::<Impulse>);
    }
    let delta = world.time().delta();
    let stepped =
        world.singleton_mut::<Solver>().step(changes, &scene.fixed, &config, delta, mistakes);
    write_back(world, &stepped.moved);
    scene.pass_over_own_writes(world);
    stepped.started.into_iter().for_each(|event| world.send(event));
    stepped.ended.into_iter().for_each(|event| world.send(event));
}

fn read_config(world: &mut World) -> Result<PhysicsConfig, Mistake> {
    let slot = world.singleton_slot::<PhysicsConfig>();
    let config = *world.slots()[slot].get::<PhysicsConfig>().expect("it has a default");
    let mistake =
        |problem| Mistake(format!("`PhysicsConfig` {problem}; physics uses the default instead"));
    config.check().map(|()| config).map_err(mistake)
}

fn write_back(world: &mut World, moved: &[Moved]) {
    let mut children: Vec<_> = moved.iter().filter(|it| it.has_parent).collect();
    // A kinematic body moves within its parent as that was, and follows it in the next step. A dynamic
    // one stays where it is in the world, so it must see where its ancestors have got to.
    children.sort_by_cached_key(|it| {
        let depth = world.hierarchy().ancestors(it.entity).count().cast_signed();
        if it.is_kinematic { -depth } else { depth }
    });
    let (kinematic, dynamic) = children.split_at(children.partition_point(|it| it.is_kinematic));
    for child in kinematic {
        write_child(world, child);
    }
    for root in moved.iter().filter(|it| !it.has_parent) {
        write(world, root, root.transform);
    }
    for child in dynamic {
        write_child(world, child);
    }
}

fn write(world: &mut World, moved: &Moved, local: Transform) {
    if let Some(transform) = world.get_mut::<Transform>(moved.entity) {
        (transform.position, transform.rotation) = (local.position, local.rotation);
    }
    if let Some(new) = moved.velocity
        && let Some(velocity) = world.get_mut::<Velocity>(moved.entity)
    {
        *velocity = new;
    }
}

fn write_child(world: &mut World, moved: &Moved) {
    let in_world = |world: &World, entity| world.world_transform_of::<Transform>(entity);
    let has_slept = !moved.is_kinematic && moved.velocity.is_none();
    if has_slept && in_world(world, moved.entity) == Some(moved.transform) {
        return;
    }
    let parent = world.hierarchy().ancestors(moved.entity).find_map(|it| in_world(world, it));
    if let Some(local) = moved.transform.relative_to(&parent.unwrap_or_default()) {
        write(world, moved, local);
    }
    // Rounding makes this differ slightly, and the next step must not take that for the game's doing.
    if let Some(transform) = in_world(world, moved.entity) {
        world.singleton_mut::<Solver>().record_transform(moved.entity, transform);
    }
}
