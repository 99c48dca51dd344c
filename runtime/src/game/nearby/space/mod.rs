//! Points in grids, and the searches among them.
//!
//! A *grid* covers a box with cells, and lists its points cell by cell, so that the cells of one row are
//! one run of *slots*. A search takes a run from each row that it touches, and measures sixteen slots at
//! once. Most layers are one grid. One whose points are too uneven for that is split into several.
//!
//! | File | Holds |
//! |---|---|
//! | `grid.rs` | One grid: which cell a point is in, and which runs a ball touches |
//! | `build.rs` | Chooses the grids for a layer from a sample, and sorts the points into them |
//! | `ball.rs` | A centre and a radius, and what exactly is inside |
//! | `search.rs` | The searches |
//! | `lanes.rs` | The arithmetic on sixteen slots |
//! | `hits.rs` | The slots that a search has found, and their sorting by entity |
//! | `dispatch.rs` | Chooses the instruction set and the number of axes |
#![expect(clippy::inline_always, reason = "code is compiled for AVX2 only where it is inlined")]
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
mod lanes;
mod search;

use glam::Vec3;

pub(super) use hits::Hits;

use self::build::Scratch;
use self::grid::Grid;
use self::lanes::LANES;
use crate::ecs::{Entity, EntityMap};

/// How many coordinates a position has. With two, each `z` is zero and is not stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axes {
    Two = 2,
    Three = 3,
}

/// An entity at a finite position.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub(super) entity: Entity,
    pub(super) position: Vec3,
}

impl Entry {
    /// What an unused place holds. No search finds it.
    pub(super) const NONE: Self =
        Self { entity: Entity::from_bits(u64::MAX).unwrap(), position: Vec3::NAN };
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
    axes: Axes,
    /// By slot. [`LANES`] more follow the last, so that a search can read past the end of any run.
    entities: Vec<Entity>,
    /// By axis, and then by slot. They are NaN past the last slot, and `x` is where a point was erased.
    coordinates: [Vec<f32>; 3],
    /// The slots that the layers use.
    len: usize,
    /// For each grid, the first slot of each of its cells, and then the end of its last.
    starts: Vec<u32>,
    nodes: Vec<Node>,
    still: Lengths,
    still_slots: EntityMap<u32>,
    /// How many of the still layer's slots have been erased.
    erased: usize,
    scratch: Scratch,
}

impl Space {
    pub(super) fn new(axes: Axes) -> Self {
        Self {
            axes,
            entities: Vec::new(),
            coordinates: Default::default(),
            len: 0,
            starts: Vec::new(),
            nodes: Vec::new(),
            still: Lengths::default(),
            still_slots: EntityMap::default(),
            erased: 0,
            scratch: Scratch::default(),
        }
    }

    #[inline]
    pub(super) fn entity(&self, slot: u32) -> Entity {
        self.entities[slot as usize]
    }

    #[inline]
    pub(super) fn coordinate(&self, slot: u32, axis: usize) -> f32 {
        self.coordinates[axis][slot as usize]
    }

    #[inline]
    fn position(&self, slot: u32) -> Vec3 {
        let z = if self.axes == Axes::Three { self.coordinate(slot, 2) } else { 0.0 };
        Vec3::new(self.coordinate(slot, 0), self.coordinate(slot, 1), z)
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
        self.coordinates[0][slot as usize] = f32::NAN;
        self.erased += 1;
    }

    /// Replaces the still layer, and empties the moving one.
    pub(super) fn set_still(&mut self, entries: &mut [Entry]) {
        (self.still, self.erased) = (Lengths::default(), 0);
        self.set_moving(entries);
        self.still =
            Lengths { slots: self.len, nodes: self.nodes.len(), starts: self.starts.len() };
        for (slot, &entity) in (0..).zip(&self.entities[..self.len]) {
            self.still_slots.insert(entity, slot);
        }
    }

    /// Replaces the moving layer.
    pub(super) fn set_moving(&mut self, entries: &mut [Entry]) {
        let Lengths { slots, nodes, starts } = self.still;
        self.nodes.truncate(nodes);
        self.starts.truncate(starts);
        self.len = slots + entries.len();
        self.entities.resize(self.len + LANES, Entry::NONE.entity);
        for coordinates in &mut self.coordinates[..self.axes as usize] {
            coordinates.resize(self.len + LANES, f32::NAN);
            coordinates[self.len..].fill(f32::NAN);
        }
        if !entries.is_empty() {
            self.add_nodes(entries, slots);
        }
    }
}
