//! A copy of the simulation that another thread can turn into a world, and save.

use std::any::TypeId;
use std::panic::resume_unwind;

use super::snapshot::Snapshot;
use crate::ecs::entity::{Ids, Realm};
use crate::ecs::storage::StorageSnapshot;
use crate::ecs::world::slots::SlotMeta;
use crate::ecs::world::slots::value::Slot;
use crate::ecs::world::{SnapshotError, World};

/// The simulation at one moment, with the types and the slots that its world knows.
///
/// Unlike a [`Snapshot`] it is no point in the world's history, so the frame phases keep no records
/// on its account.
pub(crate) struct Detached {
    /// It has the ids and the simulation's slots, and no rows yet. All other slots are empty.
    world: World,
    rows: StorageSnapshot,
}

impl Detached {
    /// A world that saves as the original did. It is only to be read: no hook has run, and its
    /// derived singletons are empty.
    pub(crate) fn into_world(self) -> World {
        let Self { mut world, rows } = self;
        world.storage.restore(&rows).unwrap_or_else(|failure| resume_unwind(failure.panic));
        world
    }
}

impl World {
    /// Copies the present. `transient` has the types that the builder made transient.
    pub(crate) fn detach(&self, transient: &[TypeId]) -> Result<Detached, SnapshotError> {
        self.check_present_cloneable()?;
        let mut rows = StorageSnapshot::default();
        rows.capture(&self.storage);
        let slots = self.simulation_slots().map(|entry| (entry.meta, &entry.slot));
        Ok(Detached { world: self.twin(transient, self.simulation_ids(), slots), rows })
    }

    /// Like [`detach`](Self::detach), for a snapshot of this world that is not empty.
    pub(crate) fn detach_snapshot(&self, snapshot: &Snapshot, transient: &[TypeId]) -> Detached {
        let slots = snapshot.slots.iter().map(|(meta, slot)| (*meta, slot));
        let world = self.twin(transient, &snapshot.ids, slots);
        Detached { world, rows: snapshot.storage.clone() }
    }

    /// A world without rows that knows the same types, and has the same slots in the same order,
    /// since their names in a save depend on that.
    fn twin<'a>(
        &self,
        transient: &[TypeId],
        ids: &Ids,
        values: impl Iterator<Item = (SlotMeta, &'a Slot)>,
    ) -> Self {
        let mut twin = Self::with_transient(transient.to_vec());
        self.storage.types.known().for_each(|(data, scope)| twin.declare(data, scope));
        for entry in self.slots.entries() {
            twin.slots.find_or_add(entry.meta, || entry.slot.new_empty());
        }
        for (meta, value) in values {
            let id = twin.slots.find_or_add(meta, || value.new_empty());
            twin.slots[id].copy_from(value, false, false);
        }
        twin.ids[Realm::Simulation].copy_from(ids);
        twin
    }
}
