//! Where components are stored.
//!
//! Entities with the same set of components share a [`Table`], which has one `Vec` for each
//! component. A sparse component is in a set of its own instead. `locations` says which table and
//! row each entity is in.
//!
//! Each column records when its rows may have been written, so that others can skip them (`writes`).
//!
//! Tables are visited in the order of their components' names. So the order of iteration depends on
//! what the world holds, and never on the order in which its tables were made.

mod active;
mod batch;
mod bundle;
mod changes;
mod column;
mod disabled;
mod edges;
mod parked;
mod prototype;
mod required;
mod rows;
#[cfg(feature = "serde")]
mod saved;
mod snapshot;
mod sparse;
mod sparse_batch;
mod table;
mod types;
mod writes;

use std::any::TypeId;
use std::ops::Range;

pub(crate) use active::MatchedTables;
pub(crate) use bundle::is_plain;
pub use bundle::{Bundle, Parts};
pub(crate) use changes::{BlockSums, ChangeCursor};
pub(crate) use column::Column;
pub use disabled::Disabled;
pub(crate) use parked::ParkedComponents;
pub(crate) use prototype::{ComponentValue, Prototype};
pub use required::{Requirable, Requirement};
use rustc_hash::FxHashMap;
#[cfg(feature = "serde")]
pub(crate) use saved::{LoadedSet, LoadedTable};
pub(crate) use snapshot::{DrawnCopies, SeenEntities, SharedRows, StorageSnapshot};
pub use sparse::Holders;
pub(crate) use table::{Table, TableId, for_each_despite_panic};
pub(crate) use types::HasDataType;
pub use types::{ComponentId, DataType};
pub(crate) use types::{Registered, RollbackPolicy, Scope, TypeRegistry};

pub(crate) use writes::{BLOCK, Checkpoint, WriteClock, WriteLog, WriteVersion, for_each_written};

use self::active::TableList;
use self::bundle::Shape;
use self::edges::Inserted;
use self::prototype::{CopyKey, CopyPlan};
use self::snapshot::RestorePlan;
use self::sparse::SparseSets;
use self::table::{InsertEdge, Tables};
use crate::ecs::access::DataKind;
use crate::ecs::data::Data;
use crate::ecs::entity::{Entity, EntityMap, EntitySlots, PerRealm, Realm};

/// The table and the row that hold an entity.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Location {
    pub(crate) table: TableId,
    row: u32,
}

impl Location {
    #[inline]
    #[expect(clippy::cast_possible_truncation, reason = "there are fewer than 2^31 entities")]
    fn new(table: TableId, row: usize) -> Self {
        Self { table, row: row as u32 }
    }

    #[inline]
    pub(crate) fn row(self) -> usize {
        self.row as usize
    }
}

/// Changes whenever the visible tables, their lengths or their columns' addresses may have changed.
/// Writing to a component does not change it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct StorageVersion(u64);

impl StorageVersion {
    /// No storage ever has this version, so a cache that starts with it is stale.
    pub(crate) const NEVER: Self = Self(u64::MAX);
}

#[derive(Default)]
pub struct Storage {
    pub(crate) types: TypeRegistry,
    pub(crate) clock: WriteClock,
    tables: Tables,
    table_of: PerRealm<FxHashMap<Box<[ComponentId]>, TableId>>,
    active: TableList,
    sparse: SparseSets,
    locations: EntityMap<Location>,

    /// Where a row goes when it gains a type of bundle, or loses a component.
    insert_edges: FxHashMap<(TableId, TypeId, Shape), InsertEdge>,
    remove_edges: FxHashMap<(TableId, ComponentId), TableId>,
    /// One for each insert edge.
    inserted: Vec<Inserted>,
    /// How each kind of prototype is spawned, with the index of each plan, and the one used last.
    copy_plans: Vec<CopyPlan>,
    copy_plan_of: FxHashMap<CopyKey, usize>,
    last_copy: Option<(CopyKey, usize)>,

    /// Which entities are visible: only the simulation's during a tick, otherwise all.
    pub(super) visible_realm: Realm,
    /// Counts the changes to which rows the simulation's tables hold.
    structure_changes: u64,
    last_sweep: Checkpoint,
    restore_plan: RestorePlan,
}

impl Storage {
    pub(crate) fn new(types: TypeRegistry) -> Self {
        let mut storage = Self { types, ..Self::default() };
        // The tables without components get the ids that `TableId::empty` gives.
        _ = PerRealm::new(|realm| storage.table_with(realm, &mut Vec::new()));
        storage
    }

