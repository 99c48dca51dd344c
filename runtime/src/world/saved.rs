//! Slots on their way to and from a save, and the moment at which a load takes effect.

use super::{Slot, SlotId, World};
use crate::codec::{Decoder, Encoder, Fault};
use crate::data::{Codec, Keeping, Saved, Versions};
use crate::entity::{Ids, Realm};
use crate::storage::LoadedTable;
use crate::time::{EcsTime, FixedConfig};

/// A slot's codec, with its type erased.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SlotCodec {
    pub(crate) versions: Versions,
    pub(crate) write: fn(&Slot, &mut Encoder) -> Result<(), Fault>,
    pub(crate) read: fn(&mut Slot, &mut Decoder<'_>) -> Result<(), Fault>,
    /// Whether a load leaves a part of the old value in place, as a restore does.
    rewinds: bool,
}

impl SlotCodec {
    pub(super) fn of<T: 'static>(keeping: &Keeping<T>) -> Option<Self> {
        keeping.codec.map(|codec| Self {
            versions: codec.versions(),
            write: |slot, encoder| {
                encoder.put(slot.keeping::<T>().codec, slot.get().expect("it is filled"))
            },
            read: |slot, decoder| {
                slot.set(decoder.take(slot.keeping::<T>().codec)?);
                Ok(())
            },
            rewinds: keeping.rewind.is_some() && !codec.whole,
        })
    }
}

/// A whole simulation, decoded and checked, for one world.
pub(crate) struct Loaded {
    pub(crate) ids: Ids,
    pub(crate) tables: Vec<LoadedTable>,
    /// The new content of each slot that changes, which may be none.
    pub(crate) slots: Vec<(SlotId, Slot)>,
}

impl World {
    /// An id may mean another thing in the save than it did here, so to the frame phases every
    /// entity of the simulation is despawned, and the saved ones are new.
    ///
    /// Old values are dropped only once the new simulation is whole, in case a `Drop` panics.
    pub(crate) fn adopt(&mut self, Loaded { ids, tables, mut slots }: Loaded) {
        let holders = self.holders();
        self.ids[Realm::Simulation] = ids;
        let old_columns = self.storage.replace_rows(tables);
        for (id, loaded) in &mut slots {
            let slot = &mut self.slots[*id];
            let rewinds = slot.about().codec.is_some_and(|codec| codec.rewinds);
            if rewinds && loaded.is_filled() {
                slot.rewind_to(loaded);
            } else {
                std::mem::swap(slot, loaded);
            }
        }
        self.adopt_config();
        self.time_mut().forget_future();

        self.announce_all_lost(holders);
        self.storage.retain_transient(|_| false);
        self.despawn_display_children();
        self.settle_display();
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
