//! The search for the nearest point.
//!
//! It begins with the [`Windows`] around the centre. Nearly always the nearest point of those is nearer
//! than any cell that they leave out. So the usual search does the same work each time, and has no branch
//! that is hard to predict.

use std::hint::select_unpredictable;
use std::ops::Range;

use fearless_simd::{prelude::*, u32x16};
use glam::Vec3;

use super::Space;
use super::ball::Ball;
use super::points::{View, bits_of};
use super::target::{LANES, Target, vectorized};
use super::windows::Windows;
use crate::ecs::Entity;

impl Space {
    #[inline(always)]
    pub(in crate::game::nearby) fn nearest(&self, centre: Vec3, radius: f32) -> Option<u32> {
        let ball = Ball::new(centre, radius)?;
        self.kernels.nearest(self, &ball).or_else(|| self.nearest_beyond_limit(&ball, &|_| true))
    }

    /// For when the ball's limit has no entity that is accepted, although its radius may have.
    #[inline(always)]
    pub(super) fn nearest_beyond_limit(
        &self,
        ball: &Ball,
        accept: &dyn Fn(Entity) -> bool,
    ) -> Option<u32> {
        if ball.is_cut_down() { self.nearest_by_brute_force(ball, accept) } else { None }
    }

    #[cold]
    fn nearest_by_brute_force(&self, ball: &Ball, accept: &dyn Fn(Entity) -> bool) -> Option<u32> {
        let accepted = self.brute_force(ball).filter(|&(slot, _)| accept(self.points.entity(slot)));
        // The bits of numbers that are not negative are in the same order.
        let best =
            accepted.min_by_key(|&(slot, square)| (square.to_bits(), self.points.entity(slot)));
        best.map(|(slot, _)| slot)
    }
}

impl<S: Simd, const AXES: usize> Target<S, AXES> {
    #[inline(always)]
    pub(super) fn nearest(self, space: &Space, ball: &Ball) -> Option<u32> {
        let mut best = Best { ball: *ball, square: u32::MAX, slot: 0 };
        let (points, mut grids) = (space.points.view(self), space.grids());
        let mut gaps = u32x16::splat(self.0, u32::MAX);
        while let Some(grid) = grids.next_in::<AXES>(&best.ball) {
            let mut windows = Windows::new(self, grid, ball.centre);
            windows.for_each_pair::<AXES>(
                &space.starts,
                #[inline(always)]
                |firsts| best.search_windows(points, firsts),
            );
            gaps = gaps.min(windows.gaps);
        }
        let is_proven = gaps.simd_gt(best.ball.limit.to_bits()).all_true();
        if is_proven { best.slot() } else { self.search_further(space, best) }
    }

    /// Kept apart, so that it takes no registers from the usual search.
    #[inline(never)]
    fn search_further(self, space: &Space, best: Best) -> Option<u32> {
        vectorized!(self => self.search_ball(space, best))
    }

    #[inline(always)]
    fn search_ball(self, space: &Space, mut best: Best) -> Option<u32> {
        let (simd, points, mut grids) = (self.0, space.points.view(self), space.grids());
        best.ball.shrink_to(best.ball.limit);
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
    /// The bits of its squared distance. `u32::MAX` if there is none.
    square: u32,
    slot: u32,
}

impl Best {
    #[inline(always)]
    fn slot(self) -> Option<u32> {
        (self.square != u32::MAX).then_some(self.slot)
    }

    /// Takes the slot if it wins. Its squared distance is the ball's limit.
    #[inline(always)]
    fn offer(&mut self, slot: usize, indexes: &[u32]) {
        let square = self.ball.limit.to_bits();
        if square < self.square || indexes[slot] < indexes[self.slot as usize] {
            (self.square, self.slot) = (square, slot as u32);
        }
    }

    /// It lowers only the ball's limit, since the usual search has no use for the reach.
    #[inline(always)]
    fn search_windows<S: Simd, const AXES: usize>(
        &mut self,
        points: View<'_, S, AXES>,
        firsts: [usize; 2],
    ) {
        let low = points.squared_distances(firsts[0], self.ball.centre);
        let high = points.squared_distances(firsts[1], self.ball.centre);
        let least = low.min(self.ball.limit.to_bits()).min(high).reduce_min();
        self.ball.limit = f32::from_bits(least);
        let mut nearest =
            low.simd_eq(least).to_bitmask() | high.simd_eq(least).to_bitmask() << LANES;
        while nearest != 0 {
            let lane = nearest.trailing_zeros() as usize;
            let first = select_unpredictable(lane < LANES, firsts[0], firsts[1]);
            self.offer(first + lane % LANES, points.indexes);
            nearest &= nearest - 1;
        }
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
