//! Puts the rows of a loaded save into the storage.

use super::{Column, DataType, RollbackPolicy, Storage, Table};
use crate::ecs::entity::{Entity, Realm};

/// The rows of one table of a save. Each column is of another type, and as long as `entities`.
pub(crate) struct LoadedTable {
    pub(crate) entities: Vec<Entity>,
    pub(crate) columns: Vec<(DataType, Column)>,
}

/// The values of one sparse component in a save. The entities are alive, and none comes twice.
pub(crate) struct LoadedSet {
    pub(crate) data: DataType,
    pub(crate) entities: Vec<Entity>,
    pub(crate) values: Column,
}

impl Storage {
    /// Makes the simulation's rows those of `tables` and `sets`. No type may be in both.
    ///
    /// It returns the old values for the caller to drop, so that no `Drop` can panic halfway.
    pub(crate) fn replace_rows(
        &mut self,
        tables: Vec<LoadedTable>,
        sets: Vec<LoadedSet>,
    ) -> Vec<Column> {
        let mut old = Vec::new();
        let mut empty = |table: &mut Table| {
            if table.realm == Realm::Simulation && table.len() > 0 {
                table.entities.clear();
                old.extend(table.columns.iter_mut().map(Column::take));
            }
        };
        self.locations.clear(Realm::Simulation);
        self.tables.iter_mut().for_each(&mut empty);
        for set in &mut self.sparse.sets {
            if self.types[set.id].policy != RollbackPolicy::Transient {
                set.rows.clear(Realm::Simulation);
                empty(&mut set.tables[Realm::Simulation]);
            }
        }
        for table in tables {
            self.add_rows(table);
        }
        for set in sets {
            self.add_set(set);
        }
        old
    }

    fn add_set(&mut self, LoadedSet { data, entities, mut values }: LoadedSet) {
        let id = self.register_type(&data);
        if id.is_sparse() {
            return self.sparse[id].append(&entities, values, self.clock.now());
        }
        // The type was sparse when the game was saved, and is not now. From the last value to the
        // first, so that taking one out moves no other.
        for (row, &entity) in entities.iter().enumerate().rev() {
            self.move_into_table(entity, id, &mut values, row);
        }
    }

    /// Overwrites a serializable component that the entity has. No hook is called.
    pub(in crate::ecs) fn decode_value(
        &mut self,
        entity: Entity,
        id: super::ComponentId,
        decoder: &mut crate::ecs::codec::Decoder<'_>,
    ) -> Result<(), crate::ecs::codec::Fault> {
        const HAS_IT: &str = "the entity has the component";
        let at = self.locate_any(entity).expect(HAS_IT);
        let (_, row) = self.cell(id, self.table(at.table), at.row()).expect(HAS_IT);
        self.mark_written(id, self.table(at.table), at.row()..at.row() + 1);
        // A mutable table also makes every system look up its addresses again.
        let mut table = &mut self.tables[at.table.index()];
        if id.is_sparse() {
            table = &mut self.sparse[id].tables[entity.realm()];
        }
        table.column_mut(id).expect(HAS_IT).decode_row(row, decoder)
    }

    fn add_rows(&mut self, LoadedTable { entities, columns }: LoadedTable) {
        let ids: Vec<_> = columns.iter().map(|(data, _)| self.register_type(data)).collect();
        let id = self.table_with(Realm::Simulation, &mut ids.clone());
        self.activate(id);
        let table = &mut self.tables[id.index()];
        // The table may have rows already: two tables of a save become one here if they differed
        // only in a type that the load discards.
        let first = table.len();
        for (component, (_, column)) in ids.into_iter().zip(columns) {
            match table.column_mut(component) {
                Some(values) => values.append(column),
                // The type has become sparse since the game was saved.
                None => self.sparse[component].append(&entities, column, self.clock.now()),
            }
        }
        table.entities.extend(entities);
        self.locate_rows(id, first);
    }
}
