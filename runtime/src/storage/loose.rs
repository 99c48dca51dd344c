//! A transient component's values. They live outside the tables, so that giving one to an entity
//! cannot change the order of the simulation's rows.

use super::column::Column;
use crate::entity::{Entity, EntityMap};

pub(super) struct Loose {
    pub(super) column: Column,
    entities: Vec<Entity>,
    rows: EntityMap<usize>,
}

impl Loose {
    pub(super) fn new(column: Column) -> Self {
        Self { column, entities: Vec::new(), rows: EntityMap::default() }
    }

    pub(super) fn row(&self, entity: Entity) -> Option<usize> {
        self.rows.get(entity).copied()
    }

    pub(super) fn put<C: 'static>(&mut self, entity: Entity, value: C) -> Option<C> {
        let row = self.row(entity).unwrap_or_else(|| {
            self.rows.insert(entity, self.entities.len());
            self.entities.push(entity);
            self.entities.len() - 1
        });
        self.column.edit().put(row, value)
    }

    pub(super) fn take<C: 'static>(&mut self, entity: Entity) -> Option<C> {
        let row = self.vacate(entity)?;
        Some(self.column.edit().swap_remove(row))
    }

    pub(super) fn discard(&mut self, entity: Entity) {
        if let Some(row) = self.vacate(entity) {
            self.column.drop_row(row);
        }
    }

    pub(super) fn retain(&mut self, keep: impl Fn(Entity) -> bool) {
        for row in (0..self.entities.len()).rev() {
            if !keep(self.entities[row]) {
                self.discard(self.entities[row]);
            }
        }
    }

    fn vacate(&mut self, entity: Entity) -> Option<usize> {
        let row = self.rows.remove(entity)?;
        self.entities.swap_remove(row);
        if let Some(&moved) = self.entities.get(row) {
            self.rows.insert(moved, row);
        }
        Some(row)
    }
}
