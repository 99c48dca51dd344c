//! Chooses the grids for a layer, and sorts its points into them.
//!
//! The choice is made from a sample. It aims at a *crowding*: the number of points that the average
//! point has in its cell. If the points are in clusters, the cells are made smaller until there are as
//! many as the memory allows. If they are still crowded, the points are split in two, and each half gets
//! the same treatment.

use std::iter;

use glam::Vec3;

use super::ball::{larger, smaller};
use super::dispatch::{Kernel, dispatch};
use super::grid::{Axis, CELLS_PER_SQUARE, Grid, MOST_CELLS};
use super::lanes::LANES;
use super::{Axes, Entry, Node, Space};

const MOST_CELLS_PER_POINT: f64 = 4.0;
/// Points that are more crowded than this in the finest grid are split.
const MOST_CROWDING: f64 = 64.0;
/// Points that are all but in one place could otherwise be split hundreds of times.
const MOST_SPLITS: u32 = 24;

/// The buffers of a build.
#[derive(Default)]
pub(super) struct Scratch {
    sample: Vec<Vec3>,
    /// One coordinate of each point of the sample.
    coordinates: Vec<f32>,
    /// The cell of each point.
    cells: Vec<u32>,
    /// The sample's points in each cell. It holds only zeros between uses.
    counts: Vec<u16>,
}

/// What to do with a set of points.
enum Plan {
    Grid(Grid),
    /// Divide them into those below a coordinate and the others.
    Split {
        axis: usize,
        at: f32,
    },
}

impl Scratch {
    fn plan(&mut self, entries: &[Entry], axes: Axes, may_split: bool) -> Plan {
        if entries.len() <= 2 * LANES {
            return Plan::Grid(Grid::new([Axis::ONE_CELL; 3]));
        }
        self.take_sample(entries);
        let mut bounds = [Vec3::ZERO; 2];
        for axis in 0..axes as usize {
            [bounds[0][axis], bounds[1][axis]] = self.usual_range(axis);
        }

        // A search in three dimensions touches more rows, so there each row holds more.
        let aim = if axes == Axes::Two { 4.0 } else { 8.0 };
        let points = entries.len() as f64;
        let mut grid = grid_over(bounds, points / aim);
        let mut crowding = self.crowding(&grid, points);
        if crowding > 2.0 * aim {
            grid = grid_over(bounds, points * (crowding / (aim * aim)).min(MOST_CELLS_PER_POINT));
            crowding = self.crowding(&grid, points);
        }
        let axis = (bounds[1] - bounds[0]).max_position();
        let at = bounds[0][axis].midpoint(bounds[1][axis]);
        if may_split && crowding > MOST_CROWDING && bounds[0][axis] < at {
            Plan::Split { axis, at }
        } else {
            Plan::Grid(grid)
        }
    }

    /// Takes one point from each of some stretches of `entries`. The place in the stretch varies, or else
    /// a formation that was spawned rank by rank could give the same file every time.
    fn take_sample(&mut self, entries: &[Entry]) {
        let stretch = (entries.len().isqrt() / 3).max(1);
        let picks = (1u32..).map(|number| number.wrapping_mul(0x9e37_79b9));
        let pick = |(entries, fraction): (&[Entry], u32)| {
            entries[((u64::from(fraction) * stretch as u64) >> 32) as usize].position
        };
        self.sample.clear();
        self.sample.extend(entries.chunks_exact(stretch).zip(picks).map(pick));
    }

