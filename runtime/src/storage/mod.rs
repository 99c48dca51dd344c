//! Where components live: one table for each set of components, and one `Vec` for each column.
//!
//! Tables are visited in the order of their components' names, so iteration depends on what the
//! world holds and never on how it came to hold it.

mod awake;
mod batch;
mod bundle;
mod column;
mod image;
mod loose;
mod rows;
#[cfg(feature = "serde")]
mod saved;
mod table;

use std::any::TypeId;
use std::cmp::Ordering;
use std::ptr::NonNull;

pub(crate) use awake::Matched;
pub use bundle::{Bundle, Parts};
pub(crate) use column::Column;
pub use column::ComponentType;
pub(crate) use image::Image;
#[cfg(feature = "serde")]
pub(crate) use saved::{ColumnCodec, LoadedTable};
pub(crate) use table::{Table, TableId};

use self::awake::TableList;
use self::loose::Loose;
use self::table::{Addition, Tables};
use crate::data::{Behaviour, Data};
use crate::entity::{Entity, EntityMap, Places, Realm};
use crate::hash::QuickMap;

/// A component type within one world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ComponentId(u32);

impl ComponentId {
    const LOOSE_BIT: u32 = 1 << 31;
    /// Stands for a type that the world has never met, and is in no table.
    pub(crate) const UNKNOWN: Self = Self(Self::LOOSE_BIT - 1);

    /// Whether its values live outside the tables, and so must be looked up row by row.
    #[inline]
    pub(crate) fn is_loose(self) -> bool {
        self.0 & Self::LOOSE_BIT != 0
    }

    #[inline]
    fn index(self) -> usize {
        self.0 as usize
    }

    fn loose_index(self) -> usize {
        (self.0 & !Self::LOOSE_BIT) as usize
    }
}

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

/// A component type, with the name that orders its tables.
pub(crate) struct Tabled {
    pub(crate) label: String,
    pub(crate) component: ComponentType,
}

impl Tabled {
    fn order(&self, other: &Self) -> Ordering {
        let tie_break = |tabled: &Self| tabled.component.facts.tie_break();
        self.label.cmp(&other.label).then_with(|| tie_break(self).cmp(&tie_break(other)))
    }
}

/// The behaviour of a component that is derived from another: it registers that one. So a world
/// that meets it only in a snapshot or a save goes on as the world that made it would.
pub(crate) struct DerivedFrom(fn(&mut Storage) -> ComponentId);

impl DerivedFrom {
    pub(crate) const fn of<C: Data>() -> Self {
        Self(Storage::register::<C>)
    }
}

/// While this stays the same, so do the tables in sight, their lengths and their columns' addresses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Stamp(u64);

impl Stamp {
    /// No storage ever has it.
    pub(crate) const NEVER: Self = Self(u64::MAX);
}

pub struct Storage {
    ids: QuickMap<TypeId, ComponentId>,
    tabled: Vec<Tabled>,
    loose: Vec<Loose>,
    /// Types that the builder made transient.
    transient: Vec<TypeId>,
    /// By the name of the component.
    behaviours: Vec<(Tabled, Behaviour)>,

    tables: Tables,
    table_of: [QuickMap<Box<[ComponentId]>, TableId>; 2],
    awake: TableList,
    /// The ids of a bundle's parts, for each table that it has been given to.
    parts: Vec<Box<[ComponentId]>>,
    addition_of: QuickMap<(TableId, TypeId), Addition>,
    removals: QuickMap<(TableId, ComponentId), TableId>,

    locations: EntityMap<Location>,
    /// The last realm in sight. During a tick that is the simulation.
    pub(crate) horizon: Realm,
    /// Counts the changes to which rows the simulation's tables hold.
    restructurings: u64,
}

impl Storage {
    pub(crate) fn new(transient: Vec<TypeId>) -> Self {
        let mut storage = Self {
            ids: QuickMap::default(),
            tabled: Vec::new(),
            loose: Vec::new(),
            transient,
            behaviours: Vec::new(),
            tables: Tables::default(),
            table_of: Default::default(),
            awake: TableList::default(),
            parts: Vec::new(),
            addition_of: QuickMap::default(),
            removals: QuickMap::default(),
            locations: EntityMap::default(),
            horizon: Realm::Display,
            restructurings: 0,
        };
        for realm in [Realm::Simulation, Realm::Display] {
            storage.table_with(realm, &mut Vec::new());
        }
        storage
    }

