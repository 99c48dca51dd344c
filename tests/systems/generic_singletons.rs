//! Generic singletons, and each instance's own state, through snapshots, checksums and saves.

use std::marker::PhantomData;

use serde::{Deserialize, Serialize};
use tickwork::instantiate;
use tickwork::prelude::*;

use crate::{app, run};

#[derive(Clone, Default)]
struct Wood;

#[derive(Clone, Default)]
struct Stone;

/// No system takes a stock of it.
#[derive(Clone, Default)]
struct Gold;

#[singleton]
#[derive(Default, Clone, Serialize, Deserialize)]
struct Stock<T> {
    amount: u64,
    kind: PhantomData<T>,
}

/// The bounds say nothing of `Clone` or serde. The instance's concrete `Local` has both.
#[system(group = FixedStep)]
fn gather<T, Skill: Default + Send + From<u8> + Into<u64> + Copy + std::ops::AddAssign>(
    stock: &mut Stock<T>,
    skill: &mut Local<Skill>,
) {
    **skill += 1.into();
    stock.amount += (**skill).into();
}

instantiate!(gather::<Wood, u32>);
instantiate!(gather::<Stone, u16>, every = 2);
instantiate!(Stock<Gold>);

fn amounts(app: &App) -> [u64; 3] {
    let world = app.world();
    [
        world.singleton::<Stock<Wood>>().amount,
        world.singleton::<Stock<Stone>>().amount,
        world.singleton::<Stock<Gold>>().amount,
    ]
}

/// Each has gathered 1 + 2 + … + n after n runs.
const AFTER_TEN_TICKS: [u64; 2] = [55, 15];

#[test]
fn a_restore_brings_back_each_singleton_and_each_instances_local() {
    let mut app = App::builder().only(module_path!()).sync_test().build().unwrap();
    run(&mut app, 4);
    let snapshot = app.snapshot().unwrap();
    run(&mut app, 3);
    app.restore(&snapshot).unwrap();
    assert_eq!(amounts(&app), [10, 3, 0]);
    run(&mut app, 6);
    assert_eq!(amounts(&app)[..2], AFTER_TEN_TICKS);
}

#[test]
fn a_save_carries_them_to_a_new_app() {
    let (mut saved, mut loaded) = (app(module_path!()), app(module_path!()));
    run(&mut saved, 4);
    saved.world_mut().singleton_mut::<Stock<Gold>>().amount = 7;
    loaded.load(&saved.save().unwrap()).unwrap();
    assert_eq!(loaded.checksum().unwrap(), saved.checksum().unwrap());
    run(&mut loaded, 6);
    assert_eq!((&amounts(&loaded)[..2], amounts(&loaded)[2]), (&AFTER_TEN_TICKS[..], 7));
}

#[test]
fn the_checksum_tells_one_singleton_of_a_generic_type_from_another() {
    let (mut wood, mut stone) = (app(module_path!()), app(module_path!()));
    assert_eq!(wood.checksum().unwrap(), stone.checksum().unwrap());
    wood.world_mut().singleton_mut::<Stock<Wood>>().amount = 1;
    stone.world_mut().singleton_mut::<Stock<Stone>>().amount = 1;
    assert_ne!(wood.checksum().unwrap(), stone.checksum().unwrap());
}

#[test]
fn a_manual_one_needs_no_default() {
    #[singleton(manual)]
    struct Leader<T>(T);

    let mut world = World::new();
    let entity = world.spawn(());
    assert!(world.get_singleton_mut::<Leader<Entity>>().is_none());
    world.set_singleton(Leader(entity));
    assert_eq!(world.singleton::<Leader<Entity>>().0, entity);
}
