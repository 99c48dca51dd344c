//! Interpolation between two ticks, with a slerp that needs no trigonometry.
//!
//! A slerp weighs its ends by `sin(tθ) / sin θ`, for `t = 1 − alpha` and `t = alpha`. That is a
//! power series in `cos θ − 1` whose coefficients depend on `t` alone, and `cos θ` is the dot
//! product of the ends. The method is David Eberly's, from "A Fast and Accurate Algorithm for
//! Computing SLERP".

use glam::{Quat, Vec4};

use super::dispatch::dispatch;
use super::lanes::{Kernel, Lanes, Real, WIDTH, same_bits};
use super::memory::{CacheMode, Stream, assert_same_len};
use crate::game::transform::types::{LocalTransform, PrevTransform, RenderTransform};

const TERMS: usize = 9;

/// The last term is enlarged by this much, to stand in for those that are cut off.
const LAST_TERM_FACTOR: f32 = 1.853;

/// For a smaller `1 − cos θ`, which is a step of a quarter of a radian, the tail of the series is
/// below half of the head's last bit. Leaving it out then changes nothing.
const SMALL_STEP: f32 = 1.0 / 128.0;

/// How many rows one call of the kernel interpolates.
const BATCH_ROWS: usize = 4096;

/// Sets each of `render` a fraction `alpha` of the way from its `prev` to its `local`.
///
/// This is what the built-in `Interpolate` does, for a game that keeps transforms outside a world.
/// Position and scale move in a straight line, and rotation by the shorter arc. `alpha` is clamped
/// to `[0, 1]`, and NaN counts as 0.
///
/// # Panics
///
/// If the slices are not equally long.
#[track_caller]
pub fn interpolate_transforms(
    prev: &[PrevTransform],
    local: &[LocalTransform],
    render: &mut [RenderTransform],
    alpha: f32,
) {
    Blend::new(alpha).apply(prev, local, render);
}

/// The weight `sin(tθ) / sin θ` for one `t`: its coefficients, lowest power first.
#[derive(Debug, Clone, Copy)]
struct Weight([f32; TERMS]);

impl Weight {
    fn new(t: f32) -> Self {
        let mut terms = [t; TERMS];
        let mut n = 0.0;
        for i in 1..TERMS {
            n += 1.0;
            terms[i] = terms[i - 1] * ((t * t - n * n) / (n * (2.0 * n + 1.0)));
        }
        terms[TERMS - 1] *= LAST_TERM_FACTOR;
        Self(terms)
    }

    /// The first three terms of the weight, where `cos θ − 1` is `x`.
    #[inline(always)]
    fn head<R: Real>(&self, x: R) -> R {
        let c = &self.0;
        R::splat(c[0]) + x * (R::splat(c[1]) + x * R::splat(c[2]))
    }

    /// The other six terms. Odd and even powers are summed separately, which gives the processor two
    /// independent chains of operations to overlap.
    #[inline(always)]
    fn tail<R: Real>(&self, x: R) -> R {
        let (c, square) = (&self.0, x * x);
        let odd = R::splat(c[3]) + square * (R::splat(c[5]) + square * R::splat(c[7]));
        let even = R::splat(c[4]) + square * (R::splat(c[6]) + square * R::splat(c[8]));
        odd * (square * x) + even * (square * square)
    }
}

/// Interpolation at one alpha.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Blend {
    alpha: f32,
    from: Weight,
    to: Weight,
}

impl Blend {
    /// Clamps `alpha` to `[0, 1]`; NaN counts as 0.
    pub(crate) fn new(alpha: f32) -> Self {
        let alpha = if alpha > 0.0 { alpha.min(1.0) } else { 0.0 };
        Self { alpha, from: Weight::new(1.0 - alpha), to: Weight::new(alpha) }
    }

    /// Sets each of `render` between its `prev` and its `local`.
    #[track_caller]
    pub(crate) fn apply(
        &self,
        prev: &[PrevTransform],
        local: &[LocalTransform],
        render: &mut [RenderTransform],
    ) {
        assert_same_len(local.len(), prev.len(), "previous ones");
        assert_same_len(local.len(), render.len(), "to draw");
        let cache = CacheMode::of(local.len());
        // The batches run last to first. A tick goes first to last, so the last rows are still in the
        // cache now, and the first rows will be when the next tick starts.
        let batches = prev.chunks(BATCH_ROWS).zip(local.chunks(BATCH_ROWS));
        for ((prev, local), render) in batches.zip(render.chunks_mut(BATCH_ROWS)).rev() {
            dispatch(Interpolate { blend: self, prev, local, render, cache });
        }
    }

