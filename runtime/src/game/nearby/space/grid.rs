//! One grid: the cell that a point is in, and the runs of slots that a ball touches.
//!
//! The cells at the border reach to infinity, so every point has a cell. The searches rely only on this:
//! of two coordinates, the larger is never in an earlier cell.

use std::ops::Range;

use fearless_simd::{f32x4, prelude::*};
use glam::{Vec3, Vec3A};

use super::ball::{Ball, larger, smaller};

/// How many cells along x are as long as one is high. A run costs the same however many cells it has,
/// so narrow cells only trim its ends.
pub(super) const CELLS_PER_SQUARE: f32 = 4.0;
/// The most cells along one axis. With so few, rounding moves a place by less than a hundredth of a cell.
pub(super) const MOST_CELLS: u32 = 1 << 16;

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
    /// The last cell along x, and along each other axis the last at which two rows can begin.
    last_firsts: [f32; 4],
    /// The cells along each axis.
    sizes: [u32; 3],
    /// What every [`Around`] has in its fields of these names.
    next_row: u32,
    next_layer: u32,
    widths: [f32; 4],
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
        (y[1] - y[0]) + (z[1] - z[0]) >= 16
    }
}

/// The cells around a point: its column, in the two rows along each other axis that are nearest to it.
#[derive(Clone, Copy)]
pub(super) struct Around<S: Simd> {
    /// The first of them.
    pub(super) cell: usize,
    /// What to add to a cell for that of the next row. It is zero if the grid has only one.
    pub(super) next_row: usize,
    /// The same for the next layer of rows. It is zero unless both y and z are divided.
    pub(super) next_layer: usize,
    /// How far the point is from the middle of them all along each axis, in units of cells. A point
    /// further out than the grid's outermost middle counts as being there.
    pub(super) offset: f32x4<S>,
    /// The length of a cell along each axis. It is `f32::MAX` along one that is not divided.
    pub(super) widths: f32x4<S>,
}

impl Grid {
    pub(super) fn new(axes: [Axis; 3]) -> Self {
        let vector = |field: fn(Axis) -> f32| [field(axes[0]), field(axes[1]), field(axes[2]), 0.0];
        let sizes @ [x, y, z] = axes.map(|axis| axis.last as u32 + 1);
        Self {
            origins: vector(|axis| axis.origin),
            scales: vector(|axis| axis.scale),
            lasts: vector(|axis| axis.last),
            last_firsts: [x - 1, y.saturating_sub(2), z.saturating_sub(2), 0].map(|it| it as f32),
            sizes,
            next_row: if y > 1 || z > 1 { x } else { 0 },
            next_layer: if y > 1 && z > 1 { x * y } else { 0 },
            widths: vector(|axis| axis.scale.recip().min(f32::MAX)),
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

    /// [`Axis::in_cells`] along every axis at once.
    #[inline(always)]
    fn in_cells<S: Simd>(&self, point: f32x4<S>) -> f32x4<S> {
        (point - f32x4::load_array(point.simd, self.origins))
            * f32x4::load_array(point.simd, self.scales)
    }

    /// The cells that a ball may touch. A small one touches one row or two, by chance. The span always has
    /// two, which makes a loop over the rows easy to predict.
    #[inline(always)]
    pub(super) fn span<S: Simd, const AXES: usize>(&self, simd: S, ball: &Ball) -> Span {
        let vector = |array| f32x4::load_array(simd, array);
        let centre = vector(lanes_of(ball.centre));
        let (low, high) = (self.in_cells(centre - ball.reach), self.in_cells(centre + ball.reach));
        let first = low.max(0.0).min(vector(self.last_firsts)) + ROUNDING;
        let second = first + vector([0.0, 1.0, 1.0, 0.0]);
        let last = (high + ROUNDING).max(second).min(vector(self.lasts) + ROUNDING);
        let (first, last) = (whole_numbers(first), whole_numbers(last));
        let z = if AXES == 3 { [first[2], last[2]] } else { [0, 0] };
        Span([[first[0], last[0]], [first[1], last[1]], z])
    }

    #[inline(always)]
    pub(super) fn around<S: Simd, const AXES: usize>(&self, simd: S, point: Vec3A) -> Around<S> {
        let vector = |array| f32x4::load_array(simd, array);
        let place = self.in_cells(vector(lanes_of(point))) - vector([0.0, 0.5, 0.5, 0.0]);
        let place = place.max(0.0).min(vector(self.last_firsts));
        let [x, y, z, _] = whole_numbers(place + ROUNDING);
        Around {
            cell: (self.row(y, if AXES == 3 { z } else { 0 }) + x) as usize,
            next_row: self.next_row as usize,
            next_layer: self.next_layer as usize,
            offset: place - (place + ROUNDING - ROUNDING),
            widths: vector(self.widths),
        }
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
            let (mut row, last) = (self.row(y[0], z), self.row(y[1], z));
            loop {
                visit(run(starts, row, x));
                if row == last {
                    break;
                }
                row += self.sizes[0];
            }
        }
    }

    #[inline(always)]
    pub(super) fn chords(&self, centre: Vec3A) -> Chords<'_> {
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

/// The fourth lane is not used. With z in it, nothing needs to be moved.
#[inline(always)]
fn lanes_of(point: Vec3A) -> [f32; 4] {
    [point.x, point.y, point.z, point.z]
}

/// The numbers that were added to [`ROUNDING`].
#[inline(always)]
fn whole_numbers<S: Simd>(sums: f32x4<S>) -> [u32; 4] {
    (sums.to_bits() - ROUNDING.to_bits()).to_array()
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
