//! Where each entity of the simulation was before a restore, for smoothing to compare with.
//!
//! It is a copy of the transforms that is kept from one rollback to the next. Both refreshing it and
//! looking for what a rollback has moved visit only the rows that were written since it was last
//! refreshed, so entities at rest cost nothing.

use rustc_hash::FxHashMap;

use crate::ecs::{
    ChangeCursor, Checkpoint, Component, ComponentId, Entity, Hierarchy, Realm, Storage, Table,
    TableId, World,
};

/// A row of a table; `None` once a restore has taken its entity away.
type Row<T> = Option<(Entity, T)>;

#[derive(Clone)]
pub(super) struct NotedPoses<T> {
    /// By table. The key `None` is the sparse set of `T`.
    tables: FxHashMap<Option<TableId>, Vec<Row<T>>>,
    hierarchy: Option<Hierarchy>,
    noted_at: Checkpoint,
}

impl<T: Component + Clone> NotedPoses<T> {
    pub(super) fn new() -> Self {
        Self { tables: FxHashMap::default(), hierarchy: None, noted_at: Checkpoint::default() }
    }

    /// Brings the copy up to date.
    pub(super) fn note(&mut self, world: &World) {
        let (storage, id) = (world.storage(), world.storage().id_of::<T>());
        let cursor = ChangeCursor::advance(storage, &mut self.noted_at);
        self.tables.retain(|&key, _| holder(storage, id, key).is_some());
        for key in storage.simulation_ids().iter().copied().map(Some).chain([None]) {
            let Some(table) = holder(storage, id, key) else { continue };
            let poses = table.column(id).expect("it is a holder").values::<T>();
            let row = |row: usize| Some((table.entities()[row], poses[row].clone()));
            let noted = self.tables.entry(key).or_default();
            noted.truncate(table.len());
            let changed = cursor.component(table, id).expect("it is a holder").below(noted.len());
            changed.for_each(|rows| rows.for_each(|at| noted[at] = row(at)));
            noted.extend((noted.len()..table.len()).map(row));
        }
        if !self.tables.is_empty() {
            let present = world.hierarchy();
            self.hierarchy.get_or_insert_with(|| present.clone()).copy_simulation(present);
        }
    }

    /// Forgets the entities that are dead.
    pub(super) fn forget_dead(&mut self, world: &World) {
        self.for_each_changed_row(world, |row, _| {
            row.take_if(|(entity, _)| !world.contains(*entity));
        });
    }

    /// Visits each entity that may have moved since it was noted, with its parent and its pose then.
    pub(super) fn for_each_moved(
        &mut self,
        world: &World,
        mut visit: impl FnMut(Entity, Option<Entity>, T),
    ) {
        self.for_each_changed_row(world, |row, hierarchy| {
            if let Some((entity, pose)) = row.clone() {
                visit(entity, hierarchy.parent(entity), pose);
            }
        });
    }

    fn for_each_changed_row(
        &mut self,
        world: &World,
        mut visit: impl FnMut(&mut Row<T>, &Hierarchy),
    ) {
        let Some(hierarchy) = &self.hierarchy else { return };
        let (storage, id) = (world.storage(), world.storage().id_of::<T>());
        let cursor = ChangeCursor::since(storage, self.noted_at);
        for (&key, noted) in &mut self.tables {
            let table = holder(storage, id, key);
            let (common, gone) = {
                let len = table.map_or(0, Table::len).min(noted.len());
                noted.split_at_mut(len)
            };
            if let Some(changed) = table.and_then(|table| cursor.component(table, id)) {
                changed.below(common.len()).for_each(|rows| {
                    common[rows].iter_mut().for_each(|row| visit(row, hierarchy));
                });
            }
            for row in gone {
                visit(row, hierarchy);
            }
        }
    }
}

/// The table with this key, if it holds the component for enabled entities of the simulation.
fn holder(storage: &Storage, id: ComponentId, key: Option<TableId>) -> Option<&Table> {
    let table = match key {
        _ if id == ComponentId::UNKNOWN => return None,
        Some(table) => (table.index() < storage.table_count()).then(|| storage.table(table))?,
        None => id.is_sparse().then(|| storage.sparse_table(id, Realm::Simulation))?,
    };
    let is_in_play = table.realm() == Realm::Simulation && !table.is_disabled();
    (is_in_play && table.len() > 0 && table.has(id)).then_some(table)
}
