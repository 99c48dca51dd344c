//! A centre and a radius, and which points are inside.
//!
//! A point is inside if `point.distance_squared(centre) <= radius * radius` in `f32`. Searches skip cells
//! by a slightly larger radius, so that rounding never makes them skip a point that is inside.

use glam::{Vec3, Vec3A};

/// Beyond this radius the square of a distance may overflow.
const LARGEST_RADIUS: f32 = 1e19;

#[derive(Clone, Copy)]
pub(super) struct Ball {
    /// If it is not finite, the ball [`touches`](Self::touches) nothing.
    pub(super) centre: Vec3A,
    /// As the game gave it.
    pub(super) radius: f32,
    /// The largest squared distance that is inside.
    pub(super) limit: f32,
    /// No point that is inside is further than this from the centre on any axis.
    pub(super) reach: f32,
}

impl Ball {
    /// `None` for a radius that is negative or NaN. One above [`LARGEST_RADIUS`] is cut down to that.
    #[inline(always)]
    pub(super) fn new(centre: Vec3, radius: f32) -> Option<Self> {
        let usable = smaller(radius, LARGEST_RADIUS);
        let ball = Self {
            centre: centre.into(),
            radius,
            limit: usable * usable,
            reach: with_margin(usable),
        };
        (radius >= 0.0).then_some(ball)
    }

    /// Whether points that are within its radius may be beyond its limit.
    #[inline(always)]
    pub(super) fn is_cut_down(&self) -> bool {
        self.radius > LARGEST_RADIUS
    }

    /// Leaves out the points whose squared distance is above `limit`, which is no larger than before.
    #[inline(always)]
    pub(super) fn shrink_to(&mut self, limit: f32) {
        self.limit = limit;
        self.reach = with_margin(self.limit.sqrt());
    }

    /// Whether any point of a box may be inside.
    #[inline(always)]
    pub(super) fn touches<const AXES: usize>(&self, [low, high]: [Vec3; 2]) -> bool {
        let mut square = 0.0;
        for axis in 0..AXES {
            let centre = self.centre[axis];
            let gap = larger(0.0, larger(low[axis] - centre, centre - high[axis]));
            square += gap * gap;
        }
        square <= self.limit
    }

    /// How far a point that is inside can be from the centre along x, if it is at least `gaps` from it
    /// along y and z. `None` if there is no such point.
    #[inline(always)]
    pub(super) fn half_chord(&self, gaps: [f32; 2]) -> Option<f32> {
        let square = self.reach * self.reach - (gaps[0] * gaps[0] + gaps[1] * gaps[1]);
        (square >= 0.0).then(|| with_margin(square.sqrt()))
    }
}

/// Far more than the rounding of a distance can hide. The term that is added is for the differences
/// whose square underflows.
#[inline(always)]
fn with_margin(length: f32) -> f32 {
    length * 1.000_1 + 1e-18
}

/// `b` if either is NaN. Unlike `f32::max`, it is one instruction.
#[inline(always)]
pub(super) fn larger(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// `b` if either is NaN.
#[inline(always)]
pub(super) fn smaller(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

/// The squared distance in `f32`, or in `f64` if that overflows.
#[inline]
pub(super) fn squared_distance(a: Vec3, b: Vec3) -> f64 {
    let square = a.distance_squared(b);
    if square.is_finite() { f64::from(square) } else { a.as_dvec3().distance_squared(b.as_dvec3()) }
}
