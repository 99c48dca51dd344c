//! Finds the blocks of rows that may have changed since the last update, and hands them to the layers.
//!
//! A restore and a load mark the rows that they write like any other change, so they need no code here.

use std::mem;

use super::ancestors::Ancestors;
use super::layers::{BlockId, Layers};
use super::source::Source;
use super::space::BlockPositions;
use super::sparse::SparseSets;
use crate::base::stamp::Stamp;
use crate::ecs::{BLOCK, ChangeCursor, Checkpoint, Entity, MatchedTables, Storage, TableId, World};

/// What an index remembers of the world, in order to visit only what has changed.
#[derive(Default)]
pub(super) struct Follower {
    updated_at: Checkpoint,
    /// The identity of the hierarchy. A game can put a clone in its place, which marks no row.
    hierarchy: Stamp,
    matched: MatchedTables,
    /// The tables that matched at the last update, and the rows that each had.
    lengths: Vec<(TableId, usize)>,
    /// `None` before the first update.
    sparse_sets: Option<SparseSets>,
    ancestors: Ancestors,
    /// Entities that may have changed although their own row is not marked. Empty between updates.
    stale_entities: Vec<Entity>,
    /// The blocks to read again. Empty between updates.
    stale_blocks: Vec<BlockId>,
}

impl Follower {
    pub(super) fn update(&mut self, world: &World, source: &dyn Source, layers: &mut Layers) {
        let (storage, hierarchy) = (world.storage(), world.hierarchy());
        if mem::replace(&mut self.hierarchy, hierarchy.identity()) != hierarchy.identity() {
            self.updated_at = Checkpoint::default();
        }
        let cursor = ChangeCursor::advance(storage, &mut self.updated_at);

        let stale = &mut self.stale_entities;
        let sparse_sets = self.sparse_sets.get_or_insert_with(|| SparseSets::of(source, storage));
        sparse_sets.list_changed(storage, cursor, stale);
        self.ancestors.list_descendants_of_changed((storage, hierarchy), cursor, source, stale);
        self.list_blocks_of_stale_entities(storage, source);
        self.list_marked_blocks(storage, cursor, source);
        if self.stale_blocks.is_empty() {
            return;
        }

        self.stale_blocks.sort_unstable_by_key(|block| (block.table.index(), block.number));
        self.stale_blocks.dedup();
        let mut positions = BlockPositions::NOWHERE;
        for block in self.stale_blocks.drain(..) {
            let (table, start) = (storage.table(block.table), block.number * BLOCK);
            let rows = start.min(table.len())..(start + BLOCK).min(table.len());
            source.read(table, rows.clone(), &mut positions, &mut self.ancestors);
            layers.set_block(block, &table.entities()[rows], &positions);
        }
        layers.rebuild();
    }

    fn list_blocks_of_stale_entities(&mut self, storage: &Storage, source: &dyn Source) {
        let mut last = None;
        for at in self.stale_entities.drain(..).filter_map(|entity| storage.locate(entity)) {
            let block = BlockId { table: at.table, number: at.row() / BLOCK };
            if last.replace(block) != Some(block) && source.matches(storage.table(at.table)) {
                self.stale_blocks.push(block);
            }
        }
    }

    fn list_marked_blocks(
        &mut self,
        storage: &Storage,
        cursor: ChangeCursor<'_>,
        source: &dyn Source,
    ) {
        let mut list = |table, rows: std::ops::Range<usize>| {
            let numbers = rows.start / BLOCK..rows.end.div_ceil(BLOCK);
            self.stale_blocks.extend(numbers.map(|number| BlockId { table, number }));
        };
        // Rows that were removed from the end of a table mark nothing. A table that no longer matches
        // is one that has become inactive, and so is empty.
        for (id, length) in self.lengths.drain(..) {
            if storage.table(id).len() < length {
                list(id, storage.table(id).len()..length);
            }
        }
        for &id in self.matched.refresh(storage, |table| source.matches(table)) {
            let table = storage.table(id);
            let written = cursor.component(table, source.component());
            written.unwrap_or(cursor.entities(table)).for_each(|rows| list(id, rows));
            self.lengths.push((id, table.len()));
        }
    }
}
