//! One grid: the cell that a point is in, and the runs of slots that a ball touches.
//!
//! The cells at the border reach to infinity, so every point has a cell. The searches rely only on this:
//! of two coordinates, the larger is never in an earlier cell.

use std::ops::Range;

use fearless_simd::{f32x4, prelude::*};
use glam::Vec3;

use super::ball::{Ball, larger, smaller};

/// How many cells along x are as long as one is high. A run costs the same however many cells it has,
/// so narrow cells only trim its ends.
pub(super) const CELLS_PER_SQUARE: f32 = 4.0;
/// The most cells along one axis.
pub(super) const MOST_CELLS: u32 = 1 << 20;

/// In a sum with this, a float is rounded to a whole number, which is then in the sum's low bits.
const ROUNDING: f32 = (1 << 23) as f32;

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
    /// The fields of the three [`Axis`], each as a vector.
    origins: [f32; 4],
    scales: [f32; 4],
    lasts: [f32; 4],
    /// The cells along each axis.
    sizes: [u32; 3],
    /// Where its cells begin in the space's `starts`.
    pub(super) first_cell: u32,
}

/// A box of a grid's cells: the first and the last along each axis.
#[derive(Clone, Copy)]
pub(super) struct Span([[u32; 2]; 3]);

impl Span {
    /// Whether it has so many rows that it pays to leave out the corners of the box.
    #[inline(always)]
    pub(super) fn is_wide(self) -> bool {
        let [_, y, z] = self.0;
        (y[1] - y[0]) + (z[1] - z[0]) >= 6
    }

    /// A small ball touches one row or two, by chance. Always taking two makes a loop over the rows easy
    /// to predict.
    #[inline(always)]
    pub(super) fn at_least_two_rows<const AXES: usize>(mut self, grid: &Grid) -> Self {
        for axis in 1..AXES {
            let [first, last] = self.0[axis];
            let last = last.max(first + 1).min(grid.sizes[axis] - 1);
            self.0[axis] = [first.min(last.saturating_sub(1)), last];
        }
        self
    }

    #[inline(always)]
    pub(super) fn has_rows_of(self, other: Self) -> bool {
        let has =
            |[first, last]: [u32; 2], other: [u32; 2]| (first <= other[0]) & (other[1] <= last);
        has(self.0[1], other.0[1]) & has(self.0[2], other.0[2])
    }

    #[inline(always)]
    pub(super) fn with_columns_of(self, other: Self) -> Self {
        Self([other.0[0], self.0[1], self.0[2]])
    }
}

impl Grid {
    pub(super) fn new(axes: [Axis; 3]) -> Self {
        let vector = |field: fn(Axis) -> f32| [field(axes[0]), field(axes[1]), field(axes[2]), 0.0];
        Self {
            origins: vector(|axis| axis.origin),
            scales: vector(|axis| axis.scale),
            lasts: vector(|axis| axis.last),
            sizes: axes.map(|axis| axis.last as u32 + 1),
            first_cell: 0,
        }
    }

    #[inline(always)]
    fn axis(&self, axis: usize) -> Axis {
        Axis { origin: self.origins[axis], scale: self.scales[axis], last: self.lasts[axis] }
    }

    pub(super) fn cell_count(&self) -> usize {
        self.sizes.iter().map(|&size| size as usize).product()
    }

    /// The height of a row, or what it would be if there were several. `None` for a grid of one cell.
    pub(super) fn spacing(&self) -> Option<f32> {
        let [x, y, z, _] = self.scales;
        let scale = (x / CELLS_PER_SQUARE).max(y).max(z);
        (scale > 0.0).then(|| scale.recip())
    }

    #[inline(always)]
    fn row(&self, y: u32, z: u32) -> u32 {
        self.first_cell + (z * self.sizes[1] + y) * self.sizes[0]
    }

