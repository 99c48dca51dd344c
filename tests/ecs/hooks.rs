//! `on_add` and `on_remove`.

use serde::{Deserialize, Serialize};
use tickwork::Related;
use tickwork::prelude::*;

use crate::support::panic_of;

type Script = fn(&mut World, Entity);

/// Each hook that has run, and what the hooks of `Alpha` do besides.
#[singleton(transient)]
#[derive(Default)]
struct Calls {
    log: Vec<(&'static str, Entity)>,
    on_add: Option<Script>,
    on_remove: Option<Script>,
}

fn log(world: &mut World, hook: &'static str, entity: Entity) {
    world.singleton_mut::<Calls>().log.push((hook, entity));
}

fn calls(world: &mut World) -> Vec<(&'static str, Entity)> {
    std::mem::take(&mut world.singleton_mut::<Calls>().log)
}

fn add_alpha(world: &mut World, entity: Entity) {
    log(world, "+alpha", entity);
    world.singleton::<Calls>().on_add.inspect(|script| script(world, entity));
}

fn remove_alpha(world: &mut World, entity: Entity) {
    log(world, "-alpha", entity);
    world.singleton::<Calls>().on_remove.inspect(|script| script(world, entity));
}

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(on_add = add_alpha, on_remove = remove_alpha)]
struct Alpha(u32);

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(sparse, on_add = |w, e| log(w, "+beta", e), on_remove = |w, e| log(w, "-beta", e))]
struct Beta;

#[derive(Component, Clone)]
struct Plain;

#[derive(Component, Clone)]
#[component(relation, on_target_despawn = despawn)]
struct PartOf(Entity);

fn scripted(on_add: Option<Script>, on_remove: Option<Script>) -> World {
    let mut world = World::new();
    world.set_singleton(Calls { log: Vec::new(), on_add, on_remove });
    world
}

#[test]
fn hooks_run_in_the_order_of_names_and_see_the_whole_entity() {
    let is_whole: Script = |world, entity| {
        assert!(world.get::<Beta>(entity).is_some() && world.get::<Plain>(entity).is_some());
        assert_eq!(world.get::<Alpha>(entity).unwrap().0, 7);
    };
    let world = &mut scripted(Some(is_whole), Some(is_whole));
    let ends: [Script; 2] = [
        |world, entity| world.despawn(entity).unwrap(),
        |world, entity| world.remove_bundle::<(Plain, Beta, Alpha)>(entity).unwrap(),
    ];
    for end in ends {
        let it = world.spawn((Beta, Alpha(7), Plain));
        end(world, it);
        assert_eq!(calls(world), [("+alpha", it), ("+beta", it), ("-alpha", it), ("-beta", it)]);
    }
}

#[test]
fn removing_an_absent_value_or_inserting_none_calls_no_hook() {
    let world = &mut World::new();
    let it = world.spawn(Alpha(1));
    world.insert(it, (None::<Alpha>, Plain)).unwrap();
    assert!(world.remove::<Beta>(it).unwrap().is_none());
    assert_eq!(calls(world), [("+alpha", it)]);
    assert_eq!(world.remove::<Alpha>(it).unwrap().unwrap().0, 1);
    assert_eq!(calls(world), [("-alpha", it)]);
}

