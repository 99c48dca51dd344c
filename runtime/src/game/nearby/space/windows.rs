//! The slots with which a search for the nearest point begins, and how near any other slot can be.
//!
//! A *window* is the [`LANES`] slots around the centre's column, in one row. There is one in each of the
//! two rows that are nearest to the centre, or in four if the grid is divided along both y and z.
//!
//! The gap from the centre to the cells that the windows leave out does not depend on what the windows
//! hold. So the processor works it out while it is still measuring them.

use fearless_simd::{f32x4, f32x16, prelude::*, u32x16};
use glam::Vec3A;

use super::ball::smaller;
use super::grid::{Around, Grid};
use super::target::{LANE_NUMBERS, LANES, Target};

/// A window reads the `starts` of [`LANES`] columns. The centre's own is in this lane.
const OWN: usize = LANES / 2 - 1;
/// How many cells the first and the last of those columns begin from the middle of the centre's own.
const HALF_WIDTH: f32 = OWN as f32 + 0.5;
/// More than rounding can add to a gap, in units of cells. It rests on [`super::grid::MOST_CELLS`].
const SLACK: f32 = 1.0 / 32.0;

/// The windows of one grid. Each gap is kept as the bits of its square, like a slot's distance.
pub(super) struct Windows<S: Simd> {
    around: Around<S>,
    /// For the start of each column, the gap to the cell that has this start as its far edge.
    column_gaps: u32x16<S>,
    /// No slot outside the windows is nearer than the least of these, once every window has been taken.
    pub(super) gaps: u32x16<S>,
}

impl<S: Simd> Windows<S> {
    #[inline(always)]
    pub(super) fn new<const AXES: usize>(
        Target(simd): Target<S, AXES>,
        grid: &Grid,
        centre: Vec3A,
    ) -> Self {
        let around = grid.around::<S, AXES>(simd, centre);
        let Around { offset, widths, .. } = around;

        // The gap to the other rows, and to the columns whose starts are not read.
        let edges = f32x4::load_array(simd, [HALF_WIDTH, 1.0, 1.0, 0.0]) - SLACK;
        let gaps = (edges - offset.abs()) * widths;
        let gap = smaller(gaps[0], if AXES == 3 { smaller(gaps[1], gaps[2]) } else { gaps[1] });

        let columns = u32x16::load_array(simd, LANE_NUMBERS).to_float::<f32x16<S>>() - HALF_WIDTH;
        let column_gaps = ((columns - offset[0]).abs() - (1.0 + SLACK)).max(0.0) * widths[0];
        Self {
            around,
            column_gaps: (column_gaps * column_gaps).to_bits(),
            gaps: u32x16::splat(simd, (gap * gap).to_bits()),
        }
    }

    /// Visits the first slots of two windows at a time.
    #[inline(always)]
    pub(super) fn for_each_pair<const AXES: usize>(
        &mut self,
        starts: &[u32],
        mut visit: impl FnMut([usize; 2]),
    ) {
        let Around { cell, next_row, next_layer, .. } = self.around;
        for cell in [cell, cell + next_layer] {
            visit([self.take(starts, cell), self.take(starts, cell + next_row)]);
            if AXES == 2 || next_layer == 0 {
                break;
            }
        }
    }

    /// Returns the first slot of the window around a cell, and notes the gaps to the cells that it cuts off.
    /// Past the end of the row it reads the starts of other cells, which can only make a gap too small.
    #[inline(always)]
    fn take(&mut self, starts: &[u32], cell: usize) -> usize {
        let starts = &starts[cell - OWN..][..LANES];
        let middle = (starts[OWN] as usize).midpoint(starts[OWN + 1] as usize);
        let first = middle.saturating_sub(LANES / 2);
        // A start before the window wraps round, and so counts as past its end.
        let is_outside =
            (u32x16::from_slice(self.gaps.simd, starts) - first as u32).simd_gt(LANES as u32);
        self.gaps = is_outside.select(self.gaps.min(self.column_gaps), self.gaps);
        first
    }
}
