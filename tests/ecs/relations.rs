//! Relations, their index, and what a despawn does to their sources.

use std::collections::BTreeSet;
use std::marker::PhantomData;

use fastrand::Rng;
use serde::{Deserialize, Serialize};
use tickwork::prelude::*;
use tickwork::{Related, Relation};

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(relation, on_target_despawn = despawn)]
struct OwnedBy(Entity);

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(relation, sparse)]
struct Targets {
    threat: u8,
    victim: Entity,
}

#[derive(Component)]
#[component(relation, transient)]
struct Watches(Entity);

fn app() -> App {
    App::builder().only(module_path!()).build().unwrap()
}

fn sources<R: Relation>(world: &World, target: Entity) -> Vec<Entity> {
    world.singleton::<Related<R>>().sources(target).collect()
}

/// The living entities, and each kind of link as a list of (source, target), oldest first.
#[derive(Clone, Default)]
struct Model {
    alive: BTreeSet<Entity>,
    owned: Vec<(Entity, Entity)>,
    targets: Vec<(Entity, Entity)>,
    parents: Vec<(Entity, Entity)>,
}

impl Model {
    fn link(links: &mut Vec<(Entity, Entity)>, link: (Entity, Entity)) {
        if !links.contains(&link) {
            links.retain(|other| other.0 != link.0);
            links.push(link);
        }
    }

    /// Follows every dangling link until there is none.
    fn settle(&mut self) {
        let Self { alive, owned, targets, parents } = self;
        while let Some(&(source, _)) = (owned.iter().chain(&*parents))
            .find(|(source, target)| alive.contains(source) && !alive.contains(target))
        {
            alive.remove(&source);
        }
        for links in [owned, targets, parents] {
            links.retain(|(source, target)| alive.contains(source) && alive.contains(target));
        }
    }

    fn assert_describes(&self, world: &World) {
        assert_eq!(world.query::<Entity>().collect::<BTreeSet<_>>(), self.alive);
        Self::assert_links::<OwnedBy>(&self.owned, world);
        Self::assert_links::<Targets>(&self.targets, world);
    }

    fn assert_links<R: Relation>(links: &[(Entity, Entity)], world: &World) {
        for entity in world.query::<Entity>() {
            let expected = links.iter().filter(|link| link.1 == entity).map(|link| link.0);
            assert_eq!(sources::<R>(world, entity), expected.collect::<Vec<_>>());
            let target = links.iter().find(|link| link.0 == entity).map(|link| link.1);
            assert_eq!(world.get::<R>(entity).map(R::target), target);
        }
    }
}

#[test]
fn random_links_agree_with_a_naive_model_through_restores_and_loads() {
    for seed in 0..12 {
        let (mut rng, mut app, mut model) = (Rng::with_seed(seed), app(), Model::default());
        let (mut known, mut kept) = (Vec::new(), Vec::new());
        for _ in 0..500 {
            let world = app.world_mut();
            if model.alive.len() < 3 || rng.u8(..4) == 0 {
                known.push(world.spawn(()));
                model.alive.extend(known.last());
            }
            let source = *rng.choice(&model.alive).unwrap();
            // It is often dead.
            let target = *rng.choice(&known[known.len().saturating_sub(20)..]).unwrap();
            match rng.u8(..20) {
                0..5 => {
                    world.insert(source, OwnedBy(target)).unwrap();
                    Model::link(&mut model.owned, (source, target));
                }
                5..11 => {
                    world.insert(source, Targets { threat: 1, victim: target }).unwrap();
                    Model::link(&mut model.targets, (source, target));
                }
                11 | 12 if world.set_parent(source, target).is_ok() => {
                    Model::link(&mut model.parents, (source, target));
                }
                13 => {
                    world.remove::<OwnedBy>(source).unwrap();
                    model.owned.retain(|link| link.0 != source);
                }
                14 => {
                    world.remove_bundle::<(Targets, OwnedBy)>(source).unwrap();
                    model.owned.retain(|link| link.0 != source);
                    model.targets.retain(|link| link.0 != source);
                }
                15 => {
                    world.despawn(source).unwrap();
                    model.alive.remove(&source);
                }
                16 => {
                    let state = (app.snapshot().unwrap(), app.save().unwrap());
                    kept.push((state, app.checksum().unwrap(), model.clone()));
                }
                17 if let Some(((snapshot, save), checksum, then)) = rng.choice(&kept) => {
                    if rng.bool() {
                        app = if rng.bool() { app } else { self::app() };
                        app.restore(snapshot).unwrap();
                    } else {
                        app.load(save).unwrap();
                    }
                    assert_eq!(app.checksum().unwrap(), *checksum);
                    model = then.clone();
                }
                _ => {}
            }
            model.settle();
            model.assert_describes(app.world());
        }
    }
}

