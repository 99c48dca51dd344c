//! Parents and children.

use tickwork::HierarchyError;
use tickwork::prelude::*;

use crate::support::panic_of;

fn chain(world: &mut World, length: usize) -> Vec<Entity> {
    let ids = world.spawn_batch((0..length).map(|_| LocalTransform::from_xyz(1.0, 0.0, 0.0)));
    for pair in ids.windows(2) {
        world.set_parent(pair[1], pair[0]).unwrap();
    }
    ids
}

#[test]
fn children_go_with_their_parent_and_the_rest_of_the_tree_stays() {
    let mut world = World::new();
    let ids = chain(&mut world, 4);
    let (sibling, spark) = (world.spawn(()), world.spawn_display(()));
    world.set_parent(sibling, ids[0]).unwrap();
    world.set_parent(spark, ids[3]).unwrap();
    world.despawn(ids[1]).unwrap();
    assert_eq!(world.len(), 2);
    assert!(world.singleton::<Hierarchy>().children(ids[0]).eq([sibling]));
}

#[test]
fn a_detached_or_moved_child_outlives_its_old_parent() {
    let mut world = World::new();
    let ids = chain(&mut world, 4);
    assert_eq!(world.remove_parent(ids[3]), Ok(Some(ids[2])));
    world.set_parent(ids[2], ids[3]).unwrap();
    world.despawn(ids[0]).unwrap();
    assert_eq!(
        ids.iter().map(|&id| world.contains(id)).collect::<Vec<_>>(),
        [false, false, true, true]
    );
}

#[test]
fn a_loop_a_dead_parent_and_a_display_parent_are_refused() {
    let mut world = World::new();
    let ids = chain(&mut world, 3);
    let (dead, camera) = (world.spawn(()), world.spawn_display(()));
    world.despawn(dead).unwrap();
    assert!(matches!(world.set_parent(ids[0], ids[2]), Err(HierarchyError::Loop { .. })));
    assert!(matches!(world.set_parent(ids[2], ids[2]), Err(HierarchyError::Loop { .. })));
    assert!(matches!(world.set_parent(ids[2], dead), Err(HierarchyError::Dead(_))));
    assert!(matches!(world.set_parent(ids[2], camera), Err(HierarchyError::DisplayParent { .. })));
    assert!(world.singleton::<Hierarchy>().ancestors(ids[2]).eq([ids[1], ids[0]]));
}

#[test]
fn a_command_that_would_make_a_loop_is_an_error_of_its_system() {
    #[system(group = Update)]
    fn adopt_self(entity: Entity, commands: &mut Commands) {
        commands.set_parent(entity, entity);
    }

    let mut world = World::new();
    world.spawn(());
    let message = panic_of(|| world.run::<adopt_self>());
    assert!(
        message.contains("`adopt_self` failed") && message.contains("its own ancestor"),
        "{message}"
    );
}

#[test]
fn a_chain_100_000_deep_is_drawn_and_despawned_without_overflow() {
    let mut app = App::builder().systems::<()>().build().unwrap();
    let ids = chain(app.world_mut(), 100_000);
    app.tick_fixed(0.0);
    let world = app.world_mut();
    assert_eq!(world.get::<RenderTransform>(ids[99_999]).unwrap().position.x, 100_000.0);
    assert_eq!(world.world_transform(ids[99_999]).unwrap().position.x, 100_000.0);
    world.despawn(ids[0]).unwrap();
    assert!(world.is_empty());
}

#[test]
fn a_child_spawned_for_a_parent_that_has_died_is_not_left_behind() {
    #[system(group = Update)]
    fn bear(parent: Entity, transform: &LocalTransform, commands: &mut Commands) {
        if transform.scale == 0.0 {
            commands.despawn(parent);
        }
        commands.spawn_child(parent, ());
    }

    let mut world = World::new();
    let ids = world.spawn_batch([0.0, 1.0].map(LocalTransform::from_scale));
    let camera = world.spawn_display(LocalTransform::IDENTITY);
    world.run::<bear>();
    let tree = world.singleton::<Hierarchy>();
    assert_eq!((tree.children(ids[1]).count(), tree.display_children(camera).count()), (1, 1));
    assert_eq!((world.len(), world.skipped_commands()), (4, 1));
}

