//! Points in grids, and the searches among them.
//!
//! A *grid* covers a box with cells, and lists its points cell by cell, so that the cells of one row are
//! one run of *slots*. A search takes a run from each row that it touches, and measures sixteen slots at
//! once. Most layers are one grid. One whose points are too uneven for that is split into several.
//!
//! | File | Holds |
//! |---|---|
//! | `points.rs` | The arrays of entities and coordinates, and the distances of sixteen at once |
//! | `grid.rs` | One grid: which cell a point is in, and which runs a ball touches |
//! | `plan.rs` | Chooses a grid or a split for some points, from a sample |
//! | `build.rs` | Sorts the points into the grids |
//! | `ball.rs` | A centre and a radius, and what exactly is inside |
//! | `within.rs`, `nearest.rs` | The searches |
//! | `hits.rs` | The slots that a search has found, and their sorting by entity |
//! | `dispatch.rs` | Chooses the instruction set and the number of axes |
#![expect(clippy::inline_always, reason = "only inlined code is compiled for the wider vectors")]
#![expect(
    clippy::needless_bitwise_bool,
    clippy::needless_range_loop,
    clippy::range_plus_one,
    reason = "the forms that clippy prefers add branches, or calls that may not be inlined"
)]
#![expect(
    clippy::cast_possible_truncation,
    clippy::cast_precision_loss,
    clippy::cast_sign_loss,
    reason = "slots and cells are fewer than 2^32, and the cells on one axis fewer than 2^22"
)]

mod ball;
mod build;
mod dispatch;
mod grid;
mod hits;
mod nearest;
mod plan;
mod points;
#[cfg(test)]
mod tests;
mod within;

use glam::Vec3;

pub(super) use hits::Hits;
pub(super) use points::{BlockPositions, Points, bits_of};
pub(super) use within::Order;

use self::ball::Ball;
use self::dispatch::LANES;
use self::grid::Grid;
use self::plan::Planner;
use crate::ecs::{Entity, EntityMap};

/// How many coordinates a position has. With two, each `z` is zero and is not stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axes {
    Two = 2,
    Three = 3,
}

/// A box, and either the grid of the points in it or, in the nodes that follow, smaller boxes.
struct Node {
    bounds: [Vec3; 2],
    /// The index of the first node that is not inside this one.
    end: usize,
    grid: Option<Grid>,
}

/// How much of each of a [`Space`]'s lists is in use.
#[derive(Clone, Copy, Default)]
struct Lengths {
    slots: usize,
    nodes: usize,
    starts: usize,
}

/// Two layers of points. In each list, the still layer comes first and the moving layer follows.
pub(super) struct Space {
    /// [`LANES`] unused slots follow the last, so that a search can read past the end of any run. An
    /// erased point has NaN for its x.
    points: Points,
    /// For each grid, the first slot of each of its cells, and then the end of its last.
    starts: Vec<u32>,
    nodes: Vec<Node>,
    still: Lengths,
    still_slots: EntityMap<u32>,
    /// How many of the still layer's slots have been erased.
    erased: usize,
    planner: Planner,
    /// The cell of each point, during a build.
    cells: Vec<u32>,
}

impl Space {
    pub(super) fn new(axes: Axes) -> Self {
        Self {
            points: Points::new(axes),
            starts: Vec::new(),
            nodes: Vec::new(),
            still: Lengths::default(),
            still_slots: EntityMap::default(),
            erased: 0,
            planner: Planner::default(),
            cells: Vec::new(),
        }
    }

    #[inline]
    pub(super) fn points(&self) -> &Points {
        &self.points
    }

    /// The entities in both layers.
    fn len(&self) -> usize {
        self.points.len().saturating_sub(LANES) - self.erased
    }

    /// The entities in the still layer.
    pub(super) fn still_len(&self) -> usize {
        self.still.slots - self.erased
    }

    pub(super) fn is_still_layer_mostly_erased(&self) -> bool {
        self.erased > self.still_len()
    }

    /// Takes an entity out of the still layer, which must hold it.
    pub(super) fn erase_still(&mut self, entity: Entity) {
        let slot = self.still_slots.remove(entity).expect("it is in the still layer");
        self.points.coordinates[0][slot as usize] = f32::NAN;
        self.erased += 1;
    }

    /// Replaces the still layer, and empties the moving one. It may reorder `points`.
    pub(super) fn set_still(&mut self, points: &mut Points) {
        (self.still, self.erased) = (Lengths::default(), 0);
        self.set_moving(points);
        let (nodes, starts) = (self.nodes.len(), self.starts.len());
        self.still = Lengths { slots: points.len(), nodes, starts };
        for slot in 0..points.len() as u32 {
            self.still_slots.insert(self.points.entity(slot), slot);
        }
    }

    /// Replaces the moving layer. It may reorder `points`, whose positions must be finite.
    pub(super) fn set_moving(&mut self, points: &mut Points) {
        let Lengths { slots, nodes, starts } = self.still;
        self.nodes.truncate(nodes);
        self.starts.truncate(starts);
        // In two steps, so that the unused slots are new ones.
        self.points.resize(slots + points.len());
        self.points.resize(slots + points.len() + LANES);
        if points.len() > 0 {
            self.add_nodes(points);
        }
    }

    #[inline(always)]
    fn grids(&self) -> Grids<'_> {
        Grids { nodes: &self.nodes, next: 0 }
    }
}

/// A walk over the grids of both layers.
struct Grids<'a> {
    nodes: &'a [Node],
    next: usize,
}

impl<'a> Grids<'a> {
    /// The next grid that may have a point inside the ball.
    #[inline(always)]
    fn next_in<const AXES: usize>(&mut self, ball: &Ball) -> Option<&'a Grid> {
        loop {
            let node = self.nodes.get(self.next)?;
            if !ball.touches::<AXES>(node.bounds) {
                self.next = node.end;
                continue;
            }
            self.next += 1;
            if let Some(grid) = &node.grid {
                return Some(grid);
            }
        }
    }
}