#[test]
fn a_chain_and_a_ring_of_a_hundred_thousand_end_on_a_small_stack() {
    let despawn_both = || {
        for is_ring in [false, true] {
            let mut world = World::new();
            let first = world.spawn(());
            // Every other link is to a parent, so that the two kinds alternate.
            let last = (0..100_000).fold(first, |owner, index| {
                let next = world.spawn((index % 2 == 0).then_some(OwnedBy(owner)));
                if index % 2 == 1 {
                    world.set_parent(next, owner).unwrap();
                }
                next
            });
            world.insert(first, is_ring.then_some(OwnedBy(last))).unwrap();
            world.despawn(first).unwrap();
            assert!(world.is_empty());
        }
    };
    std::thread::Builder::new().stack_size(128 << 10).spawn(despawn_both).unwrap().join().unwrap();
}

#[test]
fn the_checksum_holds_the_order_of_links_and_not_their_history() {
    let checksum = |order: &[usize]| {
        let mut app = app();
        let world = app.world_mut();
        let (owner, items) = (world.spawn(()), world.spawn_batch([(); 3]));
        for &index in order {
            world.remove::<OwnedBy>(items[index]).unwrap();
            world.insert(items[index], OwnedBy(owner)).unwrap();
        }
        app.checksum().unwrap()
    };
    assert_ne!(checksum(&[0, 1, 2]), checksum(&[0, 2, 1]));
    assert_eq!(checksum(&[0, 1, 2]), checksum(&[2, 0, 1, 1, 2]));
}

#[test]
fn reading_an_empty_index_leaves_the_checksum_alone() {
    let app = app();
    let before = app.checksum().unwrap();
    assert_eq!(format!("{:?}", app.world().singleton::<Related<OwnedBy>>()), "Related {}");
    assert_eq!(app.checksum().unwrap(), before);
}

#[test]
fn display_sources_are_kept_from_the_simulation_and_follow_restores() {
    let mut app = app();
    let old = app.world_mut().spawn(());
    let (snapshot, checksum) = (app.snapshot().unwrap(), app.checksum().unwrap());
    let world = app.world_mut();
    let label = world.spawn_display(OwnedBy(old));
    assert_eq!(sources::<OwnedBy>(world, old), []);
    assert_eq!(app.checksum().unwrap(), checksum);

    let world = app.world_mut();
    let new = world.spawn(Watches(old));
    let doomed = world.spawn_display(OwnedBy(new));
    world.insert(old, Watches(new)).unwrap();
    app.restore(&snapshot).unwrap();
    let world = app.world_mut();
    assert!(world.singleton::<Related<OwnedBy>>().display_sources(old).eq([label]));
    assert!(!world.contains(doomed) && world.get::<Watches>(old).is_none());
    assert_eq!(sources::<Watches>(world, old), []);

    world.despawn(old).unwrap();
    assert!(world.is_empty());
}

#[test]
fn a_load_ends_the_links_of_display_entities_to_the_simulation() {
    let mut app = app();
    let unit = app.world_mut().spawn(());
    let panel = app.world_mut().spawn_display(());
    let [label, button] = [unit, panel].map(|it| app.world_mut().spawn_display(OwnedBy(it)));
    let save = app.save().unwrap();
    app.load(&save).unwrap();
    assert!(!app.world().contains(label));
    assert_eq!(sources::<OwnedBy>(app.world(), panel), [button]);
}

#[test]
fn to_the_simulation_a_display_target_is_dead() {
    let mut world = World::new();
    let cursor = world.spawn_display(());
    let unit = world.spawn(Targets { threat: 0, victim: cursor });
    assert!(world.get::<Targets>(unit).is_none());
}

#[test]
fn a_generic_relation_is_loaded_by_an_app_that_has_not_met_it() {
    #[derive(Component, Serialize, Deserialize)]
    #[component(relation)]
    struct Likes<T: Send + Sync + 'static>(Entity, PhantomData<T>);

    let app = || App::builder().only(module_path!()).loadable::<Likes<u8>>().build().unwrap();
    let (mut saver, mut loader) = (app(), app());
    let idol = saver.world_mut().spawn(());
    let fan = saver.world_mut().spawn(Likes::<u8>(idol, PhantomData));
    loader.load(&saver.save().unwrap()).unwrap();
    assert_eq!(sources::<Likes<u8>>(loader.world(), idol), [fan]);
}

#[test]
fn a_save_from_before_it_was_a_relation_is_linked_as_it_loads() {
    #[derive(Component, Clone, Serialize, Deserialize)]
    struct Holder(Entity);

    let mut old = app();
    let world = old.world_mut();
    let (living, dead) = (world.spawn(()), world.spawn(()));
    let (kept, lost) = (world.spawn(Holder(living)), world.spawn(Holder(dead)));
    world.despawn(dead).unwrap();

    let builder = App::builder().only("ecs::disabled").loadable::<OwnedBy>();
    let mut new = builder.rename_saved("Holder", "OwnedBy").build().unwrap();
    new.load(&old.save().unwrap()).unwrap();
    assert_eq!(sources::<OwnedBy>(new.world(), living), [kept]);
    assert!(!new.world().contains(lost));
}
