//! The search for the nearest point.
//!
//! It begins with a *window* of [`LANES`] slots in each of the rows around the centre. Nearly always the
//! nearest point of those proves that no other slot need be measured. So the usual search does the same
//! work each time, and has no branch that is hard to predict.

use std::hint::select_unpredictable;
use std::ops::Range;

use fearless_simd::{prelude::*, u32x16};
use glam::Vec3;

use super::ball::{Ball, LARGEST_RADIUS, squared_distance};
use super::dispatch::{Kernel, LANES, dispatch};
use super::grid::Grid;
use super::points::{View, bits_of};
use super::within::Order;
use super::{Node, Space};
use crate::ecs::Entity;

impl Space {
    pub(in crate::game::nearby) fn nearest(&self, centre: Vec3, radius: f32) -> Option<u32> {
        match dispatch(self.points.level, self.points.axes, Nearest { space: self, centre, radius })
        {
            None if radius > LARGEST_RADIUS => self.nearest_of_all(centre, radius),
            nearest => nearest,
        }
    }

    #[cold]
    fn nearest_of_all(&self, centre: Vec3, radius: f32) -> Option<u32> {
        self.best(self.within(centre, radius, Order::Any).slots(), centre, |_| true)
    }

    /// Searches ever larger balls, until one has an entity that is accepted.
    #[inline]
    pub(in crate::game::nearby) fn nearest_where(
        &self,
        centre: Vec3,
        radius: f32,
        accept: impl Fn(Entity) -> bool,
    ) -> Option<u32> {
        Ball::new(centre, radius)?;
        let (mut start, mut step) = (0.0, self.spacing_near(centre) / 2.0);
        loop {
            let searched = if start + 2.0 * step < radius { start + step } else { radius };
            let hits = self.within(centre, searched, Order::Any);
            let best = self.best(hits.slots(), centre, &accept);
            if best.is_some() || searched == radius || hits.slots().len() == self.len() {
                return best;
            }
            if hits.slots().is_empty() && start == 0.0 {
                // Nothing is nearer than the nearest of all, so the balls grow from there.
                start = self.points.position(self.nearest(centre, radius)?).distance(centre);
            }
            step *= 3.0;
        }
    }

    /// The side of a square that holds ten points or so, in the grid that is nearest to a point.
    fn spacing_near(&self, point: Vec3) -> f32 {
        let gap =
            |node: &Node| point.distance_squared(point.max(node.bounds[0]).min(node.bounds[1]));
        let grids = self.nodes.iter().filter_map(|node| Some((gap(node), node.grid?.spacing()?)));
        grids.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(f32::INFINITY, |(_, spacing)| spacing)
    }

    /// The nearest of the slots whose entity is accepted. A tie goes to the lowest entity.
    #[inline]
    fn best(&self, slots: &[u32], centre: Vec3, accept: impl Fn(Entity) -> bool) -> Option<u32> {
        let mut best = (u128::MAX, None);
        for &slot in slots.iter().filter(|&&slot| accept(self.points.entity(slot))) {
            // The bits of numbers that are not negative are in the same order.
            let square = squared_distance(self.points.position(slot), centre).to_bits();
            let rank = u128::from(square) << 64 | u128::from(self.points.indexes[slot as usize]);
            best = select_unpredictable(rank < best.0, (rank, Some(slot)), best);
        }
        best.1
    }
}

struct Nearest<'a> {
    space: &'a Space,
    centre: Vec3,
    radius: f32,
}

impl Kernel for Nearest<'_> {
    type Output = Option<u32>;

    #[inline(always)]
    fn run<S: Simd, const AXES: usize>(self, simd: S) -> Option<u32> {
        let Self { space, centre, radius } = self;
        let mut best = Best { ball: Ball::new(centre, radius)?, rank: u64::MAX, slot: 0 };
        let (mut grids, mut is_proven) = (space.grids(), true);
        while let Some(grid) = grids.next_in::<AXES>(&best.ball) {
            is_proven &=
                best.search_windows(space.points.view::<S, AXES>(simd), grid, &space.starts);
        }
        if is_proven { best.slot() } else { search_further(space, best) }
    }
}

/// Kept apart, so that it takes no registers from the usual search.
#[inline(never)]
fn search_further(space: &Space, best: Best) -> Option<u32> {
    dispatch(space.points.level, space.points.axes, Further { space, best })
}

