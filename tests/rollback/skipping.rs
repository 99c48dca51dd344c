//! Work on rows that nothing has written is skipped, and no program can tell.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed};

use fastrand::Rng;
use tickwork::glam::{Quat, Vec3};
use tickwork::prelude::*;
use tickwork::transform::InterpolationMode;
use tickwork::{Checksummer, Snapshot};

#[derive(Component, Clone)]
struct Moving(f32);

#[derive(Component, Clone, PartialEq)]
struct Wear(f32, Vec<u8>);

#[derive(Component, Clone, Lerp)]
struct Glow(f32);

#[derive(Component)]
#[component(transient)]
struct Picked;

#[derive(Event, Clone)]
#[event(input)]
struct Nudge(Entity);

/// The rows that the filters reported in the ticks.
#[singleton]
#[derive(Clone, Default)]
struct TickReports(Vec<Entity>);

#[singleton(transient)]
#[derive(Default)]
struct FrameReports(Vec<Entity>);

#[system(group = FixedStep)]
fn drive(at: &mut LocalTransform, moving: &Moving) {
    at.position.x += moving.0;
    at.rotation = (Quat::from_rotation_z(moving.0) * at.rotation).normalize();
    assert!(moving.0 >= 0.0, "it went backwards");
}

#[system(group = FixedStep)]
fn nudge(
    orders: &mut EventReader<Nudge>,
    all: &mut Query<(&mut LocalTransform, Option<&mut Wear>)>,
) {
    for Nudge(entity) in orders.read() {
        if let Some((at, wear)) = all.get_mut(entity) {
            at.position.y += 1.0;
            if let Some(wear) = wear {
                wear.0 += 1.0;
            }
        }
    }
}

#[system(group = Physics, changed = Wear)]
fn note_wear(entity: Entity, reports: &mut TickReports) {
    reports.0.push(entity);
}

#[system(group = LateUpdate, changed = RenderTransform)]
fn note_drawn(entity: Entity, reports: &mut FrameReports) {
    reports.0.push(entity);
}

#[system(group = Update, changed = Wear, with = Picked)]
fn note_picked(entity: Entity, reports: &mut FrameReports) {
    reports.0.push(entity);
}

#[system(group = Update)]
fn note_lost(lost: &mut EventReader<Removed<Wear>>, reports: &mut FrameReports) {
    reports.0.extend(lost.read().map(Removed::entity));
}

type Game = (drive, nudge, note_wear, note_drawn, note_picked, note_lost);

fn somewhere(rng: &mut Rng) -> LocalTransform {
    let rotation = Quat::from_scaled_axis(Vec3::new(rng.f32(), rng.f32(), rng.f32()));
    LocalTransform::new(Vec3::new(rng.f32(), rng.f32(), 0.0), rotation, 1.0 + rng.f32())
}

struct Run {
    app: App,
    rng: Rng,
    entities: Vec<Entity>,
    snapshots: [Snapshot; 3],
}

impl Run {
    fn new(builder: AppBuilder, seed: u64) -> Self {
        let (mut app, mut rng) = (builder.systems::<Game>().build().unwrap(), Rng::with_seed(seed));
        let world = app.world_mut();
        let mut entities =
            world.spawn_batch((0..1200).map(|_| (somewhere(&mut rng), Wear(0.0, vec![1]))));
        entities.extend(world.spawn_batch((0..200).map(|_| (somewhere(&mut rng), Glow(1.0)))));
        entities.extend(world.spawn_batch((0..100).map(|_| ())));
        for _ in 0..300 {
            _ = world.set_parent(entities[rng.usize(..1500)], entities[rng.usize(..1500)]);
        }
        let snapshots = [(); 3].map(|()| app.snapshot().unwrap());
        Self { app, rng, entities, snapshots }
    }

    /// A small world, of which a third moves.
    fn of_families(builder: AppBuilder, seed: u64) -> Self {
        let (mut app, mut rng) = (builder.systems::<Game>().build().unwrap(), Rng::with_seed(seed));
        let world = app.world_mut();
        let mut entities = world.spawn_batch((0..10).map(|_| (somewhere(&mut rng), Moving(0.1))));
        entities.extend(world.spawn_batch((0..16).map(|_| somewhere(&mut rng))));
        entities.extend(world.spawn_batch((0..4).map(|_| ())));
        for _ in 0..rng.usize(..20) {
            _ = world.set_parent(entities[rng.usize(..30)], entities[rng.usize(..30)]);
        }
        let snapshots = [(); 3].map(|()| app.snapshot().unwrap());
        Self { app, rng, entities, snapshots }
    }

