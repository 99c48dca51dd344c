//! The search for the nearest entity that the game's own function accepts.

use std::hint::select_unpredictable;
use std::iter;

use glam::Vec3;

use super::ball::Ball;
use super::hits::{Hits, List};
use super::{Node, Space};
use crate::ecs::Entity;

impl Space {
    /// Searches ever larger balls, until one has an entity that is accepted. Each search leaves out
    /// the ball before it.
    #[inline]
    pub(in crate::game::nearby) fn nearest_where(
        &self,
        centre: Vec3,
        radius: f32,
        accept: impl Fn(Entity) -> bool,
    ) -> Option<u32> {
        let whole = Ball::new(centre, radius).filter(|_| centre.is_finite())?;
        let (mut start, mut step) = (0.0, self.spacing_near(centre) / 2.0);
        // How many entities have been rejected, and the bits of the least squared distance that is new.
        let (mut rejected, mut least) = (0, 0);
        let mut hits = Hits::new();
        let list = hits.list_mut();
        loop {
            let searched = if start + 2.0 * step < radius { start + step } else { radius };
            let ball = Ball::new(centre, searched)?;
            self.kernels.list_squares(self, &ball, least, list);
            let best = self.best(list, &accept);
            (rejected, least) = (rejected + list.len, ball.limit.to_bits() + 1);
            if best.is_some() || rejected == self.len() {
                return best;
            }
            if ball.limit == whole.limit {
                return self.nearest_beyond_limit(&whole, &accept);
            }
            if rejected == 0 && start == 0.0 {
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
    fn best(&self, list: &List, accept: impl Fn(Entity) -> bool) -> Option<u32> {
        let (entity, slots) = (self.points.entities(), &list.slots[..list.len]);
        let (mut least, mut best) = (u64::MAX, 0);
        for (&slot, &square) in iter::zip(slots, &list.keys) {
            if accept(entity(slot)) {
                let rank = u64::from(square) << 32 | u64::from(self.points.indexes[slot as usize]);
                best = select_unpredictable(rank < least, slot, best);
                least = least.min(rank);
            }
        }
        (least != u64::MAX).then_some(best)
    }
}
