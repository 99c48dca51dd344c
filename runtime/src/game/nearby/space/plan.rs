//! Chooses a grid for some points, or else where to split them.
//!
//! The choice is made from a sample. It aims at a *crowding*: the number of points that the average
//! point has in its cell. If the points are in clusters, the cells are made smaller until there are as
//! many as the memory allows. If they are still crowded, the points are split in two, and each half gets
//! the same treatment.

use std::ops::Range;

use glam::Vec3;

use super::ball::{larger, smaller};
use super::grid::{Axis, CELLS_PER_SQUARE, Grid, MOST_CELLS};
use super::points::Points;
use super::target::LANES;

/// The crowding to aim at. With it, the run that a small ball touches in a row fits into one vector.
const AIM: f64 = 1.8;
const MOST_CELLS_PER_POINT: f64 = 10.0;
/// Points that are more crowded than this in the finest grid are split.
const MOST_CROWDING: f64 = 64.0;

/// It has only buffers.
#[derive(Default)]
pub(super) struct Planner {
    sample: Vec<Vec3>,
    /// One coordinate of each point of the sample.
    coordinates: Vec<f32>,
    /// The cell of each point of the sample.
    cells: Vec<u32>,
    /// The sample's points in each cell. It holds only zeros between uses.
    counts: Vec<u16>,
}

/// What to do with a set of points.
pub(super) enum Plan {
    Grid(Grid),
    /// Divide them into those below a coordinate and the others.
    Split {
        axis: usize,
        at: f32,
    },
}

impl Planner {
    pub(super) fn plan(&mut self, points: &Points, slots: Range<usize>, may_split: bool) -> Plan {
        if slots.len() <= LANES {
            return Plan::Grid(Grid::new([Axis::ONE_CELL; 3]));
        }
        let count = slots.len() as f64;
        self.take_sample(points, slots);
        let mut bounds = [Vec3::ZERO; 2];
        for axis in 0..points.axes as usize {
            [bounds[0][axis], bounds[1][axis]] = self.usual_range(axis);
        }

        let mut grid = grid_over(bounds, count / AIM);
        let mut crowding = self.crowding(&grid, count);
        if crowding > 1.5 * AIM {
            grid = grid_over(bounds, count * (crowding / (AIM * AIM)).min(MOST_CELLS_PER_POINT));
            crowding = self.crowding(&grid, count);
        }
        let axis = (bounds[1] - bounds[0]).max_position();
        let at = bounds[0][axis].midpoint(bounds[1][axis]);
        if may_split && crowding > MOST_CROWDING && bounds[0][axis] < at {
            Plan::Split { axis, at }
        } else {
            Plan::Grid(grid)
        }
    }

    /// Takes one point from each of some stretches of `slots`. The place in the stretch varies, or else
    /// a formation that was spawned rank by rank could give the same file every time.
    fn take_sample(&mut self, points: &Points, slots: Range<usize>) {
        let stretch = (slots.len().isqrt() / 3).max(1);
        let pick = |number: usize| {
            let fraction = u64::from((number as u32).wrapping_mul(0x9e37_79b9));
            let offset = ((fraction * stretch as u64) >> 32) as usize;
            points.position((slots.start + number * stretch + offset) as u32)
        };
        self.sample.clear();
        self.sample.extend((0..slots.len() / stretch).map(pick));
    }

    /// The range of the sample's coordinates on one axis, without any few that are far from the rest.
    fn usual_range(&mut self, axis: usize) -> [f32; 2] {
        let coordinates = &mut self.coordinates;
        coordinates.clear();
        coordinates.extend(self.sample.iter().map(|point| point[axis]));
        let least = coordinates.iter().copied().fold(f32::INFINITY, smaller);
        let most = coordinates.iter().copied().fold(f32::NEG_INFINITY, larger);
        let few = coordinates.len().div_ceil(64);
        let [low, high] = [few, coordinates.len() - 1 - few]
            .map(|at| *coordinates.select_nth_unstable_by(at, f32::total_cmp).1);
        let margin = (high - low) / 4.0;
        [least.max(low - margin), most.min(high + margin)]
    }

    /// Estimates it from the pairs of the sample's points that share a cell.
    fn crowding(&mut self, grid: &Grid, points: f64) -> f64 {
        let Self { sample, cells, counts, .. } = self;
        counts.resize(counts.len().max(grid.cell_count()), 0);
        cells.clear();
        cells.extend(sample.iter().map(|&point| grid.cell::<3>(point)));
        let mut pairs = 0;
        for &cell in &*cells {
            let count = &mut counts[cell as usize];
            pairs += u64::from(*count);
            *count = count.saturating_add(1);
        }
        for &cell in &*cells {
            counts[cell as usize] = 0;
        }
        let all_pairs = sample.len() as f64 * (sample.len() - 1) as f64 / 2.0;
        pairs as f64 / all_pairs * points
    }
}

/// A grid of about `cells` over a box. An axis along which the box is thin gets one cell.
fn grid_over([low, high]: [Vec3; 2], cells: f64) -> Grid {
    let mut extents = (high.as_dvec3() - low.as_dvec3()).to_array();
    extents[0] *= f64::from(CELLS_PER_SQUARE);
    let mut sorted = extents;
    sorted.sort_unstable_by(f64::total_cmp);
    let [short, middle, long] = sorted;
    // The side that gives so many cells if one, two or all three of the axes are divided.
    let line = long / cells;
    let side = line.max((line * middle).sqrt()).max(libm::cbrt(line * middle * short));
    Grid::new([0, 1, 2].map(|axis| {
        let cells = ((extents[axis] / side + 0.5) as u32).clamp(1, MOST_CELLS);
        Axis::new(low[axis], high[axis], cells)
    }))
}
