//! The search for every point inside a ball.

use std::ops::Range;

use fearless_simd::{prelude::*, u32x16};
use glam::Vec3;

use super::Space;
use super::ball::{Ball, LARGEST_RADIUS, squared_distance};
use super::dispatch::{Kernel, LANE_NUMBERS, LANES, dispatch};
use super::hits::{Full, Hits, List, Writer};
use super::points::View;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::game::nearby) enum Order {
    ByEntity,
    Any,
}

impl Space {
    /// The slots within `radius` of `centre`.
    pub(in crate::game::nearby) fn within(&self, centre: Vec3, radius: f32, order: Order) -> Hits {
        Hits::filled_by(|list| {
            if radius > LARGEST_RADIUS {
                return self.list_by_brute_force(centre, radius, list);
            }
            dispatch(
                self.points.level,
                self.points.axes,
                Within { space: self, centre, radius, order, list },
            )
        })
    }

    /// For a radius so large that squares in `f32` could overflow.
    #[cold]
    fn list_by_brute_force(&self, centre: Vec3, radius: f32, list: &mut List) -> Result<(), Full> {
        let limit = squared_distance(Vec3::new(radius, 0.0, 0.0), Vec3::ZERO);
        list.write(|writer| {
            for (slot, &index) in (0..).zip(&self.points.indexes).filter(|_| centre.is_finite()) {
                if squared_distance(self.points.position(slot), centre) <= limit {
                    writer.push(slot, index);
                }
            }
        })?;
        list.sort_by_digits(&self.points.indexes);
        Ok(())
    }
}

struct Within<'a> {
    space: &'a Space,
    centre: Vec3,
    radius: f32,
    order: Order,
    list: &'a mut List,
}

impl Kernel for Within<'_> {
    type Output = Result<(), Full>;

    #[inline(always)]
    fn run<S: Simd, const AXES: usize>(self, simd: S) -> Self::Output {
        let Self { space, centre, radius, order, list } = self;
        let Some(ball) = Ball::new(centre, radius) else { return list.write(|_| {}) };
        let points = space.points.view::<S, AXES>(simd);
        list.write(
            #[inline(always)]
            |writer| {
                let mut grids = space.grids();
                while let Some(grid) = grids.next_in::<AXES>(&ball) {
                    grid.for_each_run(
                        grid.span::<S, AXES>(simd, &ball).at_least_two_rows::<AXES>(grid),
                        &space.starts,
                        #[inline(always)]
                        |run| list_run(points, &ball, run, writer),
                    );
                }
            },
        )?;
        if order == Order::ByEntity {
            list.sort(simd, points.indexes);
        }
        Ok(())
    }
}

#[inline(always)]
fn list_run<S: Simd, const AXES: usize>(
    points: View<'_, S, AXES>,
    ball: &Ball,
    Range { start: mut first, end }: Range<usize>,
    writer: &mut Writer<'_>,
) {
    // An empty run is measured too, which costs less than a branch that is hard to predict.
    loop {
        let slots = u32x16::from_slice(points.simd, &LANE_NUMBERS) + first as u32;
        let keys = u32x16::from_slice(points.simd, &points.indexes[first..first + LANES]);
        let inside = points.squared_distances(first, ball.centre).simd_le(ball.limit.to_bits());
        writer.push_lanes(slots, keys, inside & slots.simd_lt(end as u32));
        first += LANES;
        if first >= end {
            return;
        }
    }
}