    #[inline(always)]
    pub(super) fn cell<const AXES: usize>(&self, point: Vec3) -> u32 {
        let z = if AXES == 3 { self.axis(2).cell(point.z) } else { 0 };
        self.row(self.axis(1).cell(point.y), z) + self.axis(0).cell(point.x)
    }

    /// [`Axis::cell`] along every axis at once, for a finite point that is first moved by `cells`.
    #[inline(always)]
    fn cells<S: Simd>(&self, point: f32x4<S>, cells: Option<[f32; 4]>) -> [u32; 4] {
        let (simd, from_origin) = (point.simd, point - f32x4::load_array(point.simd, self.origins));
        let mut in_cells = from_origin * f32x4::load_array(simd, self.scales);
        if let Some(cells) = cells {
            in_cells += f32x4::load_array(simd, cells);
        }
        let inside = in_cells.max(0.0).min(f32x4::load_array(simd, self.lasts));
        ((inside + ROUNDING).to_bits() - ROUNDING.to_bits()).to_array()
    }

    #[inline(always)]
    pub(super) fn span<S: Simd, const AXES: usize>(&self, simd: S, ball: &Ball) -> Span {
        let centre = f32x4::load_array(simd, [ball.centre.x, ball.centre.y, ball.centre.z, 0.0]);
        let first = self.cells(centre - ball.reach, None);
        let last = self.cells(centre + ball.reach, None);
        let z = if AXES == 3 { [first[2], last[2]] } else { [0, 0] };
        Span([[first[0], last[0]], [first[1], last[1]], z])
    }

    /// The column of a point, in the two rows along each other axis that are nearest to it.
    #[inline(always)]
    pub(super) fn around<S: Simd, const AXES: usize>(&self, simd: S, point: Vec3) -> Span {
        let point = f32x4::load_array(simd, [point.x, point.y, point.z, 0.0]);
        let first = self.cells(point, Some([0.0, -0.5, -0.5, 0.0]));
        let mut span = [[first[0]; 2], [0; 2], [0; 2]];
        for axis in 1..AXES {
            span[axis] = [first[axis], (first[axis] + 1).min(self.sizes[axis] - 1)];
        }
        Span(span)
    }

    /// The run of a row at a corner of a span. The corner's two bits choose the last y, and the last z.
    #[inline(always)]
    pub(super) fn corner_run(&self, span: Span, corner: usize, starts: &[u32]) -> Range<usize> {
        let [x, y, z] = span.0;
        run(starts, self.row(y[corner % 2], z[corner / 2]), x)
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

    #[inline(always)]
    pub(super) fn chords(&self, centre: Vec3) -> Chords<'_> {
        let mut layers = Outwards::new(self.axis(2), centre.z);
        let layer = layers.next(0.0).expect("the centre's own has no gap");
        Chords { grid: self, layers, layer, rows: Outwards::new(self.axis(1), centre.y) }
    }
}

/// The run that a ball itself touches in each row, where a [`Span`] has those of the box around it. The
/// rows go outwards from the centre, so that a ball which shrinks on the way does so early.
pub(super) struct Chords<'a> {
    grid: &'a Grid,
    /// Along z.
    layers: Outwards,
    /// The present one, and its gap from the centre.
    layer: (u32, f32),
    /// Along y, in the present layer.
    rows: Outwards,
}

impl Chords<'_> {
    #[inline(always)]
    pub(super) fn next(&mut self, ball: &Ball, starts: &[u32]) -> Option<Range<usize>> {
        let (columns, rows) = (self.grid.axis(0), self.grid.axis(1));
        loop {
            let Some((y, gap)) = self.rows.next(ball.reach) else {
                self.layer = self.layers.next(ball.reach)?;
                self.rows = Outwards::new(rows, ball.centre.y);
                continue;
            };
            if let Some(half_chord) = ball.half_chord([gap, self.layer.1]) {
                let row = self.grid.row(y, self.layer.0);
                return Some(run(starts, row, columns.span(ball.centre.x, half_chord)));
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
