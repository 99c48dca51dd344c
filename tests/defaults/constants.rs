//! Tables that ticks read, and that are in no snapshot.

use std::panic::{AssertUnwindSafe, catch_unwind};

use serde::{Deserialize, Serialize};
use tickwork::prelude::*;

/// It has neither `Clone` nor serde's traits.
#[singleton(constant)]
#[derive(Default)]
pub struct Wages(pub Vec<u32>);

#[singleton]
#[derive(Clone, Default, Serialize, Deserialize)]
struct Gold(u32);

#[system(group = Startup)]
fn add_bonus(wages: &mut Wages) {
    wages.0.push(1);
}

#[system(group = FixedStep)]
fn earn(wages: &Wages, gold: &mut Gold) {
    gold.0 += wages.0.iter().sum::<u32>();
}

pub fn game(wage: u32) -> AppBuilder {
    App::builder().only(module_path!()).singleton(Wages(vec![wage]))
}

#[test]
fn a_constant_is_set_by_the_builder_and_startup_and_is_in_no_snapshot_or_save() {
    let mut app = game(10).sync_test_saves().build().unwrap();
    app.step(3);
    assert_eq!(app.world().singleton::<Gold>().0, 33);

    let mut tuned = game(20).build().unwrap();
    tuned.load(&app.save().unwrap()).unwrap();
    tuned.restore(&app.snapshot().unwrap()).unwrap();
    tuned.step(1);
    assert_eq!(tuned.world().singleton::<Gold>().0, 54);
}

#[test]
fn every_way_to_change_a_constant_after_startup_is_refused() {
    let ways: [fn(&mut World); 4] = [
        |world| world.singleton_mut::<Wages>().0.clear(),
        |world| _ = world.get_singleton_mut::<Wages>(),
        |world| _ = world.set_singleton(Wages::default()),
        World::run::<add_bonus>,
    ];
    for way in ways {
        let mut app = game(10).build().unwrap();
        let panic = catch_unwind(AssertUnwindSafe(|| way(app.world_mut()))).unwrap_err();
        let message = panic.downcast::<String>().unwrap();
        assert!(message.starts_with("`Wages` is a constant"), "{message}");
        assert_eq!(app.world().singleton::<Wages>().0, [10, 1]);
    }
}
