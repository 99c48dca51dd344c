//! `World`, `Commands` and `ParallelCommands` have the same verbs, with the same results.

use tickwork::prelude::*;

#[derive(Component, Clone)]
struct Unit(u32);

#[derive(Component, Clone)]
struct Armed;

#[derive(Component, Clone)]
#[component(sparse)]
struct Burning(u32);

/// On the one entity that the systems run for. It names the units 0 to 5.
#[derive(Component, Clone)]
struct Squad([Entity; 6]);

/// One script for all three types. It spawns before it despawns, since a command takes its id when
/// it is issued, and so cannot reuse one that an earlier command will free.
macro_rules! script {
    ($target:ident, $squad:expr) => {{
        let [a, b, c, d, e, f] = $squad;
        _ = $target.spawn(Unit(10));
        _ = $target.spawn_batch([Unit(11), Unit(12)]);
        _ = $target.spawn_display(Unit(13));
        _ = $target.set_parent(c, a);
        _ = $target.spawn_child(a, Unit(14));
        _ = $target.set_parent(b, a);
        _ = $target.spawn_child(f, Unit(15));
        _ = $target.insert(b, (Armed, Burning(1)));
        _ = $target.insert_batch([(c, Burning(2)), (d, Burning(3)), (e, Burning(4))]);
        _ = $target.insert_batch([(d, Armed), (e, Armed)]);
        _ = $target.clone_entity(e);
        _ = $target.remove::<Armed>(b);
        _ = $target.remove_batch::<Burning>([a, c]);
        _ = $target.remove_bundle::<(Armed, Burning)>(d);
        _ = $target.set_parent(d, f);
        _ = $target.remove_parent(d);
        _ = $target.despawn(f);
    }};
}

#[system(group = FixedStep)]
fn directly(world: &mut World) {
    let squad = world.query::<&Squad>().single().unwrap().0;
    script!(world, squad);
}

#[system(group = FixedStep)]
fn by_commands(squad: &Squad, commands: &mut Commands) {
    script!(commands, squad.0);
}

#[system(group = FixedStep, parallel)]
fn in_parallel(squad: &Squad, commands: &mut ParallelCommands) {
    script!(commands, squad.0);
}

/// Each unit in the order of the ids: its id, its number, its marks and its children's numbers.
fn roster(world: &World) -> Vec<String> {
    let mut units: Vec<_> = world.query::<(Entity, &Unit)>().collect();
    units.sort_by_key(|&(entity, _)| entity);
    let describe = |(entity, unit): (Entity, &Unit)| {
        let children = world.singleton::<Hierarchy>().children_in_order(entity);
        let children: Vec<_> = children.map(|it| world.get::<Unit>(it).unwrap().0).collect();
        let armed = world.get::<Armed>(entity).map_or("", |_| " armed");
        let burning = world.get::<Burning>(entity).map(|it| format!(" burning {}", it.0));
        format!("{entity:?}: {}{armed}{} {children:?}", unit.0, burning.unwrap_or_default())
    };
    units.into_iter().map(describe).collect()
}

#[test]
fn the_world_and_both_kinds_of_commands_give_the_same_world() {
    let builders = [
        App::builder().systems::<directly>(),
        App::builder().systems::<by_commands>(),
        App::builder().systems::<in_parallel>(),
    ];
    let checksums = builders.map(|builder| {
        let mut app = builder.build().unwrap();
        let squad = [0, 1, 2, 3, 4, 5].map(|number| app.world_mut().spawn(Unit(number)));
        app.world_mut().spawn(Squad(squad));
        app.step(1);
        let expected = [
            "0v1: 0 [2, 14, 1]",
            "1v1: 1 burning 1 []",
            "2v1: 2 []",
            "3v1: 3 []",
            "4v1: 4 armed burning 4 []",
            "7v1: 10 []",
            "8v1: 11 []",
            "9v1: 12 []",
            "10v1: 14 []",
            "12v1: 4 armed burning 4 []",
            "display 0v1: 13 []",
        ];
        assert_eq!(roster(app.world()), expected);
        app.checksum().unwrap()
    });
    assert_eq!(checksums, [checksums[0]; 3]);
}

