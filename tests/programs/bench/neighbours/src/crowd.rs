//! The movers and their rules, which every engine shares.
//!
//! No result depends on the order in which neighbours are found, or on who wins a tie.
#![expect(clippy::cast_precision_loss, reason = "counts are far below 2^24")]

use fastrand::Rng;
use tickwork::glam::Vec2;

/// The area of the map for each mover, if they are evenly spread.
pub const AREA: f32 = 4.0;
const CLUSTERS: usize = 40;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    Even,
    /// Round crowds of several sizes, on a map with 16 times the area.
    Clustered,
    /// Even, with each mover's radius from a quarter to four times the usual, and most of them small.
    MixedRadii,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Search {
    /// The nearest mover of the other team, within 8.
    Nearest,
    /// Every mover within 2.
    Within,
}

/// It circles its home, so the layout stays the same however long a benchmark runs.
#[derive(tickwork::Component, Clone, Copy)]
pub struct Mover {
    home: Vec2,
    offset: Vec2,
    pub radius: f32,
}

impl Mover {
    /// Returns the new position.
    #[inline]
    pub fn advance(&mut self) -> Vec2 {
        self.offset = self.offset.rotate(Vec2::new(0.998_750_3, 0.049_979_17));
        self.home + self.offset
    }
}

/// What a mover's searches have found so far.
#[derive(tickwork::Component, Clone, Copy, Default)]
pub struct Tally(pub u32);

impl Tally {
    #[inline]
    pub fn add_nearest(&mut self, squared_distance: Option<f32>) {
        self.0 = self.0.wrapping_add(squared_distance.map_or(1, f32::to_bits));
    }

    #[inline]
    pub fn add_neighbour(&mut self, position: Vec2) {
        self.0 = self.0.wrapping_add(position.x.to_bits() ^ position.y.to_bits());
    }
}

pub struct Crowd {
    pub search: Search,
    /// The side of the square map.
    pub size: f32,
    /// The first half are one team, and the second the other.
    pub movers: Vec<Mover>,
}

impl Crowd {
    pub fn new(count: usize, layout: Layout, search: Search) -> Self {
        let rng = &mut Rng::with_seed(7);
        let size =
            (count as f32 * AREA).sqrt() * if layout == Layout::Clustered { 4.0 } else { 1.0 };
        let anywhere = |rng: &mut Rng| Vec2::new(rng.f32(), rng.f32());
        let cluster = |_| ((0.1 + 0.8 * anywhere(rng)) * size, 20.0 + 30.0 * rng.f32());
        let clusters: Vec<_> = (0..CLUSTERS).map(cluster).collect();
        let usual = if search == Search::Nearest { 8.0 } else { 2.0 };
        let mover = |_| {
            let home = if layout == Layout::Clustered {
                let (centre, width) = clusters[rng.usize(..CLUSTERS)];
                centre + (anywhere(rng) + anywhere(rng) + anywhere(rng) - 1.5) * width / 2.0
            } else {
                anywhere(rng) * size
            };
            let spread =
                if layout == Layout::MixedRadii { 4.0 * rng.f32().powi(2) - 2.0 } else { 0.0 };
            Mover { home, offset: 2.0 * anywhere(rng) - 1.0, radius: usual * spread.exp2() }
        };
        Self { search, size, movers: (0..count).map(mover).collect() }
    }
}

pub fn checksum<'a>(tallies: impl Iterator<Item = &'a Tally>) -> common::checksum::Checksum {
    let squares = tallies.map(|tally| u64::from(tally.0).pow(2));
    common::checksum::Checksum::exactly(squares.fold(0, u64::wrapping_add))
}
