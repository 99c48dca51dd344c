//! The neighbour grid that games write by hand: a counting sort of the soldiers by their cell.
#![expect(
    clippy::cast_possible_truncation,
    clippy::cast_sign_loss,
    reason = "a cast finds the cell, and gives 0 for a place before the map's edge"
)]

use tickwork::glam::Vec2;

use crate::game::{Aim, Crowd, MapSize, PERSONAL_SPACE, Position, Push, SIGHT};

/// The side of a cell.
const CELL: f32 = 4.0;

#[derive(Clone, Copy, Default)]
struct Entry {
    position: Vec2,
    /// The soldier's place among those given to `fill`. Within a team that is the order of
    /// spawning, and it breaks a tie for the nearest.
    number: u32,
    is_red: bool,
}

#[tickwork::singleton]
#[derive(bevy_ecs::resource::Resource, Default)]
pub struct Grid {
    /// The cells along one side.
    side: usize,
    /// Where each cell's entries begin, and then where those of the last cell end.
    starts: Vec<u32>,
    entries: Vec<Entry>,
    unsorted: Vec<Entry>,
}

impl Grid {
    /// Each soldier comes with whether it is red.
    #[inline]
    pub fn fill(&mut self, size: MapSize, soldiers: impl Iterator<Item = (Position, bool)>) {
        self.side = (size.0 / CELL) as usize + 1;
        self.starts.clear();
        self.starts.resize(self.side * self.side + 1, 0);
        self.unsorted.clear();
        soldiers.for_each(|(Position(position), is_red)| {
            let (cell, number) = (self.cell(position), self.unsorted.len() as u32);
            self.starts[cell] += 1;
            self.unsorted.push(Entry { position, number, is_red });
        });
        let mut end = 0;
        for start in &mut self.starts {
            end += *start;
            *start = end;
        }
        self.entries.resize(self.unsorted.len(), Entry::default());
        for &entry in &self.unsorted {
            let cell = self.cell(entry.position);
            self.starts[cell] -= 1;
            self.entries[self.starts[cell] as usize] = entry;
        }
    }

    #[inline]
    pub fn aim(&self, at: Position, is_red: bool) -> Aim {
        let (mut least, mut nearest) = ((SIGHT * SIGHT, u32::MAX), None);
        self.for_each_around(at.0, SIGHT, |other| {
            let key = (at.0.distance_squared(other.position), other.number);
            if key < least && other.is_red != is_red {
                (least, nearest) = (key, Some(other.position));
            }
        });
        Aim(nearest)
    }

    #[inline]
    pub fn push(&self, at: Position) -> Push {
        let mut crowd = Crowd::default();
        self.for_each_around(at.0, PERSONAL_SPACE, |other| {
            if at.0.distance_squared(other.position) <= PERSONAL_SPACE * PERSONAL_SPACE {
                crowd.add(at, other.position);
            }
        });
        crowd.push()
    }

    /// Visits the entries of every cell that the circle could touch.
    #[inline]
    fn for_each_around(&self, centre: Vec2, radius: f32, mut visit: impl FnMut(&Entry)) {
        let [left, top] = self.coordinates(centre - radius);
        let [right, bottom] = self.coordinates(centre + radius);
        for row in top..=bottom {
            let start = |column: usize| self.starts[row * self.side + column] as usize;
            self.entries[start(left)..start(right + 1)].iter().for_each(&mut visit);
        }
    }

    #[inline]
    fn coordinates(&self, position: Vec2) -> [usize; 2] {
        position.to_array().map(|along| ((along / CELL) as u32 as usize).min(self.side - 1))
    }

    #[inline]
    fn cell(&self, position: Vec2) -> usize {
        let [column, row] = self.coordinates(position);
        row * self.side + column
    }
}
