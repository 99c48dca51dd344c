//! A child's place in the world, under an ancestor that a query skips.

use tickwork::Disabled;
use tickwork::prelude::*;
use tickwork::transform::Transform2d;

#[derive(Component)]
struct Gun;

#[derive(Component)]
struct Ruined;

/// The x of the gun in the world, as three different queries find it.
#[singleton]
#[derive(Default)]
struct Found {
    enabled: Option<f32>,
    standing: Option<f32>,
    all: Option<f32>,
}

#[system(group = FixedStep, with = Gun)]
fn locate(
    gun: Entity,
    tree: &Hierarchy,
    enabled: &Query<&Transform2d>,
    standing: &Query<&Transform2d, Without<Ruined>>,
    all: &Query<(&Transform2d, Option<&Disabled>)>,
    found: &mut Found,
) {
    let x = |at: Transform2d| at.position.x;
    found.enabled = tree.world_transform_of(gun, |it| enabled.get(it)).map(x);
    found.standing = tree.world_transform_of(gun, |it| standing.get(it)).map(x);
    found.all = tree.world_transform_of(gun, |it| Some(all.get(it)?.0)).map(x);
}

/// For a gun at 1, under `tower`, on a hill at 1,000.
fn found_under(tower: impl Bundle) -> [Option<f32>; 3] {
    let mut world = World::new();
    let (hill, tower) = (world.spawn(Transform2d::from_xy(1000.0, 0.0)), world.spawn(tower));
    let gun = world.spawn((Gun, Transform2d::from_xy(1.0, 0.0)));
    world.set_parent(tower, hill).unwrap();
    world.set_parent(gun, tower).unwrap();
    world.run::<locate>();
    let &Found { enabled, standing, all } = world.singleton();
    assert_eq!(world.world_transform_of::<Transform2d>(gun).map(|at| at.position.x), all);
    [enabled, standing, all]
}

#[test]
fn a_query_that_skips_an_ancestors_transform_gives_no_place_and_never_a_wrong_one() {
    let (at, place) = (Transform2d::from_xy(100.0, 0.0), Some(1101.0));
    assert_eq!(found_under(at), [place; 3]);
    assert_eq!(found_under((at, Disabled)), [None, None, place]);
    assert_eq!(found_under((at, Ruined)), [place, None, place]);
}

#[test]
fn an_ancestor_without_that_transform_changes_nothing_even_if_it_is_disabled() {
    assert_eq!(found_under(()), [Some(1001.0); 3]);
    assert_eq!(found_under((Disabled, LocalTransform::IDENTITY)), [Some(1001.0); 3]);
}
