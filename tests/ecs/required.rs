//! Components that bring others with them.

use std::cell::Cell;

use tickwork::prelude::*;

use crate::support::panic_of;

#[derive(Component)]
#[component(requires = [Speed, Cooldown])]
struct Unit;

#[derive(Component, Debug, PartialEq)]
#[component(requires = Heading)]
struct Speed(u32);

impl Default for Speed {
    fn default() -> Self {
        Self(5)
    }
}

/// It closes a ring of requirements.
#[derive(Component, Default)]
#[component(requires = Speed, on_add = note_whole)]
struct Heading {
    found_speed: bool,
}

fn note_whole(world: &mut World, entity: Entity) {
    world.get_mut::<Heading>(entity).unwrap().found_speed = world.get::<Speed>(entity).is_some();
}

#[derive(Component, Debug, Default, PartialEq)]
#[component(sparse)]
struct Cooldown(u32);

#[test]
fn missing_ones_are_added_transitively_and_their_hooks_run() {
    let mut world = World::new();
    let empty = world.spawn(());
    world.insert(empty, Unit).unwrap();
    for unit in [world.spawn(Unit), world.spawn_batch([Unit])[0], empty] {
        assert_eq!(world.get(unit), Some(&Speed(5)));
        assert_eq!(world.get(unit), Some(&Cooldown(0)));
        assert!(world.get::<Heading>(unit).unwrap().found_speed);
    }
}

#[test]
fn a_given_or_present_value_wins() {
    let mut world = World::new();
    let given = world.spawn((Speed(9), Unit, Cooldown(3)));
    let present = world.spawn((Speed(9), Cooldown(3)));
    world.insert(present, Unit).unwrap();
    for unit in [given, present] {
        assert_eq!((world.get(unit), world.get(unit)), (Some(&Speed(9)), Some(&Cooldown(3))));
    }
    let optional = world.spawn((Unit, None::<Speed>));
    assert_eq!(world.get(optional), Some(&Speed(5)));
}

#[test]
fn a_required_one_can_be_removed_and_returns_with_the_next_insert() {
    let mut world = World::new();
    let unit = world.spawn(Unit);
    world.remove_bundle::<(Heading, Cooldown)>(unit).unwrap();
    assert!(world.get::<Heading>(unit).is_none());
    world.insert(unit, Unit).unwrap();
    assert!(world.get::<Heading>(unit).is_some() && world.get::<Cooldown>(unit).is_some());
}

#[test]
fn a_default_that_panics_leaves_the_entity_as_it_was() {
    thread_local!(static FAILS: Cell<bool> = const { Cell::new(true) });

    #[derive(Component)]
    struct Fragile;

    impl Default for Fragile {
        fn default() -> Self {
            assert!(!FAILS.replace(false), "no default");
            Self
        }
    }

    #[derive(Component)]
    #[component(requires = [Speed, Fragile])]
    struct Courier;

    let mut world = World::new();
    let entity = world.spawn(());
    assert_eq!(panic_of(|| _ = world.insert(entity, Courier)), "no default");
    assert_eq!(world.query::<&Speed>().count() + world.query::<&Courier>().count(), 0);

    world.insert(entity, Courier).unwrap();
    assert!(world.query::<(&Speed, &Fragile)>().chunks().map(|it| it.0.len()).eq([1]));
}