    /// The range of the sample's coordinates on one axis, without any few that are far from the rest.
    fn usual_range(&mut self, axis: usize) -> [f32; 2] {
        let coordinates = &mut self.coordinates;
        coordinates.clear();
        coordinates.extend(self.sample.iter().map(|point| point[axis]));
        let [least, most] = range_of(coordinates);
        let (few, last) = (coordinates.len().div_ceil(64), coordinates.len() - 1);
        let [low, high] =
            [few, last - few].map(|at| *coordinates.select_nth_unstable_by(at, f32::total_cmp).1);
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
        cells.iter().for_each(|&cell| counts[cell as usize] = 0);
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

/// The least and the greatest of some finite numbers.
#[inline(always)]
fn range_of(numbers: &[f32]) -> [f32; 2] {
    let (mut least, mut most) = ([f32::INFINITY; LANES], [f32::NEG_INFINITY; LANES]);
    let (chunks, rest) = numbers.as_chunks::<LANES>();
    for chunk in chunks {
        for lane in 0..LANES {
            least[lane] = smaller(chunk[lane], least[lane]);
            most[lane] = larger(chunk[lane], most[lane]);
        }
    }
    let least = least.iter().chain(rest).copied().fold(f32::INFINITY, smaller);
    [least, most.iter().chain(rest).copied().fold(f32::NEG_INFINITY, larger)]
}

/// Moves the entries that are below a coordinate to the front, and returns how many they are.
fn partition(entries: &mut [Entry], axis: usize, at: f32) -> usize {
    let mut below = 0;
    for index in 0..entries.len() {
        let is_below = entries[index].position[axis] < at;
        entries.swap(below, index);
        below += usize::from(is_below);
    }
    below
}

impl Space {
    /// Adds the nodes for `entries`, and puts those into the slots from `first_slot` on.
    pub(super) fn add_nodes(&mut self, entries: &mut [Entry], first_slot: usize) {
        self.add_subtree(entries, first_slot, MOST_SPLITS);
    }

    /// Returns the box around the entries.
    fn add_subtree(&mut self, entries: &mut [Entry], first_slot: usize, splits: u32) -> [Vec3; 2] {
        let index = self.nodes.len();
        self.nodes.push(Node { bounds: [Vec3::ZERO; 2], end: 0, grid: None });
        let (bounds, grid) = match self.scratch.plan(entries, self.axes, splits > 0) {
            Plan::Grid(mut grid) => {
                grid.first_cell = self.starts.len() as u32;
                (dispatch(self.axes, Fill { space: self, grid, entries, first_slot }), Some(grid))
            }
            Plan::Split { axis, at } => {
                let count = partition(entries, axis, at);
                let (below, above) = entries.split_at_mut(count);
                let below = self.add_subtree(below, first_slot, splits - 1);
                let above = self.add_subtree(above, first_slot + count, splits - 1);
                ([below[0].min(above[0]), below[1].max(above[1])], None)
            }
        };
        self.nodes[index] = Node { bounds, end: self.nodes.len(), grid };
        bounds
    }
}

/// A counting sort of entries into the cells of a new grid. It gives the box around them.
struct Fill<'a> {
    space: &'a mut Space,
    grid: Grid,
    entries: &'a [Entry],
    first_slot: usize,
}

impl Kernel for Fill<'_> {
    type Output = [Vec3; 2];

    #[inline(always)]
    fn run<const AXES: usize>(self) -> [Vec3; 2] {
        let Self { space, grid, entries, first_slot } = self;
        let Space { scratch, starts, entities, coordinates, .. } = space;
        scratch.cells.resize(entries.len(), 0);
        for (cell, entry) in iter::zip(&mut scratch.cells, entries) {
            *cell = grid.cell::<AXES>(entry.position);
        }

        starts.resize(starts.len() + grid.cell_count() + 1, 0);
        let starts = &mut starts[..];
        for &cell in &scratch.cells {
            starts[cell as usize] += 1;
        }
        // Each cell gets its end, which then goes down by one for each point that is put into it.
        let mut end = first_slot as u32;
        for start in &mut starts[grid.first_cell as usize..] {
            end += *start;
            *start = end;
        }
        let entities = &mut entities[..];
        let coordinates = coordinates.each_mut().map(Vec::as_mut_slice);
        for (&cell, entry) in iter::zip(&scratch.cells, entries) {
            starts[cell as usize] -= 1;
            let slot = starts[cell as usize] as usize;
            entities[slot] = entry.entity;
            for axis in 0..AXES {
                coordinates[axis][slot] = entry.position[axis];
            }
        }

        let mut bounds = [Vec3::ZERO; 2];
        for axis in 0..AXES {
            [bounds[0][axis], bounds[1][axis]] =
                range_of(&coordinates[axis][first_slot..][..entries.len()]);
        }
        bounds
    }
}
