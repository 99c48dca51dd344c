//! What a restore brings back, and what it leaves alone.

use std::collections::BTreeSet;

use tickwork::prelude::*;
use tickwork::{Snapshot, SnapshotError};

use crate::herd::{self, Born, Farm, Sheep, Sprite, Whistle, state};

#[test]
fn ticks_run_again_give_the_same_ids_order_and_bits() {
    let mut straight = herd::app();
    let (mut app, mut snapshot, mut rng) =
        (herd::app(), Snapshot::default(), fastrand::Rng::with_seed(7));
    for _ in 0..60 {
        app.snapshot_into(&mut snapshot).unwrap();
        app.step(rng.u32(1..15));
        app.restore(&snapshot).unwrap();
        let ticks = rng.u32(1..8);
        app.step(ticks);
        straight.step(ticks);
        assert_eq!(state(&app), state(&straight));
    }
    assert!(state(&app).1.births > 20);
}

#[test]
fn a_pending_press_is_rolled_back_but_a_key_does_not_stick() {
    let mut app = herd::app();
    app.world_mut().singleton_mut::<Input<Whistle>>().press(Whistle::Call);
    let snapshot = app.snapshot().unwrap();
    app.step(2);
    app.world_mut().singleton_mut::<Input<Whistle>>().release(Whistle::Call);
    app.restore(&snapshot).unwrap();
    app.tick_fixed(2.0 / 60.0);
    assert_eq!(app.world().singleton::<Farm>().calls, 1);
    assert!(!app.world().singleton::<Input<Whistle>>().of_tick().held(Whistle::Call));
}

#[test]
fn display_entities_transient_types_and_the_wall_clock_are_left_alone() {
    #[singleton(transient)]
    #[derive(Default)]
    struct Volume(u8);

    #[singleton]
    #[derive(Default)]
    struct LibraryInbox(u8);

    #[derive(Component)]
    struct LibraryHandle(u8);

    let mut app =
        herd::builder().transient::<LibraryInbox>().transient::<LibraryHandle>().build().unwrap();
    let sheep = state(&app).0[0].0;
    let snapshot = app.snapshot().unwrap();
    app.tick_fixed(2.5 / 60.0);
    let world = app.world_mut();
    world.singleton_mut::<Volume>().0 = 1;
    world.singleton_mut::<LibraryInbox>().0 = 2;
    world.insert(sheep, LibraryHandle(3)).unwrap();
    world.singleton_mut::<EcsTime>().set_paused(true);
    app.restore(&snapshot).unwrap();

    let (world, time) = (app.world(), app.world().singleton::<EcsTime>());
    assert_eq!(
        (time.tick(), time.frame_count(), time.alpha(), time.is_paused()),
        (0, 1, 0.5, true)
    );
    assert_eq!((world.singleton::<Volume>().0, world.singleton::<LibraryInbox>().0), (1, 2));
    assert_eq!(
        (world.get::<Sprite>(sheep).unwrap().0, world.get::<LibraryHandle>(sheep).unwrap().0),
        (1, 3)
    );
    assert_eq!(world.query::<Entity>().filter(|entity| entity.is_display()).count(), 1);
}

#[test]
fn a_replayed_tick_knows_it_and_the_frame_hears_its_events_once() {
    #[system(group = FixedStep)]
    fn ring(time: &EcsTime, born: &mut EventWriter<Born>, replays: &mut Replays) {
        born.send(Born(Entity::from_bits(time.tick() << 32).unwrap()));
        replays.0.push(time.is_replay());
    }

    #[singleton(transient)]
    #[derive(Default)]
    struct Replays(Vec<bool>);

    let mut app = App::builder().systems::<ring>().build().unwrap();
    app.world_mut().events::<Born>();
    let snapshot = app.snapshot().unwrap();
    app.step(2);
    app.restore(&snapshot).unwrap();
    app.step(3);
    app.restore(&snapshot).unwrap();
    app.forget_future();
    app.step(1);
    assert_eq!(app.world().singleton::<Replays>().0, [false, false, true, true, false, false]);
    assert!(
        app.world_mut().events::<Born>().read().map(|born| born.0.to_bits() >> 32).eq([1, 2, 3, 1])
    );
}

