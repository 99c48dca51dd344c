//! The standard library's hash tables, and the collections that take their place.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};
use tickwork::collections::{IndexMap, IndexSet};
use tickwork::prelude::*;

use crate::errors_of;

mod old {
    use super::*;

    #[derive(Component, Clone, Default, Serialize, Deserialize)]
    pub struct Threat(pub HashMap<u32, f32>, pub HashSet<u8>);

    /// Only `Serialize` gives it a checksum.
    #[derive(Clone, Default, Serialize, Deserialize)]
    pub struct Bag(pub HashMap<u8, u8>);

    #[derive(Component, Clone, Default, Serialize, Deserialize)]
    pub struct Bags(pub Vec<Bag>);

    #[derive(Component, Clone, Default, Serialize, Deserialize)]
    pub struct Cache(#[checksum(skip)] pub HashMap<u8, u8>);

    #[system(group = FixedStep)]
    pub fn remember(_: &mut Local<HashSet<u8>>) {}

    #[system(group = FixedStep)]
    pub fn think(_: &Threat) {}
}

mod new {
    use super::*;

    #[derive(Component, Clone, Default, Serialize, Deserialize)]
    pub struct Threat(pub IndexMap<u32, f32>, pub IndexSet<u8>);

    #[system(group = FixedStep)]
    pub fn think(_: &Threat) {}
}

fn old_game() -> AppBuilder {
    App::builder().systems::<old::think>()
}

#[test]
fn a_run_that_must_repeat_refuses_a_hash_table_wherever_it_is() {
    let modes: [fn(AppBuilder) -> AppBuilder; 2] = [AppBuilder::sync_test, AppBuilder::record];
    for repeating in modes {
        let errors = |spawn: fn(&mut World) -> Entity| {
            errors_of(repeating(old_game()), |app| {
                app.step(1);
                spawn(app.world_mut());
                app.step(1);
            })
        };
        let found = [
            (errors(|world| world.spawn(old::Threat::default())), "`Threat` holds"),
            (errors(|world| world.spawn(old::Bags(vec![old::Bag::default()]))), "`Bags` holds"),
            (
                errors_of(repeating(old_game().systems::<old::remember>()), |app| app.step(1)),
                "of remember",
            ),
        ];
        for (errors, name) in found {
            assert!(errors[0].contains(name) && errors[0].contains("`IndexMap`"), "{errors:?}");
        }
        assert_eq!(errors(|world| world.spawn(old::Cache::default())), [""; 0]);
    }
}

#[test]
fn a_save_of_hash_tables_loads_into_their_replacements_with_the_same_checksum() {
    let mut app = old_game().build().unwrap();
    let threat = old::Threat((0..50).map(|id| (id, 0.5)).collect(), (0..50).collect());
    let boss = app.world_mut().spawn(threat);

    let mut later = App::builder().systems::<new::think>().build().unwrap();
    later.load(&app.save().unwrap()).unwrap();
    assert_eq!(later.world().get::<new::Threat>(boss).unwrap().0.len(), 50);
    assert_eq!(later.checksum(), app.checksum());
}

#[test]
fn the_order_of_insertion_outlasts_a_restore_and_a_load() {
    let game = || App::builder().systems::<new::think>().sync_test_saves().build().unwrap();
    let keys = [9, 2, 7, 4, 100, 0];
    let mut app = game();
    let threat = new::Threat(
        keys.iter().map(|&key| (key.into(), 1.0)).collect(),
        keys.into_iter().collect(),
    );
    let boss = app.world_mut().spawn(threat);
    app.step(3);

    let mut later = game();
    later.load(&app.save().unwrap()).unwrap();
    let new::Threat(map, set) = later.world().get(boss).unwrap();
    assert!(map.keys().copied().eq(keys.map(u32::from)) && set.iter().eq(&keys));
}

#[test]
fn a_constant_that_holds_a_hash_table_is_refused_as_the_simulation_would_be() {
    mod inner {
        #[tickwork::singleton(constant)]
        #[derive(Default)]
        pub struct Loot(std::collections::HashMap<u8, u8>);
    }
    for repeating in [AppBuilder::record, AppBuilder::sync_test] {
        let builder = App::builder().systems::<()>().singleton(inner::Loot::default());
        let errors = errors_of(repeating(builder), |app| app.step(1));
        assert!(errors[0].contains("`Loot` holds a `HashMap`"), "{errors:?}");
    }
}