    /// The rotation between two unit quaternions, by the shorter arc.
    #[inline]
    pub(crate) fn rotation(&self, from: Quat, to: Quat) -> Quat {
        let (from, to) = (Vec4::from(from), Vec4::from(to));
        let (from_weight, to_weight) =
            if same_bits(from, to) { (1.0, 0.0) } else { self.weights((from * to).to_array()) };
        Quat::from_vec4(from * from_weight + to * to_weight)
    }

    /// The weights of two quaternions, given the products of their components.
    #[inline(always)]
    fn weights<R: Real>(&self, [x, y, z, w]: [R; 4]) -> (R, R) {
        let dot = (x + z) + (y + w);
        let offset = dot.abs() - R::splat(1.0);
        let (mut from, mut to) = (self.from.head(offset), self.to.head(offset));
        if !offset.abs().all_below(SMALL_STEP) {
            (from, to) = (from + self.from.tail(offset), to + self.to.tail(offset));
        }
        // `q` and `-q` are one rotation, and the one with a positive dot product is nearer.
        (from, to.times_sign_of(dot))
    }

    /// Interpolates position and scale. The formula is arranged so that if both ends are equal, the
    /// result has exactly their bits, even for −0.
    #[inline(always)]
    fn lerp(&self, prev: &PrevTransform, local: &LocalTransform, render: &mut RenderTransform) {
        let (from, to) = (prev.position.extend(prev.scale), local.position.extend(local.scale));
        let between = from - (from - to) * self.alpha;
        (render.position, render.scale) = (between.truncate(), between.w);
    }

    #[inline(always)]
    fn block<L: Lanes>(
        &self,
        prev: &[PrevTransform; WIDTH],
        local: &[LocalTransform; WIDTH],
        render: &mut [RenderTransform; WIDTH],
    ) {
        let from = L::load(prev, |row| row.rotation.into());
        let to = L::load(local, |row| row.rotation.into());
        let products = [from[0] * to[0], from[1] * to[1], from[2] * to[2], from[3] * to[3]];
        let (from_weight, to_weight) = self.weights(L::transpose(products));
        // The weights add up to 1 only within rounding, so a rotation at rest would vary with alpha.
        let from_weight = from_weight.unless_same(from, to, L::splat(1.0));
        let to_weight = to_weight.unless_same(from, to, L::splat(0.0));
        for i in 0..WIDTH {
            self.lerp(&prev[i], &local[i], &mut render[i]);
        }
        let rotations = [
            from[0] * from_weight.broadcast::<0>() + to[0] * to_weight.broadcast::<0>(),
            from[1] * from_weight.broadcast::<1>() + to[1] * to_weight.broadcast::<1>(),
            from[2] * from_weight.broadcast::<2>() + to[2] * to_weight.broadcast::<2>(),
            from[3] * from_weight.broadcast::<3>() + to[3] * to_weight.broadcast::<3>(),
        ];
        L::store(rotations, render, |row, rotation| row.rotation = Quat::from_vec4(rotation));
    }
}

/// [`Blend::apply`], as a kernel.
pub(super) struct Interpolate<'a> {
    pub(super) blend: &'a Blend,
    pub(super) prev: &'a [PrevTransform],
    pub(super) local: &'a [LocalTransform],
    pub(super) render: &'a mut [RenderTransform],
    pub(super) cache: CacheMode,
}

impl Kernel for Interpolate<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        // A copy, so that the optimiser knows that no store changes the coefficients.
        let (blend, cache) = (*self.blend, self.cache);
        let (prev, prev_rest) = self.prev.as_chunks();
        let (local, local_rest) = self.local.as_chunks();
        let (render, render_rest) = self.render.as_chunks_mut();
        if cache == CacheMode::Streamed {
            let mut stream = Stream::over(render);
            for (prev, local) in prev.iter().zip(local) {
                cache.prefetch_ahead(prev);
                cache.prefetch_ahead(local);
                let mut block = [RenderTransform::default(); WIDTH];
                blend.block::<L>(prev, local, &mut block);
                stream.push(&block);
            }
        } else {
            for ((prev, local), render) in prev.iter().zip(local).zip(render) {
                cache.prefetch_ahead(prev);
                cache.prefetch_ahead(local);
                cache.prefetch_ahead(render);
                blend.block::<L>(prev, local, render);
            }
        }
        for ((prev, local), render) in prev_rest.iter().zip(local_rest).zip(render_rest) {
            blend.lerp(prev, local, render);
            render.rotation = blend.rotation(prev.rotation, local.rotation);
        }
    }
}