#[test]
fn the_world_spawns_a_child_in_its_parent_s_realm_and_none_for_a_dead_parent() {
    let mut world = World::new();
    let (camera, dead) = (world.spawn_display(()), world.spawn(()));
    world.despawn(dead).unwrap();
    let lens = world.spawn_child(camera, ()).unwrap();
    assert!(lens.is_display());
    assert_eq!(world.singleton::<Hierarchy>().parent(lens), Some(camera));
    assert_eq!(world.spawn_child(dead, Unit(0)).unwrap_err().entity(), dead);
    assert_eq!(world.len(), 2);
}

#[test]
fn a_hundred_thousand_children_attached_in_any_order_are_despawned_from_the_lowest_id() {
    let mut world = World::new();
    let (parent, children) = (world.spawn(()), world.spawn_batch((0..100_000).map(Unit)));
    // 7,919 is prime, so this visits each child once.
    for step in 0..children.len() {
        world.set_parent(children[step * 7919 % children.len()], parent).unwrap();
    }
    // A search of all the children for each would take five billion steps.
    for child in children {
        assert_eq!(world.singleton::<Hierarchy>().children(parent).next(), Some(child));
        world.despawn(child).unwrap();
    }
    assert_eq!(world.len(), 1);
}

#[test]
fn all_three_spawn_prefabs_and_move_entities_alike() {
    use tickwork::transform::Transform2d;

    #[derive(Component)]
    struct Plan(tickwork::prefab::Prefab, [Entity; 3]);

    macro_rules! system {
        ($name:ident, $target:ty $(, $parallel:ident)?) => {
            #[system(group = FixedStep $(, $parallel)?)]
            fn $name(plan: &Plan, commands: &mut $target) {
                moves!(commands, plan);
            }
        };
    }
    macro_rules! moves {
        ($target:ident, $plan:ident) => {
            let [cart, barrel, sack] = $plan.1;
            _ = $target.spawn_prefab(&$plan.0, LocalTransform::from_xyz(5.0, 0.0, 0.0));
            _ = $target.spawn_display_prefab(&$plan.0, LocalTransform::from_xyz(6.0, 0.0, 0.0));
            _ = $target.teleport(cart, LocalTransform::from_xyz(10.0, 0.0, 0.0));
            _ = $target.set_parent_in_place(barrel, cart);
            _ = $target.set_parent(sack, cart);
            _ = $target.remove_parent_in_place(sack);
            $target.shift_origin(tickwork::glam::Vec3::X * 100.0);
            $target.shift_origin_with(|at: &mut Transform2d| at.position.x += 1000.0);
        };
    }
    system!(queued, Commands);
    system!(threaded, ParallelCommands, parallel);

    let runs: [fn(&mut World, Plan); 3] = [
        |world, plan| {
            moves!(world, plan);
        },
        |world, plan| {
            world.spawn(plan);
            world.run::<queued>();
        },
        |world, plan| {
            world.spawn(plan);
            world.run::<threaded>();
        },
    ];
    for run in runs {
        let mut world = World::new();
        world.load_prefabs("crates.ron", r#"(version: 1, prefabs: { "crate": () })"#).unwrap();
        let things = [1.0, 2.0, 3.0].map(|x| world.spawn(LocalTransform::from_xyz(x, 0.0, 0.0)));
        let flag = world.spawn(Transform2d::from_xy(4.0, 0.0));
        let plan = Plan(world.prefab("crate").unwrap(), things);
        run(&mut world, plan);
        let mut places: Vec<_> = world.query::<(Entity, &LocalTransform)>().collect();
        places.sort_by_key(|&(entity, _)| entity);
        let places: Vec<_> = places.iter().map(|(_, at)| at.position.x).collect();
        assert_eq!(places, [110.0, -8.0, 113.0, 105.0, 106.0]);
        assert_eq!(world.get::<Transform2d>(flag).unwrap().position.x, 1104.0);
    }
}
