//! Components that are stored beside the tables.

use fastrand::Rng;
use serde::{Deserialize, Serialize};
use tickwork::glam::Vec3;
use tickwork::prelude::*;

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(sparse)]
struct Burning(u32);

/// The same values, kept in the tables.
#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Smoking(u32);

#[derive(Component, Clone, Lerp, Serialize, Deserialize)]
#[component(sparse)]
struct Heat(f32);

#[derive(Component, Clone, Serialize, Deserialize)]
struct Wet;

#[singleton]
#[derive(Clone, Default, Serialize, Deserialize)]
struct Visits {
    burning: Vec<Entity>,
    changed: [Vec<Entity>; 2],
}

#[system(group = FixedStep, without = Wet)]
fn burn(entity: Entity, it: &mut Burning, at: &mut LocalTransform, visits: &mut Visits) {
    it.0 += it.0 % 3;
    at.position.x += 1.0;
    visits.burning.push(entity);
}

#[system(group = FixedStep, without = Wet)]
fn smoke(it: &mut Smoking) {
    it.0 += it.0 % 3;
}

#[system(group = FixedStep, changed = Burning, after = burn)]
fn see_burning(entity: Entity, visits: &mut Visits) {
    visits.changed[0].push(entity);
}

#[system(group = FixedStep, changed = Smoking, after = smoke)]
fn see_smoking(entity: Entity, visits: &mut Visits) {
    visits.changed[1].push(entity);
}

#[system(group = FixedStep)]
fn warm(heat: &mut Heat) {
    heat.0 += 2.0;
}

fn app() -> App {
    App::builder().only(module_path!()).singleton(FixedConfig::from_hz(64.0)).build().unwrap()
}

/// Makes some random changes, runs a tick, and returns the order in which `burn` met its rows.
fn play(app: &mut App, rng: &mut Rng) -> Vec<Entity> {
    let world = app.world_mut();
    for _ in 0..30 {
        let (entity, value) =
            (rng.choice(world.query::<Entity>().collect::<Vec<_>>()), rng.u32(..9));
        _ = match (entity, rng.u8(..10)) {
            (Some(it), 0..3) => world.insert(it, (Burning(value), Smoking(value))),
            (Some(it), 3) => world.remove_bundle::<(Burning, Smoking)>(it),
            (Some(it), 4) => world.insert(it, Wet),
            (Some(it), 5) => world.remove::<Wet>(it).map(drop),
            (Some(it), 6) => world.despawn(it),
            _ => Ok(_ = world.spawn(LocalTransform::IDENTITY)),
        };
    }
    app.step(1);

    let world = app.world_mut();
    let Visits { burning, mut changed } = world.set_singleton(Visits::default()).unwrap();
    for entities in &mut changed {
        entities.sort_unstable();
    }
    assert_eq!(changed[0], changed[1]);
    for (burning, smoking) in world.query::<(Option<&Burning>, Option<&Smoking>)>() {
        assert_eq!(burning.map(|it| it.0), smoking.map(|it| it.0));
    }
    assert!(world.query_filtered::<Entity, (With<Burning>, Without<Wet>)>().eq(burning.clone()));
    for &entity in &burning {
        let (prev, now) = (world.get::<PrevTransform>(entity), world.get::<LocalTransform>(entity));
        assert_eq!(prev.unwrap().position + Vec3::X, now.unwrap().position);
    }
    burning
}

#[test]
fn it_behaves_as_a_column_does_and_keeps_its_order_through_restores_and_loads() {
    let (mut rng, mut plain) = (Rng::with_seed(1), app());
    for _ in 0..40 {
        let (snapshot, save) = (plain.snapshot().unwrap(), plain.save().unwrap());
        let (mut loaded, mut restored) = (app(), app());
        loaded.load(&save).unwrap();
        assert_eq!(loaded.save().unwrap(), save);
        restored.restore(&snapshot).unwrap();
        play(&mut plain, &mut Rng::with_seed(rng.u64(..)));
        plain.restore(&snapshot).unwrap();

        let outcomes = [&mut plain, &mut loaded, &mut restored]
            .map(|app| (play(app, &mut rng.clone()), app.checksum().unwrap()));
        assert!(outcomes.iter().all(|outcome| *outcome == outcomes[0]));
    }
    assert!(plain.world().query::<&Burning>().count() > 64);
}

