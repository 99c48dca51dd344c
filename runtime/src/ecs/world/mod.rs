//! A game's state: entities with their components, and singletons.
//!
//! Components are in the [`Storage`]. Everything else is in a *slot*: singletons, `Local`s, inboxes,
//! and what `changed` last saw. Snapshots, checksums and saves know only those two, so a feature
//! that keeps its state in a slot is covered by all three.
//!
//! The public methods of [`World`] are in the files of their subjects. An optional feature adds its
//! own in its folder.
//!
//! | Methods | File |
//! |---|---|
//! | `spawn`, `despawn`, `insert`, `remove`, `get` and their relatives | `ecs/world/entities.rs` |
//! | `insert_batch`, `remove_batch` | `ecs/world/batches.rs` |
//! | `clone_entity` | `ecs/world/clones.rs` |
//! | `singleton` and its relatives | `ecs/world/singletons.rs` |
//! | `set_parent`, `remove_parent` | `ecs/world/links/hierarchy.rs` |
//! | `query` and its relatives | `ecs/query/mod.rs` |
//! | `send`, `events` | `ecs/event/mod.rs`, `ecs/event/host.rs` |
//! | `inspect` and its relatives, `usage`, `differences`, and `Debug` | `diagnose/inspect/` |
//! | `run` | `ecs/system/runner.rs` |
//! | `teleport`, `shift_origin`, `shift_origin_with` | `game/transform/jumps.rs` |
//! | `set_parent_in_place`, `remove_parent_in_place` | `game/transform/reparent.rs` |
//! | `world_transform`, `world_transform_of` | `game/transform/tree.rs` |

mod batches;
mod callbacks;
mod catch_up;
mod clock;
mod clones;
mod component_hooks;
mod copies;
mod derived;
mod entities;
mod error;
mod links;
mod own_timings;
mod paced;
mod removals;
mod rollback;
mod singletons;
mod slots;
mod subscribers;
#[cfg(test)]
mod tests;

use std::any::TypeId;
use std::cell::RefCell;
use std::sync::Arc;

pub use callbacks::Extension;
pub(crate) use callbacks::{FrameEvent, IndexesExtensions, RelationCallbacks, Repair};
pub use clones::CloneError;
pub(crate) use copies::{Descendant, Tree};
pub use error::{HierarchyError, SnapshotError};
pub use links::Hierarchy;
pub(crate) use links::Links;
pub(crate) use links::LinksVersion;
pub(crate) use own_timings::SharedMeter;
pub use own_timings::{Cost, NeverSkipped, OwnTimings, OwnWork};
pub(crate) use paced::RunKind;
pub(crate) use rollback::borrows::BorrowWatch;
pub use rollback::checksums::{Checksums, Difference};
#[cfg(feature = "serde")]
pub(crate) use rollback::detached::Detached;
pub(crate) use rollback::edits::{SlotSum, Structure};
pub(crate) use rollback::environment::{AssetLock, Environment, Fingerprints};
pub(crate) use rollback::frames::mode::TickMode;
pub(crate) use rollback::frames::tick_log::TICKS_KEPT;
pub(crate) use rollback::lineage::Point;
#[cfg(feature = "serde")]
pub(crate) use rollback::loaded::Loaded;
pub use rollback::snapshot::Snapshot;
pub use singletons::MissingSingleton;
pub(crate) use slots::value::Slot;
pub(crate) use slots::{Owner, SlotEntry, SlotId, SlotKey, SlotMeta};
pub(crate) use subscribers::{
    Overflows, RemovalListener, RemovalNotice, Sender, Subscriber, Subscribers,
};

use self::component_hooks::HookCalls;
use self::links::Doubted;
use self::paced::PacedReaders;
use self::removals::Removals;
use self::rollback::checksum_cache::ChecksumCache;
use self::rollback::environment::Assets;
use self::rollback::frames::FrameHistory;
use self::rollback::frames::display::DisplayRecords;
use self::rollback::frames::undone::Undone;
use self::rollback::shared::SharedLink;
use self::slots::Slots;
use self::subscribers::Displaced;
use crate::ecs::entity::{Ids, PerRealm, Realm};
use crate::ecs::storage::{DataType, Scope, Storage, TypeRegistry};
use crate::time::{EcsTime, FixedConfig};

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
    pub(super) storage: Storage,
    pub(super) ids: PerRealm<Ids>,
    pub(super) slots: Slots,
    pub(crate) subscribers: Subscribers,
    pub(crate) overflows: Overflows,
    /// Its address identifies this world. Whatever caches the world's ids holds a clone.
    pub(crate) identity: Arc<()>,
    pub(crate) history: FrameHistory,
    pub(crate) paced: PacedReaders,
    display: DisplayRecords,
    undone: Undone,
    doubted: Doubted,
    removals: Removals,
    lifecycle: HookCalls,
    pub(crate) extensions: <Self as IndexesExtensions>::Index,
    checksum_cache: RefCell<ChecksumCache>,
    snapshots: SharedLink,
    /// The lists that a restore fills. They are kept here so that it need not allocate.
    displaced: Displaced,
    pub(crate) skipped_commands: u64,
    pub(crate) assets: Assets,
    /// `None` unless the app has timings.
    pub(crate) meter: Option<SharedMeter>,
    /// How many of the storage's changes of structure have added or removed previous and drawn copies.
    pub(crate) changes_for_copies: u64,
}