    #[inline]
    pub(crate) fn id_of<C: 'static>(&self) -> ComponentId {
        self.types.id(TypeId::of::<C>())
    }

    #[inline]
    pub(crate) fn register<C: Data>(&mut self) -> ComponentId {
        match self.id_of::<C>() {
            ComponentId::UNKNOWN => self.register_type(C::data_type()),
            known => known,
        }
    }

    /// The id of a component, which is given one if this is its first use.
    pub(crate) fn register_type(&mut self, component: &DataType) -> ComponentId {
        let mut id = self.types.id(component.info.id);
        if id == ComponentId::UNKNOWN {
            // Refused before it has an id, or a sparse one would be left with another type's set.
            let info = &component.info;
            assert!(info.kind == DataKind::Component, "`{}` is not a component", info.name);
            id = self.types.register(component);
            if id.is_sparse() {
                self.sparse.add(id, component);
            }
        }
        id
    }

    /// Finds or makes the table for `components`, which it sorts and rids of the sparse ones.
    fn table_with(&mut self, realm: Realm, components: &mut Vec<ComponentId>) -> TableId {
        components.retain(|id| !id.is_sparse());
        components.sort_unstable_by(|&a, &b| {
            self.types[a].order(&self.types[b]).then(a.index().cmp(&b.index()))
        });
        components.dedup();
        if let Some(&table) = self.table_of[realm].get(components.as_slice()) {
            return table;
        }
        let table = TableId::from_index(self.tables.len());
        let columns = components.iter().map(|&id| self.types[id].data.new_column());
        self.tables.push(Table::new(realm, components, columns.collect()));
        self.table_of[realm].insert(components.as_slice().into(), table);
        table
    }

    #[inline]
    pub(crate) fn table(&self, id: TableId) -> &Table {
        &self.tables[id.index()]
    }

    #[inline]
    pub(crate) fn version(&self) -> StorageVersion {
        StorageVersion(self.tables.edits * 2 + self.visible_realm as u64)
    }

    pub(crate) fn visible_realm(&self) -> Realm {
        self.visible_realm
    }

    pub(crate) fn table_count(&self) -> usize {
        self.tables.len()
    }

    /// A table's columns, each with its type.
    pub(crate) fn columns<'a>(
        &'a self,
        table: &'a Table,
    ) -> impl Iterator<Item = (&'a Registered, &'a Column)> {
        table.components.iter().map(|&id| &self.types[id]).zip(&table.columns)
    }

    /// The simulation's values of each sparse component that is rolled back, as tables of one column.
    pub(crate) fn simulation_sets(&self) -> impl Iterator<Item = &Table> + Clone {
        let sets = self.sparse.sets.iter();
        let rolled_back = sets.filter(|set| self.types[set.id].policy != RollbackPolicy::Transient);
        rolled_back.map(|set| &set.tables[Realm::Simulation]).filter(|table| table.len() > 0)
    }

    /// Every table and sparse set that holds rows, of both realms.
    pub(crate) fn tables_and_sets(&self) -> impl Iterator<Item = &Table> {
        let sets = self.sparse.sets.iter().flat_map(|set| &set.tables.0);
        self.tables.iter().chain(sets).filter(|table| table.len() > 0)
    }

    /// The tables that hold one realm's values of a component: its sparse set, or those with a column.
    pub(crate) fn tables_with(
        &self,
        id: ComponentId,
        realm: Realm,
    ) -> impl Iterator<Item = &Table> {
        let set = id.is_sparse().then(|| self.sparse_table(id, realm));
        let tables = self.active_tables().iter().map(|&table| self.table(table));
        tables.filter(move |table| table.realm == realm && table.has(id)).chain(set)
    }

    /// The visible entities that have a sparse component, by realm and in the order of its set.
    #[inline]
    pub(crate) fn holders(&self, id: ComponentId) -> Holders<'_> {
        Holders([Realm::Simulation, Realm::Display].map(|realm| {
            let is_visible = id.is_sparse() && realm <= self.visible_realm;
            if is_visible { self.sparse_table(id, realm).entities() } else { &[] }
        }))
    }

    /// Counts the changes to which rows the simulation's tables and sparse sets hold.
    pub(crate) fn structure_changes(&self) -> u64 {
        let sets = self.sparse.sets.iter();
        let rolled_back = sets.filter(|set| self.types[set.id].policy != RollbackPolicy::Transient);
        self.structure_changes + rolled_back.map(|set| set.simulation_removals).sum::<u64>()
    }

    /// Where an entity is, even if it is not visible.
    #[inline]
    pub(crate) fn locate_any(&self, entity: Entity) -> Option<Location> {
        self.locations.get(entity).copied()
    }

    /// Where an entity is; `None` if it is dead or not visible.
    #[inline]
    pub(crate) fn locate(&self, entity: Entity) -> Option<Location> {
        self.locate_any(entity).filter(|_| entity.realm() <= self.visible_realm)
    }

    /// Each entity of a realm from an index on, in the order of their indices, and where it is.
    pub(crate) fn located_from(
        &self,
        realm: Realm,
        first: usize,
    ) -> impl Iterator<Item = (Entity, Location)> {
        self.locations.iter_from(realm, first).map(|(entity, &at)| (entity, at))
    }

    /// The locations of the simulation's entities, which are always visible.
    #[inline]
    pub(crate) fn simulation_slots(&self) -> &EntitySlots<Location> {
        self.locations.simulation_slots()
    }

    pub(crate) fn has(&self, id: ComponentId, table: &Table, row: usize) -> bool {
        self.cell(id, table, row).is_some()
    }

    /// The column that holds the component `id` of an existing row, and the value's index in it.
    #[inline]
    pub(crate) fn cell<'a>(
        &'a self,
        id: ComponentId,
        table: &'a Table,
        row: usize,
    ) -> Option<(&'a Column, usize)> {
        match table.column(id) {
            Some(column) => Some((column, row)),
            None if id.is_sparse() => self.sparse_cell(id, table.entities[row]),
            None => None,
        }
    }

    #[inline(never)]
    fn sparse_cell(&self, id: ComponentId, entity: Entity) -> Option<(&Column, usize)> {
        let set = &self.sparse[id];
        Some((&set.tables[entity.realm()].columns[0], set.row(entity)?))
    }

    #[inline]
    pub(crate) fn get<'a, C: 'static>(
        &'a self,
        id: ComponentId,
        table: &'a Table,
        row: usize,
    ) -> Option<&'a C> {
        let (column, index) = self.cell(id, table, row)?;
        column.values().get(index)
    }

    /// An entity's component, even if the entity is not visible.
    pub(crate) fn get_any<C: 'static>(&self, entity: Entity) -> Option<&C> {
        let at = self.locate_any(entity)?;
        self.get(self.id_of::<C>(), self.table(at.table), at.row())
    }

    /// Marks the component `id` as written, in `rows` of a table. Some of them may lack it.
    #[inline]
    pub(crate) fn mark_written(&self, id: ComponentId, table: &Table, rows: Range<usize>) {
        match table.writes(id) {
            Some(log) if rows.len() == 1 => log.mark(rows.start, self.clock.now()),
            Some(log) => log.mark_range(rows, table.len(), self.clock.now()),
            None if id.is_sparse() => self.mark_sparse(id, &table.entities[rows]),
            None => {}
        }
    }

    #[inline(never)]
    fn mark_sparse(&self, id: ComponentId, entities: &[Entity]) {
        let set = &self.sparse[id];
        for (entity, row) in entities.iter().filter_map(|&it| Some((it, set.row(it)?))) {
            set.tables[entity.realm()].column_writes[0].mark(row, self.clock.now());
        }
    }

    /// Marks all of an entity's row, for a change to it that no column holds.
    pub(crate) fn mark_entity(&self, at: Location) {
        self.table(at.table).row_writes.mark(at.row(), self.clock.now());
    }

    /// The values that one realm's entities have of a sparse component.
    pub(crate) fn sparse_table(&self, id: ComponentId, realm: Realm) -> &Table {
        &self.sparse[id].tables[realm]
    }

    /// Leaves the [`StorageVersion`] alone: no row or buffer can move through the reference.
    #[inline]
    #[expect(unsafe_code, reason = "a mutable table would count as a change of structure")]
    pub(crate) fn get_mut<C: 'static>(&mut self, id: ComponentId, at: Location) -> Option<&mut C> {
        let (column, index) = self.cell(id, self.table(at.table), at.row())?;
        self.mark_written(id, self.table(at.table), at.row()..at.row() + 1);
        // SAFETY: the column holds a `C` at that index, and `&mut self` keeps all other borrows out.
        (index < column.values::<C>().len()).then(|| unsafe { &mut *column.address(index) })
    }
}
