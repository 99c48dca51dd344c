//! The search for every point inside a ball.

use std::ops::Range;

use fearless_simd::{prelude::*, u32x16};
use glam::Vec3;

use super::Space;
use super::ball::{Ball, squared_distance};
use super::hits::{Hits, Keyed, List};
use super::target::{LANE_NUMBERS, LANES, Target, vectorized};

impl Space {
    /// The slots within `radius` of `centre`, in the order of their entities.
    #[inline(always)]
    pub(in crate::game::nearby) fn within(&self, centre: Vec3, radius: f32) -> Hits {
        let mut hits = Hits::new();
        match &Ball::new(centre, radius) {
            Some(ball) if ball.is_cut_down() => self.list_by_brute_force(ball, hits.list_mut()),
            Some(ball) => self.kernels.list_by_entity(self, ball, hits.list_mut()),
            None => hits.list_mut().len = 0,
        }
        hits
    }

    #[cold]
    fn list_by_brute_force(&self, ball: &Ball, list: &mut List) {
        list.make_room(self.points.len());
        list.len = 0;
        for (slot, _) in self.brute_force(ball) {
            (list.slots[list.len], list.keys[list.len]) =
                (slot, self.points.indexes[slot as usize]);
            list.len += 1;
        }
        list.sort_by_digits(&self.points.indexes);
    }

    /// Each slot within the ball's whole radius, with its squared distance, which may be too large for `f32`.
    pub(super) fn brute_force(&self, ball: &Ball) -> impl Iterator<Item = (u32, f64)> {
        let (centre, limit) =
            (ball.centre.into(), squared_distance(Vec3::new(ball.radius, 0.0, 0.0), Vec3::ZERO));
        let slots = if ball.centre.is_finite() { self.points.len() } else { 0 };
        (0..slots as u32)
            .map(move |slot| (slot, squared_distance(self.points.position(slot), centre)))
            .filter(move |&(_, square)| square <= limit)
    }
}

/// What a list holds beside each slot.
#[derive(Clone, Copy)]
pub(super) enum Key {
    /// The index of its entity.
    Index,
    /// The bits of its squared distance. The slots for which they are below `least` are left out.
    Square { least: u32 },
}

impl<S: Simd, const AXES: usize> Target<S, AXES> {
    #[inline(always)]
    pub(super) fn list_by_entity(self, space: &Space, ball: &Ball, list: &mut List) {
        self.scan(space, ball, Key::Index, list);
        if list.len <= LANES {
            list.sort_short(self.0);
        } else {
            self.finish_long(space, ball, list);
        }
    }

    /// Kept apart, so that it takes no registers from the usual search.
    #[inline(never)]
    fn finish_long(self, space: &Space, ball: &Ball, list: &mut List) {
        if list.make_room(list.len) {
            space.kernels.list_by_entity(space, ball, list);
        } else {
            vectorized!(self => list.sort_long(self.0, &space.points.indexes));
        }
    }

    /// Lists the slots in any order, with [`Key::Square`].
    #[inline(always)]
    pub(super) fn list_squares(self, space: &Space, ball: &Ball, least: u32, list: &mut List) {
        self.scan(space, ball, Key::Square { least }, list);
        if list.make_room(list.len) {
            space.kernels.list_squares(space, ball, least, list);
        }
    }

    /// Replaces the list with the slots that are inside the ball. Those that do not fit are only counted.
    #[inline(always)]
    fn scan(self, space: &Space, ball: &Ball, key: Key, list: &mut List) {
        let (points, mut grids, mut writer) =
            (space.points.view(self), space.grids(), list.writer());
        while let Some(grid) = grids.next_in::<AXES>(ball) {
            grid.for_each_run(
                grid.span::<S, AXES>(self.0, ball),
                &space.starts,
                #[inline(always)]
                |Range { start: mut first, end }| loop {
                    // An empty run is measured too, which costs less than a branch that is hard to predict.
                    let slots = u32x16::load_array(self.0, LANE_NUMBERS) + first as u32;
                    let squares = points.squared_distances(first, ball.centre);
                    let inside = squares.simd_le(ball.limit.to_bits()) & slots.simd_lt(end as u32);
                    let (keys, inside) = match key {
                        Key::Index => (points.indexes_from(first), inside),
                        Key::Square { least } => (squares, inside & squares.simd_ge(least)),
                    };
                    writer.push(Keyed { keys, slots }, inside);
                    first += LANES;
                    if first >= end {
                        return;
                    }
                },
            );
        }
        list.len = writer.len;
    }
}
