//! `clone_entity`.

use std::sync::mpsc;

use tickwork::prelude::*;
use tickwork::{CloneError, Related};

use crate::{Health, OwnedBy, Title, children, title};

#[derive(Component)]
struct Unique;

#[test]
fn a_clone_has_the_same_parent_and_links_and_its_own_children_in_the_same_order() {
    let mut world = World::new();
    let [ship, owner] = [(); 2].map(|()| world.spawn(()));
    let gun = world.spawn((Health(4), OwnedBy(owner)));
    let [second, first] = ["second", "first"].map(|name| world.spawn(Title(name.to_owned())));
    let glow = world.spawn_display(());
    for (child, parent) in [(gun, ship), (first, gun), (second, gun), (glow, gun)] {
        world.set_parent(child, parent).unwrap();
    }

    let copy = world.clone_entity(gun).unwrap();
    assert_eq!((world.get(copy), children(&world, ship)), (Some(&Health(4)), vec![gun, copy]));
    assert!(world.singleton::<Related<OwnedBy>>().sources(owner).eq([gun, copy]));
    assert!(children(&world, copy).iter().map(|&it| title(&world, it)).eq(["first", "second"]));
    assert_eq!((children(&world, gun), world.len()), (vec![first, second], 9));
    assert!(world.clone_entity(glow).unwrap().is_display());
}

#[test]
fn a_link_within_the_cloned_tree_links_the_copies_in_the_order_of_the_originals() {
    #[system(group = FixedStep, with = Health)]
    fn duplicate(tank: Entity, commands: &mut Commands) {
        commands.clone_entity(tank);
    }

    let ways: [fn(&mut World, Entity); 2] =
        [|world, tank| _ = world.clone_entity(tank).unwrap(), |world, _| world.run::<duplicate>()];
    for clone in ways {
        let mut world = World::new();
        let player = world.spawn(());
        let tank = world.spawn((Health(9), OwnedBy(player)));
        let [gun, lamp] = ["gun", "lamp"].map(|name| world.spawn(Title(name.to_owned())));
        for (child, linked) in [(gun, lamp), (lamp, gun)] {
            world.set_parent(child, tank).unwrap();
            world.insert(linked, OwnedBy(tank)).unwrap();
        }
        clone(&mut world, tank);
        world.despawn(tank).unwrap();

        let owned = world.singleton::<Related<OwnedBy>>();
        let [copy] = owned.sources(player).collect::<Vec<_>>()[..] else { panic!() };
        assert!(children(&world, copy).iter().map(|&it| title(&world, it)).eq(["gun", "lamp"]));
        assert!(owned.sources(copy).map(|it| title(&world, it)).eq(["lamp", "gun"]));
    }
}

#[test]
fn a_hook_finds_a_link_to_a_child_or_to_itself_pointing_at_the_copy() {
    fn lighten(world: &mut World, source: Entity) {
        let target = world.get::<Lights>(source).unwrap().target;
        world.get_mut::<Health>(target).unwrap().0 += 1;
    }

    #[derive(Component, Clone)]
    #[component(relation, sparse, on_add = lighten)]
    struct Lights {
        target: Entity,
    }

    let mut world = World::new();
    let [tower, lamp] = [0, 10].map(|n| world.spawn(Health(n)));
    world.set_parent(lamp, tower).unwrap();
    world.insert_batch([tower, lamp].map(|it| (it, Lights { target: lamp }))).unwrap();

    let copy = world.clone_entity(tower).unwrap();
    let new_lamp = children(&world, copy)[0];
    assert!(world.singleton::<Related<Lights>>().sources(new_lamp).eq([copy, new_lamp]));
    assert_eq!([lamp, new_lamp].map(|it| world.get::<Health>(it).unwrap().0), [12, 14]);
}

#[test]
fn a_transient_link_links_the_copies_too_and_changes_no_id() {
    #[derive(Component, Clone)]
    #[component(relation, transient)]
    struct Highlights(Entity);

    #[derive(Component, Clone)]
    #[component(on_add = |world, _| _ = world.spawn(()))]
    struct Smokes;

    let cloned = |highlights: bool| {
        let mut world = World::new();
        let (house, door) = (world.spawn(Smokes), world.spawn(()));
        world.set_parent(door, house).unwrap();
        world.insert(house, highlights.then_some(Highlights(door))).unwrap();
        let copy = world.clone_entity(house).unwrap();
        (children(&world, copy)[0], world.get::<Highlights>(copy).map(|it| it.0))
    };
    let (door, _) = cloned(false);
    assert_eq!(cloned(true), (door, Some(door)));
}

#[test]
fn a_component_that_is_not_clone_refuses_the_whole_tree_unless_it_is_transient() {
    #[derive(Component)]
    #[component(transient)]
    struct Handle;

    let mut world = World::new();
    let (parent, child) = (world.spawn((Health(1), Handle)), world.spawn(Unique));
    world.set_parent(child, parent).unwrap();
    assert_eq!(world.clone_entity(parent), Err(CloneError::NotClone("Unique".to_owned())));
    assert_eq!(world.len(), 2);

    world.despawn(child).unwrap();
    assert!(matches!(world.clone_entity(child), Err(CloneError::Dead(_))));
    let copy = world.clone_entity(parent).unwrap();
    assert!(world.get::<Handle>(copy).is_none());
}

#[test]
fn a_chain_of_any_length_is_cloned_without_recursion() {
    let mut world = World::new();
    let root = world.spawn(Health(0));
    (1..30_000).fold(root, |parent, depth| {
        let child = world.spawn(Health(depth));
        world.set_parent(child, parent).unwrap();
        child
    });
    let copy = world.clone_entity(root).unwrap();
    let chain = std::iter::successors(Some(copy), |&it| children(&world, it).pop());
    assert!(chain.map(|it| world.get::<Health>(it).unwrap().0).eq(0..30_000));
}

#[test]
fn a_clone_that_is_moved_at_once_is_not_drawn_sliding_from_its_source() {
    let mut app = App::builder().systems::<()>().build().unwrap();
    let source = app.world_mut().spawn(LocalTransform::IDENTITY);
    app.tick_fixed(1.5 / 60.0);
    let copy = app.world_mut().clone_entity(source).unwrap();
    app.world_mut().get_mut::<LocalTransform>(copy).unwrap().position.x = 8.0;
    app.tick_fixed(0.0);
    assert!(app.world().get::<RenderTransform>(copy).unwrap().position.x > 7.99);
}

#[test]
fn the_command_skips_a_dead_source_and_reports_one_that_is_not_clone() {
    #[system(group = FixedStep)]
    fn split(entity: Entity, health: &Health, commands: &mut Commands) {
        if health.0 == 0 {
            commands.despawn(entity);
        }
        let copy = commands.clone_entity(entity);
        commands.insert(copy, Health(health.0 + 10));
    }

    let (send, errors) = mpsc::channel();
    let report = move |error: tickwork::SystemError| send.send(error.to_string()).unwrap();
    let mut app = App::builder().systems::<split>().on_error(report).build().unwrap();
    app.world_mut().spawn_batch([Health(0), Health(1)]);
    app.world_mut().spawn((Health(2), Unique));
    app.step(1);
    let mut all: Vec<_> = app.world().query::<&Health>().map(|health| health.0).collect();
    all.sort_unstable();
    assert_eq!(all, [1, 2, 11]);
    let errors: Vec<_> = errors.try_iter().collect();
    assert!(
        matches!(&errors[..], [error] if error.contains("`Unique` cannot be cloned")),
        "{errors:?}"
    );
}
