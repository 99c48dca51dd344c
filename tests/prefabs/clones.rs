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
