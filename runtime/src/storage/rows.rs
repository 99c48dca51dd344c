//! Adds, moves and removes rows. The bookkeeping is finished before any component is dropped.

use std::any::TypeId;

use super::bundle::{Parts, RowWriter};
use super::table::{Removal, despite_panic};
use super::{ComponentId, Location, Storage, TableId};
use crate::entity::{Entity, Realm};

/// What giving one kind of bundle to a row of one table comes to.
pub(super) struct Addition {
    pub(super) target: TableId,
    pub(super) parts: Box<[ComponentId]>,
}

impl Storage {
    /// The tables without components were made first.
    pub(super) fn bare_table(realm: Realm) -> TableId {
        TableId(realm as u32)
    }

    #[inline]
    pub(super) fn addition<P: Parts>(&mut self, from: TableId) -> usize {
        match self.table(from).last_addition {
            Some((bundle, addition)) if bundle == TypeId::of::<P>() => addition,
            _ => self.find_addition((from, TypeId::of::<P>()), P::register),
        }
    }

    fn find_addition(
        &mut self,
        key: (TableId, TypeId),
        register: fn(&mut Self, &mut Vec<ComponentId>),
    ) -> usize {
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
    ) -> usize {
        let mut parts = Vec::new();
        register(self, &mut parts);
        let from = self.table(key.0);
        let target = self.table_with(from.realm, &mut [&from.components[..], &parts].concat());
        self.additions.push(Addition { target, parts: parts.into() });
        self.addition_of.insert(key, self.additions.len() - 1);
        self.additions.len() - 1
    }

    /// Makes a row for `entity`, which must not have one.
    #[inline]
    pub(crate) fn spawn<P: Parts>(&mut self, entity: Entity, parts: P) {
        let addition = self.addition::<P>(Self::bare_table(entity.realm()));
        self.touch(self.additions[addition].target);
        self.push(addition, entity, parts);
    }

    /// Records where the rows of a simulation's table are, from `first` on.
    pub(super) fn locate_rows(&mut self, table: TableId, first: usize) {
        let entities = &self.tables[table.index()].entities[first..];
        self.locations.insert_simulated(entities, |offset| Location::new(table, first + offset));
    }

    #[inline]
    pub(super) fn push<P: Parts>(&mut self, addition: usize, entity: Entity, parts: P) {
        let row = self.occupy(self.additions[addition].target, entity);
        self.write(addition, entity, row, parts);
    }

    #[inline]
    pub(crate) fn insert<P: Parts>(&mut self, entity: Entity, at: Location, parts: P) {
        let addition = self.addition::<P>(at.table);
        let target = self.additions[addition].target;
        let row = if target == at.table { at.row() } else { self.relocate(entity, at, target) };
        self.write(addition, entity, row, parts);
    }

    #[inline]
    fn write<P: Parts>(&mut self, addition: usize, entity: Entity, row: usize, parts: P) {
        let Addition { target, parts: ids } = &self.additions[addition];
        let (table, loose) = (&mut self.tables[target.index()], &mut self.loose);
        drop(parts.write(&mut RowWriter { ids: ids.iter(), table, loose, entity, row }));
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
        let value = self.tables[at.table.index()].columns[column].edit().swap_remove(at.row());
        self.relocate(entity, at, target);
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
        self.vacate(at);
        let (table, loose) = (&mut self.tables[at.table.index()], &mut self.loose);
        // The table first, and then each transient component.
        despite_panic(0..=loose.len(), |turn| match turn.checked_sub(1) {
            None => table.drop_values(at.row()),
            Some(index) => loose[index].discard(entity),
        });
    }

    /// Moves an entity, with the values that both tables have, and returns its new row.
    #[inline(always)]
    #[expect(clippy::inline_always, reason = "its callers have just looked up the same tables")]
    fn relocate(&mut self, entity: Entity, at: Location, target: TableId) -> usize {
        self.touch(target);
        let tables = self.tables.get_disjoint_mut([at.table.index(), target.index()]);
        let [from, to] = tables.expect("a row moves to another table");
        if let Some(moved) = from.vacate(at.row()) {
            self.locations.replace(moved, at);
        }
        let row = to.len();
        to.entities.push(entity);
        self.locations.replace(entity, Location::new(target, row));
        from.move_values(at.row(), to);
        row
    }

    #[inline]
    fn occupy(&mut self, table: TableId, entity: Entity) -> usize {
        let entities = &mut self.tables[table.index()].entities;
        let row = entities.len();
        entities.push(entity);
        self.locations.insert(entity, Location::new(table, row));
        row
    }

    #[inline]
    fn vacate(&mut self, at: Location) {
        if let Some(moved) = self.tables[at.table.index()].vacate(at.row()) {
            self.locations.replace(moved, at);
        }
    }
}