    /// Five nested parents in one block of rows, each with 70 children that no write picks.
    fn of_large_parents(builder: AppBuilder, seed: u64) -> Self {
        let (mut app, mut rng) = (builder.systems::<Game>().build().unwrap(), Rng::with_seed(seed));
        let world = app.world_mut();
        let mut entities = vec![world.spawn(())];
        entities.extend(world.spawn_batch((0..9).map(|_| somewhere(&mut rng))));
        for at in 0..5 {
            _ = world.set_parent(entities[at], entities[rng.usize(..=at)]);
            for _ in 0..70 {
                world.spawn_child(entities[at], (somewhere(&mut rng), Glow(0.0))).unwrap();
            }
        }
        let snapshots = [(); 3].map(|()| app.snapshot().unwrap());
        Self { app, rng, entities, snapshots }
    }

    /// Changes the order of a table's rows, but neither their number nor any link.
    fn move_away_and_back(&mut self) {
        let entity = self.entities[self.rng.usize(..self.entities.len())];
        if let Ok(Some(moving)) = self.app.world_mut().remove::<Moving>(entity) {
            self.app.world_mut().insert(entity, moving).unwrap();
        }
    }

    /// One of the ways to write, to a random entity.
    fn write(&mut self) {
        let Self { app, rng, entities, .. } = self;
        let [entity, other] = [(); 2].map(|()| entities[rng.usize(..entities.len())]);
        let (world, at) = (app.world_mut(), somewhere(rng));
        match rng.u8(..20) {
            0 => _ = world.insert(entity, Moving(rng.f32() / 4.0)),
            1 => _ = world.remove::<Moving>(entity),
            2 => _ = world.despawn(entity),
            3 => entities.push(world.spawn((at, Wear(f32::NAN, Vec::new())))),
            4 => _ = world.set_parent(entity, other),
            5 => _ = world.remove_parent(entity),
            6 => _ = world.teleport(entity, at),
            7 => world.send(Nudge(entity)),
            8 => _ = world.get_mut(entity).map(|it| *it = at),
            9 => _ = world.get_mut(entity).map(|it| *it = RenderTransform::from(at)),
            10 => _ = world.get_mut(entity).map(|it| *it = PrevTransform::from(at)),
            11 => _ = world.get_mut(entity).map(|it: &mut Wear| it.1.push(rng.u8(..))),
            12 => _ = world.insert(entity, Picked),
            13 => _ = world.insert(entity, Glow(rng.f32())),
            14 => _ = world.remove::<LocalTransform>(entity),
            15 => _ = world.insert(entity, RenderTransform::from(at)),
            16 => _ = world.insert(entity, NoInterpolation),
            17 => _ = world.remove::<Wear>(entity),
            18 => {
                entities.push(world.spawn_display(at));
                _ = world.set_parent(entities[entities.len() - 1], entity);
            }
            _ => _ = world.insert(entity, Wear(0.0, vec![1])),
        }
    }

    fn act(&mut self) {
        (0..self.rng.u8(..4)).for_each(|_| self.write());
        let Self { app, rng, snapshots, .. } = self;
        match rng.u8(..40) {
            0..6 => app.snapshot_into(&mut snapshots[rng.usize(..3)]).unwrap(),
            6..10 => app.restore(&snapshots[rng.usize(..3)]).unwrap(),
            10 => app.world_mut().shift_origin(Vec3::ONE),
            11 => {
                _ = app.world_mut().set_singleton(if rng.bool() {
                    InterpolationMode::On
                } else {
                    InterpolationMode::Off
                });
            }
            12 => {
                let backwards = app.world_mut().spawn((LocalTransform::IDENTITY, Moving(-1.0)));
                assert!(catch_unwind(AssertUnwindSafe(|| app.step(1))).is_err());
                app.world_mut().despawn(backwards).unwrap();
            }
            13 => {
                let mut other = App::builder().systems::<Game>().build().unwrap();
                other.restore(&snapshots[0]).unwrap();
                other.step(1);
                other.snapshot_into(&mut snapshots[1]).unwrap();
            }
            _ => _ = app.tick_fixed(f64::from(rng.f32()) / 30.0),
        }
    }

