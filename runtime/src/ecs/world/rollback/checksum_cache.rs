//! The simulation's checksum, recomputed only where something may have been written.
//!
//! The checksum is a sum over values. So the part of each block of rows, and of each slot, can be
//! kept from one call to the next without changing the result.

use std::cell::OnceCell;
use std::hash::{Hash, Hasher};
use std::ops::Range;

use crate::base::lists::{entry, grow_to};
use crate::base::stamp::Stamp;
use crate::ecs::access::InterpolationRole;
use crate::ecs::data::{Checksummer, Summed};
use crate::ecs::entity::{Entity, Ids, Realm};
use crate::ecs::storage::{
    BlockSums, ChangeCursor, Checkpoint, Registered, RollbackPolicy, Storage, Table,
};
use crate::ecs::world::slots::SlotEntry;
use crate::ecs::world::{OwnWork, SnapshotError, World};

#[derive(Default)]
pub(crate) struct ChecksumCache {
    /// By table id.
    tables: Vec<TableSums>,
    /// By component id.
    sparse_sets: Vec<TableSums>,
    /// By slot id, each with the stamp of the value that it is of.
    slots: Vec<(Option<Stamp>, u64)>,
    ids: Option<((Stamp, u32), u64)>,
    /// The name of the first state that was found to hold a `HashMap` or a `HashSet`.
    hash_table: OnceCell<String>,
}

impl ChecksumCache {
    /// A slot's share of the checksum that was last taken.
    #[inline]
    pub(super) fn slot_sum(&self, index: usize) -> u64 {
        self.slots[index].1
    }
}

#[derive(Default)]
struct TableSums {
    taken_at: Checkpoint,
    /// The rows that the table had then.
    len: usize,
    entities: BlockSums,
    columns: Vec<ColumnSums>,
}

/// A column that is in the checksum. What is needed of its type is copied here, since looking that
/// up takes longer than finding that the column is unchanged.
#[derive(Default)]
struct ColumnSums {
    /// Its position in the table.
    index: usize,
    seed: u64,
    is_frozen: bool,
    sums: BlockSums,
}

impl TableSums {
    /// The sum of the table's values and, if it `holds_entities`, of their ids too.
    fn sum(
        &mut self,
        storage: &Storage,
        table: &Table,
        holds_entities: bool,
        now: Checkpoint,
        hash_table: &OnceCell<String>,
    ) -> Result<u64, SnapshotError> {
        // An error leaves the checkpoint at the default, so that all is recomputed next time.
        let cursor = ChangeCursor::since(storage, std::mem::take(&mut self.taken_at));
        if cursor.finds_all() {
            self.list_columns(storage, table)?;
        }
        let (len, entities) = (table.len(), table.entities());
        let has_other_rows = len != self.len || cursor.entities(table).any();
        if holds_entities && has_other_rows {
            let sum = |rows: Range<usize>| {
                Ok(entities[rows].iter().map(|&id| id_sum(id)).fold(0, u64::wrapping_add))
            };
            self.entities.refresh(cursor.entities(table), &sum).map_err(missing)?;
        }
        let mut total = self.entities.total();
        for ColumnSums { index, seed, is_frozen, sums } in &mut self.columns {
            if has_other_rows || !*is_frozen || cursor.is_borrowed(table, *index) {
                let (column, _) = table.column_and_writes(*index);
                let sum = |rows: Range<usize>| {
                    let sum = column.checksum(*seed, rows.start, &entities[rows])?;
                    if sum.has_hash_table {
                        hash_table.get_or_init(|| {
                            storage.types[table.components()[*index]].data.info.present_name()
                        });
                    }
                    Ok(sum.value)
                };
                let changed = cursor.known_column(table, *index, *is_frozen);
                sums.refresh(changed, &sum).map_err(missing)?;
            }
            total = total.wrapping_add(sums.total());
        }
        (self.taken_at, self.len) = (now, len);
        Ok(total)
    }

