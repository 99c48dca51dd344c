//! Puts the rows of a loaded save into the storage.

use super::{Column, DataType, Storage};
use crate::entity::{Entity, Realm};

/// The rows of one table of a save. Each column is of another type, and as long as `entities`.
pub(crate) struct LoadedTable {
    pub(crate) entities: Vec<Entity>,
    pub(crate) columns: Vec<(DataType, Column)>,
}

impl Storage {
    /// Makes the simulation's rows those of `loaded`.
    ///
    /// It returns the old values for the caller to drop, so that no `Drop` can panic halfway.
    pub(crate) fn replace_rows(&mut self, loaded: Vec<LoadedTable>) -> Vec<Column> {
        let mut old = Vec::new();
        self.locations.clear(Realm::Simulation);
        for table in self.tables.iter_mut() {
            if table.realm == Realm::Simulation && table.len() > 0 {
                table.entities.clear();
                old.extend(table.columns.iter_mut().map(Column::take));
            }
        }
        for table in loaded {
            self.add_rows(table);
        }
        old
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
            table.column_mut(component).expect("the table was made for these types").append(column);
        }
        table.entities.extend(entities);
        self.locate_rows(id, first);
    }
}
