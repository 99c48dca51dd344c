//! Sparse sets, which hold the components that are stored outside the tables.
#![expect(clippy::inline_always, reason = "`by_realm` helps only the code that is inlined into it")]

use std::any::TypeId;
use std::ops::{Index, IndexMut};
use std::slice;

use super::column::Column;
use super::table::Table;
use super::types::{ComponentId, DataType};
use super::writes::WriteVersion;
use crate::ecs::entity::{Entity, EntityMap, PerRealm, Realm};

/// The values of one component, packed together, with an index from entity to row.
///
/// Each realm's values are a [`Table`] of one column, so snapshots and checksums treat them as they
/// treat any table, and no display entity can disturb the order of the simulation's.
///
/// A set of the storage holds only living entities, even after a panic. The row of a dead one would
/// lose its place in the index to the next entity, which could then be listed twice in [`Holders`]
/// and so be borrowed mutably twice.
pub(super) struct SparseSet {
    pub(super) id: ComponentId,
    pub(super) tables: PerRealm<Table>,
    pub(super) rows: EntityMap<Row>,
    /// How often a simulation entity has lost its value, which can change the order of the others.
    pub(super) simulation_removals: u64,
}

/// A row of a set, in half the space of a `usize`.
#[derive(Clone, Copy)]
pub(super) struct Row(u32);

impl Row {
    #[inline]
    #[expect(clippy::cast_possible_truncation, reason = "there are fewer than 2^31 entities")]
    pub(super) fn new(row: usize) -> Self {
        Self(row as u32)
    }

    #[inline]
    pub(super) fn get(self) -> usize {
        self.0 as usize
    }
}

/// Calls `work` in one of two places. In the usual one the compiler knows the entity's realm, and so
/// the address of everything that is indexed by it.
#[inline]
fn by_realm<T>(entity: Entity, work: impl FnOnce() -> T) -> T {
    #[cold]
    #[inline(never)]
    fn for_display<T>(work: impl FnOnce() -> T) -> T {
        work()
    }

    if entity.is_display() { for_display(work) } else { work() }
}

impl SparseSet {
    pub(super) fn new(id: ComponentId, data: &DataType) -> Self {
        let tables = PerRealm::new(|realm| Table::new(realm, &[id], [data.new_column()].into()));
        Self { id, tables, rows: EntityMap::default(), simulation_removals: 0 }
    }

    #[inline]
    pub(super) fn row(&self, entity: Entity) -> Option<usize> {
        self.rows.get_in_realm(entity).map(|row| row.get())
    }

