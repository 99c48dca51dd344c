//! Builds the grids of a layer, and sorts its points into them.

use std::iter;
use std::ops::Range;

use fearless_simd::Simd;
use glam::Vec3;

use super::dispatch::{Kernel, dispatch};
use super::grid::Grid;
use super::plan::{Plan, range_of};
use super::points::Points;
use super::{Node, Space};

/// Points that are all but in one place could otherwise be split hundreds of times.
const MOST_SPLITS: u32 = 24;

impl Space {
    /// Adds the nodes for `points`, and puts those into the slots after the still layer's.
    pub(super) fn add_nodes(&mut self, points: &mut Points) {
        self.add_subtree(points, 0..points.len(), MOST_SPLITS);
    }

    /// Returns the box around that part of the points.
    fn add_subtree(&mut self, points: &mut Points, part: Range<usize>, splits: u32) -> [Vec3; 2] {
        let index = self.nodes.len();
        self.nodes.push(Node { bounds: [Vec3::ZERO; 2], end: 0, grid: None });
        let (bounds, grid) = match self.planner.plan(points, part.clone(), splits > 0) {
            Plan::Grid(mut grid) => {
                grid.first_cell = self.starts.len() as u32;
                (
                    dispatch(points.level, points.axes, Fill { space: self, grid, points, part }),
                    Some(grid),
                )
            }
            Plan::Split { axis, at } => {
                let middle = partition(points, part.clone(), axis, at);
                let below = self.add_subtree(points, part.start..middle, splits - 1);
                let above = self.add_subtree(points, middle..part.end, splits - 1);
                ([below[0].min(above[0]), below[1].max(above[1])], None)
            }
        };
        self.nodes[index] = Node { bounds, end: self.nodes.len(), grid };
        bounds
    }
}

/// Moves the points that are below a coordinate to the front of a part, and returns where they end.
fn partition(points: &mut Points, part: Range<usize>, axis: usize, at: f32) -> usize {
    let mut end = part.start;
    for slot in part {
        let is_below = points.coordinates[axis][slot] < at;
        points.swap(end, slot);
        end += usize::from(is_below);
    }
    end
}

/// A counting sort of a part of some points into the cells of a new grid. It gives the box around them.
struct Fill<'a> {
    space: &'a mut Space,
    grid: Grid,
    points: &'a Points,
    part: Range<usize>,
}

impl Kernel for Fill<'_> {
    type Output = [Vec3; 2];

    #[inline(always)]
    fn run<S: Simd, const AXES: usize>(self, _: S) -> [Vec3; 2] {
        let Self { space, grid, points, part } = self;
        let along = |axis: usize| &points.coordinates[axis.min(AXES - 1)][part.clone()];
        space.cells.resize(part.len(), 0);
        let positions = iter::zip(along(0), along(1)).zip(along(2));
        for (cell, ((&x, &y), &z)) in iter::zip(&mut space.cells, positions) {
            *cell = grid.cell::<AXES>(Vec3::new(x, y, z));
        }
        space.place(&grid, points, part.clone());

        let mut bounds = [Vec3::ZERO; 2];
        for axis in 0..AXES {
            [bounds[0][axis], bounds[1][axis]] = range_of(along(axis));
        }
        bounds
    }
}

impl Space {
    /// Adds the grid's cells to `starts`, and copies each point to a slot of the cell that `cells` names.
    #[inline(never)]
    fn place(&mut self, grid: &Grid, points: &Points, part: Range<usize>) {
        fn scatter<T: Copy>(from: &[T], slots: &[u32], to: &mut [T]) {
            iter::zip(from, slots).for_each(|(&value, &slot)| to[slot as usize] = value);
        }

        self.starts.resize(self.starts.len() + grid.cell_count() + 1, 0);
        let (starts, cells) = (&mut self.starts[..], &mut self.cells[..]);
        for &cell in &*cells {
            starts[cell as usize] += 1;
        }
        // Each cell gets its end, which then goes down by one for each point that is given a slot in it.
        let mut end = (self.still.slots + part.start) as u32;
        for start in &mut starts[grid.first_cell as usize..] {
            end += *start;
            *start = end;
        }
        for cell in &mut *cells {
            let start = &mut starts[*cell as usize];
            *start -= 1;
            *cell = *start;
        }

        // One array at a time, so that the one being written stays in the cache.
        let (slots, to) = (&*cells, &mut self.points);
        scatter(&points.indexes[part.clone()], slots, &mut to.indexes);
        scatter(&points.generations[part.clone()], slots, &mut to.generations);
        for axis in 0..points.axes as usize {
            scatter(&points.coordinates[axis][part.clone()], slots, &mut to.coordinates[axis]);
        }
    }
}