#[test]
fn every_way_of_replacing_calls_on_remove_with_the_old_value_and_on_add_with_the_new() {
    #[system(group = FixedStep, with = Alpha)]
    fn promote(entity: Entity, commands: &mut Commands) {
        commands.insert(entity, Alpha(2));
    }

    let (alpha, beta) = (&["-alpha", "+alpha"][..], &["-beta", "+beta"][..]);
    let ways: [(Script, &[&str]); 7] = [
        (|world, it| world.insert(it, Alpha(2)).unwrap(), alpha),
        (|world, it| world.insert(it, (Alpha(9), Plain, Some(Alpha(2)))).unwrap(), alpha),
        (|world, it| world.insert_batch([(it, Alpha(2))]).unwrap(), alpha),
        (|world, _| world.run::<promote>(), alpha),
        (|world, it| world.insert(it, Beta).unwrap(), beta),
        (|world, it| world.insert_batch([(it, Beta)]).unwrap(), beta),
        (
            |world, it| world.insert(it, (Beta, Alpha(2))).unwrap(),
            &["-alpha", "-beta", "+alpha", "+beta"],
        ),
    ];
    for (replace, expected) in ways {
        let world = &mut World::new();
        let it = world.spawn((Alpha(1), Beta));
        world.set_singleton(Calls {
            log: Vec::new(),
            on_add: Some(|world, it| assert_eq!(world.get::<Alpha>(it).unwrap().0, 2)),
            on_remove: Some(|world, it| assert_eq!(world.get::<Alpha>(it).unwrap().0, 1)),
        });
        replace(world, it);
        assert_eq!(calls(world).iter().map(|call| call.0).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn a_replacement_lands_on_an_entity_whose_row_its_hook_has_moved() {
    let world = &mut scripted(None, Some(|world, it| world.insert(it, Plain).unwrap()));
    let [first, second] = [1, 2].map(|n| world.spawn(Alpha(n)));
    world.insert(first, Alpha(3)).unwrap();
    assert_eq!([first, second].map(|it| world.get::<Alpha>(it).unwrap().0), [3, 2]);
}

#[test]
fn an_on_remove_that_always_puts_its_component_back_is_an_endless_chain() {
    let renew: Script = |world, it| _ = (world.remove::<Alpha>(it), world.insert(it, Alpha(0)));
    let world = &mut scripted(None, Some(renew));
    let it = world.spawn(Alpha(1));
    assert!(panic_of(|| _ = world.insert(it, Alpha(2))).contains("endless chain of hooks"));
}

#[test]
fn batches_and_commands_call_hooks_too() {
    #[system(group = FixedStep)]
    fn churn(entity: Entity, _: &Alpha, commands: &mut Commands) {
        commands.insert(entity, Beta);
        commands.remove::<Alpha>(entity);
    }

    let world = &mut World::new();
    let [a, b] = world.spawn_batch([Alpha(0), Alpha(1)])[..] else { panic!() };
    assert_eq!(calls(world), [("+alpha", a), ("+alpha", b)]);
    world.run::<churn>();
    assert_eq!(calls(world), [("+beta", a), ("-alpha", a), ("+beta", b), ("-alpha", b)]);
}

#[test]
fn an_owner_is_told_before_its_dependents_and_all_are_still_linked() {
    let sees_links: Script = |world, entity| {
        let owner = world.get::<PartOf>(entity).map(|it| it.0);
        match owner.or(world.singleton::<Hierarchy>().parent(entity)) {
            Some(owner) => assert_eq!(world.get::<Alpha>(owner).unwrap().0, 0),
            None => assert_eq!(world.singleton::<Related<PartOf>>().sources(entity).count(), 2),
        }
    };
    let world = &mut scripted(None, Some(sees_links));
    let ship = world.spawn(Alpha(0));
    let [mast, sail] = [1, 2].map(|n| world.spawn((Alpha(n), PartOf(ship))));
    let child = world.spawn(Alpha(3));
    world.set_parent(child, ship).unwrap();
    calls(world);
    world.despawn(ship).unwrap();
    assert_eq!(calls(world), [ship, child, mast, sail].map(|it| ("-alpha", it)));
    assert!(world.is_empty());
}

#[test]
fn on_remove_can_hand_the_sources_to_another_owner() {
    let bequeath: Script = |world, entity| {
        let heir = world.query_filtered::<Entity, With<Plain>>().single().unwrap();
        let parts: Vec<_> = world.singleton::<Related<PartOf>>().sources(entity).collect();
        for part in parts {
            world.insert(part, PartOf(heir)).unwrap();
        }
    };
    let world = &mut scripted(None, Some(bequeath));
    let (king, heir) = (world.spawn(Alpha(0)), world.spawn(Plain));
    let crown = world.spawn(PartOf(king));
    world.despawn(king).unwrap();
    assert!(world.singleton::<Related<PartOf>>().sources(heir).eq([crown]));
}

#[test]
fn whatever_a_hook_does_to_its_own_entity_each_add_is_paired_with_one_remove() {
    let scripts: [Script; 6] = [
        |_, _| {},
        |world, entity| _ = world.despawn(entity),
        |world, entity| _ = world.remove::<Alpha>(entity),
        |world, entity| _ = world.remove::<Beta>(entity),
        |world, entity| _ = world.insert(entity, (Beta, Plain)),
        |world, entity| _ = (world.remove::<Beta>(entity), world.insert(entity, Beta)),
    ];
    for (case, (on_add, on_remove)) in
        scripts.iter().flat_map(|a| scripts.iter().map(move |b| (*a, *b))).enumerate()
    {
        let first_steps: [Script; 4] = [
            |_, _| {},
            |world, entity| _ = world.remove::<Alpha>(entity),
            |world, entity| _ = world.insert(entity, Alpha(1)),
            |world, entity| _ = world.insert(entity, (Alpha(1), Beta)),
        ];
        for first_step in first_steps {
            let world = &mut scripted(Some(on_add), Some(on_remove));
            let it = world.spawn((Alpha(0), Beta));
            first_step(world, it);
            _ = world.despawn(it);
            assert!(world.is_empty());
            let log = calls(world);
            for name in ["alpha", "beta"] {
                let own = log.iter().filter(|call| call.0.ends_with(name));
                let signs: String = own.map(|call| &call.0[..1]).collect();
                assert_eq!(signs.replace("+-", ""), "", "case {case}: {log:?}");
            }
        }
    }
}

#[test]
fn restores_and_loads_call_no_hook() {
    let mut app = App::builder().systems::<()>().loadable::<Alpha>().build().unwrap();
    let first = app.world_mut().spawn((Alpha(0), Beta));
    let (early, save) = (app.snapshot().unwrap(), app.save().unwrap());
    app.world_mut().despawn(first).unwrap();
    app.world_mut().spawn(Alpha(1));
    let late = app.snapshot().unwrap();
    calls(app.world_mut());

    for snapshot in [&early, &late] {
        app.restore(snapshot).unwrap();
    }
    app.load(&save).unwrap();
    assert!(app.world().get::<Beta>(first).is_some());
    assert_eq!(calls(app.world_mut()), []);
}

#[test]
fn an_endless_chain_is_reported_on_a_small_stack_and_the_world_stays_usable() {
    let endless: [(Option<Script>, Option<Script>); 3] = [
        (Some(|world, _| _ = [0, 1].map(|n| world.spawn(Alpha(n)))), None),
        (None, Some(|world, dying| _ = world.spawn((Alpha(0), PartOf(dying))))),
        (Some(|w, e| _ = w.despawn(e)), Some(|w, _| _ = w.spawn(Alpha(0)))),
    ];
    let test = move || {
        for (on_add, on_remove) in endless {
            let world = &mut scripted(on_add, on_remove);
            let message =
                panic_of(|| _ = world.spawn_batch([Alpha(0)]).pop().map(|it| world.despawn(it)));
            assert!(message.contains("endless chain of hooks: a hook of `Alpha`"), "{message}");

            world.set_singleton(Calls::default());
            for entity in world.query::<Entity>().collect::<Vec<_>>() {
                _ = world.despawn(entity);
            }
            assert!(world.is_empty());
        }
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(test).unwrap().join().unwrap();
}

#[test]
fn a_chain_of_the_stated_length_is_not_endless() {
    let next: Script = |world, entity| {
        let left = world.get::<Alpha>(entity).unwrap().0 - 1;
        _ = (left > 0).then(|| world.spawn(Alpha(left)));
    };
    let world = &mut scripted(Some(next), None);
    world.spawn(Alpha(256));
    assert_eq!(world.len(), 256);
}

#[test]
fn a_dying_parent_takes_no_new_children() {
    let replace: Script = |world, entity| {
        if let Some(parent) = world.singleton::<Hierarchy>().parent(entity) {
            let next = world.spawn(Alpha(0));
            assert!(world.set_parent(next, parent).is_err());
        }
    };
    let world = &mut scripted(None, Some(replace));
    let (parent, child) = (world.spawn(()), world.spawn(Alpha(0)));
    world.set_parent(child, parent).unwrap();
    world.despawn(parent).unwrap();
    assert_eq!(world.len(), 1);
}

#[test]
fn a_hook_that_a_tick_sets_off_sees_no_display_entity() {
    #[system(group = FixedStep, with = Plain)]
    fn arm(entity: Entity, commands: &mut Commands) {
        commands.insert(entity, Alpha(0));
    }

    let count: Script = |world, _| assert_eq!(world.len(), 1);
    let calls = Calls { on_add: Some(count), ..Calls::default() };
    let mut app = App::builder().systems::<arm>().singleton(calls).build().unwrap();
    let it = app.world_mut().spawn(Plain);
    app.world_mut().spawn_display(());
    app.step(1);
    assert_eq!(self::calls(app.world_mut()), [("+alpha", it)]);
}