    /// Returns the value that the entity had.
    #[inline]
    pub(super) fn insert<C: 'static>(
        &mut self,
        entity: Entity,
        value: C,
        now: WriteVersion,
    ) -> Option<C> {
        by_realm(
            entity,
            #[inline(always)]
            || self.insert_in_realm(entity, value, now),
        )
    }

    #[inline(always)]
    fn insert_in_realm<C: 'static>(
        &mut self,
        entity: Entity,
        value: C,
        now: WriteVersion,
    ) -> Option<C> {
        if let Some(row) = self.row(entity) {
            return self.replace(entity, row, value, now);
        }
        let table = &mut self.tables[entity.realm()];
        self.rows.insert(entity, Row::new(table.push_id(entity, now)));
        table.columns[0].edit().push(value);
        None
    }

    fn replace<C: 'static>(
        &mut self,
        entity: Entity,
        row: usize,
        value: C,
        now: WriteVersion,
    ) -> Option<C> {
        let table = &mut self.tables[entity.realm()];
        table.column_writes[0].mark(row, now);
        table.columns[0].edit().put(row, value)
    }

    #[inline]
    pub(super) fn remove<C: 'static>(&mut self, entity: Entity, now: WriteVersion) -> Option<C> {
        by_realm(
            entity,
            #[inline(always)]
            || {
                let row = self.remove_id(entity, now)?;
                Some(self.tables[entity.realm()].columns[0].edit().swap_remove(row))
            },
        )
    }

    /// Like `remove`, for code that does not know the type.
    pub(super) fn discard(&mut self, entity: Entity, now: WriteVersion) {
        if let Some(row) = self.remove_id(entity, now) {
            self.tables[entity.realm()].drop_values(row);
        }
    }

    /// Swap-removes a value from `column`, and gives it to `entity`, which must have none.
    pub(super) fn move_in(
        &mut self,
        entity: Entity,
        column: &mut Column,
        row: usize,
        now: WriteVersion,
    ) {
        let table = &mut self.tables[entity.realm()];
        Column::move_row(row, slice::from_mut(column), &mut table.columns, true);
        self.rows.insert(entity, Row::new(table.push_id(entity, now)));
    }

    /// Gives a value to each of `entities`, which must be the simulation's and have none.
    #[cfg(feature = "serde")]
    pub(super) fn append(&mut self, entities: &[Entity], values: Column, now: WriteVersion) {
        let table = &mut self.tables[Realm::Simulation];
        table.columns[0].append(values);
        for &entity in entities {
            self.rows.insert(entity, Row::new(table.push_id(entity, now)));
        }
    }

    /// Moves the entity's value to the end of `column`, and says whether it had one.
    pub(super) fn move_out(
        &mut self,
        entity: Entity,
        column: &mut Column,
        now: WriteVersion,
    ) -> bool {
        let Some(row) = self.remove_id(entity, now) else { return false };
        let own = &mut self.tables[entity.realm()].columns;
        Column::move_row(row, own, slice::from_mut(column), true);
        true
    }

    /// Moves the entity's value, if it has one, to a set in which it has none.
    pub(super) fn move_to_set(&mut self, entity: Entity, target: &mut Self, now: WriteVersion) {
        if let Some(row) = self.remove_id(entity, now) {
            target.move_in(entity, &mut self.tables[entity.realm()].columns[0], row, now);
        }
    }

    /// Swap-removes the entity's id, and returns the row whose value must be swap-removed too.
    #[inline(always)]
    fn remove_id(&mut self, entity: Entity, now: WriteVersion) -> Option<usize> {
        let row = self.rows.remove(entity)?.get();
        self.simulation_removals += u64::from(!entity.is_display());
        if let Some(moved) = self.tables[entity.realm()].swap_remove_id(row, now) {
            self.rows.replace(moved, Row::new(row));
        }
        Some(row)
    }
}

/// The entities that have a sparse component, the simulation's first.
#[derive(Clone, Default)]
pub struct Holders<'a>(pub(super) [&'a [Entity]; 2]);

impl Holders<'_> {
    /// The shorter of two lists, or the first if they are as long.
    #[inline]
    pub(crate) fn fewer(one: Option<Self>, other: Option<Self>) -> Option<Self> {
        one.into_iter().chain(other).min_by_key(|it| it.0[0].len() + it.0[1].len())
    }
}

impl Iterator for Holders<'_> {
    type Item = Entity;

    #[inline]
    fn next(&mut self) -> Option<Entity> {
        self.0.iter_mut().find_map(|entities| entities.split_off_first()).copied()
    }
}

/// A set for each sparse component, found by the component's id.
#[derive(Default)]
pub(super) struct SparseSets {
    pub(super) sets: Vec<SparseSet>,
    /// The position in `sets`, by [`ComponentId::index`].
    positions: Vec<usize>,
    /// The type and the position of the set that was last inserted into or removed from.
    pub(super) last_used: (Option<TypeId>, usize),
}

impl SparseSets {
    #[inline]
    pub(super) fn position(&self, id: ComponentId) -> usize {
        self.positions[id.index()]
    }

    /// Whether no entity of the simulation has the sparse component of this [`ComponentId::index`].
    pub(super) fn is_empty_in_simulation(&self, index: usize) -> bool {
        self.sets[self.positions[index]].tables[Realm::Simulation].len() == 0
    }

    /// `id` must be the newest component.
    pub(super) fn add(&mut self, id: ComponentId, data: &DataType) {
        self.positions.resize(id.index() + 1, self.sets.len());
        self.sets.push(SparseSet::new(id, data));
    }
}

impl Index<ComponentId> for SparseSets {
    type Output = SparseSet;

    #[inline]
    fn index(&self, id: ComponentId) -> &SparseSet {
        &self.sets[self.positions[id.index()]]
    }
}

impl IndexMut<ComponentId> for SparseSets {
    #[inline]
    fn index_mut(&mut self, id: ComponentId) -> &mut SparseSet {
        &mut self.sets[self.positions[id.index()]]
    }
}
