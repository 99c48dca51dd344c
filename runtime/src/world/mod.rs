//! A game's state: entities with their components, and singletons.

mod beat;
mod checksums;
mod clock;
mod display;
mod entities;
mod error;
mod hierarchy;
#[cfg(feature = "serde")]
mod saved;
mod singletons;
mod slot;
mod slots;
mod snapshot;
mod subscribers;

use std::any::TypeId;
use std::fmt;
use std::sync::Arc;

pub(crate) use beat::{Beat, Driver};
pub use checksums::{Checksums, Difference};
pub use error::{HierarchyError, SnapshotError};
pub use hierarchy::Hierarchy;
#[cfg(feature = "serde")]
pub(crate) use saved::{Loaded, SlotCodec};
pub(crate) use singletons::Missing;
pub(crate) use slot::Slot;
pub(crate) use slots::{Owner, SlotId, SlotKey, Standing, Tenancy};
pub use snapshot::Snapshot;
pub(crate) use subscribers::{Subscriber, Subscribers};

use self::clock::ClockSlots;
use self::slots::Slots;
use crate::entity::{Ids, PerRealm, Realm};
use crate::storage::Storage;

/// Entities, their components, and singletons.
///
/// An [`App`](crate::App) owns one. A bare world is useful in tests:
///
/// ```
/// # use tickwork::prelude::*;
/// #[derive(Component)]
/// struct Health(u32);
///
/// let mut world = World::new();
/// let hero = world.spawn(Health(3));
/// for health in world.query_mut::<&mut Health>() {
///     health.0 += 1;
/// }
/// assert_eq!(world.get::<Health>(hero).unwrap().0, 4);
/// ```
pub struct World {
    pub(crate) storage: Storage,
    pub(crate) ids: PerRealm<Ids>,
    pub(crate) slots: Slots,
    pub(crate) subscribers: Subscribers,
    /// Shared with the systems that have cached this world's tables and ids.
    pub(crate) identity: Arc<()>,
    hierarchy: SlotId,
    clock: ClockSlots,
    pub(crate) skipped_commands: u64,
}

impl World {
    /// A world with no entities.
    pub fn new() -> Self {
        Self::with_transient(Vec::new())
    }

    /// A world that treats the given types as if they were declared `transient`.
    pub(crate) fn with_transient(types: Vec<TypeId>) -> Self {
        let mut slots = Slots::default();
        let hierarchy = singletons::register::<Hierarchy>(&mut slots, false);
        slots[hierarchy].fill();
        let clock = ClockSlots::register(&mut slots, &types);
        Self {
            storage: Storage::new(types),
            ids: PerRealm([Realm::Simulation, Realm::Display].map(Ids::new)),
            slots,
            subscribers: Subscribers::default(),
            identity: Arc::default(),
            hierarchy,
            clock,
            skipped_commands: 0,
        }
    }

    /// Refuses to stand in for the world that has `identity`. The `unsafe` code relies on this.
    #[inline]
    pub(crate) fn assert_is(&self, identity: &Arc<()>) {
        assert!(
            Arc::ptr_eq(&self.identity, identity),
            "the `World` was replaced by another while in use; to start over, build a new `App` or restore a snapshot"
        );
    }

    /// Runs `work` with the realms up to `horizon` in sight.
    #[inline]
    pub(crate) fn seeing<T>(&mut self, horizon: Realm, work: impl FnOnce(&mut Self) -> T) -> T {
        let before = std::mem::replace(&mut self.storage.horizon, horizon);
        let result = work(self);
        self.storage.horizon = before;
        result
    }

    /// How many commands have done nothing because their entity was dead.
    pub fn skipped_commands(&self) -> u64 {
        self.skipped_commands
    }
}

impl Default for World {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("World").field("entities", &self.len()).finish_non_exhaustive()
    }
}
