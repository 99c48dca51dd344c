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
//! | `within.rs`, `nearest.rs`, `nearest_where.rs` | The searches |
//! | `windows.rs` | The slots that `nearest.rs` measures first, and how near any other can be |
//! | `hits.rs`, `sort.rs` | The slots that a search has found, and their sorting by entity |
//! | `target.rs`, `dispatch.rs` | An instruction set with a number of axes, and the choice of one |
#![expect(clippy::inline_always, reason = "only inlined code is compiled for the wider vectors")]
#![expect(
    clippy::needless_range_loop,
    clippy::range_plus_one,
    reason = "the forms that clippy prefers add branches, or calls that may not be inlined"
)]
#![expect(
    clippy::cast_possible_truncation,
    clippy::cast_precision_loss,
    clippy::cast_sign_loss,
    reason = "slots and cells are fewer than 2^32, and the cells on one axis at most 2^16"
)]

mod ball;
mod build;
mod dispatch;
mod grid;
mod hits;
mod nearest;
mod nearest_where;
mod plan;
mod points;
mod sort;
mod target;
#[cfg(test)]
mod tests;
mod windows;
mod within;

use fearless_simd::Level;
use glam::Vec3;

pub(super) use hits::Hits;
pub(super) use points::{BlockPositions, Points, bits_of};

use self::ball::Ball;
use self::dispatch::{Kernels, kernels};
use self::grid::Grid;
use self::plan::Planner;
use self::points::Comparison;
use self::target::LANES;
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
#[derive(Clone, Copy)]
struct Lengths {
    slots: usize,
    nodes: usize,
    starts: usize,
}

impl Lengths {
    const EMPTY: Self = Self { slots: 0, nodes: 0, starts: LANES };
}

/// Two layers of points. In each list, the still layer comes first and the moving layer follows.
pub(super) struct Space {
    kernels: &'static dyn Kernels,
    /// [`LANES`] unused slots follow the last, so that a search can read past the end of any run. An
    /// erased point has NaN for its x.
    points: Points,
    /// For each grid, the first slot of each of its cells, and then the end of its last. [`LANES`]
    /// unused numbers come first and last, so that a search can read those around any cell.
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
            kernels: kernels(Level::new(), axes),
            points: Points::new(axes),
            starts: Vec::new(),
            nodes: Vec::new(),
            still: Lengths::EMPTY,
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

    pub(super) fn compare(&self, new: &BlockPositions, old: &BlockPositions) -> Comparison {
        self.kernels.compare(new, old)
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
        (self.still, self.erased) = (Lengths::EMPTY, 0);
        self.set_moving(points);
        let (nodes, starts) = (self.nodes.len(), self.starts.len() - LANES);
        self.still = Lengths { slots: points.len(), nodes, starts };
        for slot in 0..points.len() as u32 {
            self.still_slots.insert(self.points.entity(slot), slot);
        }
    }

    /// Replaces the moving layer. It may reorder `points`, whose positions must be finite.
    pub(super) fn set_moving(&mut self, points: &mut Points) {
        let Lengths { slots, nodes, starts } = self.still;
        self.nodes.truncate(nodes);
        self.starts.resize(starts, 0);
        // In two steps, so that the unused slots are new ones.
        self.points.resize(slots + points.len());
        self.points.resize(slots + points.len() + LANES);
        if points.len() > 0 {
            self.add_nodes(points);
        }
        self.starts.extend([0; LANES]);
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
