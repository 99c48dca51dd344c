//! A copy of the simulation's rows, unused ids and slots, which it shares with the world's other copies.

use std::sync::{Arc, Mutex};

use super::shared::{Shared, SlotCopy, lock};
use crate::base::spares::Held;
use crate::ecs::entity::{Entity, Ids, Realm};
use crate::ecs::storage::StorageSnapshot;
use crate::ecs::world::World;
use crate::ecs::world::slots::SlotMeta;

const WHOLE: &str = "only a finished capture is read";

/// It may be read only after a [`capture`](Self::capture) that did not panic. A clone copies no value.
#[derive(Clone, Default)]
pub(super) struct SimulationCopy {
    pub(super) rows: StorageSnapshot,
    ids: Held<Ids>,
    slots: Vec<(SlotMeta, Held<SlotCopy>)>,
    shared: Option<Arc<Mutex<Shared>>>,
}

impl SimulationCopy {
    /// Overwrites this with the simulation of `world`, whose types must all be `Clone`.
    pub(super) fn capture(&mut self, world: &World) {
        let shared = world.snapshots.get_or_create();
        if !self.shared.as_ref().is_some_and(|own| Arc::ptr_eq(own, &shared)) {
            *self = Self { shared: Some(Arc::clone(&shared)), ..Self::default() };
        }
        let shared = &mut *lock(&shared);
        shared.count_snapshot();
        self.rows.capture(&world.storage, &mut shared.rows);
        shared.capture_ids(&mut self.ids, &world.ids[Realm::Simulation]);
        // A used copy nearly always has the same slots in the same order, and is overwritten.
        let mut used = 0;
        let entries = world.slots.entries().iter().enumerate();
        for (index, entry) in entries.filter(|(_, entry)| entry.is_simulated()) {
            if self.slots.get(used).is_none_or(|(meta, _)| meta.key != entry.meta.key) {
                self.slots.insert(used, (entry.meta, None));
            }
            let (meta, held) = &mut self.slots[used];
            *meta = entry.meta;
            shared.capture_slot(held, (index, &entry.slot), world.storage.clock.skips);
            used += 1;
        }
        self.slots.truncate(used);
    }

    pub(super) fn ids(&self) -> &Arc<Ids> {
        self.ids.as_ref().expect(WHOLE)
    }

    pub(super) fn slots(&self) -> impl ExactSizeIterator<Item = (&SlotMeta, &SlotCopy)> {
        self.slots.iter().map(|(meta, copy)| (meta, copy.as_deref().expect(WHOLE)))
    }

    /// The first of `entities` whose id the simulation had not given out yet.
    pub(super) fn first_unissued(&self, entities: &[Entity]) -> Option<Entity> {
        let issued = &mut lock(self.shared.as_ref().expect(WHOLE)).issued;
        issued.move_to(&self.rows, self.ids());
        entities.iter().copied().find(|&entity| !issued.contains(entity))
    }
}
