//! One grid: the cell that a point is in, and the runs of slots that a ball touches.
//!
//! The cells at the border reach to infinity, so every point has a cell. The searches rely only on this:
//! of two coordinates, the larger is never in an earlier cell.

use std::ops::Range;

use glam::Vec3;

use super::ball::{Ball, larger, smaller};

/// How many cells along x are as long as one is high. A run costs the same however many cells it has,
/// so narrow cells only trim its ends.
pub(super) const CELLS_PER_SQUARE: f32 = 4.0;
/// The most cells along one axis.
pub(super) const MOST_CELLS: u32 = 1 << 20;

/// Where the cells are along one axis.
#[derive(Clone, Copy)]
pub(super) struct Axis {
    /// The middle of the first cell.
    origin: f32,
    /// Cells per unit of length.
    scale: f32,
    /// The number of the last cell.
    last: f32,
}

impl Axis {
    pub(super) const ONE_CELL: Self = Self { origin: 0.0, scale: 0.0, last: 0.0 };

    /// Divides the stretch from `low` to `high` into `cells`.
    pub(super) fn new(low: f32, high: f32, cells: u32) -> Self {
        let width = (f64::from(high) - f64::from(low)) / f64::from(cells);
        let (origin, scale) = ((f64::from(low) + width / 2.0) as f32, width.recip() as f32);
        let is_divided = cells > 1 && scale.is_normal();
        if is_divided { Self { origin, scale, last: (cells - 1) as f32 } } else { Self::ONE_CELL }
    }

    /// A coordinate in units of cells. Each cell is around its own number.
    #[inline(always)]
    fn in_cells(self, coordinate: f32) -> f32 {
        (coordinate - self.origin) * self.scale
    }

    #[inline(always)]
    fn cell(self, coordinate: f32) -> u32 {
        /// In a sum with this, a float is rounded to a whole number, which is then in its low bits.
        const ROUNDING: f32 = (1 << 23) as f32;
        let inside = smaller(larger(self.in_cells(coordinate), 0.0), self.last);
        (inside + ROUNDING).to_bits() - ROUNDING.to_bits()
    }

    /// The first and the last cell within `reach` of a coordinate.
    #[inline(always)]
    fn span(self, coordinate: f32, reach: f32) -> [u32; 2] {
        [self.cell(coordinate - reach), self.cell(coordinate + reach)]
    }

    /// No point in `cell` is nearer to `coordinate` than this.
    #[inline(always)]
    fn gap(self, coordinate: f32, cell: u32) -> f32 {
        if cell == self.cell(coordinate) {
            return 0.0;
        }
        let (from, to) = (self.in_cells(coordinate), cell as f32);
        let rounding = (from.abs() + to + 1.0) * 1e-6;
        larger(((from - to).abs() - 0.5 - rounding) / self.scale, 0.0)
    }
}

/// Cells in rows along x. The rows are in the order of z, and then of y.
#[derive(Clone, Copy)]
pub(super) struct Grid {
    axes: [Axis; 3],
    /// The cells along each axis.
    sizes: [u32; 3],
    /// Where its cells begin in the space's `starts`.
    pub(super) first_cell: u32,
}

/// The cells of a grid that the box around a ball touches: the first and the last along each axis.
#[derive(Clone, Copy)]
pub(super) struct Span([[u32; 2]; 3]);

impl Span {
    /// Whether it has so many rows that it pays to leave out the corners of the box.
    #[inline(always)]
    pub(super) fn is_wide(self) -> bool {
        let [_, y, z] = self.0;
        (y[1] - y[0]) + (z[1] - z[0]) >= 6
    }
}

impl Grid {
    pub(super) fn new(axes: [Axis; 3]) -> Self {
        Self { axes, sizes: axes.map(|axis| axis.last as u32 + 1), first_cell: 0 }
    }

    pub(super) fn cell_count(&self) -> usize {
        self.sizes.iter().map(|&size| size as usize).product()
    }