    #[inline]
    pub(crate) fn id_of<C: 'static>(&self) -> ComponentId {
        self.id_by_type(TypeId::of::<C>())
    }

    #[inline]
    pub(crate) fn id_by_type(&self, id: TypeId) -> ComponentId {
        self.ids.get(&id).copied().unwrap_or(ComponentId::UNKNOWN)
    }

    pub(crate) fn register<C: Data>(&mut self) -> ComponentId {
        self.register_type(&const { ComponentType::of::<C>() })
    }

    pub(crate) fn register_type(&mut self, component: &ComponentType) -> ComponentId {
        if let Some(&id) = self.ids.get(&component.facts.id) {
            return id;
        }
        let label = component.facts.label();
        if let Some(DerivedFrom(register)) = component.behaviour.and_then(|it| it.downcast_ref()) {
            register(self);
        } else if let Some(behaviour) = component.behaviour {
            let named = Tabled { label: label.clone(), component: *component };
            let at = self.behaviours.partition_point(|(other, _)| other.order(&named).is_lt());
            self.behaviours.insert(at, (named, behaviour));
        }
        let number = |count: usize| u32::try_from(count).expect("types are few");
        let id = if self.is_transient(component) {
            self.loose.push(Loose::new((component.new_column)()));
            ComponentId(number(self.loose.len() - 1) | ComponentId::LOOSE_BIT)
        } else {
            self.tabled.push(Tabled { label, component: *component });
            ComponentId(number(self.tabled.len() - 1))
        };
        self.ids.insert(component.facts.id, id);
        id
    }

    /// The types that this world has met, but for the transient ones.
    pub(crate) fn tabled_types(&self) -> impl Iterator<Item = ComponentType> {
        self.tabled.iter().map(|tabled| tabled.component)
    }

    pub(crate) fn is_transient(&self, component: &ComponentType) -> bool {
        component.transient || self.is_marked_transient(component.facts.origin)
    }

    pub(crate) fn is_marked_transient(&self, id: TypeId) -> bool {
        self.transient.contains(&id)
    }

    /// The behaviour of the `index`th component type that has one, by name.
    pub(crate) fn behaviour(&self, index: usize) -> Option<Behaviour> {
        Some(self.behaviours.get(index)?.1)
    }

    /// Finds or makes the table for `components`, which it puts in order.
    fn table_with(&mut self, realm: Realm, components: &mut Vec<ComponentId>) -> TableId {
        components.retain(|id| !id.is_loose());
        components.sort_unstable_by(|a, b| {
            self.tabled[a.index()].order(&self.tabled[b.index()]).then(a.0.cmp(&b.0))
        });
        components.dedup();
        let table_of = &mut self.table_of[realm as usize];
        if let Some(&table) = table_of.get(components.as_slice()) {
            return table;
        }
        let table = TableId(u32::try_from(self.tables.len()).expect("tables are few"));
        let columns = components.iter().map(|id| (self.tabled[id.index()].component.new_column)());
        self.tables.push(Table::new(realm, components, columns.collect()));
        table_of.insert(components.as_slice().into(), table);
        table
    }

    #[inline]
    pub(crate) fn table(&self, id: TableId) -> &Table {
        &self.tables[id.index()]
    }

    #[inline]
    pub(crate) fn stamp(&self) -> Stamp {
        Stamp(self.tables.edits * 2 + self.horizon as u64)
    }

    pub(crate) fn table_count(&self) -> usize {
        self.tables.len()
    }

    /// A table's columns, each with its type.
    pub(crate) fn columns<'a>(
        &'a self,
        table: &'a Table,
    ) -> impl Iterator<Item = (&'a Tabled, &'a Column)> {
        table.components.iter().map(|id| &self.tabled[id.index()]).zip(&table.columns)
    }

    pub(crate) fn restructurings(&self) -> u64 {
        self.restructurings
    }

    /// Where an entity is, whether or not it is in sight.
    #[inline]
    pub(crate) fn locate_any(&self, entity: Entity) -> Option<Location> {
        self.locations.get(entity).copied()
    }

    #[inline]
    pub(crate) fn locate(&self, entity: Entity) -> Option<Location> {
        self.locate_any(entity).filter(|_| entity.realm() <= self.horizon)
    }

    /// Where the simulation's entities are. They are always in sight.
    #[inline]
    pub(crate) fn simulated_places(&self) -> &Places<Location> {
        self.locations.simulated_places()
    }

    pub(crate) fn has(&self, id: ComponentId, table: &Table, row: usize) -> bool {
        self.cell(id, table, row).is_some()
    }

    /// The column that holds the component `id` of an existing row, and the value's index in it.
    #[inline]
    fn cell<'a>(
        &'a self,
        id: ComponentId,
        table: &'a Table,
        row: usize,
    ) -> Option<(&'a Column, usize)> {
        match table.column(id) {
            Some(column) => Some((column, row)),
            None if id.is_loose() => self.loose_cell(id, table.entities[row]),
            None => None,
        }
    }

    #[cold]
    fn loose_cell(&self, id: ComponentId, entity: Entity) -> Option<(&Column, usize)> {
        let loose = &self.loose[id.loose_index()];
        Some((&loose.column, loose.row(entity)?))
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

    #[inline]
    pub(crate) fn get_mut<C: 'static>(&mut self, id: ComponentId, at: Location) -> Option<&mut C> {
        let table = &mut self.tables[at.table.index()];
        let (column, index) = if id.is_loose() {
            let loose = &mut self.loose[id.loose_index()];
            let index = loose.row(table.entities[at.row()])?;
            (&mut loose.column, index)
        } else {
            (table.column_mut(id)?, at.row())
        };
        column.edit().into_slice().get_mut(index)
    }

    /// The address of the component `id`, whose type is `C`, for an existing row.
    ///
    /// Unless `id` is loose, the values of the table's later rows follow it.
    #[inline]
    pub(crate) fn address<C>(
        &self,
        id: ComponentId,
        table: &Table,
        row: usize,
    ) -> Option<NonNull<C>> {
        let (column, index) = self.cell(id, table, row)?;
        NonNull::new(column.address(index))
    }

    /// [`address`](Self::address), for code that knows only the size of the type.
    pub(crate) fn address_of_bytes(
        &self,
        (id, size): (ComponentId, usize),
        table: &Table,
        row: usize,
    ) -> Option<NonNull<u8>> {
        let (column, index) = self.cell(id, table, row)?;
        NonNull::new(column.address::<u8>(index * size))
    }
}
