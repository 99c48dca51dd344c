//! The answers are right however the entities are spread.

use fastrand::Rng;
use tickwork::glam::Vec3;
use tickwork::prelude::*;

use crate::brute_force::{Expected, Place};

fn in_cube(rng: &mut Rng) -> Vec3 {
    Vec3::new(rng.f32(), rng.f32(), rng.f32()) - 0.5
}

/// Each gives one random position.
pub const LAYOUTS: &[fn(&mut Rng) -> Vec3] = &[
    |rng| 100.0 * in_cube(rng),
    // On the ground, along each axis, and along a diagonal.
    |rng| Vec3::new(200.0, 0.0, 200.0) * in_cube(rng),
    |rng| Vec3::X * 1000.0 * rng.f32(),
    |rng| Vec3::Y * 1000.0 * rng.f32(),
    |rng| Vec3::splat(1000.0 * rng.f32()),
    // A lattice, with many ties and several entities in one place.
    |rng| (12.0 * in_cube(rng)).round(),
    |rng| if rng.bool() { Vec3::ONE } else { 50.0 * in_cube(rng) },
    |_| Vec3::NEG_ONE,
    // Towns that are far apart, and a galaxy that is ever denser towards its centre.
    |rng| 1e5 * in_cube(&mut Rng::with_seed(rng.u64(..5))) + 20.0 * in_cube(rng),
    |rng| 500.0 * rng.f32().powi(8) * in_cube(rng),
    // So far out that floats are whole numbers, and at every scale that a float has.
    |rng| 1e7 + 60.0 * in_cube(rng),
    |rng| 10f32.powi(rng.i32(-38..39)) * in_cube(rng),
    |rng| f32::MAX * (2.0 * in_cube(rng)),
    |rng| 1e-21 * in_cube(rng),
    // A crowd, of which a few have gone wrong.
    |rng| {
        let mut position = 30.0 * in_cube(rng);
        let wrong = [f32::NAN, -f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MIN, 1e20, -0.0];
        if let Some(&wrong) = wrong.get(rng.usize(..60)) {
            position[rng.usize(..3)] = wrong;
        }
        position
    },
];

#[system]
fn check_2d(nearby: &Nearby<Transform2d>, expected: &mut Expected) {
    expected.check(nearby);
}

#[system]
fn check_3d(nearby: &Nearby<LocalTransform>, expected: &mut Expected) {
    expected.check(nearby);
}

fn check_each_layout<P: Place, T: Component>(transform: fn(P) -> T, check: fn(&mut World)) {
    for (seed, layout) in (0..).zip(LAYOUTS) {
        let mut rng = Rng::with_seed(seed);
        let mut found = 0;
        for count in [0, 1, 17, 33, 200, 2_500] {
            let mut world = World::new();
            let spawn = |_| {
                let at = P::of(layout(&mut rng));
                (world.spawn(transform(at)), at.in_3d())
            };
            let entities = (0..count).map(spawn).collect();
            world.set_singleton(Expected { entities, seed, questions: 100, found: 0 });
            check(&mut world);
            found += world.singleton::<Expected>().found;
        }
        assert!(found > 10_000, "the questions about layout {seed} find entities");
    }
}

#[test]
fn every_layout_in_a_plane_agrees_with_brute_force() {
    check_each_layout(Transform2d::from_position, World::run::<check_2d>);
}

#[test]
fn every_layout_in_space_agrees_with_brute_force() {
    check_each_layout(LocalTransform::from_position, World::run::<check_3d>);
}
