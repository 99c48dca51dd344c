//! `insert_batch` and `remove_batch`, against one call for each entity.

use fastrand::Rng;
use tickwork::DeadEntity;
use tickwork::prelude::*;

use crate::support::panic_of;

#[derive(Component, Clone, Debug, PartialEq)]
#[component(sparse)]
struct Burning(u32);

/// Sparse too, but a system follows its removals.
#[derive(Component, Clone, Debug, PartialEq)]
#[component(sparse)]
struct Stunned(u32);

#[derive(Component, Clone, Debug, PartialEq)]
#[component(sparse, on_add = note, on_remove = note)]
struct Cursed(u32);

#[derive(Component, Clone, Debug, PartialEq)]
struct Wet(u32);

#[singleton]
#[derive(Clone, Default)]
struct Heard(Vec<Entity>);

fn note(world: &mut World, entity: Entity) {
    world.singleton_mut::<Heard>().0.push(entity);
}

#[system(group = FixedStep)]
fn hear_recoveries(recovered: &mut EventReader<Removed<Stunned>>, heard: &mut Heard) {
    heard.0.extend(recovered.read().map(Removed::entity));
}

#[system(group = FixedStep, changed = Burning, after = hear_recoveries)]
fn see_fires(entity: Entity, heard: &mut Heard) {
    heard.0.push(entity);
}

/// 3,000 entities, a tenth of them dead and a tenth display entities.
fn populate(world: &mut World) -> Vec<Entity> {
    let spawn =
        |world: &mut World, n| if n % 10 == 0 { world.spawn_display(()) } else { world.spawn(()) };
    let entities: Vec<_> = (0..3000).map(|n| spawn(world, n)).collect();
    for &entity in entities.iter().skip(5).step_by(10) {
        world.despawn(entity).unwrap();
    }
    entities
}

/// Makes one random change to both worlds: to the first as a batch, and to the second singly.
fn change<C: Component + Clone + PartialEq>(
    [batched, singly]: [&mut World; 2],
    entities: &[Entity],
    rng: &mut Rng,
    make: fn(u32) -> C,
) {
    let count = rng.choice([0, 1, 5, 100, 2500]).unwrap();
    let chosen: Vec<_> = (0..count).map(|_| entities[rng.usize(..entities.len())]).collect();
    let mut expected: Vec<Result<(), DeadEntity>> = Vec::new();
    let outcome = if rng.bool() {
        let values: Vec<_> = chosen.iter().map(|&entity| (entity, make(rng.u32(..)))).collect();
        expected.extend(values.iter().map(|(entity, value)| singly.insert(*entity, value.clone())));
        batched.insert_batch(values)
    } else {
        expected.extend(chosen.iter().map(|&entity| singly.remove::<C>(entity).map(drop)));
        batched.remove_batch::<C>(chosen)
    };
    assert_eq!(outcome, expected.into_iter().collect());
    assert!(batched.query::<(Entity, &C)>().eq(singly.query::<(Entity, &C)>()));
    assert!(entities.iter().all(|&entity| batched.get::<C>(entity) == singly.get::<C>(entity)));
}

#[test]
fn a_batch_does_what_single_calls_do_also_for_hooks_readers_checksums_and_restores() {
    let mut rng = Rng::with_seed(16);
    let builder = || App::builder().only(module_path!());
    // The second app skips nothing, so a row that a batch forgot to mark shows as a difference.
    let mut apps = [builder(), builder().skip_nothing()].map(|builder| builder.build().unwrap());
    let [entities, _] = apps.each_mut().map(|app| populate(app.world_mut()));
    let mut snapshots = apps.each_ref().map(|app| app.snapshot().unwrap());
    for _ in 0..150 {
        let worlds = apps.each_mut().map(App::world_mut);
        match rng.u8(..8) {
            0 => change(worlds, &entities, &mut rng, Wet),
            1 => change(worlds, &entities, &mut rng, Stunned),
            2 => change(worlds, &entities, &mut rng, Cursed),
            _ => change(worlds, &entities, &mut rng, Burning),
        }
        let next = rng.u8(..6);
        for (app, snapshot) in apps.iter_mut().zip(&mut snapshots) {
            match next {
                0 => app.snapshot_into(snapshot).unwrap(),
                1 => app.restore(snapshot).unwrap(),
                _ => app.step(1),
            }
        }
        assert_eq!(apps[0].checksum().unwrap(), apps[1].checksum().unwrap());
    }
    assert!(apps[0].world().singleton::<Heard>().0.len() > 1000);
}

#[test]
fn a_bare_world_keeps_the_removals_of_a_batch() {
    let mut world = World::new();
    let entities = world.spawn_batch((0..200).map(Stunned));
    world.set_singleton(Heard::default());
    world.remove_batch::<Stunned>(entities[50..].iter().copied()).unwrap();
    world.run::<hear_recoveries>();
    assert_eq!(world.singleton::<Heard>().0, entities[50..]);
}

#[test]
fn an_iterator_that_panics_leaves_the_changes_before_it() {
    let mut world = World::new();
    let entities = world.spawn_batch((0..200).map(Wet));
    world.insert(entities[199], Burning(0)).unwrap();
    let first =
        |count| entities[..count].iter().copied().chain(std::iter::from_fn(|| panic!("no more")));
    let values = first(150).map(|entity| (entity, Burning(1)));
    assert_eq!(panic_of(|| _ = world.insert_batch(values)), "no more");
    assert_eq!(panic_of(|| _ = world.remove_batch::<Burning>(first(100))), "no more");

    let mut burning: Vec<_> = world.query::<(&Wet, &Burning)>().map(|(wet, _)| wet.0).collect();
    burning.sort_unstable();
    assert!(burning.into_iter().eq((100..150).chain([199])));
}

#[test]
fn a_batch_that_inserts_nothing_does_not_make_its_type_part_of_the_simulation() {
    #[derive(Component)]
    #[component(sparse)]
    struct NotCloneable;

    let mut app = App::builder().systems::<()>().build().unwrap();
    let entity = app.world_mut().spawn(());
    app.world_mut().despawn(entity).unwrap();
    app.world_mut().insert_batch([(entity, NotCloneable)]).unwrap_err();
    app.check_snapshot().unwrap();

    let entity = app.world_mut().spawn(());
    app.world_mut().insert_batch([(entity, NotCloneable)]).unwrap();
    app.check_snapshot().unwrap_err();
}
