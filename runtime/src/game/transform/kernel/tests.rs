//! Every kernel, on every kind of lanes that this machine has, against plain arithmetic.

use std::f32::consts::PI;

use fastrand::Rng;
use glam::{Quat, Vec3};

use super::blend::Interpolate;
use super::dispatch::dispatch;
use super::integrate::{Rotate, Translate};
use super::lanes::{Kernel, Portable};
use super::memory::CacheMode;
use super::*;
use crate::game::transform::types::{LocalTransform, PrevTransform, RenderTransform};

const CACHE_MODES: [CacheMode; 3] = [CacheMode::Cached, CacheMode::Prefetched, CacheMode::Streamed];

#[derive(Debug, Clone, Copy)]
enum Path {
    Widest,
    Portable,
}

impl Path {
    const ALL: [Self; 2] = [Self::Widest, Self::Portable];

    fn run(self, kernel: impl Kernel) {
        match self {
            Self::Widest => dispatch(kernel),
            Self::Portable => kernel.run::<Portable>(),
        }
    }

    fn blend(self, alpha: f32, ends: &[(LocalTransform, LocalTransform)]) -> Vec<RenderTransform> {
        self.blend_by(CacheMode::Cached, alpha, ends)
    }

    fn blend_by(
        self,
        cache: CacheMode,
        alpha: f32,
        ends: &[(LocalTransform, LocalTransform)],
    ) -> Vec<RenderTransform> {
        let prev: Vec<_> = ends.iter().map(|ends| PrevTransform::from(ends.0)).collect();
        let local: Vec<_> = ends.iter().map(|ends| ends.1).collect();
        let mut render = vec![RenderTransform::default(); ends.len()];
        let blend = &Blend::new(alpha);
        self.run(Interpolate { blend, prev: &prev, local: &local, render: &mut render, cache });
        render
    }
}

fn vector(rng: &mut Rng) -> Vec3 {
    Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 200.0 - 100.0
}

fn turn_by(angle: f32, rng: &mut Rng) -> Quat {
    Quat::from_axis_angle(vector(rng).normalize(), angle)
}

fn transform(rng: &mut Rng) -> LocalTransform {
    LocalTransform::new(vector(rng), turn_by(rng.f32() * 2.0 * PI, rng), rng.f32() * 4.0)
}

/// Pairs of transforms at most `angle` apart, half of them with quaternions of opposite sign.
fn ends(count: usize, angle: f32, rng: &mut Rng) -> Vec<(LocalTransform, LocalTransform)> {
    let pair = |_| {
        let from = transform(rng);
        let to = (turn_by(angle * rng.f32().sqrt(), rng) * from.rotation).normalize();
        (from, transform(rng).with_rotation(if rng.bool() { to } else { -to }))
    };
    (0..count).map(pair).collect()
}

fn bits(transform: impl Into<LocalTransform>) -> [[u32; 4]; 2] {
    let LocalTransform { position, scale, rotation } = transform.into();
    [position.extend(scale).to_array(), rotation.to_array()].map(|four| four.map(f32::to_bits))
}

fn norm(q: [f64; 4]) -> f64 {
    q.iter().map(|c| c * c).sum::<f64>().sqrt()
}

fn unit(q: Quat) -> [f64; 4] {
    let q = q.to_array().map(f64::from);
    q.map(|c| c / norm(q))
}

fn mix(a: [f64; 4], a_weight: f64, b: [f64; 4], b_weight: f64) -> [f64; 4] {
    std::array::from_fn(|i| a[i] * a_weight + b[i] * b_weight)
}

/// The arc between two unit quaternions, in a form that stays accurate when it is small.
fn arc(a: [f64; 4], b: [f64; 4]) -> f64 {
    2.0 * norm(mix(a, 1.0, b, -1.0)).atan2(norm(mix(a, 1.0, b, 1.0)))
}

fn exact_slerp(from: Quat, to: Quat, t: f64) -> [f64; 4] {
    let (from, to) = (unit(from), unit(if from.dot(to) < 0.0 { -to } else { to }));
    let theta = arc(from, to);
    mix(from, ((1.0 - t) * theta).sin() / theta.sin(), to, (t * theta).sin() / theta.sin())
}