mod filtered {
    use super::*;

    #[derive(Component)]
    struct Number(u32);

    #[singleton]
    #[derive(Clone, Default, Serialize, Deserialize)]
    struct Chunks(Vec<Vec<u32>>);

    #[system(group = FixedStep, without = Burning)]
    fn list(numbers: &[Number], chunks: &mut Chunks) {
        chunks.0.push(numbers.iter().map(|it| it.0).collect());
    }

    #[test]
    fn a_system_that_only_avoids_it_gets_the_rows_between_its_holders_in_whole_chunks() {
        let mut app = App::builder().only(module_path!()).build().unwrap();
        let entities = [0, 1, 2, 3, 4, 5, 6, 7].map(|n| app.world_mut().spawn(Number(n)));
        for holder in [0, 4, 5] {
            app.world_mut().insert(entities[holder], Burning(1)).unwrap();
        }
        app.step(1);
        assert_eq!(app.world().singleton::<Chunks>().0, [vec![1, 2, 3], vec![6, 7]]);
    }
}

#[test]
fn adding_and_removing_it_moves_no_row() {
    let mut world = World::new();
    let entities = world.spawn_batch([Wet, Wet, Wet]);
    world.insert(entities[1], Burning(1)).unwrap();
    world.insert(entities[0], Burning(2)).unwrap();
    assert!(world.query::<&Burning>().eq(&[Burning(1), Burning(2)]));
    assert_eq!(world.remove(entities[1]), Ok(Some(Burning(1))));
    assert!(world.query::<Entity>().eq(entities));
}

#[test]
fn a_save_loads_after_the_type_has_become_sparse_or_stopped_being_so() {
    fn load_as<From: Component, To: Component>(make: fn(u32) -> From, names: [&str; 2]) -> App {
        let mut old = App::builder().systems::<()>().build().unwrap();
        old.world_mut()
            .spawn_batch((0..6).map(|n| ((n < 4).then(|| make(n)), (n % 2 == 0).then_some(Wet))));
        let builder = App::builder().systems::<()>().loadable::<To>().loadable::<Wet>();
        let mut new = builder.rename_saved(names[0], names[1]).build().unwrap();
        new.load(&old.save().unwrap()).unwrap();
        assert_eq!((new.world().len(), new.world().query::<(&To, &Wet)>().count()), (6, 2));
        new
    }

    let index = |entity: Entity| u32::try_from(entity.to_bits() & 0xffff).unwrap();
    let app = load_as::<_, Smoking>(Burning, ["Burning", "Smoking"]);
    assert_eq!(
        app.world().query::<(Entity, &Smoking)>().filter(|it| it.1.0 == index(it.0)).count(),
        4
    );
    let app = load_as::<_, Burning>(Smoking, ["Smoking", "Burning"]);
    assert_eq!(
        app.world().query::<(Entity, &Burning)>().filter(|it| it.1.0 == index(it.0)).count(),
        4
    );
}

#[test]
fn it_is_interpolated_without_moving_a_row() {
    let mut app = app();
    let entities = app.world_mut().spawn_batch([Wet, Wet]);
    app.world_mut().insert(entities[0], Heat(0.0)).unwrap();
    app.tick_fixed(2.5 / 64.0);
    assert_eq!(app.world().get::<Render<Heat>>(entities[0]).map(|drawn| drawn.0), Some(3.0));
    app.world_mut().remove::<Heat>(entities[0]).unwrap();
    app.tick_fixed(1.0 / 64.0);
    assert!(app.world().get::<Render<Heat>>(entities[0]).is_none());
    assert!(app.world().query::<Entity>().eq(entities));
}
