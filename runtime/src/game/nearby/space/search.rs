//! The searches. Each lists the slots inside some ball, and then sorts them or picks one.

use std::ops::Range;

use glam::Vec3;

use super::ball::{Ball, LARGEST_RADIUS, smaller, squared_distance};
use super::dispatch::{Kernel, dispatch};
use super::grid::Grid;
use super::hits::{Hits, List};
use super::lanes::{Coordinates, LANES};
use super::{Node, Space};
use crate::ecs::Entity;

impl Space {
    /// The slots within `radius` of `centre`, in the order of their entities.
    pub(in crate::game::nearby) fn within(&self, centre: Vec3, radius: f32) -> Hits {
        if radius > LARGEST_RADIUS {
            return Hits::filled_by(|list| {
                self.list_by_brute_force(centre, radius, list);
                list.sort(&self.entities);
            });
        }
        dispatch(self.axes, Within::<true> { space: self, centre, radius })
    }

    pub(in crate::game::nearby) fn nearest(&self, centre: Vec3, radius: f32) -> Option<u32> {
        match dispatch(self.axes, Nearest { space: self, centre, radius }) {
            None if radius > LARGEST_RADIUS => {
                self.best(self.unsorted(centre, radius).slots(), centre, |_| true)
            }
            nearest => nearest,
        }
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
        let (mut start, mut step) = (0.0, 4.0 * self.spacing_near(centre));
        if radius > step {
            // Nothing is nearer than the nearest of all, so the balls grow from there.
            let nearest = self.nearest(centre, radius)?;
            if accept(self.entity(nearest)) {
                return Some(nearest);
            }
            (start, step) = (self.position(nearest).distance(centre), step / 8.0);
        }
        loop {
            let searched = smaller(radius, start + step);
            let hits = self.unsorted(centre, searched);
            let best = self.best(hits.slots(), centre, &accept);
            if best.is_some() || searched >= radius || hits.slots().len() == self.len - self.erased
            {
                return best;
            }
            step *= 3.0;
        }
    }

    /// The side of a square that holds a dozen points or so, in the grid that is nearest to a point.
    fn spacing_near(&self, point: Vec3) -> f32 {
        let gap =
            |node: &Node| point.distance_squared(point.max(node.bounds[0]).min(node.bounds[1]));
        let grids = self.nodes.iter().filter_map(|node| Some((gap(node), node.grid?.spacing()?)));
        grids.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(f32::INFINITY, |(_, spacing)| spacing)
    }

    fn unsorted(&self, centre: Vec3, radius: f32) -> Hits {
        if radius > LARGEST_RADIUS {
            return Hits::filled_by(|list| self.list_by_brute_force(centre, radius, list));
        }
        dispatch(self.axes, Within::<false> { space: self, centre, radius })
    }

    /// For a radius so large that squares in `f32` could overflow.
    #[cold]
    fn list_by_brute_force(&self, centre: Vec3, radius: f32, list: &mut List) {
        for slot in (0..self.len).filter(|_| centre.is_finite()) {
            let distance = squared_distance(self.position(slot as u32), centre).sqrt();
            list.push_mask(slot, u32::from(distance as f32 <= radius));
        }
    }

    /// The nearest of the slots whose entity is accepted. A tie goes to the lowest entity.
    #[inline(always)]
    fn best(&self, slots: &[u32], centre: Vec3, accept: impl Fn(Entity) -> bool) -> Option<u32> {
        let mut best = None;
        for &slot in slots {
            let entity = self.entity(slot);
            if accept(entity) {
                // The bits of numbers that are not negative are in the same order.
                let rank = (squared_distance(self.position(slot), centre).to_bits(), entity);
                if best.is_none_or(|(least, _)| rank < least) {
                    best = Some((rank, slot));
                }
            }
        }
        best.map(|(_, slot)| slot)
    }

    /// Visits each grid whose points may be in the ball. `visit` may shrink the ball.
    #[inline(always)]
    fn for_each_grid<const AXES: usize>(
        &self,
        ball: &mut Ball,
        mut visit: impl FnMut(&mut Ball, &Grid),
    ) {
        let mut index = 0;
        while let Some(node) = self.nodes.get(index) {
            if !ball.touches::<AXES>(node.bounds) {
                index = node.end;
                continue;
            }
            if let Some(grid) = &node.grid {
                visit(ball, grid);
            }
            index += 1;
        }
    }

