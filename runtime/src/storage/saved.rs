//! Columns on their way to and from a save.

use std::mem;

use super::{Column, Location, Storage};
use crate::codec::{Decoder, Encoder, Fault};
use crate::data::{Data, Versions};
use crate::entity::{Entity, Realm};

/// A component's codec, for whole columns and with its type erased.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ColumnCodec {
    pub(crate) versions: Versions,
    pub(crate) write: fn(&Column, &mut Encoder) -> Result<(), Fault>,
    /// Reads the given number of rows into an empty column.
    pub(crate) read: fn(&mut Column, usize, &mut Decoder<'_>) -> Result<(), Fault>,
    /// Moves the values of the second column to the end of the first.
    append: fn(&mut Column, &mut Column),
}

impl ColumnCodec {
    pub(super) const fn of<C: Data>() -> Option<Self> {
        let Some(codec) = C::ABOUT.keeping.codec else { return None };
        Some(Self {
            versions: codec.versions(),
            write: |column, encoder| {
                let mut values = column.values::<C>().iter();
                values.try_for_each(|value| encoder.put(C::ABOUT.keeping.codec, value))
            },
            read: |column, rows, decoder| {
                decoder.spend::<C>(rows)?;
                let mut values = column.edit::<C>();
                values.try_reserve_exact(rows).map_err(|_| Fault::no_memory())?;
                for _ in 0..rows {
                    values.push(decoder.take(C::ABOUT.keeping.codec)?);
                }
                Ok(())
            },
            append: |column, more| column.edit::<C>().append(&mut more.edit()),
        })
    }
}

/// The rows of one table of a save. Each column is of another type, and as long as `entities`.
pub(crate) struct LoadedTable {
    pub(crate) entities: Vec<Entity>,
    pub(crate) columns: Vec<Column>,
}

impl Storage {
    /// Makes the simulation's rows those of `loaded`. It runs no code of the game's, and so returns
    /// the old values for the caller to drop.
    pub(crate) fn replace_rows(&mut self, loaded: Vec<LoadedTable>) -> Vec<Column> {
        let mut old = Vec::new();
        self.locations.clear(Realm::Simulation);
        for table in self.tables.iter_mut() {
            if table.realm == Realm::Simulation && table.len() > 0 {
                table.entities.clear();
                let emptied = |c: &mut Column| mem::replace(c, (c.component().new_column)());
                old.extend(table.columns.iter_mut().map(emptied));
            }
        }
        for table in loaded {
            self.add_rows(table);
        }
        old
    }

    fn add_rows(&mut self, LoadedTable { entities, columns }: LoadedTable) {
        let ids: Vec<_> = columns.iter().map(|c| self.register_type(&c.component())).collect();
        let id = self.table_with(Realm::Simulation, &mut ids.clone());
        self.touch(id);
        let table = &mut self.tables[id.index()];
        // Two tables of a save become one here if a discarded type told them apart.
        let first = table.len();
        for (component, mut column) in ids.into_iter().zip(columns) {
            let target = table.column_mut(component).expect("the table was made for these types");
            if first == 0 {
                *target = column;
            } else {
                (column.component().codec.expect("it was loaded").append)(target, &mut column);
            }
        }
        for (row, &entity) in (first..).zip(&entities) {
            self.locations.insert(entity, Location::new(id, row));
        }
        table.entities.extend(entities);
    }
}