#[test]
fn a_renderers_mirror_stays_true_through_rollbacks() {
    #[singleton(transient)]
    #[derive(Default)]
    struct Mirror(BTreeSet<Entity>);

    #[system]
    fn forget(removed: &mut EventReader<Removed<Sheep>>, mirror: &mut Mirror) {
        removed.read().for_each(|removed| _ = mirror.0.remove(&removed.entity()));
    }

    #[system(after = forget, added = Sheep)]
    fn learn(sheep: Entity, mirror: &mut Mirror) {
        mirror.0.insert(sheep);
    }

    let (mut app, mut rng) = (
        herd::builder().systems::<(forget, learn)>().build().unwrap(),
        fastrand::Rng::with_seed(3),
    );
    let mut snapshot = app.snapshot().unwrap();
    for _ in 0..200 {
        match rng.u8(..4) {
            0 => app.restore(&snapshot).unwrap(),
            1 => app.snapshot_into(&mut snapshot).unwrap(),
            _ => {}
        }
        app.tick_fixed(rng.f64() * 0.05);
        let dressed = app.world().query_filtered::<Entity, With<Sprite>>().collect();
        let sheep: BTreeSet<_> = state(&app).0.iter().map(|row| row.0).collect();
        assert_eq!((&app.world().singleton::<Mirror>().0, &dressed), (&sheep, &sheep));
    }
}

#[test]
fn the_tree_comes_back_and_a_display_child_goes_with_a_parent_that_never_was() {
    let mut app = App::builder().systems::<()>().build().unwrap();
    let [parent, child] = [(); 2].map(|()| app.world_mut().spawn(()));
    app.world_mut().set_parent(child, parent).unwrap();
    let snapshot = app.snapshot().unwrap();
    let world = app.world_mut();
    world.despawn(parent).unwrap();
    let (rocket, flame) = (world.spawn(()), world.spawn_display(()));
    world.set_parent(flame, rocket).unwrap();
    app.restore(&snapshot).unwrap();
    assert_eq!(app.world().singleton::<Hierarchy>().parent(child), Some(parent));
    assert!(!app.world().contains(flame));
}

#[test]
fn a_late_joiner_adopts_the_tick_and_keeps_in_step() {
    #[singleton(transient)]
    #[derive(Default)]
    struct Runs(Vec<u64>);

    #[system(group = FixedStep, every = 10)]
    fn tenth(time: &EcsTime, runs: &mut Runs) {
        runs.0.push(time.tick());
    }

    let [mut server, mut client] =
        [(); 2].map(|()| App::builder().systems::<tenth>().build().unwrap());
    server.step(50_003);
    client.restore(&server.snapshot().unwrap()).unwrap();
    client.step(10);
    assert_eq!(client.world().singleton::<Runs>().0, [50_010]);

    let (mut server, mut client) = (herd::app(), herd::app());
    server.step(137);
    client.restore(&server.snapshot().unwrap()).unwrap();
    server.step(50);
    client.step(50);
    assert_eq!(state(&client), state(&server));
}

#[test]
fn state_that_cannot_be_cloned_is_an_error_that_names_it() {
    #[derive(Component)]
    struct Socket;

    #[derive(Default)]
    struct Cache;

    #[system(group = FixedStep)]
    fn hoard(_: &mut Local<Cache>) {}

    let mut app = herd::app();
    let mut snapshot = app.snapshot().unwrap();
    let socket = app.world_mut().spawn(Socket);
    app.step(1);
    assert_eq!(
        app.snapshot_into(&mut snapshot),
        Err(SnapshotError::NotClone(vec!["Socket".to_owned()]))
    );
    assert_eq!(snapshot.tick(), Some(0));
    app.world_mut().despawn(socket).unwrap();
    app.snapshot().unwrap();

    let error =
        App::builder().systems::<hoard>().build().unwrap().snapshot().unwrap_err().to_string();
    assert!(error.contains("Local<Cache> of hoard"), "{error}");
}

