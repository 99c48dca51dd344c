//! The peers. They run on plain arrays with no ECS, and are built anew in each tick, which for so many
//! movers is faster than updating them.

use std::iter::zip;

use common::measure::{Engine, Entry};
use kiddo::{ImmutableKdTree, SquaredEuclidean};
use tickwork::glam::Vec2;

use crate::crowd::{self, Crowd, Search, Tally};

pub trait Index {
    fn fill(&mut self, points: &[Vec2]);
    /// The squared distance to the nearest point.
    fn nearest(&self, centre: Vec2, radius: f32) -> Option<f32>;
    fn for_each_within(&self, centre: Vec2, radius: f32, visit: impl FnMut(Vec2));
}

#[derive(Default)]
pub struct KdTree {
    points: Vec<[f32; 2]>,
    tree: Option<ImmutableKdTree<f32, 2>>,
}

impl Index for KdTree {
    fn fill(&mut self, points: &[Vec2]) {
        self.points.clear();
        self.points.extend(points.iter().map(Vec2::to_array));
        self.tree = Some(ImmutableKdTree::new_from_slice(&self.points).expect("they are finite"));
    }

    #[inline]
    fn nearest(&self, centre: Vec2, radius: f32) -> Option<f32> {
        let centre = centre.to_array();
        let query = self.tree.as_ref()?.query(&centre).nearest_one::<SquaredEuclidean<f32>>();
        Some(query.execute().distance).filter(|&square| square <= radius * radius)
    }

    #[inline]
    fn for_each_within(&self, centre: Vec2, radius: f32, mut visit: impl FnMut(Vec2)) {
        let (tree, centre) = (self.tree.as_ref().expect("it was filled"), centre.to_array());
        let query = tree.query(&centre).within::<SquaredEuclidean<f32>>(radius * radius);
        query.unsorted().visit(|found| visit(self.points[found.item as usize].into()));
    }
}

#[derive(Default)]
pub struct RTree(rstar::RTree<[f32; 2]>);

impl Index for RTree {
    fn fill(&mut self, points: &[Vec2]) {
        self.0 = rstar::RTree::bulk_load(points.iter().map(Vec2::to_array).collect());
    }

    #[inline]
    fn nearest(&self, centre: Vec2, radius: f32) -> Option<f32> {
        let (_, square) = self.0.nearest_neighbor_with_distance_2(centre.to_array())?;
        (square <= radius * radius).then_some(square)
    }

    #[inline]
    fn for_each_within(&self, centre: Vec2, radius: f32, mut visit: impl FnMut(Vec2)) {
        let found = self.0.locate_within_distance(centre.to_array(), radius * radius);
        found.for_each(|&point| visit(point.into()));
    }
}

struct Game<I> {
    crowd: Crowd,
    positions: Vec<Vec2>,
    tallies: Vec<Tally>,
    /// One for each team, or only the first for everybody.
    indexes: [I; 2],
}

impl<I: Index> Game<I> {
    fn tick(&mut self) {
        let Self { crowd, positions, tallies, indexes } = self;
        zip(&mut *positions, &mut crowd.movers).for_each(|(at, mover)| *at = mover.advance());
        let (half, rows) = (positions.len() / 2, zip(zip(&*positions, &crowd.movers), tallies));
        match crowd.search {
            Search::Nearest => {
                zip(&mut *indexes, positions.chunks(half)).for_each(|(it, team)| it.fill(team));
                for (row, ((&at, mover), tally)) in rows.enumerate() {
                    tally.add_nearest(indexes[usize::from(row < half)].nearest(at, mover.radius));
                }
            }
            Search::Within => {
                indexes[0].fill(positions);
                for ((&at, mover), tally) in rows {
                    let mut sum = *tally;
                    indexes[0].for_each_within(at, mover.radius, |other| sum.add_neighbour(other));
                    *tally = sum;
                }
            }
        }
    }
}

pub fn entry<I: Index + 'static>(engine: Engine, crowd: Crowd, index: impl Fn() -> I) -> Entry {
    let count = crowd.movers.len();
    let (positions, tallies) = (vec![Vec2::ZERO; count], vec![Tally::default(); count]);
    let game = Game { crowd, positions, tallies, indexes: [index(), index()] };
    Entry::new(engine, game, Game::tick, |game| crowd::checksum(game.tallies.iter()))
}