#[test]
fn a_long_chain_is_built_from_links_that_have_children_and_still_refuses_a_loop() {
    let mut world = World::new();
    let root = world.spawn(());
    let mut tail = root;
    // A climb to the root for each link would take 800 million steps.
    for _ in 0..40_000 {
        let (link, mesh) = (world.spawn(()), world.spawn(()));
        world.set_parent(mesh, link).unwrap();
        world.set_parent(link, tail).unwrap();
        tail = link;
    }
    assert!(world.set_parent(root, tail).is_err());
    world.despawn(root).unwrap();
    assert!(world.is_empty());
}

fn in_order(app: &App, parent: Entity) -> Vec<Entity> {
    app.world().singleton::<Hierarchy>().children_in_order(parent).collect()
}

#[test]
fn the_order_of_attachment_survives_restores_and_loads_and_is_in_no_checksum() {
    let deck = |order: [usize; 4]| {
        let mut app = App::builder().systems::<()>().build().unwrap();
        let ids = app.world_mut().spawn_batch([(); 5]);
        for card in order {
            app.world_mut().set_parent(ids[card], ids[4]).unwrap();
        }
        (app, <[Entity; 5]>::try_from(ids).unwrap())
    };
    let (mut app, [ace, two, three, four, pile]) = deck([2, 0, 3, 1]);
    app.world_mut().set_parent(ace, pile).unwrap();
    assert_eq!(in_order(&app, pile), [three, ace, four, two]);
    assert!(app.world().singleton::<Hierarchy>().children(pile).eq([ace, two, three, four]));

    let (mut sorted, snapshot) = (deck([0, 1, 2, 3]).0, app.snapshot().unwrap());
    assert_eq!(app.checksum(), sorted.checksum());
    sorted.load(&app.save().unwrap()).unwrap();
    app.world_mut().despawn(ace).unwrap();
    assert_eq!(in_order(&app, pile), [three, four, two]);
    app.restore(&snapshot).unwrap();
    for mut app in [app, sorted] {
        assert_eq!(in_order(&app, pile), [three, ace, four, two]);
        app.world_mut().remove_parent(three).unwrap();
        app.world_mut().set_parent(three, pile).unwrap();
        assert_eq!(in_order(&app, pile), [ace, four, two, three]);
    }
}

#[test]
fn display_children_that_a_restore_brings_back_keep_their_order() {
    let mut app = App::builder().systems::<()>().build().unwrap();
    let world = app.world_mut();
    let hero = world.spawn(());
    let [bar, first, second, third] = [(); 4].map(|()| world.spawn_display(()));
    for (child, parent) in [(bar, hero), (second, bar), (third, bar), (first, bar)] {
        world.set_parent(child, parent).unwrap();
    }
    let alive = app.snapshot().unwrap();
    app.world_mut().despawn(hero).unwrap();
    app.restore(&alive).unwrap();
    assert_eq!(in_order(&app, bar), [second, third, first]);
}

#[test]
fn a_shift_of_the_origin_by_a_function_moves_a_child_once() {
    use tickwork::transform::Transform2d;

    let mut world = World::new();
    let [cart, barrel] = [10.0, 2.0].map(|x| world.spawn(Transform2d::from_xy(x, 0.0)));
    world.set_parent(barrel, cart).unwrap();
    world.shift_origin_with(|at: &mut Transform2d| at.position.x += 100.0);
    let place = world.world_transform_of::<Transform2d>(barrel).unwrap();
    assert_eq!(place.position.to_array(), [112.0, 0.0]);
}