    /// The height of a row, or what it would be if there were several. `None` for a grid of one cell.
    pub(super) fn spacing(&self) -> Option<f32> {
        let [x, y, z] = self.axes.map(|axis| axis.scale);
        let scale = (x / CELLS_PER_SQUARE).max(y).max(z);
        (scale > 0.0).then(|| scale.recip())
    }

    #[inline(always)]
    fn row(&self, y: u32, z: u32) -> u32 {
        self.first_cell + (z * self.sizes[1] + y) * self.sizes[0]
    }

    #[inline(always)]
    pub(super) fn cell<const AXES: usize>(&self, point: Vec3) -> u32 {
        let [x, y, z] = self.axes;
        self.row(y.cell(point.y), if AXES == 3 { z.cell(point.z) } else { 0 }) + x.cell(point.x)
    }

    #[inline(always)]
    pub(super) fn span<const AXES: usize>(&self, ball: &Ball) -> Span {
        let ([x, y, z], Ball { centre, reach, .. }) = (self.axes, *ball);
        let z = if AXES == 3 { z.span(centre.z, reach) } else { [0, 0] };
        Span([x.span(centre.x, reach), y.span(centre.y, reach), z])
    }

    /// Visits the run of each row of a span.
    #[inline(always)]
    pub(super) fn for_each_run(
        &self,
        Span([x, y, z]): Span,
        starts: &[u32],
        mut visit: impl FnMut(Range<usize>),
    ) {
        for z in z[0]..z[1] + 1 {
            for y in y[0]..y[1] + 1 {
                visit(run(starts, self.row(y, z), x));
            }
        }
    }

    /// Visits, in each row, the run that the ball itself touches, if that has any slot. `visit` may
    /// shrink the ball. The rows go outwards from the centre, so that it shrinks early.
    #[inline(always)]
    pub(super) fn for_each_chord<const AXES: usize>(
        &self,
        ball: &mut Ball,
        starts: &[u32],
        mut visit: impl FnMut(&mut Ball, Range<usize>),
    ) {
        let centre = ball.centre;
        let mut layers = Outwards::new(self.axes[2], centre.z);
        while let Some((z, z_gap)) = layers.next(ball.reach) {
            let mut rows = Outwards::new(self.axes[1], centre.y);
            while let Some((y, y_gap)) = rows.next(ball.reach) {
                let Some(half_chord) = ball.half_chord([y_gap, z_gap]) else { continue };
                let slots = run(starts, self.row(y, z), self.axes[0].span(centre.x, half_chord));
                if !slots.is_empty() {
                    visit(ball, slots);
                }
            }
        }
    }
}

#[inline(always)]
fn run(starts: &[u32], row: u32, [first, last]: [u32; 2]) -> Range<usize> {
    starts[(row + first) as usize] as usize..starts[(row + last) as usize + 1] as usize
}

/// The cells of an axis, from that of a coordinate outwards, on each side in turn.
struct Outwards {
    axis: Axis,
    coordinate: f32,
    /// The cells that are left below the coordinate, and those at it or above.
    sides: [Range<u32>; 2],
    goes_up: bool,
}

impl Outwards {
    #[inline(always)]
    fn new(axis: Axis, coordinate: f32) -> Self {
        let own = axis.cell(coordinate);
        Self { axis, coordinate, sides: [0..own, own..axis.last as u32 + 1], goes_up: false }
    }

    /// The next cell with its gap from the coordinate. A side ends at its first cell beyond `reach`.
    #[inline(always)]
    fn next(&mut self, reach: f32) -> Option<(u32, f32)> {
        loop {
            let [below, above] = &mut self.sides;
            self.goes_up = below.start == below.end || (!self.goes_up && above.start < above.end);
            let cell = if self.goes_up { above.next() } else { below.next_back() }?;
            let gap = self.axis.gap(self.coordinate, cell);
            if gap <= reach {
                return Some((cell, gap));
            }
            *(if self.goes_up { above } else { below }) = 0..0;
        }
    }
}
