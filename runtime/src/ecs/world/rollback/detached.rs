//! A copy of the simulation that another thread can turn into a world, and save.

use std::any::TypeId;
use std::panic::resume_unwind;

use super::copy::SimulationCopy;
use super::snapshot::Snapshot;
use crate::ecs::entity::Realm;
use crate::ecs::storage::DrawnCopies;
use crate::ecs::world::{OwnWork, SnapshotError, World};

/// The simulation at one moment, with the types and the slots that its world knows.
///
/// Unlike a [`Snapshot`] it is no point in the world's history, so the frame phases keep no records
/// on its account.
pub(crate) struct Detached {
    /// It has no rows yet, and its slots are empty.
    world: World,
    simulation: SimulationCopy,
}

impl Detached {
    /// A world that saves as the original did. It is only to be read: no hook has run, and its
    /// derived singletons are empty.
    pub(crate) fn into_world(self) -> World {
        let Self { mut world, simulation } = self;
        world.ids[Realm::Simulation].copy_from(simulation.ids());
        for (meta, copy) in simulation.slots() {
            let id = world.slots.find_or_add(*meta, || copy.new_empty());
            copy.clone_into(&mut world.slots[id]);
        }
        let restored = world.storage.restore(&simulation.rows, DrawnCopies::Restore);
        restored.unwrap_or_else(|failure| resume_unwind(failure.panic));
        world
    }
}

impl World {
    /// Copies what has changed since the last copy or snapshot. `transient` has the types that the builder
    /// made transient. If `used` is an earlier copy of this world, only what differs from it is visited.
    pub(crate) fn detach(
        &self,
        transient: &[TypeId],
        used: Option<Detached>,
    ) -> Result<Detached, SnapshotError> {
        self.check_present_cloneable()?;
        let _timing = self.start_timing(OwnWork::Saves);
        self.snapshots.keep();
        // A world only ever gains types and slots.
        let extent = |it: &Self| (it.storage.types.known().count(), it.slots.entries().len());
        let mut copy =
            used.filter(|used| extent(&used.world) == extent(self)).unwrap_or_else(|| Detached {
                world: self.twin(transient),
                simulation: SimulationCopy::default(),
            });
        copy.simulation.capture(self);
        Ok(copy)
    }

    /// Like [`detach`](Self::detach), for a snapshot of this world that is not empty.
    pub(crate) fn detach_snapshot(&self, snapshot: &Snapshot, transient: &[TypeId]) -> Detached {
        let _timing = self.start_timing(OwnWork::Saves);
        Detached { world: self.twin(transient), simulation: snapshot.simulation.clone() }
    }

    /// A world without rows that knows the same types, and has the same slots in the same order,
    /// since their names in a save depend on that.
    fn twin(&self, transient: &[TypeId]) -> Self {
        let mut twin = Self::with_transient(transient.to_vec());
        self.storage.types.known().for_each(|(data, scope)| twin.declare(data, scope));
        for entry in self.slots.entries() {
            twin.slots.find_or_add(entry.meta, || entry.slot.new_empty());
        }
        twin
    }
}
