//! A centre and a radius, and which points are inside.
//!
//! A point is inside if `point.distance_squared(centre) <= radius * radius` in `f32`. Searches skip cells
//! by a slightly larger radius, so that rounding never makes them skip a point that is inside.

use glam::Vec3;

/// Beyond this radius the square of a distance may overflow.
pub(super) const LARGEST_RADIUS: f32 = 1e19;

#[derive(Clone, Copy)]
pub(super) struct Ball {
    pub(super) centre: Vec3,
    /// The largest squared distance that is inside.
    pub(super) limit: f32,
    /// No point that is inside is further than this from the centre on any axis.
    pub(super) reach: f32,
}

impl Ball {
    /// `None` if nothing can be inside. A radius above [`LARGEST_RADIUS`] is cut down to that.
    #[inline(always)]
    pub(super) fn new(centre: Vec3, radius: f32) -> Option<Self> {
        // Only a finite number times zero is not NaN.
        let is_valid = (centre * 0.0).element_sum() + radius >= 0.0;
        let radius = smaller(radius, LARGEST_RADIUS);
        is_valid.then_some(Self { centre, limit: radius * radius, reach: with_margin(radius) })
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
            let gap = larger(larger(low[axis] - centre, centre - high[axis]), 0.0);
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

/// `b` if `a` is NaN. Unlike `f32::max`, it is one instruction.
#[inline(always)]
pub(super) fn larger(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// `b` if `a` is NaN.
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