    /// All that a game can see, in the order in which it sees it.
    fn observe(&mut self) -> impl PartialEq + use<> {
        let checksum = self.app.checksum().unwrap();
        let world = self.app.world_mut();
        let bits = |at: LocalTransform| {
            (
                at.position.extend(at.scale).to_array().map(f32::to_bits),
                at.rotation.to_array().map(f32::to_bits),
            )
        };
        let drawn =
            world.query::<(Entity, &RenderTransform)>().map(|(id, at)| (id, bits(at.into())));
        let previous =
            world.query::<(Entity, &PrevTransform)>().map(|(id, at)| (id, bits(at.into())));
        let transforms: Vec<_> = drawn.chain(previous).collect();
        let glows: Vec<_> = world.query::<&Render<Glow>>().map(|glow| glow.0.to_bits()).collect();
        let in_ticks = std::mem::take(&mut world.singleton_mut::<TickReports>().0);
        let in_frames = std::mem::take(&mut world.singleton_mut::<FrameReports>().0);
        (checksum, transforms, glows, in_ticks, in_frames)
    }
}

#[test]
fn random_writes_and_restores_look_the_same_as_when_nothing_is_skipped() {
    for seed in 0..6 {
        let [mut skipping, mut plain] =
            [App::builder(), App::builder().skip_nothing()].map(|it| Run::new(it, seed));
        for step in 0..120 {
            skipping.act();
            plain.act();
            assert!(skipping.observe() == plain.observe(), "seed {seed}, step {step}");
        }
        assert_eq!(skipping.app.checksum().unwrap(), skipping.app.checksums().unwrap().total());
    }
}

/// A frame that draws the same rows as the last reuses its order of parents and children. Here most
/// frames do, so each change must be noticed by itself.
#[test]
fn single_changes_among_moving_families_look_the_same_as_when_nothing_is_skipped() {
    for seed in 0..40 {
        let mut runs =
            [App::builder(), App::builder().skip_nothing()].map(|it| Run::of_families(it, seed));
        for step in 0..150 {
            let [skipping, plain] = runs.each_mut().map(|run| {
                match step % 5 {
                    0 => run.write(),
                    1 if step % 4 == 0 => run.act(),
                    2 if step % 3 == 0 => run.move_away_and_back(),
                    _ => {}
                }
                run.app.tick_fixed(1.0 / 60.0);
                run.observe()
            });
            assert!(skipping == plain, "seed {seed}, step {step}");
        }
    }
}

#[test]
fn changes_to_and_beside_large_parents_look_the_same_as_when_nothing_is_skipped() {
    for seed in 0..12 {
        let mut runs = [App::builder(), App::builder().skip_nothing()]
            .map(|it| Run::of_large_parents(it, seed));
        for step in 0..60 {
            let [skipping, plain] = runs.each_mut().map(|run| {
                match step % 6 {
                    3 => run.write(),
                    5 => run.act(),
                    _ => _ = run.app.world_mut().get_mut::<LocalTransform>(run.entities[9]),
                }
                run.app.tick_fixed(1.0 / 60.0);
                run.observe()
            });
            assert!(skipping == plain, "seed {seed}, step {step}");
        }
    }
}