struct Further<'a> {
    space: &'a Space,
    best: Best,
}

impl Kernel for Further<'_> {
    type Output = Option<u32>;

    #[inline(always)]
    fn run<S: Simd, const AXES: usize>(self, simd: S) -> Option<u32> {
        let Self { space, mut best } = self;
        let (points, mut grids) = (space.points.view::<S, AXES>(simd), space.grids());
        while let Some(grid) = grids.next_in::<AXES>(&best.ball) {
            let span = grid.span::<S, AXES>(simd, &best.ball);
            if span.is_wide() {
                let mut chords = grid.chords(best.ball.centre);
                while let Some(run) = chords.next(&best.ball, &space.starts) {
                    best.search_run(points, run);
                }
            } else {
                grid.for_each_run(
                    span,
                    &space.starts,
                    #[inline(always)]
                    |run| best.search_run(points, run),
                );
            }
        }
        best.slot()
    }
}

/// The nearest point so far, and the ball that any better one must be in.
#[derive(Clone, Copy)]
struct Best {
    ball: Ball,
    /// The bits of its squared distance, and then its entity's index. `u64::MAX` if there is none.
    rank: u64,
    slot: u32,
}

impl Best {
    #[inline(always)]
    fn slot(self) -> Option<u32> {
        (self.rank != u64::MAX).then_some(self.slot)
    }

    /// Takes the slot if it wins. Its squared distance is the ball's limit.
    #[inline(always)]
    fn offer(&mut self, slot: usize, indexes: &[u32]) {
        let rank = u64::from(self.ball.limit.to_bits()) << 32 | u64::from(indexes[slot]);
        self.slot = select_unpredictable(rank < self.rank, slot as u32, self.slot);
        self.rank = self.rank.min(rank);
    }

    /// Returns whether the windows hold every point of the grid that is left in the ball.
    #[inline(always)]
    fn search_windows<S: Simd, const AXES: usize>(
        &mut self,
        points: View<'_, S, AXES>,
        grid: &Grid,
        starts: &[u32],
    ) -> bool {
        let (centre, windows) = (self.ball.centre, 1 << (AXES - 1));
        let around = grid.around::<S, AXES>(points.simd, centre);
        let (mut firsts, mut squares) = ([0; 4], [u32x16::splat(points.simd, 0); 4]);
        let mut least = u32x16::splat(points.simd, self.ball.limit.to_bits());
        for window in 0..windows {
            let Range { start, end } = grid.corner_run(around, window, starts);
            firsts[window] = start.midpoint(end).saturating_sub(LANES / 2);
            squares[window] = points.squared_distances(firsts[window], centre);
            least = least.min(squares[window]);
        }
        let least = least.reduce_min();
        self.ball.shrink_to(f32::from_bits(least));

        let mut nearest = 0;
        for window in 0..windows {
            nearest |= squares[window].simd_eq(least).to_bitmask() << (window * LANES);
        }
        while nearest != 0 {
            let lane = nearest.trailing_zeros() as usize;
            self.offer(firsts[lane / LANES] + lane % LANES, points.indexes);
            nearest &= nearest - 1;
        }

        let needed = grid.span::<S, AXES>(points.simd, &self.ball);
        let mut is_proven = around.has_rows_of(needed);
        for window in 0..windows {
            let run = grid.corner_run(around.with_columns_of(needed), window, starts);
            is_proven &= (firsts[window] <= run.start) & (run.end <= firsts[window] + LANES);
        }
        is_proven
    }

    /// It may also measure slots past the run's end. Those are points too, or else NaN.
    #[inline(always)]
    fn search_run<S: Simd, const AXES: usize>(
        &mut self,
        points: View<'_, S, AXES>,
        run: Range<usize>,
    ) {
        for first in run.step_by(LANES) {
            let squares = points.squared_distances(first, self.ball.centre);
            if squares.simd_le(self.ball.limit.to_bits()).any_true() {
                let least = squares.reduce_min();
                self.ball.shrink_to(f32::from_bits(least));
                for lane in bits_of(squares.simd_eq(least).to_bitmask()) {
                    self.offer(first + lane, points.indexes);
                }
            }
        }
    }
}
