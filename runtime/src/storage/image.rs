//! A copy of the simulation's rows. It names types rather than tables, so any world can take it.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::{Column, ComponentType, Storage, Table, TableId};
use crate::entity::{Entity, Realm};

#[derive(Default)]
pub(crate) struct Image {
    /// Those past `used` are empty, and are kept for their buffers.
    tables: Vec<TableImage>,
    used: usize,
}

struct TableImage {
    entities: Vec<Entity>,
    columns: Box<[Column]>,
}

impl TableImage {
    fn fits(&self, table: &Table) -> bool {
        let types = |columns| <[Column]>::iter(columns).map(Column::value_type);
        types(&self.columns).eq(types(&table.columns))
    }
}

impl Image {
    fn tables(&self) -> &[TableImage] {
        &self.tables[..self.used]
    }

    pub(crate) fn entity_count(&self) -> usize {
        self.tables().iter().map(|table| table.entities.len()).sum()
    }

    /// Copies every table. Their components must all be cloneable.
    pub(crate) fn capture(&mut self, storage: &Storage) {
        self.used = 0;
        for table in storage.simulated() {
            let spare = self.tables[self.used..].iter().position(|image| image.fits(table));
            let found = spare.map_or(self.tables.len(), |offset| self.used + offset);
            if spare.is_none() {
                let columns = table.columns.iter().map(|c| (c.component().new_column)()).collect();
                self.tables.push(TableImage { entities: Vec::new(), columns });
            }
            self.tables.swap(self.used, found);
            let image = &mut self.tables[self.used];
            image.entities.clone_from(&table.entities);
            for (copy, column) in image.columns.iter_mut().zip(&table.columns) {
                copy.copy_from(column);
            }
            self.used += 1;
        }
        for spare in &mut self.tables[self.used..] {
            spare.columns.iter_mut().for_each(Column::clear);
        }
    }
}

impl Storage {
    /// A component in `image` that is transient here, which makes the image unusable.
    pub(crate) fn misfit(&self, image: &Image) -> Option<ComponentType> {
        let columns = image.tables().iter().flat_map(|table| &table.columns);
        columns.map(Column::component).find(|component| self.is_transient(component))
    }

    /// Makes the simulation's rows those of `image`. If a `Clone` or a `Drop` panics, none is left.
    pub(crate) fn restore(&mut self, image: &Image) {
        if let Err(panic) = catch_unwind(AssertUnwindSafe(|| self.copy_rows(image))) {
            self.clear_simulation();
            self.retain_transient(|_| false);
            resume_unwind(panic);
        }
    }

    fn copy_rows(&mut self, image: &Image) {
        self.locations.clear(Realm::Simulation);
        for at in 0..self.awake().len() {
            let table = self.awake()[at];
            if self.table(table).realm == Realm::Simulation {
                self.tables[table.index()].entities.clear();
            }
        }
        let mut next_awake = 0;
        for source in image.tables() {
            let id = self.table_like(source, &mut next_awake);
            self.touch(id);
            let table = &mut self.tables[id.index()];
            for column in &source.columns {
                let mut targets = table.columns.iter_mut();
                let target = targets.find(|target| target.value_type() == column.value_type());
                target.expect("the table was chosen for these types").copy_from(column);
            }
            table.entities.clone_from(&source.entities);
            self.locate_rows(id, 0);
        }
        for at in 0..self.awake().len() {
            let table = self.awake()[at];
            if self.table(table).len() == 0 {
                self.tables[table.index()].clear();
            }
        }
    }

    /// Both lists are in one order, so the table is nearly always among the next few awake ones.
    fn table_like(&mut self, image: &TableImage, next_awake: &mut usize) -> TableId {
        let later = &self.awake()[*next_awake..];
        let fits =
            |&id: &TableId| self.table(id).realm == Realm::Simulation && image.fits(self.table(id));
        if let Some(offset) = later.iter().position(fits) {
            *next_awake += offset + 1;
            return later[offset];
        }
        let ids = image.columns.iter().map(|column| self.register_type(&column.component()));
        let mut ids = ids.collect();
        self.table_with(Realm::Simulation, &mut ids)
    }

    /// Drops the transient components of the simulation's entities that are gone or not `kept`.
    pub(crate) fn retain_transient(&mut self, kept: impl Fn(Entity) -> bool) {
        let Self { loose, locations, .. } = self;
        let stays = |e: Entity| e.is_display() || (locations.get(e).is_some() && kept(e));
        super::table::despite_panic(loose, |loose| loose.retain(stays));
    }
}
