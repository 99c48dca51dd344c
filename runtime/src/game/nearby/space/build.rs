//! Builds the grids of a layer, and sorts its points into them.

use std::iter;
use std::ops::Range;

use fearless_simd::{f32x16, prelude::*, u32x16};
use glam::Vec3;

use super::grid::Grid;
use super::plan::Plan;
use super::points::Points;
use super::target::{LANES, Target};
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
                (self.kernels.fill(self, &grid, points, part), Some(grid))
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

impl<S: Simd, const AXES: usize> Target<S, AXES> {
    /// A counting sort of a part of some points into the cells of a new grid. Returns the box around them.
    #[inline(always)]
    pub(super) fn fill(
        self,
        space: &mut Space,
        grid: &Grid,
        points: &Points,
        part: Range<usize>,
    ) -> [Vec3; 2] {
        let along = |axis: usize| &points.coordinates[axis.min(AXES - 1)][part.clone()];
        space.cells.resize(part.len(), 0);
        let positions = iter::zip(along(0), along(1)).zip(along(2));
        for (cell, ((&x, &y), &z)) in iter::zip(&mut space.cells, positions) {
            *cell = grid.cell::<AXES>(Vec3::new(x, y, z));
        }

        let end = space.starts.len() + grid.cell_count() + 1;
        space.starts.resize(end + LANES, 0);
        count(&space.cells, &mut space.starts);
        self.add_up(
            &mut space.starts[grid.first_cell as usize..],
            (space.still.slots + part.start) as u32,
        );
        space.starts.truncate(end);
        space.place(points, part.clone());

        let mut bounds = [Vec3::ZERO; 2];
        for axis in 0..AXES {
            [bounds[0][axis], bounds[1][axis]] = self.range_of(along(axis));
        }
        bounds
    }

    /// Adds to each number `first` and all the numbers before it. It leaves out a last, partial vector.
    #[inline(always)]
    fn add_up(self, numbers: &mut [u32], first: u32) {
        let mut before = u32x16::splat(self.0, first);
        for chunk in numbers.as_chunks_mut::<LANES>().0 {
            let mut sums = u32x16::load_array(self.0, *chunk);
            sums += sums.shift_elements_right::<1>(0);
            sums += sums.shift_elements_right::<2>(0);
            sums += sums.shift_elements_right::<4>(0);
            sums += sums.shift_elements_right::<8>(0);
            (sums + before).store_array(chunk);
            before += sums[LANES - 1];
        }
    }

    /// The least and the greatest of some finite numbers.
    #[inline(always)]
    fn range_of(self, numbers: &[f32]) -> [f32; 2] {
        let (chunks, rest) = numbers.as_chunks::<LANES>();
        let mut padded = [numbers[0]; LANES];
        padded[..rest.len()].copy_from_slice(rest);
        let [mut least, mut most] = [f32x16::load_array(self.0, padded); 2];
        for &chunk in chunks {
            let chunk = f32x16::load_array(self.0, chunk);
            (least, most) = (least.min(chunk), most.max(chunk));
        }
        [least.reduce_min(), most.reduce_max()]
    }
}

/// Kept out of the vector code, like [`Space::place`], since vectors only slow its scattered writes.
#[inline(never)]
fn count(cells: &[u32], counts: &mut [u32]) {
    for &cell in cells {
        counts[cell as usize] += 1;
    }
}

impl Space {
    /// Copies each point to a slot of the cell that `cells` names. `starts` has the end of each cell, which
    /// goes down by one for each point that is given a slot in it.
    #[inline(never)]
    fn place(&mut self, points: &Points, part: Range<usize>) {
        fn scatter<T: Copy>(from: &[T], slots: &[u32], to: &mut [T]) {
            iter::zip(from, slots).for_each(|(&value, &slot)| to[slot as usize] = value);
        }

        let (starts, cells) = (&mut self.starts[..], &mut self.cells[..]);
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
