//! Teleports and shifts of the origin, which a kinematic body must not take for motion.

use std::any::TypeId;

use glam::Vec3;

use super::super::Body;
use super::super::follower::list_descendants;
use super::Solver;
use super::convert::to_rapier;
use super::dimension::{Transform, Vector};
use crate::ecs::{Entity, World};
use crate::game::transform::{Compose, JumpCallbacks};

pub(super) const CALLBACKS: JumpCallbacks = JumpCallbacks { teleported, origin_shifted };

fn teleported(world: &mut World, entity: Entity, component: TypeId) {
    if component != TypeId::of::<Transform>() {
        return;
    }
    let mut bodies = vec![entity];
    list_descendants(world, &[entity], &mut bodies);
    let solver = world.singleton::<Solver>();
    bodies.retain(|&it| {
        solver.body_spec(it).is_some_and(|spec| spec.settings.kind == Body::Kinematic)
    });
    if !bodies.is_empty() {
        let teleported = &mut world.singleton_mut::<Solver>().records.teleported;
        teleported.append(&mut bodies);
        teleported.sort_unstable();
        teleported.dedup();
    }
}

/// Moves the bodies at once. The next step finds that the fixed colliders have moved.
fn origin_shifted(world: &mut World, offset: Vec3) {
    if world.singleton::<Solver>().records.bodies.is_empty() || !offset.is_finite() {
        return;
    }
    let Solver { world, records, .. } = world.singleton_mut();
    let shift = to_rapier(Vector::from_slice(&offset.to_array()));
    for record in records.bodies.values_mut() {
        record.spec.transform.translate(offset);
        record.reach = record.reach.translated(shift);
        let body = &mut world.bodies[record.handle];
        let mut pose = *body.position();
        pose.translation += shift;
        body.set_position(pose, false);
    }
}

impl Solver {
    /// Puts the teleported bodies where they would otherwise go during the step.
    pub(super) fn finish_teleports(&mut self) {
        for entity in self.records.teleported.drain(..) {
            if let Some(record) = self.records.bodies.get(&entity) {
                let body = &mut self.world.bodies[record.handle];
                body.set_position(*body.next_position(), true);
            }
        }
    }
}