impl World {
    /// A world with no entities.
    pub fn new() -> Self {
        Self::with_transient(Vec::new())
    }

    /// A world that treats the given types as if they were declared `transient`.
    pub(crate) fn with_transient(mut types: Vec<TypeId>) -> Self {
        // A restore must bring back the links, or they would name dead entities.
        types.retain(|&id| id != TypeId::of::<Hierarchy>());
        let mut world = Self {
            storage: Storage::new(TypeRegistry::new(types)),
            ids: PerRealm::new(Ids::new),
            slots: Slots::default(),
            subscribers: Subscribers::default(),
            overflows: Overflows::default(),
            identity: Arc::default(),
            history: FrameHistory::default(),
            paced: PacedReaders::default(),
            display: DisplayRecords::default(),
            undone: Undone::default(),
            doubted: Doubted::default(),
            removals: Removals::default(),
            lifecycle: HookCalls::default(),
            extensions: <Self as IndexesExtensions>::Index::default(),
            checksum_cache: RefCell::default(),
            snapshots: SharedLink::default(),
            displaced: Displaced::default(),
            skipped_commands: 0,
            assets: Assets::default(),
            meter: None,
            changes_for_copies: 0,
        };
        // In the order of the constants in `SlotId`.
        world.singleton_mut::<Hierarchy>();
        world.singleton_slot::<FixedConfig>();
        world.singleton_slot::<EcsTime>();
        world
    }

    /// The components, to read.
    #[inline]
    pub(crate) fn storage(&self) -> &Storage {
        &self.storage
    }

    /// All values that are not components, to read.
    #[inline]
    pub(crate) fn slots(&self) -> &Slots {
        &self.slots
    }

    pub(crate) fn simulation_ids(&self) -> &Ids {
        &self.ids[Realm::Simulation]
    }

    /// Panics unless this is the world that has `identity`.
    ///
    /// Safe code can put another world in the place of an app's own. Systems have cached that one's
    /// ids and addresses, so the `unsafe` code relies on this check.
    #[inline]
    pub(crate) fn assert_is(&self, identity: &Arc<()>) {
        assert!(
            Arc::ptr_eq(&self.identity, identity),
            "the `World` was replaced by another while in use; to start over, build a new `App` or restore a snapshot"
        );
    }

    /// Runs `work` with only the realms up to `visible_realm` visible, and undoes that even after a panic.
    #[inline]
    pub(crate) fn with_visible<T>(
        &mut self,
        visible_realm: Realm,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        Self::with_visible_in(self, |world| world, visible_realm, work)
    }

    /// [`with_visible`](Self::with_visible) for something that holds a world, which `world` finds in it.
    #[inline]
    pub(crate) fn with_visible_in<Owner, T>(
        owner: &mut Owner,
        world: fn(&mut Owner) -> &mut Self,
        visible_realm: Realm,
        work: impl FnOnce(&mut Owner) -> T,
    ) -> T {
        struct Guard<'a, Owner>(&'a mut Owner, fn(&mut Owner) -> &mut World, Realm);

        impl<Owner> Drop for Guard<'_, Owner> {
            #[inline]
            fn drop(&mut self) {
                self.1(self.0).storage.visible_realm = self.2;
            }
        }

        let outer = std::mem::replace(&mut world(owner).storage.visible_realm, visible_realm);
        work(Guard(owner, world, outer).0)
    }

    /// Makes a type known by its name, before any value of it exists.
    pub(crate) fn declare(&mut self, data: &DataType, scope: Scope) {
        self.storage.types.declare(data, scope);
    }

    /// Marks a singleton that the app makes only if something reaches it.
    pub(crate) fn mark_lazy(&mut self, slot: SlotId) {
        self.slots.mark_lazy(slot);
    }

    /// From now on, no `constant` singleton can change.
    pub(crate) fn fix_constants(&mut self) {
        self.slots.constants_are_fixed = true;
    }

    /// From now on, every row counts as written.
    pub(crate) fn skip_nothing(&mut self) {
        self.storage.clock.skips = false;
    }

    /// Lets the tables that have become empty cost nothing more.
    pub(crate) fn sweep(&mut self) {
        self.storage.sweep();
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
