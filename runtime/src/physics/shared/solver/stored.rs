//! The solver in a save.
//!
//! rapier's world is stored as bytes that only the same release can read. Any other release leaves them
//! out, and its first step makes the world again from the components.

use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

use super::rapier::pipeline::PhysicsWorld;
use super::{Records, Solver, rapier};
use crate::ecs::Entity;

/// Raise it with any change to `Records` or to a type inside that.
const RECORDS_LAYOUT: u32 = 1;

/// Every later release reads this.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Solver")]
struct Stored {
    /// The colliders and the bodies of each contact, so that none starts or ends twice.
    touching: Vec<([Entity; 2], [Entity; 2])>,
    /// What can read `world`.
    engine: String,
    world: Vec<u8>,
}

fn engine() -> String {
    format!("rapier {}, layout {RECORDS_LAYOUT}", rapier::VERSION)
}

// These two are not generic, so that rapier's serde is compiled here and not in each game's crate.
impl Solver {
    #[inline(never)]
    fn to_stored(&self) -> Result<Stored, postcard::Error> {
        let touching =
            self.touching.iter().map(|(&colliders, &bodies)| (colliders, bodies)).collect();
        Ok(Stored {
            touching,
            engine: engine(),
            world: postcard::to_allocvec(&(&self.world, &self.records))?,
        })
    }

    #[inline(never)]
    fn from_stored(stored: Stored) -> Self {
        let bytes = Some(stored.world).filter(|_| stored.engine == engine());
        // A game that turns on more of rapier's features changes its layout too, so failing is no error.
        let exact =
            bytes.and_then(|bytes| postcard::from_bytes::<(PhysicsWorld, Records)>(&bytes).ok());
        let (world, records) = exact.unwrap_or_default();
        Self { world, records, touching: stored.touching.into_iter().collect(), ..Self::default() }
    }
}

impl Serialize for Solver {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_stored().map_err(ser::Error::custom)?.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Solver {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Stored::deserialize(deserializer).map(Self::from_stored)
    }
}