#[test]
fn a_write_beside_a_large_parent_does_not_compose_its_children_again() {
    static COMPOSED: AtomicUsize = AtomicUsize::new(0);

    #[derive(Component, Clone, Lerp)]
    struct Height(f32);

    impl tickwork::transform::Compose for Height {
        fn compose(&self, child: &Self) -> Self {
            COMPOSED.fetch_add(1, Relaxed);
            Self(self.0 + child.0)
        }

        fn relative_to(&self, parent: &Self) -> Option<Self> {
            Some(Self(self.0 - parent.0))
        }

        fn translate(&mut self, offset: Vec3) {
            self.0 += offset.y;
        }

        fn is_known_to_equal(&self, other: &Self) -> bool {
            self.0 == other.0
        }
    }

    let mut app = App::builder().systems::<()>().build().unwrap();
    let [root, neighbour] = [8.0, 0.0].map(|height| app.world_mut().spawn(Height(height)));
    let props = [(); 500].map(|()| app.world_mut().spawn_child(root, (Height(1.0), Glow(0.0))));
    let mut composed_after_raising = |entity| {
        COMPOSED.store(0, Relaxed);
        app.world_mut().get_mut::<Height>(entity).unwrap().0 += 1.0;
        app.tick_fixed(1.0 / 60.0);
        let drawn = app.world().get::<Render<Height>>(props[499].unwrap()).unwrap().0;
        (COMPOSED.load(Relaxed), drawn)
    };
    (0..6).for_each(|_| _ = composed_after_raising(neighbour));
    assert_eq!(composed_after_raising(neighbour), (0, 9.0));
    assert_eq!(composed_after_raising(root), (500, 10.0));
    assert_eq!(composed_after_raising(neighbour), (0, 10.0));
}

#[test]
fn a_child_that_dies_while_the_hierarchy_is_swapped_out_leaves_no_trace_on_other_rows() {
    for (dying, surviving) in [(0, 1), (1, 0)] {
        let mut app = App::builder().systems::<drive>().build().unwrap();
        let world = app.world_mut();
        let empty = world.singleton::<Hierarchy>().clone();
        let parent = world.spawn((LocalTransform::IDENTITY, Moving(0.1)));
        let still = world.spawn_batch([LocalTransform::IDENTITY; 2]);
        world.set_parent(still[dying], parent).unwrap();
        (0..5).for_each(|_| _ = app.tick_fixed(1.0 / 60.0));

        let world = app.world_mut();
        let linked = world.set_singleton(empty).unwrap();
        world.despawn(still[dying]).unwrap();
        world.set_singleton(linked);
        app.tick_fixed(1.0 / 60.0);
        let drawn = app.world().get::<RenderTransform>(still[surviving]).unwrap();
        assert_eq!(drawn.position, Vec3::ZERO);
    }
}

#[test]
fn a_still_component_is_not_cloned_or_compared_again() {
    static CALLS: AtomicUsize = AtomicUsize::new(0);

    #[derive(Component)]
    struct Rock(u32);

    impl Clone for Rock {
        fn clone(&self) -> Self {
            CALLS.fetch_add(1, Relaxed);
            Self(self.0)
        }
    }

    impl PartialEq for Rock {
        fn eq(&self, other: &Self) -> bool {
            CALLS.fetch_add(1, Relaxed);
            self.0 == other.0
        }
    }

    #[system(group = FixedStep, changed = Rock)]
    fn watch(_: &Rock) {}

    let mut app = App::builder().systems::<watch>().build().unwrap();
    let rocks = app.world_mut().spawn_batch((0..10_000).map(|_| Rock(0)));
    app.step(1);
    let mut snapshot = app.snapshot().unwrap();
    let mut calls_of_a_rollback = |app: &mut App| {
        CALLS.store(0, Relaxed);
        app.snapshot_into(&mut snapshot).unwrap();
        app.step(1);
        app.restore(&snapshot).unwrap();
        app.step(1);
        CALLS.load(Relaxed)
    };
    assert_eq!(calls_of_a_rollback(&mut app), 0);
    app.world_mut().get_mut::<Rock>(rocks[5000]).unwrap().0 += 1;
    assert!((1..400).contains(&calls_of_a_rollback(&mut app)), "a few times one block of 64");
}