    /// Adds the slots that are inside the ball to `list`, each once.
    #[inline(always)]
    fn list<const AXES: usize>(&self, mut ball: Ball, list: &mut List) {
        let coordinates = Coordinates::<AXES>::new(&self.coordinates);
        self.for_each_grid::<AXES>(
            &mut ball,
            #[inline(always)]
            |ball, grid| {
                let span = grid.span::<AXES>(ball);
                if span.is_wide() {
                    grid.for_each_chord::<AXES>(
                        ball,
                        &self.starts,
                        #[inline(always)]
                        |ball, run| list_run(coordinates, ball, run, list),
                    );
                } else {
                    grid.for_each_run(
                        span,
                        &self.starts,
                        #[inline(always)]
                        |run| list_run(coordinates, ball, run, list),
                    );
                }
            },
        );
    }

    /// Shrinks the ball as far as is cheap, such that it still holds the nearest point.
    #[inline(always)]
    fn shrink_towards_nearest<const AXES: usize>(&self, ball: &mut Ball) {
        let coordinates = Coordinates::<AXES>::new(&self.coordinates);
        let mut is_wide = false;
        self.for_each_grid::<AXES>(
            ball,
            #[inline(always)]
            |ball, grid| {
                // The slots on both sides of the centre's cell usually hold the nearest, or one nearly as near.
                let cell = grid.cell::<AXES>(ball.centre) as usize;
                let middle = self.starts[cell].midpoint(self.starts[cell + 1]) as usize;
                let first = middle.saturating_sub(LANES / 2);
                ball.shrink_to(coordinates.squared_distances(first, ball.centre).least(ball.limit));
                is_wide |= grid.span::<AXES>(ball).is_wide();
            },
        );
        if !is_wide {
            return;
        }
        self.for_each_grid::<AXES>(
            ball,
            #[inline(always)]
            |ball, grid| {
                grid.for_each_chord::<AXES>(
                    ball,
                    &self.starts,
                    #[inline(always)]
                    |ball, run| {
                        let mut limit = ball.limit;
                        for first in run.step_by(LANES) {
                            limit = coordinates.squared_distances(first, ball.centre).least(limit);
                        }
                        ball.shrink_to(limit);
                    },
                );
            },
        );
    }
}

#[inline(always)]
fn list_run<const AXES: usize>(
    coordinates: Coordinates<'_, AXES>,
    ball: &Ball,
    Range { start: mut first, end }: Range<usize>,
    list: &mut List,
) {
    // An empty run is measured too, which costs less than a branch that is hard to predict.
    loop {
        let inside = coordinates.squared_distances(first, ball.centre).at_most(ball.limit);
        let in_run = (1 << (end - first).min(LANES)) - 1;
        list.push_mask(first, inside & in_run);
        first += LANES;
        if first >= end {
            return;
        }
    }
}

struct Within<'a, const SORTED: bool> {
    space: &'a Space,
    centre: Vec3,
    radius: f32,
}

impl<const SORTED: bool> Kernel for Within<'_, SORTED> {
    type Output = Hits;

    #[inline(always)]
    fn run<const AXES: usize>(self) -> Hits {
        Hits::filled_by(
            #[inline(always)]
            |list| {
                let Some(ball) = Ball::new(self.centre, self.radius) else { return };
                self.space.list::<AXES>(ball, list);
                if SORTED {
                    list.sort(&self.space.entities);
                }
            },
        )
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
    fn run<const AXES: usize>(self) -> Option<u32> {
        let Self { space, centre, radius } = self;
        let mut ball = Ball::new(centre, radius)?;
        space.shrink_towards_nearest::<AXES>(&mut ball);
        let hits = Hits::filled_by(
            #[inline(always)]
            |list| space.list::<AXES>(ball, list),
        );
        space.best(hits.slots(), centre, |_| true)
    }
}
