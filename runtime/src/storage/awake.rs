//! The tables that hold rows, or did a moment ago, in the order in which they are visited.

use std::cmp::Ordering;

use super::table::Activity;
use super::{Storage, Table, TableId};
use crate::entity::Realm;

/// Some tables: the simulation's, and then the display's.
#[derive(Debug, Default)]
pub(super) struct TableList {
    items: Vec<TableId>,
    simulated: usize,
    /// Changes whenever a table wakes or falls asleep.
    version: u64,
}

impl TableList {
    #[inline]
    fn up_to(&self, horizon: Realm) -> &[TableId] {
        match horizon {
            Realm::Simulation => &self.items[..self.simulated],
            Realm::Display => &self.items,
        }
    }
}

/// The awake tables that pass a test, remembered until that list changes.
#[derive(Debug, Default)]
pub(crate) struct Matched(TableList);

impl Matched {
    /// The matching tables in sight. `admits` must be the same test every time.
    #[inline]
    pub(crate) fn refresh(
        &mut self,
        storage: &Storage,
        admits: impl Fn(&Table) -> bool,
    ) -> &[TableId] {
        if self.0.version != storage.awake.version {
            self.rebuild(storage, &admits);
        }
        self.in_sight(storage)
    }

    /// Whether it is sure that no table matches.
    #[inline]
    pub(crate) fn is_none(&self, storage: &Storage) -> bool {
        self.0.version == storage.awake.version && self.0.items.is_empty()
    }

    #[cold]
    fn rebuild(&mut self, storage: &Storage, admits: &dyn Fn(&Table) -> bool) {
        let (list, awake) = (&mut self.0, &storage.awake);
        let (simulation, display) = awake.items.split_at(awake.simulated);
        let matching = |&id: &TableId| admits(storage.table(id)).then_some(id);
        list.items.clear();
        list.items.extend(simulation.iter().filter_map(matching));
        list.simulated = list.items.len();
        list.items.extend(display.iter().filter_map(matching));
        list.version = awake.version;
    }

    #[inline]
    pub(crate) fn in_sight(&self, storage: &Storage) -> &[TableId] {
        self.0.up_to(storage.horizon)
    }
}

impl Storage {
    /// The tables in sight that may hold rows.
    #[inline]
    pub(crate) fn awake(&self) -> &[TableId] {
        self.awake.up_to(self.horizon)
    }

    /// The simulation's tables that hold rows.
    pub(crate) fn simulated(&self) -> impl Iterator<Item = &Table> {
        let tables = self.awake.up_to(Realm::Simulation).iter().map(|&id| self.table(id));
        tables.filter(|table| table.len() > 0)
    }

    /// The display's tables in sight that may hold rows.
    pub(crate) fn displayed(&self) -> impl Iterator<Item = &Table> {
        self.awake()[self.awake.simulated..].iter().map(|&id| self.table(id))
    }

    /// Must come before a table is given rows.
    #[inline]
    pub(super) fn touch(&mut self, id: TableId) {
        let table = &self.tables[id.index()];
        self.restructurings += u64::from(table.realm == Realm::Simulation);
        if table.activity != Activity::Busy {
            self.wake(id);
        }
    }

    #[cold]
    fn wake(&mut self, id: TableId) {
        let table = self.table(id);
        if table.activity == Activity::Asleep {
            let earlier = |&other: &TableId| self.order(self.table(other), table).is_lt();
            let at = self.awake.items.partition_point(earlier);
            self.awake.simulated += usize::from(table.realm == Realm::Simulation);
            self.awake.items.insert(at, id);
            self.awake.version += 1;
        }
        self.tables[id.index()].activity = Activity::Busy;
    }

    fn order(&self, a: &Table, b: &Table) -> Ordering {
        let first_difference = a.components.iter().zip(&b.components).find(|(a, b)| a != b);
        a.realm.cmp(&b.realm).then_with(|| match first_difference {
            Some((a, b)) => self.tabled[a.index()].order(&self.tabled[b.index()]),
            None => a.components.len().cmp(&b.components.len()),
        })
    }

    /// Puts to sleep the tables that have been empty since the last sweep. No program can tell.
    pub(crate) fn sweep(&mut self) {
        let Self { awake, tables, .. } = self;
        let before = awake.items.len();
        awake.items.retain(|id| {
            tables[id.index()].sweep();
            tables[id.index()].activity != Activity::Asleep
        });
        awake.simulated =
            awake.items.partition_point(|id| tables[id.index()].realm < Realm::Display);
        awake.version += u64::from(awake.items.len() != before);
    }

    /// Despawns the whole simulation, leaving its transient components behind.
    pub(super) fn clear_simulation(&mut self) {
        self.locations.clear(Realm::Simulation);
        let simulated = self.tables.iter_mut().filter(|table| table.realm == Realm::Simulation);
        super::table::despite_panic(simulated, Table::clear);
    }
}