#[test]
fn what_changes_through_a_shared_reference_is_never_skipped() {
    struct Count(AtomicU32);

    impl Clone for Count {
        fn clone(&self) -> Self {
            Self(self.0.load(Relaxed).into())
        }
    }

    impl PartialEq for Count {
        fn eq(&self, other: &Self) -> bool {
            self.0.load(Relaxed) == other.0.load(Relaxed)
        }
    }

    impl Checksum for Count {
        fn checksum(&self, sum: &mut Checksummer) {
            self.0.load(Relaxed).checksum(sum);
        }
    }

    #[derive(Component, Clone, PartialEq)]
    struct Hits(Vec<Count>);

    #[singleton]
    #[derive(Clone, Default)]
    struct Dice(#[checksum(skip)] Cell<u32>);

    #[system(group = FixedStep, changed = Hits)]
    fn roll(_: &Hits, dice: &Dice) {
        dice.0.set(dice.0.get() + 1);
    }

    let mut app = App::builder().systems::<roll>().build().unwrap();
    let targets = app.world_mut().spawn_batch((0..500).map(|_| Hits(vec![Count(0.into())])));
    app.step(1);
    let (snapshot, before) = (app.snapshot().unwrap(), app.checksum().unwrap());
    let hits =
        |app: &App| app.world().get::<Hits>(targets[300]).unwrap().0[0].0.fetch_add(1, Relaxed);
    assert_eq!(hits(&app), 0);
    assert_ne!(app.checksum().unwrap(), before);
    app.step(1);
    assert_eq!(app.world().singleton::<Dice>().0.get(), 501);

    app.restore(&snapshot).unwrap();
    assert_eq!((app.checksum().unwrap(), app.world().singleton::<Dice>().0.get()), (before, 500));
    assert_eq!(hits(&app), 0);
}

#[test]
fn a_lerp_that_depends_on_alpha_at_rest_is_still_run_in_every_frame() {
    #[derive(Component, Clone)]
    struct Pulse(f32);

    impl Lerp for Pulse {
        fn interpolate(&self, _: &Self, alpha: f32) -> Self {
            Self(alpha)
        }
    }

    let mut app =
        App::builder().systems::<()>().singleton(FixedConfig::from_hz(1.0)).build().unwrap();
    let lamp = app.world_mut().spawn(Pulse(0.0));
    for _ in 0..12 {
        let alpha = app.tick_fixed(0.3).alpha();
        assert_eq!(app.world().get::<Render<Pulse>>(lamp).unwrap().0, alpha);
    }
}

#[test]
fn a_value_with_a_nan_has_changed_only_if_another_part_of_it_has() {
    for builder in [App::builder(), App::builder().skip_nothing()] {
        let mut app = builder.systems::<note_wear>().build().unwrap();
        let entity = app.world_mut().spawn(Wear(f32::NAN, Vec::new()));
        app.step(3);
        app.world_mut().get_mut::<Wear>(entity).unwrap().0 = -f32::NAN;
        app.step(3);
        assert_eq!(app.world().singleton::<TickReports>().0.len(), 1);
        app.world_mut().get_mut::<Wear>(entity).unwrap().1.push(1);
        app.step(3);
        assert_eq!(app.world().singleton::<TickReports>().0.len(), 2);
    }
}

#[test]
fn an_infinite_rotation_at_rest_is_drawn_as_when_nothing_is_skipped() {
    let [skipped, unskipped] = [App::builder(), App::builder().skip_nothing()].map(|builder| {
        let mut app = builder.systems::<drive>().build().unwrap();
        let (world, rotation) = (app.world_mut(), Quat::from_xyzw(f32::INFINITY, 0.0, 0.0, 1.0));
        let parent = world.spawn((LocalTransform::IDENTITY, Moving(0.1)));
        let still = world.spawn_batch([LocalTransform { rotation, ..LocalTransform::IDENTITY }; 2]);
        world.set_parent(still[0], parent).unwrap();
        (0..9).for_each(|_| _ = app.tick_fixed(0.007));
        let drawn = still.iter().map(|&entity| app.world().get::<RenderTransform>(entity));
        format!("{:?}", drawn.collect::<Vec<_>>())
    });
    assert_eq!(skipped, unskipped);
}

#[test]
fn a_large_table_gets_its_copies_in_the_order_that_small_ones_do() {
    let rows = |batches: usize| {
        let mut app = App::builder().systems::<()>().build().unwrap();
        for batch in 0..batches {
            let numbers = (0..40_000_u16).skip(batch * 40_000 / batches).take(40_000 / batches);
            app.world_mut()
                .spawn_batch(numbers.map(|x| LocalTransform::from_xyz(x.into(), 0.0, 0.0)));
            app.tick_fixed(0.02);
        }
        let rows = app.world().query::<(Entity, &PrevTransform, &RenderTransform)>();
        rows.map(|(id, prev, drawn)| (id, *prev, *drawn)).collect::<Vec<_>>()
    };
    let at_once = rows(1);
    assert!(at_once.len() == 40_000 && at_once == rows(2) && at_once == rows(10));
}
