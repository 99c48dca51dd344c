//! The relations of display entities keep in step with a simulation that jumps.

use fastrand::Rng;
use tickwork::Snapshot;
use tickwork::prelude::*;

#[derive(Component, Clone)]
struct Unit {
    dies_at: u64,
}

#[derive(Component)]
#[component(relation, on_target_despawn = despawn)]
struct BarOf(Entity);

#[derive(Component)]
#[component(relation)]
struct Watches(Entity);

#[derive(Component)]
#[component(relation, transient)]
struct Hovers(Entity);

/// A unit in every third tick. It has a bar, and the bar has one too.
#[system(group = FixedStep, every = 3)]
fn recruit(time: &EcsTime, commands: &mut Commands) {
    let unit = commands.spawn(Unit { dies_at: time.tick() + 7 });
    let bar = commands.spawn_display(BarOf(unit));
    commands.spawn_display(BarOf(bar));
}

#[system(group = FixedStep, after = recruit)]
fn die(entity: Entity, unit: &Unit, time: &EcsTime, commands: &mut Commands) {
    if unit.dies_at == time.tick() {
        commands.despawn(entity);
    }
}

fn builder() -> AppBuilder {
    App::builder().systems::<(recruit, die)>()
}

fn bars_of(world: &World, target: Entity) -> Vec<Entity> {
    world.singleton::<Related<BarOf>>().display_sources(target).collect()
}

#[test]
fn a_ticks_display_entities_come_back_with_the_target_that_took_them_along() {
    let mut app = builder().build().unwrap();
    app.step(3);
    let unit = app.world().query_filtered::<Entity, With<Unit>>().single().unwrap();
    let (snapshot, bar) = (app.snapshot().unwrap(), bars_of(app.world(), unit)[0]);
    let inner = bars_of(app.world(), bar)[0];
    for _ in 0..2 {
        app.step(7);
        app.tick_fixed(0.0);
        assert!([unit, bar, inner].iter().all(|&it| !app.world().contains(it)));

        app.restore(&snapshot).unwrap();
        assert_eq!(
            (bars_of(app.world(), unit), bars_of(app.world(), bar)),
            (vec![bar], vec![inner])
        );
        assert_eq!(app.world().len(), 3);
    }
}

#[test]
fn a_display_entity_of_the_setup_waits_while_a_restore_has_taken_its_target_away() {
    let mut app = builder().build().unwrap();
    let (camera, before) = (app.world_mut().spawn_display(()), app.snapshot().unwrap());
    let hero = app.world_mut().spawn(());
    app.world_mut().insert(camera, BarOf(hero)).unwrap();
    let after = app.snapshot().unwrap();
    app.restore(&before).unwrap();
    assert!(!app.world().contains(camera));
    app.restore(&after).unwrap();
    assert_eq!(bars_of(app.world(), hero), [camera]);
}

/// Asserts that the index of `R` lists each source under its target, which is alive, and no other.
fn assert_indexed<R: tickwork::Relation>(world: &World, ever: &[Entity]) {
    let Some(index) = world.get_singleton::<Related<R>>() else { return };
    let sources = |target: Entity| {
        let simulated = index.sources(target).filter(|source| !source.is_display());
        simulated.chain(index.display_sources(target)).map(move |source| (source, target))
    };
    let mut indexed: Vec<_> = ever.iter().copied().flat_map(sources).collect();
    let links = world.query::<(Entity, &R)>().map(|(source, link)| (source, link.target()));
    let mut stated: Vec<_> = links.collect();
    indexed.sort_unstable();
    stated.sort_unstable();
    assert_eq!(indexed, stated);
    assert!(stated.iter().all(|link| world.contains(link.1)));
}

#[test]
fn through_random_restores_every_link_is_indexed_and_every_unit_has_its_bars() {
    for seed in 0..12 {
        let (mut app, mut rng) = (builder().build().unwrap(), Rng::with_seed(seed));
        let mut snapshots: [Snapshot; 3] = [(); 3].map(|()| app.snapshot().unwrap());
        let mut ever = Vec::new();
        for step in 0..60 {
            let world = app.world_mut();
            let all: Vec<_> = world.query::<Entity>().collect();
            if let Some((&one, &other)) = rng.choice(&all).zip(rng.choice(&all)) {
                match rng.u8(..3) {
                    0 => _ = world.spawn_display(Watches(other)),
                    1 if one.is_display() => _ = world.insert(one, Watches(other)),
                    _ => _ = world.insert(one, Hovers(other)),
                }
            }
            match rng.u8(..6) {
                0 => app.snapshot_into(&mut snapshots[step % 3]).unwrap(),
                1 => app.restore(&snapshots[rng.usize(..3)]).unwrap(),
                _ => {}
            }
            app.step(rng.u32(..4));
            app.tick_fixed(0.0);

            let world = app.world();
            ever.extend(world.query::<Entity>());
            ever.sort_unstable();
            ever.dedup();
            assert_indexed::<BarOf>(world, &ever);
            assert_indexed::<Watches>(world, &ever);
            assert_indexed::<Hovers>(world, &ever);
            for unit in world.query_filtered::<Entity, With<Unit>>() {
                let inner: Vec<_> =
                    bars_of(world, unit).iter().map(|&it| bars_of(world, it).len()).collect();
                assert_eq!(inner, [1], "seed {seed}, step {step}");
            }
        }
    }
}
