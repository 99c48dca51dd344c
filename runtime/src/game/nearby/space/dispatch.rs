//! Chooses the [`Target`] for this processor and a number of axes.

use std::ops::Range;

use fearless_simd::{Level, Simd};
use glam::Vec3;

use super::ball::Ball;
use super::grid::Grid;
use super::hits::List;
use super::points::{BlockPositions, Comparison, Points};
use super::target::{Target, vectorized};
use super::{Axes, Space};

/// The ways into the code of a [`Target`]. Each is the method of the same name.
pub(super) trait Kernels: Sync {
    fn compare(&self, new: &BlockPositions, old: &BlockPositions) -> Comparison;
    fn fill(&self, space: &mut Space, grid: &Grid, from: &Points, part: Range<usize>) -> [Vec3; 2];
    fn nearest(&self, space: &Space, ball: &Ball) -> Option<u32>;
    fn list_by_entity(&self, space: &Space, ball: &Ball, list: &mut List);
    fn list_squares(&self, space: &Space, ball: &Ball, least: u32, list: &mut List);
}

pub(super) fn kernels(level: Level, axes: Axes) -> &'static dyn Kernels {
    // A target has no size, so these boxes take no memory.
    fearless_simd::dispatch!(level, simd => match axes {
        Axes::Two => Box::leak(Box::new(Target::<_, 2>(simd))) as &dyn Kernels,
        Axes::Three => Box::leak(Box::new(Target::<_, 3>(simd))),
    })
}

impl<S: Simd, const AXES: usize> Kernels for Target<S, AXES> {
    fn compare(&self, new: &BlockPositions, old: &BlockPositions) -> Comparison {
        let target = *self;
        vectorized!(target => target.compare(new, old))
    }

    fn fill(&self, space: &mut Space, grid: &Grid, from: &Points, part: Range<usize>) -> [Vec3; 2] {
        let target = *self;
        vectorized!(target => target.fill(space, grid, from, part))
    }

    fn nearest(&self, space: &Space, ball: &Ball) -> Option<u32> {
        let target = *self;
        vectorized!(target => target.nearest(space, ball))
    }

    fn list_by_entity(&self, space: &Space, ball: &Ball, list: &mut List) {
        let target = *self;
        vectorized!(target => target.list_by_entity(space, ball, list));
    }

    fn list_squares(&self, space: &Space, ball: &Ball, least: u32, list: &mut List) {
        let target = *self;
        vectorized!(target => target.list_squares(space, ball, least, list));
    }
}
