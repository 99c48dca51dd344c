//! The simulation's checksum, recomputed only where something may have been written.
//!
//! The checksum is a sum over values. So the part of each block of rows, and of each slot, can be
//! kept from one call to the next without changing the result.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use super::slots::SlotEntry;
use super::{SnapshotError, World};
use crate::access::InterpolationRole;
use crate::data::Checksummer;
use crate::entity::{Entity, Ids, Realm};
use crate::hash::stable_hash;
use crate::stamp::Stamp;
use crate::storage::{
    BLOCK, Checkpoint, Registered, RollbackPolicy, Storage, Table, for_each_written,
};

#[derive(Default)]
pub(super) struct ChecksumCache {
    /// By table id.
    tables: Vec<TableSums>,
    /// By component id.
    sparse_sets: Vec<TableSums>,
    /// By slot id, each with the stamp of the value that it is of.
    slots: Vec<(Stamp, u64)>,
    ids: Option<((Stamp, u32), u64)>,
}

#[derive(Default)]
struct TableSums {
    taken_at: Checkpoint,
    /// The rows that the table had then.
    len: usize,
    entities: BlockSums,
    columns: Vec<BlockSums>,
}

#[derive(Default)]
struct BlockSums {
    blocks: Vec<u64>,
    total: u64,
}

/// The checksum of a value is missing, because the named field or type has none.
type Sum = Result<u64, &'static str>;

impl BlockSums {
    /// Recomputes the blocks of `rows`, which begins at a block's first row.
    fn update(&mut self, rows: Range<usize>, sum: impl Fn(Range<usize>) -> Sum) -> Sum {
        for start in rows.clone().step_by(BLOCK) {
            let new = sum(start..rows.end.min(start + BLOCK))?;
            let old = std::mem::replace(&mut self.blocks[start / BLOCK], new);
            self.total = self.total.wrapping_sub(old).wrapping_add(new);
        }
        Ok(self.total)
    }

    fn resize(&mut self, rows: usize) {
        let blocks = rows.div_ceil(BLOCK);
        let dropped = self.blocks.iter().skip(blocks);
        self.total = dropped.fold(self.total, |total, sum| total.wrapping_sub(*sum));
        self.blocks.resize(blocks, 0);
    }
}

impl TableSums {
    /// The sum of the table's values and, if it `holds_entities`, of their ids too.
    fn sum(
        &mut self,
        storage: &Storage,
        table: &Table,
        holds_entities: bool,
        now: Checkpoint,
    ) -> Result<u64, SnapshotError> {
        // An error leaves the checkpoint at the default, so that all is recomputed next time.
        let since = storage.clock.since(std::mem::take(&mut self.taken_at));
        let (len, entities) = (table.len(), table.entities());
        // Rows that were removed from the end mark nothing, but they change the last block.
        let last_block = if len < self.len { len / BLOCK * BLOCK..len } else { 0..0 };
        let refresh = |sums: &mut BlockSums, logs, sum: &dyn Fn(Range<usize>) -> Sum| {
            sums.resize(len);
            let mut total = sums.update(last_block.clone(), sum);
            for_each_written::<2>(logs, len, |rows| {
                total = total.and_then(|_| sums.update(rows, sum));
            });
            total
        };
        let mut total = 0_u64;
        if holds_entities {
            let sum = |rows: Range<usize>| {
                Ok(entities[rows].iter().map(|&id| id_sum(id)).fold(0, u64::wrapping_add))
            };
            total = refresh(&mut self.entities, [(&table.row_writes, since); 2], &sum)
                .map_err(missing)?;
        }
        self.columns.resize_with(storage.columns(table).count(), BlockSums::default);
        for (index, (component, column)) in storage.columns(table).enumerate() {
            if is_checksummed(component)? {
                let sum = |rows: Range<usize>| {
                    column.checksum(component.seed, rows.start, &entities[rows])
                };
                let sum = refresh(
                    &mut self.columns[index],
                    table.logs(index, &storage.types, since),
                    &sum,
                );
                total = total.wrapping_add(sum.map_err(missing)?);
            }
        }
        (self.taken_at, self.len) = (now, len);
        Ok(total)
    }
}

pub(super) fn missing(name: &str) -> SnapshotError {
    SnapshotError::NoChecksum(name.to_owned())
}

/// What an entity adds by being alive.
#[inline]
pub(super) fn id_sum(entity: Entity) -> u64 {
    Checksummer::new(entity.to_bits()).finish()
}

pub(super) fn unused_ids_sum(ids: &Ids) -> u64 {
    let mut sum = Checksummer::new(0);
    ids.hash(&mut sum);
    sum.finish()
}

/// The previous and the drawn copies are left out. Any other component must have a checksum.
pub(super) fn is_checksummed(component: &Registered) -> Result<bool, SnapshotError> {
    match component.data.info.role {
        InterpolationRole::Copy => Ok(false),
        _ if component.data.has_checksum => Ok(true),
        _ => Err(missing(&component.data.info.present_name())),
    }
}

impl SlotEntry {
    pub(crate) fn is_checksummed(&self) -> bool {
        self.meta.policy == RollbackPolicy::Checked && !self.is_unset()
    }

    pub(crate) fn sum(&self) -> Result<u64, SnapshotError> {
        if !self.slot.data_type().has_checksum {
            return Err(missing(&self.present_name()));
        }
        let mut sum = Checksummer::new(stable_hash(0, &[&self.label]));
        self.slot.checksum(&mut sum);
        sum.result().map_err(missing)
    }
}

fn entry<T: Default>(list: &mut Vec<T>, index: usize) -> &mut T {
    list.resize_with(list.len().max(index + 1), T::default);
    &mut list[index]
}

impl World {
    /// A checksummed slot's share of the checksum that was last taken.
    #[cfg(feature = "replay")]
    pub(super) fn cached_slot_sum(&self, index: usize) -> u64 {
        self.checksum_cache.borrow().slots[index].1
    }

    pub(crate) fn checksum(&self) -> Result<u64, SnapshotError> {
        let (storage, ids) = (&self.storage, &self.ids[Realm::Simulation]);
        let (cache, now) = (&mut *self.checksum_cache.borrow_mut(), storage.clock.checkpoint());
        cache.ids.take_if(|(version, _)| *version != ids.version() || !storage.clock.skips);
        let mut total = cache.ids.get_or_insert_with(|| (ids.version(), unused_ids_sum(ids))).1;

        for &id in storage.simulation_ids().iter().filter(|&&id| storage.table(id).len() > 0) {
            let sum =
                entry(&mut cache.tables, id.index()).sum(storage, storage.table(id), true, now)?;
            total = total.wrapping_add(sum);
        }
        for set in storage.simulation_sets() {
            let sums = entry(&mut cache.sparse_sets, set.components()[0].index());
            total = total.wrapping_add(sums.sum(storage, set, false, now)?);
        }
        let slots = self.slots.entries().iter().enumerate();
        for (index, slot) in slots.filter(|(_, slot)| slot.is_checksummed()) {
            let (cached, stamp) = (entry(&mut cache.slots, index), slot.slot.stamp());
            if stamp != Some(cached.0) || !storage.clock.skips {
                *cached = (stamp.unwrap_or_default(), slot.sum()?);
            }
            total = total.wrapping_add(cached.1);
        }
        Ok(total)
    }
}