/// The worst error in radians, and in length, over steps of up to `angle`.
fn worst_errors(path: Path, angle: f32) -> (f64, f64) {
    let rng = &mut Rng::with_seed(1);
    let (mut radians, mut length) = (0.0_f64, 0.0_f64);
    for alpha in (0..=40_u8).map(|i| f32::from(i) / 40.0) {
        let ends = ends(403, angle, rng);
        for ((from, to), found) in ends.iter().zip(path.blend(alpha, &ends)) {
            let exact = exact_slerp(from.rotation, to.rotation, alpha.into());
            let error = 2.0 * arc(exact, unit(found.rotation));
            assert!(error.is_finite());
            radians = radians.max(error);
            length = length.max((f64::from(found.rotation.length()) - 1.0).abs());
        }
    }
    (radians, length)
}

#[test]
fn steps_of_up_to_two_radians_are_within_a_microradian_of_an_exact_slerp() {
    for path in Path::ALL {
        for angle in [0.25, 2.0] {
            let (radians, length) = worst_errors(path, angle);
            assert!(radians <= 1e-6 && length <= 2e-6, "{path:?}: {radians:e}, {length:e}");
        }
    }
}

#[test]
fn any_step_is_within_a_hundred_microradians_of_an_exact_slerp() {
    for path in Path::ALL {
        let (radians, length) = worst_errors(path, PI - 1e-5);
        assert!(radians <= 1e-4 && length <= 1e-4, "{path:?}: {radians:e}, {length:e}");
    }
}

#[test]
fn a_turn_of_350_degrees_is_drawn_as_one_of_minus_ten() {
    let found =
        Blend::new(0.5).rotation(Quat::IDENTITY, Quat::from_rotation_z(350_f32.to_radians()));
    assert!(found.abs_diff_eq(Quat::from_rotation_z(-5_f32.to_radians()), 1e-6), "{found}");
}

#[test]
fn position_and_scale_move_in_a_straight_line() {
    let from = LocalTransform::from_xyz(0.0, 8.0, -4.0);
    let to = LocalTransform::from_xyz(4.0, 0.0, 4.0).with_scale(5.0);
    for path in Path::ALL {
        for found in path.blend(0.25, &[(from, to); 11]) {
            assert_eq!((found.position, found.scale), (Vec3::new(1.0, 6.0, -2.0), 2.0));
        }
    }
}

#[test]
fn an_entity_at_rest_keeps_the_bits_of_its_position_and_scale() {
    let rng = &mut Rng::with_seed(2);
    let mut ends: Vec<_> = (0..27).map(|_| transform(rng)).map(|at| (at, at)).collect();
    let extreme = LocalTransform::from_xyz(-0.0, f32::MAX, 1e-42);
    ends[3] = (extreme, extreme);
    for path in Path::ALL {
        for _ in 0..100 {
            for (found, (at, _)) in path.blend(rng.f32(), &ends).into_iter().zip(&ends) {
                assert_eq!(bits(found)[0], bits(*at)[0]);
            }
        }
    }
}

#[test]
fn alpha_is_clamped_and_nan_counts_as_zero() {
    let ends = ends(9, PI, &mut Rng::with_seed(3));
    let at = |alpha| Path::Widest.blend(alpha, &ends);
    let start: Vec<_> = ends.iter().map(|ends| RenderTransform::from(ends.0)).collect();
    for alpha in [0.0, -1.0, f32::NAN, f32::NEG_INFINITY] {
        assert_eq!(at(alpha), start);
    }
    for alpha in [1.5, f32::INFINITY] {
        assert_eq!(at(alpha), at(1.0));
    }
}

#[test]
fn a_row_blends_to_the_same_bits_alone_and_in_a_chunk_of_any_length() {
    let rng = &mut Rng::with_seed(4);
    for (count, angle) in (0..40).map(|count| (count, PI)).chain([(400, 0.26); 20]) {
        let (alpha, ends) = (rng.f32(), ends(count, angle, rng));
        for path in Path::ALL {
            for (found, &pair) in path.blend(alpha, &ends).into_iter().zip(&ends) {
                assert_eq!(bits(found), bits(Path::Portable.blend(alpha, &[pair])[0]));
            }
        }
    }
}

