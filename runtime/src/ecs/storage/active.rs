//! The active tables: those that hold rows or did recently, in the order in which they are visited.
//!
//! A table is never deleted. One that stays empty becomes inactive, and then costs no query or
//! system anything until it is given a row again.

use std::cmp::Ordering;

use super::Storage;
use super::table::{Activity, Table, TableId};
use crate::ecs::entity::Realm;

/// Some tables in visiting order, the simulation's before the display's.
#[derive(Debug, Default)]
pub(super) struct TableList {
    items: Vec<TableId>,
    /// How many of them are the simulation's.
    simulated: usize,
    /// Changes whenever a table becomes active or inactive.
    version: u64,
}

impl TableList {
    #[inline]
    fn up_to(&self, realm: Realm) -> &[TableId] {
        match realm {
            Realm::Simulation => &self.items[..self.simulated],
            Realm::Display => &self.items,
        }
    }
}

/// A cache of the active tables that match a query. It is rebuilt when the active tables change.
#[derive(Debug, Default)]
pub(crate) struct MatchedTables(TableList);

impl MatchedTables {
    /// The visible tables that match. `matches` must be the same test every time.
    #[inline]
    pub(crate) fn refresh(
        &mut self,
        storage: &Storage,
        matches: impl Fn(&Table) -> bool,
    ) -> &[TableId] {
        if self.0.version != storage.active.version {
            self.rebuild(storage, &matches);
        }
        self.visible(storage)
    }

    /// Whether the cache is up to date and empty.
    #[inline]
    pub(crate) fn is_none(&self, storage: &Storage) -> bool {
        self.0.version == storage.active.version && self.0.items.is_empty()
    }

    /// Whether the cache is up to date, and none of its tables holds a row.
    #[inline]
    pub(crate) fn has_no_rows(&self, storage: &Storage) -> bool {
        self.0.version == storage.active.version
            && self.0.items.iter().all(|&id| storage.table(id).len() == 0)
    }

    #[cold]
    fn rebuild(&mut self, storage: &Storage, matches: &dyn Fn(&Table) -> bool) {
        let list = &mut self.0;
        list.items.clear();
        list.items.extend(storage.active.items.iter().filter(|&&id| matches(storage.table(id))));
        list.simulated = list.items.partition_point(|&id| storage.table(id).realm < Realm::Display);
        list.version = storage.active.version;
    }

    /// The visible tables that matched at the last `refresh`.
    #[inline]
    pub(crate) fn visible(&self, storage: &Storage) -> &[TableId] {
        self.0.up_to(storage.visible_realm)
    }
}

impl Storage {
    /// The visible tables that may hold rows.
    #[inline]
    pub(crate) fn active_tables(&self) -> &[TableId] {
        self.active.up_to(self.visible_realm)
    }

    /// The simulation's tables that may hold rows.
    pub(crate) fn simulation_ids(&self) -> &[TableId] {
        self.active.up_to(Realm::Simulation)
    }

    /// The simulation's tables that hold rows.
    pub(crate) fn simulation_tables(&self) -> impl Iterator<Item = &Table> {
        let tables = self.simulation_ids().iter().map(|&id| self.table(id));
        tables.filter(|table| table.len() > 0)
    }

    /// The visible tables of display entities that may hold rows.
    pub(crate) fn display_tables(&self) -> impl Iterator<Item = &Table> {
        self.active_tables()[self.active.simulated..].iter().map(|&id| self.table(id))
    }

    /// Must be called before a table is given rows.
    #[inline]
    pub(super) fn activate(&mut self, id: TableId) {
        let table = &self.tables[id.index()];
        self.structure_changes += u64::from(table.realm == Realm::Simulation);
        if table.activity != Activity::Used {
            self.mark_used(id);
        }
    }

    #[cold]
    fn mark_used(&mut self, id: TableId) {
        let table = self.table(id);
        if table.activity == Activity::Inactive {
            let earlier = |&other: &TableId| self.order(self.table(other), table).is_lt();
            // A restore or a load activates tables in their order, which needs no search.
            let items = &self.active.items;
            let is_last = items.last().is_none_or(earlier);
            let at = if is_last { items.len() } else { items.partition_point(earlier) };
            self.active.simulated += usize::from(table.realm == Realm::Simulation);
            self.active.items.insert(at, id);
            self.active.version += 1;
        }
        self.tables[id.index()].activity = Activity::Used;
    }

    /// By realm, and then by the names of the components, compared like the letters of two words.
    fn order(&self, a: &Table, b: &Table) -> Ordering {
        let first_difference = a.components.iter().zip(&b.components).find(|(a, b)| a != b);
        a.realm.cmp(&b.realm).then_with(|| match first_difference {
            Some((&a, &b)) => self.types[a].order(&self.types[b]),
            None => a.components.len().cmp(&b.components.len()),
        })
    }

    /// Deactivates the tables that have been empty since the last sweep. No program can tell.
    pub(crate) fn sweep(&mut self) {
        let last_sweep =
            self.clock.since(std::mem::replace(&mut self.last_sweep, self.clock.checkpoint()));
        let Self { active, tables, .. } = self;
        let before = active.items.len();
        active.items.retain(|id| tables[id.index()].sweep(last_sweep) != Activity::Inactive);
        active.simulated =
            active.items.partition_point(|id| tables[id.index()].realm < Realm::Display);
        active.version += u64::from(active.items.len() != before);
    }
}
