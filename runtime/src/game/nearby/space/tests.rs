//! Every instruction set that this processor has gives the answers of brute force.

use fastrand::Rng;
use fearless_simd::Level;

use super::*;
use crate::ecs::BLOCK;

fn levels() -> Vec<Level> {
    let best = Level::new();
    let between = cfg_select! {
        target_arch = "x86_64" => [best.as_avx2().map(Level::Avx2), best.as_sse4_2().map(Level::Sse4_2)],
        _ => [None],
    };
    between.into_iter().flatten().chain([best, Level::baseline()]).collect()
}

/// Two towns on a lattice, far apart, in the order of their entities.
fn towns(rng: &mut Rng, axes: Axes) -> Vec<(Entity, Vec3)> {
    let depth = if axes == Axes::Three { 0.5 } else { 0.0 };
    let place = |index: u64| {
        let [x, y, z] = [40, 40, 8].map(|side| f32::from(rng.u8(..side)));
        let town = if index.is_multiple_of(3) { 1e5 } else { 0.0 };
        (Entity::from_bits(1 << 32 | (7 * index)).unwrap(), Vec3::new(town + x, y, z * depth))
    };
    (0..12 * BLOCK as u64).map(place).collect()
}

fn space_of(all: &[(Entity, Vec3)], axes: Axes, level: Level) -> Space {
    let (mut space, mut points) = (Space::new(axes), Points::new(axes));
    (space.points.level, points.level) = (level, level);
    for block in all.as_chunks::<BLOCK>().0 {
        let mut positions = BlockPositions::NOWHERE;
        positions.set(0, block.iter().map(|it| it.1));
        points.extend(&block.map(|it| it.0), &positions, u64::MAX);
    }
    space.set_moving(&mut points);
    space
}

#[test]
fn every_instruction_set_agrees_with_brute_force() {
    for (level, axes) in levels().into_iter().flat_map(|it| [(it, Axes::Two), (it, Axes::Three)]) {
        let mut rng = Rng::with_seed(4);
        let all = towns(&mut rng, axes);
        let space = space_of(&all, axes, level);
        assert!(space.nodes.len() > 1, "the towns have a grid each");
        for radius in [0.0, 1.0, 2.5, 4.0, 9.0, 30.0, 2e5].repeat(8) {
            let offset = rng.choice([0.0, 0.5, rng.clone().f32(), -60.0]).unwrap();
            let centre = rng.choice(&all).unwrap().1 + Vec3::new(offset, offset, 0.0);
            let square = |it: &&(Entity, Vec3)| it.1.distance_squared(centre);
            let inside = all.iter().filter(|it| square(it) <= radius * radius);
            let nearest = inside.clone().min_by(|a, b| square(a).total_cmp(&square(b)));

            let found = |slot| (space.points.entity(slot), space.points.position(slot));
            let hits = space.within(centre, radius, Order::ByEntity);
            assert!(hits.slots().iter().copied().map(found).eq(inside.copied()), "{level:?}");
            assert_eq!(space.nearest(centre, radius).map(found), nearest.copied(), "{level:?}");
        }
    }
}
