//! Adds, moves and removes rows. The bookkeeping is finished before any component is dropped.

use std::any::TypeId;

use super::bundle::{Parts, RowWriter};
use super::table::{Addition, Removal, despite_panic};
use super::{Column, ComponentId, Location, Storage, Table, TableId};
use crate::entity::{Entity, EntityMap, Realm};

impl Storage {
    /// The tables without components were made first.
    pub(super) fn bare_table(realm: Realm) -> TableId {
        TableId(realm as u32)
    }

    #[inline]
    pub(super) fn addition<P: Parts>(&mut self, from: TableId) -> Addition {
        match self.table(from).last_addition {
            Some((bundle, addition)) if bundle == TypeId::of::<P>() => addition,
            _ => self.find_addition((from, TypeId::of::<P>()), P::register),
        }
    }

    fn find_addition(
        &mut self,
        key: (TableId, TypeId),
        register: fn(&mut Self, &mut Vec<ComponentId>),
    ) -> Addition {
        let known = self.addition_of.get(&key).copied();
        let addition = known.unwrap_or_else(|| self.plan_addition(key, register));
        self.tables[key.0.index()].last_addition = Some((key.1, addition));
        addition
    }

    #[cold]
    fn plan_addition(
        &mut self,
        key: (TableId, TypeId),
        register: fn(&mut Self, &mut Vec<ComponentId>),
    ) -> Addition {
        let mut parts = Vec::new();
        register(self, &mut parts);
        let from = self.table(key.0);
        let target = self.table_with(from.realm, &mut [&from.components[..], &parts].concat());
        let addition = Addition { parts: self.parts.len(), target };
        self.parts.push(parts.into());
        self.addition_of.insert(key, addition);
        addition
    }

    /// Makes a row for `entity`, which must not have one.
    #[inline]
    pub(crate) fn spawn<P: Parts>(&mut self, entity: Entity, parts: P) {
        let addition = self.addition::<P>(Self::bare_table(entity.realm()));
        self.touch(addition.target);
        self.push(addition, entity, parts);
    }

    /// Records where the rows of a simulation's table are, from `first` on.
    pub(super) fn locate_rows(&mut self, table: TableId, first: usize) {
        let entities = &self.tables[table.index()].entities[first..];
        self.locations.insert_simulated(entities, |offset| Location::new(table, first + offset));
    }

    #[inline]
    pub(super) fn push<P: Parts>(&mut self, addition: Addition, entity: Entity, parts: P) {
        let table = &mut self.tables[addition.target.index()];
        let row = table.len();
        table.entities.push(entity);
        self.locations.insert(entity, Location::new(addition.target, row));
        let (ids, loose) = (self.parts[addition.parts].iter(), &mut self.loose);
        drop(parts.write(&mut RowWriter { ids, table, loose, entity, row }));
    }

    #[inline]
    pub(crate) fn insert<P: Parts>(&mut self, entity: Entity, at: Location, parts: P) {
        let addition @ Addition { target, .. } = self.addition::<P>(at.table);
        let (table, row) = if target == at.table {
            (&mut self.tables[target.index()], at.row())
        } else {
            self.touch(target);
            let [from, to] = self.tables.pair(at.table, target);
            let row = relocate(&mut self.locations, entity, (from, at), (to, target));
            Column::move_row(at.row(), &mut from.columns, &mut to.columns, true);
            (to, row)
        };
        let (ids, loose) = (self.parts[addition.parts].iter(), &mut self.loose);
        drop(parts.write(&mut RowWriter { ids, table, loose, entity, row }));
    }

    #[inline]
    pub(crate) fn remove<C: 'static>(
        &mut self,
        entity: Entity,
        at: Location,
        id: ComponentId,
    ) -> Option<C> {
        let Removal { column, target, .. } = match self.table(at.table).last_removal {
            Some(removal) if removal.id == id => removal,
            _ if id.is_loose() => return self.loose[id.loose_index()].take(entity),
            _ => self.find_removal(at.table, id)?,
        };
        self.touch(target);
        let [from, to] = self.tables.pair(at.table, target);
        let value = from.columns[column].edit().swap_remove(at.row());
        relocate(&mut self.locations, entity, (from, at), (to, target));
        Column::move_row(at.row(), &mut from.columns, &mut to.columns, false);
        Some(value)
    }

    /// Like `id_of`, and quicker if a `C` is what a row of `table` lost last.
    #[inline]
    pub(crate) fn id_to_remove<C: 'static>(&self, table: TableId) -> ComponentId {
        match self.table(table).last_removal {
            Some(removal) if removal.component == TypeId::of::<C>() => removal.id,
            _ => self.id_of::<C>(),
        }
    }

    fn find_removal(&mut self, from: TableId, id: ComponentId) -> Option<Removal> {
        let table = self.table(from);
        let column = table.components.iter().position(|&other| other == id)?;
        let component = table.columns[column].value_type();
        let known = self.removals.get(&(from, id)).copied();
        let target = known.unwrap_or_else(|| self.plan_removal(from, id));
        Some(*self.tables[from.index()].last_removal.insert(Removal {
            component,
            id,
            column,
            target,
        }))
    }

    #[cold]
    fn plan_removal(&mut self, from: TableId, id: ComponentId) -> TableId {
        let table = self.table(from);
        let mut rest = table.components.iter().copied().filter(|&other| other != id).collect();
        let target = self.table_with(table.realm, &mut rest);
        self.removals.insert((from, id), target);
        target
    }

    pub(crate) fn despawn(&mut self, entity: Entity, at: Location) {
        self.restructurings += u64::from(!entity.is_display());
        self.locations.remove(entity);
        let (table, loose) = (&mut self.tables[at.table.index()], &mut self.loose);
        vacate(&mut self.locations, table, at);
        // The table first, and then each transient component.
        despite_panic(0..=loose.len(), |turn| match turn.checked_sub(1) {
            None => table.drop_values(at.row()),
            Some(index) => loose[index].discard(entity),
        });
    }
}

/// Moves an entity's id, but not its values, to the end of another table. Returns its new row.
#[inline]
fn relocate(
    locations: &mut EntityMap<Location>,
    entity: Entity,
    (from, at): (&mut Table, Location),
    (to, target): (&mut Table, TableId),
) -> usize {
    vacate(locations, from, at);
    let row = to.len();
    to.entities.push(entity);
    locations.replace(entity, Location::new(target, row));
    row
}

/// Takes a row out of its table's list of entities, and puts the last in its place.
#[inline]
fn vacate(locations: &mut EntityMap<Location>, table: &mut Table, at: Location) {
    let last = table.entities.pop();
    if let (Some(last), Some(gap)) = (last, table.entities.get_mut(at.row())) {
        *gap = last;
        locations.replace(last, at);
    }
}
