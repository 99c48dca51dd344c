//! Puts a loaded save into effect.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use crate::ecs::data::{Codec, Saved};
use crate::ecs::entity::{Ids, Realm};
use crate::ecs::storage::{LoadedSet, LoadedTable, Table};
use crate::ecs::world::World;
use crate::ecs::world::callbacks::Repair;
use crate::ecs::world::slots::SlotId;
use crate::ecs::world::slots::value::Slot;
use crate::ecs::world::subscribers::Displaced;
use crate::time::{EcsTime, FixedConfig};

/// A whole simulation, decoded and checked, for one world.
pub(crate) struct Loaded {
    pub(crate) ids: Ids,
    pub(crate) tables: Vec<LoadedTable>,
    pub(crate) sets: Vec<LoadedSet>,
    /// The new content of each slot that changes, which may be none.
    pub(crate) slots: Vec<(SlotId, Slot)>,
}

impl World {
    /// An id may mean another thing in the save than it did here, so to the frame phases every
    /// entity of the simulation is despawned, and the saved ones are new.
    ///
    /// Old values are dropped only once the new simulation is whole, in case a `Drop` panics.
    pub(crate) fn adopt(&mut self, Loaded { ids, tables, sets, mut slots }: Loaded) {
        let mut displaced = Displaced::default();
        displaced.entities.extend(self.storage.simulation_tables().flat_map(Table::entities));
        self.record_followed(&mut displaced);
        self.ids[Realm::Simulation].copy_from(&ids);
        let is_silent = self.is_silent();
        // Whatever panics here, no sparse set may be left with a dead entity.
        let replaced = catch_unwind(AssertUnwindSafe(|| {
            let old_columns = self.storage.replace_rows(tables, sets);
            for (id, loaded) in &mut slots {
                self.slots[*id].load(loaded);
            }
            self.adopt_config();
            if !is_silent {
                self.time_mut().forget_future();
                displaced.followed.drain(..).for_each(|followed| followed.report(self));
            }
            old_columns
        }));
        if is_silent {
            self.drop_dead_transients(&displaced.entities);
        } else {
            self.storage.drop_all_transient();
        }
        let old_columns = replaced.unwrap_or_else(|panic| resume_unwind(panic));
        if is_silent {
            return self.rebuild_derived();
        }

        self.despawn_display_children();
        self.repair_links(Repair::Load);
        self.follow_load();
        self.rebuild_derived();
        drop((old_columns, slots));
    }
}

impl Saved for EcsTime {
    const CODEC: Option<Codec<Self>> = Codec::new(
        |time, encoder| encoder.write(&time.simulated()),
        |decoder| {
            let mut time = Self::default();
            time.rewind(decoder.read()?);
            Ok(time)
        },
    );
}

impl Saved for FixedConfig {
    const CODEC: Option<Codec<Self>> = Codec::SERDE;
}
