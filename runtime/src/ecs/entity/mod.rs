//! Entities' ids: what they are, how they are given out, and how to keep a value for each.

mod ids;
mod map;
mod paged;
#[cfg(feature = "serde")]
mod serialized;

use std::fmt;
use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};

pub(crate) use ids::Ids;
pub(crate) use map::{EntityMap, EntitySlots};
pub(crate) use paged::PagedMap;
#[cfg(feature = "serde")]
pub(crate) use serialized::serialized_during;

use crate::base::message::debug_as_display;

const DISPLAY_BIT: u32 = 1 << 31;

/// The id of a thing in a [`World`](crate::World).
///
/// Once its entity is despawned an id finds nothing, even after its index is used again. The one
/// exception is a restore, which gives out once more the ids of the future that it discards.
///
/// ```
/// # use tickwork::prelude::*;
/// let mut world = World::new();
/// let ship = world.spawn(LocalTransform::IDENTITY);
/// assert_eq!(Entity::from_bits(ship.to_bits()), Some(ship));
///
/// world.despawn(ship);
/// assert!(world.get::<LocalTransform>(ship).is_none());
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Entity {
    raw_index: u32,
    generation: NonZeroU32,
}

impl Entity {
    /// The id as a number, for a physics engine's user data or the network. It is never zero.
    pub const fn to_bits(self) -> u64 {
        (self.generation.get() as u64) << 32 | self.raw_index as u64
    }

    /// The reverse of [`to_bits`](Self::to_bits); `None` for a number that is no entity's.
    #[expect(clippy::cast_possible_truncation, reason = "it takes the two halves apart")]
    pub const fn from_bits(bits: u64) -> Option<Self> {
        match NonZeroU32::new((bits >> 32) as u32) {
            Some(generation) => Some(Self { raw_index: bits as u32, generation }),
            None => None,
        }
    }

    /// Whether it came from [`spawn_display`](crate::World::spawn_display).
    #[inline]
    pub const fn is_display(self) -> bool {
        self.raw_index & DISPLAY_BIT != 0
    }

    #[inline]
    pub(crate) const fn realm(self) -> Realm {
        if self.is_display() { Realm::Display } else { Realm::Simulation }
    }

    #[inline]
    pub(crate) const fn index(self) -> usize {
        (self.raw_index & !DISPLAY_BIT) as usize
    }
}

impl fmt::Debug for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let realm = if self.is_display() { "display " } else { "" };
        write!(f, "{realm}{}v{}", self.index(), self.generation)
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Entity {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serialized::note(self.to_bits());
        (self.raw_index, self.generation).serialize(serializer)
    }
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for Entity {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (raw_index, generation) = serde::Deserialize::deserialize(deserializer)?;
        Ok(Self { raw_index, generation })
    }
}

/// An operation named an entity that is not in the world.
#[derive(Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error(
    "entity {0:?} is not in the world: it was despawned, or never spawned{unseen}",
    unseen = if self.0.is_display() { ", or this is a tick, which sees no display entity" } else { "" }
)]
pub struct DeadEntity(pub(crate) Entity);

impl DeadEntity {
    /// The id that found nothing.
    pub fn entity(self) -> Entity {
        self.0
    }
}

debug_as_display!(DeadEntity);

/// The two sides of a world. Nothing on the display side can disturb the simulation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Realm {
    Simulation,
    #[default]
    Display,
}

/// One `T` for each realm.
#[derive(Clone, Debug, Default)]
pub(crate) struct PerRealm<T>(pub(crate) [T; 2]);

impl<T> PerRealm<T> {
    pub(crate) fn new(make: impl FnMut(Realm) -> T) -> Self {
        Self([Realm::Simulation, Realm::Display].map(make))
    }
}

impl<T> Index<Realm> for PerRealm<T> {
    type Output = T;

    #[inline]
    fn index(&self, realm: Realm) -> &T {
        &self.0[realm as usize]
    }
}

impl<T> IndexMut<Realm> for PerRealm<T> {
    #[inline]
    fn index_mut(&mut self, realm: Realm) -> &mut T {
        &mut self.0[realm as usize]
    }
}
