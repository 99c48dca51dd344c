//! The grid that games write by hand: a counting sort by cell, over a map whose size is known.
#![expect(
    clippy::cast_possible_truncation,
    clippy::cast_sign_loss,
    reason = "a cast finds the cell, and gives 0 for a place before the map's edge"
)]

use tickwork::glam::Vec2;

use crate::peers::Index;

pub struct Grid {
    cells_per_unit: f32,
    /// The cells along one side.
    side: u32,
    /// Where each cell's points begin, and then where those of the last cell end.
    starts: Vec<u32>,
    points: Vec<Vec2>,
}

impl Grid {
    pub fn new(map_size: f32, cell: f32) -> Self {
        let side = (map_size / cell) as u32 + 1;
        let starts = vec![0; (side * side + 1) as usize];
        Self { cells_per_unit: cell.recip(), side, starts, points: Vec::new() }
    }

    #[inline]
    fn along(&self, coordinate: f32) -> u32 {
        ((coordinate * self.cells_per_unit) as u32).min(self.side - 1)
    }

    #[inline]
    fn cell(&self, point: Vec2) -> usize {
        (self.along(point.y) * self.side + self.along(point.x)) as usize
    }

    /// For each row, the points of the cells that the circle could touch.
    #[inline]
    fn rows(&self, centre: Vec2, radius: f32) -> impl Iterator<Item = &[Vec2]> {
        let (left, right) = (self.along(centre.x - radius), self.along(centre.x + radius));
        let (top, end) = (self.along(centre.y - radius), self.along(centre.y + radius) + 1);
        (top..end).map(move |row| {
            let start = |column| self.starts[(row * self.side + column) as usize] as usize;
            &self.points[start(left)..start(right + 1)]
        })
    }
}

impl Index for Grid {
    fn fill(&mut self, points: &[Vec2]) {
        self.starts.fill(0);
        for &point in points {
            let cell = self.cell(point);
            self.starts[cell] += 1;
        }
        let mut end = 0;
        for start in &mut self.starts {
            end += *start;
            *start = end;
        }
        self.points.resize(points.len(), Vec2::ZERO);
        for &point in points {
            let cell = self.cell(point);
            self.starts[cell] -= 1;
            self.points[self.starts[cell] as usize] = point;
        }
    }

    #[inline]
    fn nearest(&self, centre: Vec2, radius: f32) -> Option<f32> {
        let mut least = f32::INFINITY;
        for point in self.rows(centre, radius).flatten() {
            let square = point.distance_squared(centre);
            least = if square < least { square } else { least };
        }
        (least <= radius * radius).then_some(least)
    }

    #[inline]
    fn for_each_within(&self, centre: Vec2, radius: f32, mut visit: impl FnMut(Vec2)) {
        for row in self.rows(centre, radius) {
            for &point in row {
                if point.distance_squared(centre) <= radius * radius {
                    visit(point);
                }
            }
        }
    }
}
