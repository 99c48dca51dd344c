//! What snapshots, checksums and the inspector need of the solver.

use std::hash::Hasher;

use super::dimension::{angular_from_rapier, rotation_numbers};
use super::rapier::pipeline::PhysicsWorld;
use super::{Records, Solver, jumps};
use crate::base::collections::IndexMap;
use crate::base::stamp::Stamp;
use crate::ecs::registration::Registration;
use crate::ecs::{
    AsSingleton, Checksum, Checksummer, Codec, Data, Declaration, Describe, Descriptor, FROZEN,
    Singleton, StateVTable, Value,
};

impl Default for Solver {
    fn default() -> Self {
        Self {
            world: PhysicsWorld::new(),
            records: Records::default(),
            touching: IndexMap::default(),
            identity: Stamp::new(),
        }
    }
}

impl Clone for Solver {
    /// It leaves out rapier's pipelines, as rapier's own saves do. They are caches, and would be wrong for
    /// any world but the one that they last stepped.
    fn clone(&self) -> Self {
        let world = PhysicsWorld {
            gravity: self.world.gravity,
            integration_parameters: self.world.integration_parameters,
            islands: self.world.islands.clone(),
            broad_phase: self.world.broad_phase.clone(),
            narrow_phase: self.world.narrow_phase.clone(),
            bodies: self.world.bodies.clone(),
            colliders: self.world.colliders.clone(),
            impulse_joints: self.world.impulse_joints.clone(),
            ..PhysicsWorld::new()
        };
        Self {
            world,
            records: self.records.clone(),
            touching: self.touching.clone(),
            identity: Stamp::new(),
        }
    }
}

impl Checksum for Solver {
    /// It takes what no component shows and the next step depends on: the exact poses, how near each body
    /// is to sleep, and the contacts in their order, with the impulses that the solver starts from.
    fn checksum(&self, sum: &mut Checksummer) {
        for (_, body) in self.world.bodies.iter() {
            sum.write_u128(body.user_data);
            (body.translation().to_array(), rotation_numbers(*body.rotation())).checksum(sum);
            (body.linvel().to_array(), angular_from_rapier(body.angvel())).checksum(sum);
            (body.mass(), body.is_sleeping(), body.activation().time_since_can_sleep).checksum(sum);
        }
        for pair in self.world.narrow_phase.contact_pairs() {
            [pair.collider1, pair.collider2].map(|handle| handle.into_raw_parts().0).checksum(sum);
            for point in pair.solver_manifolds().iter().flat_map(|manifold| &manifold.points) {
                (point.dist, point.data.warmstart_impulse).checksum(sum);
                point
                    .data
                    .warmstart_tangent_impulse
                    .iter()
                    .for_each(|impulse| impulse.checksum(sum));
            }
        }
        for (_, joint) in self.world.impulse_joints.iter() {
            (0..super::rapier::math::SPATIAL_DIM)
                .for_each(|axis| joint.impulses[axis].checksum(sum));
        }
        (self.records.steps, self.records.colliders.len(), self.touching.len()).checksum(sum);
        self.records.teleported.checksum(sum);
    }
}

impl Describe for Solver {
    fn describe(&self) -> Value {
        let mut sum = Checksummer::new(0);
        self.checksum(&mut sum);
        Value::of_struct(
            "Solver",
            [
                ("bodies", self.records.bodies.len().describe()),
                ("awake", self.world.islands.num_active_bodies().describe()),
                ("colliders", self.records.colliders.len().describe()),
                ("joints", self.records.joints.len().describe()),
                ("contacts", self.touching.len().describe()),
                ("checksum", Value::Opaque(format!("{:016x}", sum.finish()))),
            ],
        )
    }
}

impl Singleton for Solver {}

// It is lazy, so that a game without bodies has the checksums and saves that it has without the feature.
impl Data for Solver {
    type DeclaredAs = AsSingleton;
    const DESCRIPTOR: Descriptor<Self> = Descriptor::singleton(
        Declaration::new("Solver", module_path!(), "", 0).named(saved_name!(Solver)),
        StateVTable::WHOLE.frozen_if(FROZEN).saved(Codec::SERDE).described(),
    )
    .shared()
    .lazy()
    .default(Some(Self::default))
    .extended(Some(&jumps::CALLBACKS));
}

inventory::submit!(Registration::singleton::<Solver>(module_path!()));