#[test]
fn every_way_through_memory_gives_the_same_bits() {
    let ends = ends(101, PI, &mut Rng::with_seed(7));
    for (path, cache) in Path::ALL.into_iter().flat_map(|path| CACHE_MODES.map(|it| (path, it))) {
        assert!(path.blend_by(cache, 0.3, &ends) == path.blend(0.3, &ends), "{path:?} {cache:?}");
    }
}

#[test]
fn a_chunk_of_several_stretches_gets_the_same_bits_as_a_short_one() {
    const COUNT: usize = 20_005;
    let pattern = ends(13, PI, &mut Rng::with_seed(7));
    let long = pattern.iter().cycle().take(COUNT);
    let (prev, local): (Vec<_>, Vec<_>) = long.map(|&(a, b)| (PrevTransform::from(a), b)).unzip();
    let mut render = vec![RenderTransform::default(); COUNT];
    interpolate_transforms(&prev, &local, &mut render, 0.3);
    assert!(
        render.into_iter().eq(Path::Portable.blend(0.3, &pattern).into_iter().cycle().take(COUNT))
    );
}

#[test]
fn a_chunk_of_any_size_is_copied_whole() {
    let rng = &mut Rng::with_seed(8);
    let pattern: Vec<_> = (0..13).map(|_| transform(rng)).collect();
    for (count, cache) in [0, 13, 101].into_iter().flat_map(|n| CACHE_MODES.map(|it| (n, it))) {
        let local: Vec<_> = pattern.iter().copied().cycle().take(count).collect();
        let mut prev = vec![PrevTransform::default(); count];
        memory::copy(&mut prev, &local, cache);
        assert!(prev.into_iter().map(LocalTransform::from).eq(local));
    }
}

#[test]
fn rotations_integrate_to_the_bits_of_the_glam_expression() {
    let rng = &mut Rng::with_seed(5);
    // Quarter turns about an axis have zeros in them, whose signs must come out right too.
    let square = [Quat::IDENTITY, -Quat::IDENTITY, Quat::from_rotation_x(PI / 2.0).conjugate()];
    let rotation = |rng: &mut Rng| match square.get(rng.usize(..6)) {
        Some(&rotation) => rotation,
        None => transform(rng).rotation,
    };
    for count in 0..60 {
        let before: Vec<_> =
            (0..count).map(|_| transform(rng).with_rotation(rotation(rng))).collect();
        let spins: Vec<_> = (0..count).map(|_| rotation(rng)).collect();
        for path in Path::ALL {
            let mut after = before.clone();
            path.run(Rotate { transforms: &mut after, spins: &spins, spin: |spin: &Quat| *spin });
            for ((after, before), &spin) in after.into_iter().zip(&before).zip(&spins) {
                let expected = before.with_rotation((spin * before.rotation).normalize());
                assert!(after.rotation.abs_diff_eq(expected.rotation, 1e-6));
                if cfg!(any(target_arch = "x86_64", feature = "portable-math")) {
                    assert_eq!(bits(after), bits(expected), "{path:?}");
                }
            }
        }
    }
}

#[test]
fn positions_integrate_to_the_bits_of_the_glam_expression() {
    let rng = &mut Rng::with_seed(6);
    let mut before: Vec<_> = (0..43).map(|_| transform(rng)).collect();
    (before[0].scale, before[1].scale) = (0.0, -0.0);
    let velocities: Vec<_> = (0..43).map(|_| vector(rng)).collect();
    for path in Path::ALL {
        let (mut after, delta) = (before.clone(), 0.016);
        let velocity = |velocity: &Vec3| *velocity;
        path.run(Translate { transforms: &mut after, velocities: &velocities, velocity, delta });
        for ((after, before), velocity) in after.into_iter().zip(&before).zip(&velocities) {
            assert_eq!(bits(after), bits(before.with_position(before.position + velocity * delta)));
        }
    }
}

#[test]
#[should_panic(expected = "2 transforms but 1 spins")]
fn slices_of_different_lengths_are_refused() {
    integrate_rotations(&mut [LocalTransform::IDENTITY; 2], &[Quat::IDENTITY], |spin| *spin);
}
