//! Adds, moves and removes rows. The bookkeeping is finished before any component is dropped.

use std::any::TypeId;

use super::bundle::{Parts, RowWriter};
use super::table::despite_panic;
use super::{ComponentId, Location, Storage, TableId};
use crate::entity::{Entity, Realm};

/// What giving one kind of bundle to a row of one table comes to.
pub(super) struct Addition {
    target: TableId,
    parts: Box<[ComponentId]>,
}

impl Storage {
    /// The tables without components were made first.
    fn bare_table(realm: Realm) -> TableId {
        TableId(realm as u32)
    }

    #[inline]
    fn addition<P: Parts>(&mut self, from: TableId) -> usize {
        let key = (from, TypeId::of::<P>());
        match self.addition_of.get(&key) {
            Some(&addition) => addition,
            None => self.plan_addition(key, P::register),
        }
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

    /// Makes a row for each bundle, with an id from `next_id`, and returns those ids.
    pub(crate) fn spawn_batch<P: Parts>(
        &mut self,
        bundles: impl Iterator<Item = P>,
        mut next_id: impl FnMut() -> Entity,
    ) -> &[Entity] {
        let addition = self.addition::<P>(Self::bare_table(Realm::Simulation));
        let (target, rows) = (self.additions[addition].target, bundles.size_hint().0);
        self.touch(target);
        let table = &mut self.tables[target.index()];
        let first = table.len();
        table.entities.reserve(rows);
        P::reserve(table, &mut self.additions[addition].parts.iter(), rows);
        self.locations.reserve(Realm::Simulation, rows);
        for parts in bundles {
            self.push(addition, next_id(), parts);
        }
        &self.table(target).entities[first..]
    }

    #[inline]
    fn push<P: Parts>(&mut self, addition: usize, entity: Entity, parts: P) {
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
        if id.is_loose() {
            return self.loose[id.loose_index()].take(entity);
        }
        let value = self.tables[at.table.index()].column_mut(id)?.edit().swap_remove(at.row());
        let target = match self.removals.get(&(at.table, id)) {
            Some(&target) => target,
            None => self.plan_removal(at.table, id),
        };
        self.relocate(entity, at, target);
        Some(value)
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
    fn relocate(&mut self, entity: Entity, at: Location, target: TableId) -> usize {
        self.touch(target);
        self.vacate(at);
        let tables = self.tables.get_disjoint_mut([at.table.index(), target.index()]);
        let [from, to] = tables.expect("a row moves to another table");
        from.move_values(at.row(), to);
        self.occupy(target, entity)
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
            self.locations.insert(moved, at);
        }
    }
}
