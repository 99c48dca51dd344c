//! Adds a sparse component to many entities, or removes it, with its set and column found only once.
//!
//! Each loop handles only the usual case. It returns the first item that it cannot handle, and its
//! caller then handles that one singly and calls it again. The set is whole whenever the game's
//! iterator or a `Drop` runs, so either may panic.

use super::sparse::{Row, SparseSet};
use super::{BLOCK, Location, Storage, Table, WriteVersion};
use crate::ecs::data::Data;
use crate::ecs::entity::{Entity, EntitySlots, Realm};

impl Storage {
    /// Adds values for as long as their entities are the simulation's, are alive, and have none.
    /// `C` must be declared `sparse`, and have no hook or requirement.
    #[inline]
    pub(crate) fn push_sparse_values<C: Data>(
        &mut self,
        items: &mut impl Iterator<Item = (Entity, C)>,
    ) -> Option<(Entity, C)> {
        let id = self.sparse_id::<C>();
        self.sparse[id].push_values(items, self.locations.simulation_slots(), self.clock.now())
    }

    /// Drops values for as long as their entities are the simulation's and have one, and tells
    /// `removed` of each. `C` must be declared `sparse`.
    #[inline]
    pub(crate) fn drop_sparse_values<C: Data>(
        &mut self,
        entities: &mut impl Iterator<Item = Entity>,
        removed: impl FnMut(Entity),
    ) -> Option<Entity> {
        let now = self.clock.now();
        self.sparse_set::<C>().drop_values::<C>(entities, removed, now)
    }
}

impl SparseSet {
    /// Not inlined, so that the optimiser knows that the arguments do not alias.
    #[inline(never)]
    fn push_values<C: 'static>(
        &mut self,
        items: &mut impl Iterator<Item = (Entity, C)>,
        living: &EntitySlots<Location>,
        now: WriteVersion,
    ) -> Option<(Entity, C)> {
        let Table { entities, columns, row_writes, .. } = &mut self.tables[Realm::Simulation];
        let (mut values, mut marked_block) = (columns[0].edit(), None);
        self.rows.fill_capacity(living.len());
        // Past this row the write logs must grow, which a single insert sees to.
        let (rows, room) = (self.rows.simulation_slots_mut(), row_writes.capacity());
        for (entity, value) in items {
            let row = entities.len();
            let is_usual = row < room && entity.look_up_in(living).is_some();
            let Some(slot @ None) = entity.slot_in(rows).filter(|_| is_usual) else {
                return Some((entity, value));
            };
            if marked_block.replace(row / BLOCK) != Some(row / BLOCK) {
                row_writes.mark(row, now);
            }
            *slot = entity.entry(Row::new(row));
            entities.push(entity);
            values.push(value);
        }
        None
    }

    #[inline(never)]
    fn drop_values<C: 'static>(
        &mut self,
        losers: &mut impl Iterator<Item = Entity>,
        mut removed: impl FnMut(Entity),
        now: WriteVersion,
    ) -> Option<Entity> {
        let Table { entities, columns, row_writes, .. } = &mut self.tables[Realm::Simulation];
        let (mut values, mut marked_block) = (columns[0].edit::<C>(), None);
        let rows = self.rows.simulation_slots_mut();
        for entity in losers {
            let Some(row) = entity.look_up_in(rows).map(|row| row.get()) else {
                return Some(entity);
            };
            *entity.slot_in(rows).expect("it was just found") = None;
            self.simulation_removals += 1;
            entities.swap_remove(row);
            if let Some(&moved) = entities.get(row) {
                *moved.slot_in(rows).expect("it has a value") = moved.entry(Row::new(row));
                if marked_block.replace(row / BLOCK) != Some(row / BLOCK) {
                    row_writes.mark(row, now);
                }
            }
            let value = values.swap_remove(row);
            removed(entity);
            drop(value);
        }
        None
    }
}
