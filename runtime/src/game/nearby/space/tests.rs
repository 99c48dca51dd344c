//! The searches give the answers of brute force, on every instruction set that this processor has.

use fastrand::Rng;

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
    space.kernels = kernels(level, axes);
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
            let hits = space.within(centre, radius);
            assert!(hits.slots().iter().copied().map(found).eq(inside.copied()), "{level:?}");
            assert_eq!(space.nearest(centre, radius).map(found), nearest.copied(), "{level:?}");
            let accepted = space.nearest_where(centre, radius, |_| true);
            assert_eq!(accepted.map(found), nearest.copied(), "{level:?}");
        }
    }
}

/// Most of the points are in ranks or in knots, which crowd the others out of the windows. Between those,
/// the nearest point is often in a row that has no window.
#[test]
fn the_windows_miss_no_nearer_point_however_dense_the_crowd() {
    let flat = (Axes::Two, Vec3::new(90.0, 90.0, 0.0));
    let solids = [[90.0, 0.0, 90.0], [40.0, 40.0, 40.0], [90.0, 0.0, 0.0]];
    for (axes, size) in solids.map(|it| (Axes::Three, it.into())).into_iter().chain([flat]) {
        let mut rng = Rng::with_seed(5);
        let mut place = || Vec3::new(rng.f32(), rng.f32(), rng.f32());
        let entity = |index| Entity::from_bits(1 << 32 | index).unwrap();
        let point = |index: u64| {
            let at = place();
            let in_rank = (4.0 * at).round().with_x(4.0 * at.x) / 4.0;
            let in_knot = (2.0 * at).round() / 2.0 + 0.03 * place();
            (entity(index), size * [at, in_rank, in_knot, in_knot][index as usize % 4])
        };
        let all: Vec<_> = (0..8 * BLOCK as u64).map(point).collect();
        let space = space_of(&all, axes, Level::new());
        for _ in 0..2_500 {
            let centre = size * (1.1 * place() - 0.05);
            let nearest = all.iter().min_by_key(|it| it.1.distance_squared(centre).to_bits());
            let found = space.nearest(centre, 200.0).map(|slot| space.points.entity(slot));
            assert_eq!(found, nearest.map(|it| it.0), "around {centre} in {size}");
        }
    }
}
