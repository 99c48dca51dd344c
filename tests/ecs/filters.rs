//! `Or`, in queries and as a system's `filter`.

use tickwork::Or;
use tickwork::prelude::*;

#[derive(Component)]
struct Bits(u8);

#[derive(Component)]
struct One;

#[derive(Component)]
struct Two;

#[derive(Component)]
#[component(sparse)]
struct Four;

#[singleton(transient)]
#[derive(Default)]
struct Passed([Vec<u8>; 3]);

/// Checks a filter by every way of using one, against plain logic on each mix of components.
macro_rules! agrees {
    ($test:ident: $filter:ty, $logic:expr) => {
        #[test]
        fn $test() {
            #[system(filter = $filter)]
            fn rows(bits: &Bits, passed: &mut Passed) {
                passed.0[0].push(bits.0);
            }

            #[system]
            fn query(all: &Query<Entity>, query: &Query<&Bits, $filter>, passed: &mut Passed) {
                passed.0[1].extend(query.iter().map(|bits| bits.0));
                passed.0[2].extend(all.iter().filter_map(|it| Some(query.get(it)?.0)));
            }

            let mut world = World::new();
            for bits in 0..8 {
                let has = |bit| bits & bit != 0;
                let marks = (has(1).then_some(One), has(2).then_some(Two), has(4).then_some(Four));
                world.spawn((Bits(bits), marks));
            }
            world.run::<rows>();
            world.run::<query>();
            let logic: fn(bool, bool, bool) -> bool = $logic;
            let expected: Vec<_> =
                (0..8).filter(|n| logic(n & 1 > 0, n & 2 > 0, n & 4 > 0)).collect();
            for passed in &mut world.singleton_mut::<Passed>().0 {
                passed.sort_unstable();
                assert_eq!(*passed, expected);
            }
        }
    };
}

agrees!(either_of_two: Or<(With<One>, With<Two>)>, |a, b, _| a || b);
agrees!(with_a_sparse_one: Or<(Without<One>, With<Four>)>, |a, _, c| !a || c);
agrees!(of_tuples: Or<((With<One>, With<Two>), Without<Four>)>, |a, b, c| (a && b) || !c);
agrees!(inside_a_tuple: (With<Four>, Or<(With<One>, Or<(Without<Two>,)>)>), |a, b, c| c && (a || !b));
agrees!(of_nothing: Or<()>, |_, _, _| false);
