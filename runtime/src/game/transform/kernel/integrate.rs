//! Moving and turning a whole chunk of transforms in one call.

use glam::{Quat, Vec3, Vec4};

use super::dispatch::dispatch;
use super::lanes::{Kernel, Lanes, Real};
use super::memory::{CacheMode, assert_same_len};
use crate::game::transform::types::LocalTransform;

/// Does `position += velocity * delta` for every row of a chunk.
///
/// `velocity` reads the vector out of the game's own component. The result has the same bits as
/// that expression in glam, on every processor.
///
/// ```
/// use tickwork::glam::Vec3;
/// use tickwork::transform::{LocalTransform, integrate_positions};
///
/// struct Velocity(Vec3);
///
/// let mut transforms = [LocalTransform::IDENTITY];
/// integrate_positions(&mut transforms, &[Velocity(Vec3::X)], |velocity| velocity.0, 0.5);
/// assert_eq!(transforms[0].position, Vec3::new(0.5, 0.0, 0.0));
/// ```
///
/// # Panics
///
/// If the slices are not equally long. Those of a chunk system always are.
#[inline]
#[track_caller]
pub fn integrate_positions<V>(
    transforms: &mut [LocalTransform],
    velocities: &[V],
    velocity: impl Fn(&V) -> Vec3,
    delta: f32,
) {
    assert_same_len(transforms.len(), velocities.len(), "velocities");
    dispatch(Translate { transforms, velocities, velocity, delta });
}

/// [`integrate_positions`], as a kernel.
pub(super) struct Translate<'a, V, F> {
    pub(super) transforms: &'a mut [LocalTransform],
    pub(super) velocities: &'a [V],
    pub(super) velocity: F,
    pub(super) delta: f32,
}

impl<V, F: Fn(&V) -> Vec3> Kernel for Translate<'_, V, F> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        // Position and scale are adjacent, so they are updated as one `Vec4`. The scale gets −0
        // added, which is the only addend that leaves every float unchanged, even −0 itself.
        let delta = Vec4::new(self.delta, self.delta, self.delta, 1.0);
        let advance = |(transform, row): (&mut LocalTransform, &V)| {
            let step = (self.velocity)(row).extend(-0.0) * delta;
            let moved = transform.position.extend(transform.scale) + step;
            (transform.position, transform.scale) = (moved.truncate(), moved.w);
        };
        let cache = CacheMode::of(self.transforms.len());
        let (transforms, transforms_rest) = self.transforms.as_chunks_mut();
        let (velocities, velocities_rest) = self.velocities.as_chunks();
        for (transforms, velocities) in transforms.iter_mut().zip(velocities) {
            cache.prefetch_ahead(transforms);
            cache.prefetch_ahead(velocities);
            transforms.iter_mut().zip(velocities).for_each(advance);
        }
        transforms_rest.iter_mut().zip(velocities_rest).for_each(advance);
    }
}

/// Does `rotation = (spin * rotation).normalize()` for every row of a chunk, eight at a time.
///
/// `spin` reads one tick's turn out of the game's own component. The result has the same bits on
/// every processor. They are also the bits of that expression in glam on x86-64, and everywhere
/// with the feature `portable-math`; otherwise glam's own last bit depends on the processor.
///
/// ```
/// use tickwork::glam::Quat;
/// use tickwork::transform::{LocalTransform, integrate_rotations};
///
/// struct Spin(Quat);
///
/// let mut transforms = [LocalTransform::from_rotation(Quat::from_rotation_z(0.5))];
/// integrate_rotations(&mut transforms, &[Spin(Quat::from_rotation_z(0.25))], |spin| spin.0);
/// assert!(transforms[0].rotation.abs_diff_eq(Quat::from_rotation_z(0.75), 1e-6));
/// ```
///
/// # Panics
///
/// If the slices are not equally long. Those of a chunk system always are.
#[inline]
#[track_caller]
pub fn integrate_rotations<S>(
    transforms: &mut [LocalTransform],
    spins: &[S],
    spin: impl Fn(&S) -> Quat,
) {
    assert_same_len(transforms.len(), spins.len(), "spins");
    dispatch(Rotate { transforms, spins, spin });
}

/// [`integrate_rotations`], as a kernel.
pub(super) struct Rotate<'a, S, F> {
    pub(super) transforms: &'a mut [LocalTransform],
    pub(super) spins: &'a [S],
    pub(super) spin: F,
}

impl<S, F: Fn(&S) -> Quat> Kernel for Rotate<'_, S, F> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let cache = CacheMode::of(self.transforms.len());
        let (transforms, transforms_rest) = self.transforms.as_chunks_mut();
        let (spins, spins_rest) = self.spins.as_chunks();
        for (transforms, spins) in transforms.iter_mut().zip(spins) {
            cache.prefetch_ahead(transforms);
            cache.prefetch_ahead(spins);
            let spin = L::transpose(L::load(spins, |row| (self.spin)(row).into()));
            let rotation = L::transpose(L::load(transforms, |row| row.rotation.into()));
            let turned = L::transpose(mul_normalized(spin, rotation));
            L::store(turned, transforms, |row, rotation| row.rotation = Quat::from_vec4(rotation));
        }
        for (transform, row) in transforms_rest.iter_mut().zip(spins_rest) {
            let turned = mul_normalized((self.spin)(row).to_array(), transform.rotation.to_array());
            transform.rotation = Quat::from_array(turned);
        }
    }
}

/// The normalised product of two quaternions, rounded in the order of glam's SSE2 code.
#[cfg(not(feature = "portable-math"))]
#[inline(always)]
fn mul_normalized<R: Real>([sx, sy, sz, sw]: [R; 4], [rx, ry, rz, rw]: [R; 4]) -> [R; 4] {
    let x = (sw * rx + sx * rw) + (sy * rz - sz * ry);
    let y = (sw * ry - sx * rz) + (sy * rw + sz * rx);
    let z = (sw * rz + sx * ry) + (sz * rw - sy * rx);
    let w = (sw * rw - sx * rx) + (-(sy * ry) - sz * rz);
    let length = ((x * x + z * z) + (y * y + w * w)).sqrt();
    [x / length, y / length, z / length, w / length]
}

/// The normalised product of two quaternions, rounded in the order of glam's scalar code.
#[cfg(feature = "portable-math")]
#[inline(always)]
fn mul_normalized<R: Real>([sx, sy, sz, sw]: [R; 4], [rx, ry, rz, rw]: [R; 4]) -> [R; 4] {
    let x = sw * rx + sx * rw + sy * rz - sz * ry;
    let y = sw * ry - sx * rz + sy * rw + sz * rx;
    let z = sw * rz + sx * ry - sy * rx + sz * rw;
    let w = sw * rw - sx * rx - sy * ry - sz * rz;
    let shrink = R::splat(1.0) / (x * x + y * y + z * z + w * w).sqrt();
    [x * shrink, y * shrink, z * shrink, w * shrink]
}