    /// Finds the columns that are in the checksum. It keeps the buffers of their sums.
    #[cold]
    fn list_columns(&mut self, storage: &Storage, table: &Table) -> Result<(), SnapshotError> {
        let mut count = 0;
        for (index, (component, _)) in storage.columns(table).enumerate() {
            if is_checksummed(component)? {
                let column = entry(&mut self.columns, count);
                (column.index, column.seed) = (index, component.seed);
                column.is_frozen = component.is_frozen;
                count += 1;
            }
        }
        self.columns.truncate(count);
        Ok(())
    }
}

pub(crate) fn missing(name: &str) -> SnapshotError {
    SnapshotError::NoChecksum(name.to_owned())
}

/// What an entity adds by being alive.
#[inline]
pub(crate) fn id_sum(entity: Entity) -> u64 {
    Checksummer::new(entity.to_bits()).finish()
}

pub(crate) fn unused_ids_sum(ids: &Ids) -> u64 {
    let mut sum = Checksummer::new(0);
    ids.hash(&mut sum);
    sum.finish()
}

/// The previous and the drawn copies are left out. Any other component must have a checksum.
pub(crate) fn is_checksummed(component: &Registered) -> Result<bool, SnapshotError> {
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
        Ok(self.summed()?.value)
    }

    #[inline]
    pub(crate) fn summed(&self) -> Result<Summed, SnapshotError> {
        if !self.slot.data_type().has_checksum {
            return Err(missing(&self.present_name()));
        }
        let mut sum = Checksummer::new(self.seed);
        self.slot.checksum(&mut sum);
        Ok(Summed { value: sum.result().map_err(missing)?, has_hash_table: sum.has_hash_table })
    }
}

impl World {
    /// Fails if any checksum so far has met a `HashMap` or a `HashSet`, whose order differs between
    /// runs. A tool that compares checksums between runs calls it after taking one.
    pub(crate) fn refuse_hash_tables(&self) -> Result<(), SnapshotError> {
        let cache = self.checksum_cache.borrow();
        cache.hash_table.get().map_or(Ok(()), |name| Err(SnapshotError::HashTable(name.clone())))
    }

    pub(crate) fn checksum(&self) -> Result<u64, SnapshotError> {
        let _timing = self.start_timing(OwnWork::Checksums);
        let (storage, ids) = (&self.storage, &self.ids[Realm::Simulation]);
        let (cache, now) = (&mut *self.checksum_cache.borrow_mut(), storage.clock.checkpoint());
        cache.ids.take_if(|(version, _)| *version != ids.version() || !storage.clock.skips);
        let mut total = cache.ids.get_or_insert_with(|| (ids.version(), unused_ids_sum(ids))).1;

        for &id in storage.simulation_ids().iter().filter(|&&id| storage.table(id).len() > 0) {
            let sum = entry(&mut cache.tables, id.index()).sum(
                storage,
                storage.table(id),
                true,
                now,
                &cache.hash_table,
            )?;
            total = total.wrapping_add(sum);
        }
        for set in storage.simulation_sets() {
            let sums = entry(&mut cache.sparse_sets, set.components()[0].index());
            total = total.wrapping_add(sums.sum(storage, set, false, now, &cache.hash_table)?);
        }
        grow_to(&mut cache.slots, self.slots.entries().len());
        for (entry, cached) in self.slots.entries().iter().zip(&mut cache.slots) {
            if entry.meta.policy != RollbackPolicy::Checked {
                continue;
            }
            let stamp = entry.slot.stamp().filter(|_| storage.clock.skips);
            if stamp.is_none() || stamp != cached.0 {
                let sum = if entry.is_unset() { Summed::default() } else { entry.summed()? };
                if sum.has_hash_table {
                    cache.hash_table.get_or_init(|| entry.present_name());
                }
                // A read can fill an empty slot without changing its stamp.
                *cached = (stamp.filter(|_| entry.slot.is_filled()), sum.value);
            }
            total = total.wrapping_add(cached.1);
        }
        Ok(total)
    }
}
