//! A copy of every row's position, divided into the rows that move and those that are still.
//!
//! The [`Space`] has a layer for each. The moving layer is built anew whenever anything has changed.
//! The still layer is left alone, except that an entity is erased from it when it starts to move.
//!
//! An entity that has stopped stays in the moving layer, where it is wasted work in each build. Once the
//! waste adds up to the cost of building everything, a *review* divides the rows again. So the
//! reviews never cost more than the builds between them.

use std::{iter, mem};

use rustc_hash::FxHashMap;

use super::space::{Axes, BlockPositions, Points, Space, bits_of};
use crate::ecs::{BLOCK, Entity, TableId};

/// A second layer slows every search. It is kept only for this many still entities to each that moves.
const STILL_PER_MOVING: usize = 2;

/// The rows of a table from `number * BLOCK` on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct BlockId {
    pub(super) table: TableId,
    pub(super) number: usize,
}

/// The copy of one block of rows. Each mask has a bit for each row.
struct Block {
    entities: [Entity; BLOCK],
    positions: BlockPositions,
    /// The rows that are in the index. The values of the others mean nothing.
    present: u64,
    /// Those of `present` that are in the moving layer.
    moving: u64,
    /// The rows whose entity has changed its position since the last review.
    has_moved: u64,
    is_in_moving_blocks: bool,
}

const _: () = assert!(BLOCK == u64::BITS as usize);

impl Block {
    const EMPTY: Self = Self {
        entities: [Entity::from_bits(u64::MAX).unwrap(); BLOCK],
        positions: BlockPositions::NOWHERE,
        present: 0,
        moving: 0,
        has_moved: 0,
        is_in_moving_blocks: false,
    };
}

/// The mask of the rows that hold another entity.
fn differences(new: &[Entity], old: &[Entity]) -> u64 {
    let pairs = || iter::zip(new, old).map(|(new, old)| new.to_bits() ^ old.to_bits());
    // Usually there is none, which a loop without an early exit finds a vector at a time.
    if pairs().fold(0, |any, pair| any | pair) == 0 {
        return 0;
    }
    pairs().rfold(0, |mask, pair| mask << 1 | u64::from(pair != 0))
}

fn count(mask: u64) -> usize {
    mask.count_ones() as usize
}

pub(super) struct Layers {
    space: Space,
    /// The blocks of each table, by their numbers.
    blocks: FxHashMap<TableId, Vec<Block>>,
    /// Every block that has a moving row, and some that had one.
    moving_blocks: Vec<BlockId>,
    /// The rows in the index.
    present: usize,
    /// Whether any row has changed since the last build.
    has_changed: bool,
    /// The entities that have changed their position since the last build.
    moved: usize,
    /// The entities that the builds since the last review have placed although they had not moved.
    waste: usize,
    /// The input of a build. It is kept for its buffer.
    points: Points,
}

impl Layers {
    pub(super) fn new(axes: Axes) -> Self {
        Self {
            space: Space::new(axes),
            blocks: FxHashMap::default(),
            moving_blocks: Vec::new(),
            present: 0,
            has_changed: false,
            moved: 0,
            waste: 0,
            points: Points::new(axes),
        }
    }

    #[inline]
    pub(super) fn space(&self) -> &Space {
        &self.space
    }

    /// Takes what the rows of one block hold now. A row whose position is not finite is left out, and so
    /// are those past the end of `entities`.
    pub(super) fn set_block(
        &mut self,
        id: BlockId,
        entities: &[Entity],
        positions: &BlockPositions,
    ) {
        let blocks = self.blocks.entry(id.table).or_default();
        blocks.resize_with(blocks.len().max(id.number + 1), || Block::EMPTY);
        let block = &mut blocks[id.number];
        let comparison = self.space.compare(positions, &block.positions);
        let rows = if entities.len() == BLOCK { u64::MAX } else { (1 << entities.len()) - 1 };
        let (present, moved) = (comparison.finite & rows, comparison.different);
        let replaced = differences(entities, &block.entities);
        let stays = present & block.present & !replaced;
        let unchanged = stays & !moved;
        if unchanged == present | block.present {
            return;
        }

        for row in bits_of(block.present & !block.moving & !unchanged) {
            self.space.erase_still(block.entities[row]);
        }
        block.entities[..entities.len()].copy_from_slice(entities);
        block.positions.clone_from(positions);
        self.present = self.present + count(present) - count(block.present);
        block.present = present;
        block.moving = (block.moving | !unchanged) & present;
        block.has_moved = (block.has_moved | moved) & stays;
        if !mem::replace(&mut block.is_in_moving_blocks, true) {
            self.moving_blocks.push(id);
        }
        self.moved += count(moved & stays);
        self.has_changed = true;
    }

    /// Brings the space up to date with the blocks that have been set.
    pub(super) fn rebuild(&mut self) {
        if !mem::take(&mut self.has_changed) {
            return;
        }
        let moving = self.present - self.space.still_len();
        self.waste += moving.saturating_sub(mem::take(&mut self.moved));
        if self.waste >= self.present || self.space.is_still_layer_mostly_erased() {
            self.review();
        }
        self.points.resize(0);
        for id in &self.moving_blocks {
            let block = &self.blocks[&id.table][id.number];
            self.points.extend(&block.entities, &block.positions, block.moving);
        }
        self.space.set_moving(&mut self.points);
    }

    /// Puts the rows that have not moved since the last review into the still layer, if they are many.
    fn review(&mut self) {
        self.waste = 0;
        let moved: usize = self.blocks.values().flatten().map(|block| count(block.has_moved)).sum();
        let keeps_still_layer = self.present - moved >= STILL_PER_MOVING * moved;
        self.points.resize(0);
        self.moving_blocks.clear();
        for (&table, blocks) in &mut self.blocks {
            blocks.truncate(blocks.iter().rposition(|it| it.present != 0).map_or(0, |it| it + 1));
            for (number, block) in blocks.iter_mut().enumerate() {
                let has_moved = mem::take(&mut block.has_moved);
                block.moving = if keeps_still_layer { has_moved } else { block.present };
                block.is_in_moving_blocks = block.moving != 0;
                if block.is_in_moving_blocks {
                    self.moving_blocks.push(BlockId { table, number });
                }
                self.points.extend(
                    &block.entities,
                    &block.positions,
                    block.present & !block.moving,
                );
            }
        }
        self.space.set_still(&mut self.points);
    }
}
