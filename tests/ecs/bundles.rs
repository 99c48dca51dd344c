//! `Option`s in bundles, and removing a bundle.

use std::sync::Arc;

use tickwork::prelude::*;

use crate::support::panic_of;

#[derive(Component, Debug, PartialEq)]
struct A(u8);

#[derive(Component, Debug, PartialEq)]
struct B(u8);

#[derive(Component, Debug, PartialEq)]
#[component(sparse)]
struct C(u8);

#[derive(Bundle)]
struct Loadout {
    a: Option<A>,
    rest: Option<(B, Option<C>)>,
}

fn values(world: &World, entity: Entity) -> [Option<u8>; 3] {
    let (a, b, c) = (world.get::<A>(entity), world.get::<B>(entity), world.get::<C>(entity));
    [a.map(|it| it.0), b.map(|it| it.0), c.map(|it| it.0)]
}

#[test]
fn each_mix_of_some_and_none_gives_just_those_components() {
    let has = |bits: u8, bit: u8| (bits & bit == bit).then_some(bits);
    let loadout = |bits| Loadout {
        a: has(bits, 1).map(A),
        rest: has(bits, 2).map(|b| (B(b), has(bits, 4).map(C))),
    };
    let mut world = World::new();
    for (bits, entity) in (0..8).zip(world.spawn_batch((0..8).map(loadout))) {
        let expected = [has(bits, 1), has(bits, 2), has(bits, 6)];
        assert_eq!(values(&world, entity), expected);

        let full = world.spawn((A(9), B(9), C(9)));
        world.insert(full, loadout(bits)).unwrap();
        assert_eq!(
            values(&world, full),
            expected.map(|it| it.or(Some(9))),
            "`None` removes nothing"
        );
    }
}

#[test]
fn removing_a_bundle_takes_what_is_there_and_tells_readers_once() {
    let mut world = World::new();
    let entities = [0, 1, 2].map(|n| world.spawn((A(n), C(n), LocalTransform::IDENTITY)));
    world.events::<Removed<A>>();
    world.remove_bundle::<(Loadout, A)>(entities[0]).unwrap();

    assert_eq!(values(&world, entities[0]), [None; 3]);
    assert!(world.get::<LocalTransform>(entities[0]).is_some());
    assert_eq!(values(&world, entities[2]), [Some(2), None, Some(2)]);
    assert!(world.events::<Removed<A>>().read().map(Removed::entity).eq([entities[0]]));
    assert!(world.events::<Removed<B>>().is_empty());
}

#[test]
fn a_drop_that_panics_still_lets_the_whole_bundle_go() {
    #[derive(Component)]
    struct Bomb(bool);

    impl Drop for Bomb {
        fn drop(&mut self) {
            assert!(!self.0, "boom");
        }
    }

    #[derive(Component)]
    struct Counted(#[expect(dead_code, reason = "it is counted")] Arc<()>);

    let (mut world, count) = (World::new(), Arc::new(()));
    let [first, second] =
        [0, 1].map(|n| world.spawn((A(n), Bomb(n == 0), Counted(Arc::clone(&count)))));
    assert_eq!(panic_of(|| _ = world.remove_bundle::<(Bomb, Counted)>(first)), "boom");
    assert_eq!(Arc::strong_count(&count), 2);
    assert!(world.query::<(Entity, &Bomb, &A)>().map(|it| (it.0, it.2.0)).eq([(second, 1)]));
    assert_eq!(world.get(first), Some(&A(0)));
}
