//! A recording replays input and compares checksums. So checksums, entity ids, and the order of
//! rows, children and despawns are stored data, and no release may change them.

use tickwork::Related;
use tickwork::prelude::*;

#[derive(Component, Clone)]
#[component(on_remove = note_despawn)]
struct Unit(u32);

#[derive(Component, Clone)]
struct Armed;

#[derive(Component, Clone)]
#[component(sparse)]
struct Stunned;

#[derive(Component, Clone)]
#[component(relation, on_target_despawn = despawn)]
struct Serves(Entity);

#[singleton]
#[derive(Clone, Default)]
struct Despawned(Vec<u32>);

fn note_despawn(world: &mut World, unit: Entity) {
    let number = world.get::<Unit>(unit).unwrap().0;
    world.singleton_mut::<Despawned>().0.push(number);
}

fn numbers(world: &World, units: impl Iterator<Item = Entity>) -> Vec<u32> {
    units.map(|unit| world.get::<Unit>(unit).unwrap().0).collect()
}

#[test]
fn checksums_ids_and_the_order_of_rows_children_and_despawns_are_as_released() {
    let mut app = App::builder().systems::<()>().build().unwrap();
    let mut checksums = vec![app.checksum().unwrap()];
    let world = app.world_mut();
    let units = world.spawn_batch((0..10).map(Unit));
    for it in [4, 1] {
        world.insert(units[it], Armed).unwrap();
    }
    for it in [7, 2, 8, 3] {
        world.insert(units[it], Stunned).unwrap();
    }
    world.remove::<Stunned>(units[7]).unwrap();
    for it in [6, 2, 4] {
        world.set_parent(units[it], units[0]).unwrap();
    }
    for it in [9, 5] {
        world.insert(units[it], Serves(units[0])).unwrap();
    }
    world.set_parent(units[7], units[2]).unwrap();

    assert_eq!(numbers(world, world.query::<Entity>()), [4, 1, 9, 5, 0, 8, 2, 3, 7, 6]);
    assert_eq!(numbers(world, world.query_filtered::<Entity, With<Stunned>>()), [3, 2, 8]);
    let tree = world.singleton::<Hierarchy>();
    assert_eq!(numbers(world, tree.children(units[0])), [2, 4, 6]);
    assert_eq!(numbers(world, tree.children_in_order(units[0])), [6, 2, 4]);
    assert_eq!(numbers(world, world.singleton::<Related<Serves>>().sources(units[0])), [9, 5]);
    app.step(1);
    checksums.push(app.checksum().unwrap());

    let world = app.world_mut();
    world.despawn(units[0]).unwrap();
    assert_eq!(world.singleton::<Despawned>().0, [0, 2, 7, 4, 6, 9, 5]);
    let recruits: Vec<_> = (10..18).map(|it| format!("{:?}", world.spawn(Unit(it)))).collect();
    assert_eq!(recruits, ["0v2", "5v2", "9v2", "6v2", "4v2", "2v2", "7v2", "10v1"]);
    assert_eq!(numbers(world, world.query::<Entity>())[..4], [1, 3, 8, 10]);
    app.step(1);
    checksums.push(app.checksum().unwrap());
    assert_eq!(checksums, [0xaddc_f729_0c84_9c07, 0xd1de_ec5c_d109_d069, 0x23f4_63f3_62f6_d6a3]);
}
