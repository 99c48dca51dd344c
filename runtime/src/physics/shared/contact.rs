//! The events of a step.

use serde::{Deserialize, Serialize};
use tickwork_macros::Event;

use super::dimension::Vector;
use crate::ecs::Entity;

/// Two colliders have begun to touch, or one has entered a [`Sensor`](super::Sensor).
///
/// Each step sends these in the order of their `colliders`, for readers in the phase `Contacts`. At least
/// one of the two belongs to a dynamic or a kinematic body.
#[derive(Event, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[event(__name = saved_name!(ContactStarted))]
#[non_exhaustive]
pub struct ContactStarted {
    /// The entities of the two colliders, with the lesser first.
    pub colliders: [Entity; 2],
    /// For each, the entity that has its [`Body`](super::Body), or the collider's own if there is none.
    pub bodies: [Entity; 2],
    /// Whether one is a sensor. The fields below are zero then.
    pub is_sensor: bool,
    // A frame does not hear a contact again when a rollback changes only the fields below.
    /// Where they touch, in world space.
    #[checksum(skip)]
    pub point: Vector,
    /// The direction from the first collider to the second at that point.
    #[checksum(skip)]
    pub normal: Vector,
    /// How hard they pushed each other in that step: a mass times a change of velocity.
    #[checksum(skip)]
    pub impulse: f32,
}

/// Two colliders no longer touch. That is also so when one is despawned, disabled or removed.
///
/// There is one for each [`ContactStarted`], in the same step at the earliest.
#[derive(Event, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[event(__name = saved_name!(ContactEnded))]
#[non_exhaustive]
pub struct ContactEnded {
    /// As in the `ContactStarted`. They may be dead.
    pub colliders: [Entity; 2],
    /// As in the `ContactStarted`.
    pub bodies: [Entity; 2],
}

macro_rules! both_ways {
    ($($type:ident),*) => {$(
        impl $type {
            /// The two `bodies` in both orders, so that a rule such as "a player touches a coin" is
            /// written once.
            pub const fn both_ways(&self) -> [(Entity, Entity); 2] {
                let [first, second] = self.bodies;
                [(first, second), (second, first)]
            }
        }
    )*};
}

both_ways!(ContactStarted, ContactEnded);