#[test]
fn a_refused_restore_changes_nothing() {
    let mut app = herd::builder().transient::<Farm>().build().unwrap();
    app.step(30);
    let before = state(&app);
    assert_eq!(app.restore(&Snapshot::default()), Err(SnapshotError::Empty));
    let foreign = herd::app().snapshot().unwrap();
    assert_eq!(app.restore(&foreign), Err(SnapshotError::TransientHere("Farm".to_owned())));
    assert_eq!(state(&app), before);
}

#[test]
fn a_singleton_first_set_in_the_discarded_future_is_unset_again() {
    #[singleton(manual)]
    #[derive(Clone)]
    struct Winner;

    let mut app = herd::app();
    let snapshot = app.snapshot().unwrap();
    app.world_mut().set_singleton(Winner);
    app.restore(&snapshot).unwrap();
    assert!(app.world().get_singleton::<Winner>().is_none());
}

#[test]
fn the_state_of_a_system_that_a_tick_runs_by_hand_is_rolled_back() {
    #[system(group = FixedStep)]
    fn conduct(world: &mut World) {
        let sender = world.spawn(());
        world.send(Born(sender));
        if world.singleton::<EcsTime>().tick() > 2 {
            world.run::<helper>();
        }
    }

    #[system(group = Update)]
    fn helper(born: &mut EventReader<Born>, runs: &mut Local<u64>, farm: &mut Farm) {
        **runs += 1;
        (farm.calls, farm.births) = (**runs, farm.births + born.read().count() as u64);
    }

    let mut app = App::builder().systems::<conduct>().build().unwrap();
    let snapshot = app.snapshot().unwrap();
    for _ in 0..2 {
        app.step(5);
        let farm = app.world().singleton::<Farm>();
        assert_eq!((farm.calls, farm.births), (3, 2));
        app.restore(&snapshot).unwrap();
    }
}

#[test]
fn an_interpolated_type_that_the_builder_made_transient_moves_no_row() {
    #[derive(Component, Clone, Lerp)]
    struct Glow(f32);

    let mut app = App::builder().systems::<()>().transient::<Glow>().build().unwrap();
    let ids = app.world_mut().spawn_batch([(); 3]);
    app.world_mut().insert(ids[0], Glow(1.0)).unwrap();
    app.tick_fixed(0.02);
    assert_eq!(app.world().get::<Render<Glow>>(ids[0]).unwrap().0, 1.0);
    assert!(app.world().query::<Entity>().eq(ids));
}

#[test]
fn the_order_of_rows_does_not_depend_on_which_of_two_namesakes_was_met_first() {
    macro_rules! spawner {
        () => {{
            #[derive(Component, Clone, Lerp)]
            struct Spot(f32);

            |world: &mut World, display: bool| {
                if display { world.spawn_display(Spot(0.0)) } else { world.spawn(Spot(0.0)) }
            }
        }};
    }

    let spawners: [fn(&mut World, bool) -> Entity; 2] = [spawner!(), spawner!()];
    let order = |met_first: usize| {
        let mut app = App::builder().systems::<()>().build().unwrap();
        spawners[met_first](app.world_mut(), true);
        let ids =
            [met_first, 1 - met_first].map(|kind| (spawners[kind](app.world_mut(), false), kind));
        app.step(1);
        let kinds = app.world().query::<Entity>().filter_map(|e| ids.iter().find(|id| id.0 == e));
        kinds.map(|id| id.1).collect::<Vec<_>>()
    };
    assert_eq!(order(0), order(1));
}
