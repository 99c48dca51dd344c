//! Finds how the components differ from what the solver has recorded.

use rustc_hash::FxHashSet;

use super::follower::{Follower, list_descendants, sort};
use super::mistake::Mistakes;
use super::solver::{Changes, Solver};
use super::spec::{BodySpec, ColliderSpec, JointSpec, read_impulse};
use super::tree::{Placed, Tree};
use super::{Body, Joint};
use crate::base::stamp::Stamp;
use crate::ecs::{Entity, World};
use crate::game::index::Index;

/// What the step keeps outside the simulation. It can be made again from the components at any time.
#[derive(Default)]
pub(super) struct Scene {
    follower: Follower,
    /// The entities that may have changed, and have not been compared yet.
    doubtful: Vec<Entity>,
    /// Every collider that has no dynamic or kinematic body.
    pub(super) fixed: Tree,
    /// The dynamic and kinematic bodies, and their colliders.
    moving: FxHashSet<Entity>,
    /// The bodies that have a parent.
    child_bodies: FxHashSet<Entity>,
    /// The identity of the solver that was last compared.
    solver: Stamp,
}

impl Index for Scene {
    const HOLDS_DISPLAY_ENTITIES: bool = false;

    fn empty() -> Self {
        Self::default()
    }

    fn update(&mut self, world: &World) {
        self.doubtful = self.follower.changed(world);
    }
}

impl Scene {
    /// Brings the fixed colliders up to date, and returns what the solver must change.
    pub(super) fn changes(
        &mut self,
        world: &World,
        solver: &Solver,
        mistakes: &mut Mistakes,
    ) -> Changes {
        // A restore or a load brings a solver that may lag behind rows which it has not touched.
        let is_replaced =
            std::mem::replace(&mut self.solver, solver.identity()) != solver.identity();
        let mut doubtful = std::mem::take(&mut self.doubtful);
        if is_replaced {
            doubtful.extend(self.moving.iter().copied().chain(solver.entities_beyond(&self.fixed)));
            sort(&mut doubtful);
        }
        let mut changes = Changes::default();
        if doubtful.is_empty() && !is_replaced {
            return changes;
        }

        let mut comparison = Comparison { world, solver, changes: &mut changes, mistakes };
        let come_or_gone = comparison.bodies(&doubtful);
        list_descendants(world, &come_or_gone, &mut doubtful);
        sort(&mut doubtful);
        let mut has_new_fixed = is_replaced;
        for &entity in &doubtful {
            has_new_fixed |= comparison.collider(entity, self);
        }
        self.fixed.balance();
        comparison.joints();
        if has_new_fixed {
            changes
                .colliders
                .extend(solver.missing(&self.fixed).map(|it| (it.entity, Some(it.clone()))));
            changes.colliders.sort_by_key(|change| change.0);
            changes.colliders.dedup_by_key(|change| change.0);
        }
        changes
    }

    /// Must follow the step's own writes. Those change no spec but the ones that the solver has updated
    /// itself, unless a body has moved another that is its child.
    pub(super) fn pass_over_own_writes(&mut self, world: &World) {
        if self.child_bodies.is_empty() {
            self.follower.skip_writes(world);
        }
    }

    fn classify(&mut self, world: &World, entity: Entity, is_moving_collider: bool) {
        let body = world.get::<Body>(entity);
        let is_moving = is_moving_collider || body.is_some_and(|&kind| kind != Body::Fixed);
        let is_child_body = body.is_some() && world.hierarchy().parent(entity).is_some();
        for (set, is_member) in
            [(&mut self.moving, is_moving), (&mut self.child_bodies, is_child_body)]
        {
            _ = if is_member { set.insert(entity) } else { set.remove(&entity) };
        }
    }
}

/// One search for changes. Each of its methods is given entities in order, and so lists them in order.
struct Comparison<'a> {
    world: &'a World,
    solver: &'a Solver,
    changes: &'a mut Changes,
    mistakes: &'a mut Mistakes,
}

impl Comparison<'_> {
    /// Returns the bodies that the solver gains or loses, whose colliders come or go with them.
    fn bodies(&mut self, entities: &[Entity]) -> Vec<Entity> {
        let mut come_or_gone = Vec::new();
        for &entity in entities {
            let spec = self.mistakes.take(BodySpec::read(self.world, entity));
            let recorded = self.solver.body_spec(entity);
            if spec.as_ref() != recorded {
                come_or_gone.extend((spec.is_some() != recorded.is_some()).then_some(entity));
                self.changes.bodies.push((entity, spec));
            }
            let impulse = self.mistakes.take(read_impulse(self.world, entity));
            self.changes.impulses.extend(impulse.map(|impulse| (entity, impulse)));
        }
        come_or_gone
    }

    /// Whether the solver has this body once the changes are applied.
    fn will_have_body(&self, entity: Entity) -> bool {
        match self.changes.bodies.binary_search_by_key(&entity, |change| change.0) {
            Ok(at) => self.changes.bodies[at].1.is_some(),
            Err(_) => self.solver.body_spec(entity).is_some(),
        }
    }

    /// Returns whether it is a fixed collider that is new or has changed.
    fn collider(&mut self, entity: Entity, scene: &mut Scene) -> bool {
        let spec = self.mistakes.take(ColliderSpec::read(self.world, entity));
        let body = spec.as_ref().and_then(ColliderSpec::moving_body);
        scene.classify(self.world, entity, body.is_some());
        let (moving, fixed) = if body.is_some() { (spec, None) } else { (None, spec) };
        let is_new_fixed =
            self.mistakes.take(scene.fixed.set(entity, fixed).map(Some)) == Some(true);

        let recorded = self.solver.collider_spec(entity);
        let placed = match moving.zip(body).filter(|&(_, body)| self.will_have_body(body)) {
            Some((spec, body)) => {
                let spec = spec.relative_to_body(self.world, entity, body);
                if recorded == Some(&spec) {
                    return false;
                }
                self.mistakes.take(Placed::new(entity, spec, None).map(Some))
            }
            // The solver keeps a fixed collider that it has, and takes others only when they are in reach.
            None => scene.fixed.get(entity).filter(|_| recorded.is_some()).cloned(),
        };
        if placed.as_ref().map(|it| &it.spec) != recorded {
            self.changes.colliders.push((entity, placed));
        }
        is_new_fixed
    }

    /// Compares every joint, since any body may be the other end of one.
    fn joints(&mut self) {
        let present = self.world.query::<(Entity, &Joint)>().map(|(entity, _)| entity);
        let mut entities: Vec<_> = present.chain(self.solver.joint_entities()).collect();
        sort(&mut entities);
        for entity in entities {
            let has_bodies =
                |spec: &JointSpec| spec.moving_bodies().all(|body| self.will_have_body(body));
            let read = JointSpec::read(self.world, entity).map(|spec| spec.filter(has_bodies));
            let spec = self.mistakes.take(read);
            if spec.as_ref() != self.solver.joint_spec(entity) {
                self.changes.joints.push((entity, spec));
            }
        }
    }
}
