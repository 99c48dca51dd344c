//! The snapshots of an app share what has not changed, and each still holds its own tick.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use fastrand::Rng;
use tickwork::Snapshot;
use tickwork::prelude::*;

thread_local! {
    static CLONES: Cell<usize> = const { Cell::new(0) };
    /// The clone with this number panics.
    static FAILING_CLONE: Cell<usize> = const { Cell::new(0) };
}

#[derive(Checksum, Default)]
struct Counted(u32);

impl Clone for Counted {
    fn clone(&self) -> Self {
        CLONES.set(CLONES.get() + 1);
        assert_ne!(CLONES.get(), FAILING_CLONE.get());
        Self(self.0)
    }
}

#[derive(Component, Clone)]
struct Ore(Counted);

#[derive(Component, Clone)]
struct Claimed;

#[derive(Component, Clone)]
#[component(sparse)]
struct Depth(u32);

#[singleton]
#[derive(Clone, Default)]
struct Price(Counted);

fn mine(rocks: u32) -> (App, Vec<Entity>) {
    let mut app = App::builder().systems::<()>().build().unwrap();
    let rocks = app.world_mut().spawn_batch((0..rocks).map(|ore| Ore(Counted(ore))));
    app.world_mut().singleton_mut::<Price>();
    (app, rocks)
}

/// The values that `work` clones.
fn clones_of(work: impl FnOnce()) -> usize {
    let before = CLONES.get();
    work();
    CLONES.get() - before
}

/// Every value, in the order of the rows.
type State = (Vec<(Entity, u32, bool)>, Vec<(Entity, u32)>, u32);

fn state(app: &App) -> State {
    let world = app.world();
    let rocks = world.query::<(Entity, &Ore, Option<&Claimed>)>();
    let rocks = rocks.map(|(rock, ore, claimed)| (rock, ore.0.0, claimed.is_some())).collect();
    let depths = world.query::<(Entity, &Depth)>().map(|(rock, depth)| (rock, depth.0)).collect();
    (rocks, depths, world.singleton::<Price>().0.0)
}

fn change(world: &mut World, rng: &mut Rng) {
    let rocks: Vec<_> = world.query_filtered::<Entity, With<Ore>>().collect();
    let (Some(&rock), value) = (rng.choice(&rocks), rng.u32(..)) else {
        return drop(world.spawn_batch((0..700).map(|ore| Ore(Counted(ore)))));
    };
    match rng.u8(..24) {
        0 => world.query_mut::<&mut Ore>().for_each(|ore| ore.0.0 ^= value),
        1 => drop(world.spawn_batch((0..rng.u32(..300)).map(|ore| Ore(Counted(ore))))),
        // From the end, which marks no row.
        2 => rocks.iter().rev().take(rng.usize(..400)).for_each(|&it| world.despawn(it).unwrap()),
        3..5 => world.despawn(rock).unwrap(),
        5..7 => world.insert(rock, Claimed).unwrap(),
        7 => rocks.iter().for_each(|&rock| _ = world.remove::<Claimed>(rock)),
        8..10 => world.insert(rock, Depth(value)).unwrap(),
        10 => rocks.iter().for_each(|&rock| _ = world.remove::<Depth>(rock)),
        11..13 => world.singleton_mut::<Price>().0.0 = value,
        _ => world.get_mut::<Ore>(rock).unwrap().0.0 = value,
    }
}

#[test]
fn each_snapshot_keeps_its_state_while_others_are_taken_overwritten_restored_and_dropped() {
    for seed in 0..6 {
        let ((mut app, _), mut rng) = (mine(1100), Rng::with_seed(seed));
        let mut kept: [(Snapshot, Option<State>); 5] = Default::default();
        for _ in 0..400 {
            (0..rng.u8(..3)).for_each(|_| change(app.world_mut(), &mut rng));
            let (snapshot, expected) = &mut kept[rng.usize(..5)];
            match (rng.u8(..12), &expected) {
                (0, _) => (*snapshot, *expected) = Default::default(),
                (1..3, Some(expected)) => {
                    app.restore(snapshot).unwrap();
                    assert_eq!(&state(&app), expected, "seed {seed}");
                }
                (3..6, Some(expected)) => {
                    let (mut other, _) = mine(0);
                    other.restore(snapshot).unwrap();
                    assert_eq!(&state(&other), expected, "seed {seed}");
                }
                (action, _) => {
                    FAILING_CLONE.set(if action == 6 {
                        CLONES.get() + rng.usize(1..200)
                    } else {
                        0
                    });
                    let taken = catch_unwind(AssertUnwindSafe(|| app.snapshot_into(snapshot)));
                    FAILING_CLONE.set(0);
                    assert_eq!(taken.is_ok(), snapshot.tick().is_some());
                    *expected = taken.is_ok().then(|| state(&app));
                }
            }
        }
    }
}

#[test]
fn a_new_snapshot_clones_only_what_was_written_since_the_latest() {
    let ((mut app, rocks), mut kept) = (mine(10_000), Vec::new());
    assert_eq!(clones_of(|| kept.push(app.snapshot().unwrap())), 10_001);
    assert_eq!(clones_of(|| kept.push(app.snapshot().unwrap())), 0);

    app.world_mut().get_mut::<Ore>(rocks[5000]).unwrap().0.0 = 1;
    assert!((1..=256).contains(&clones_of(|| kept.push(app.snapshot().unwrap()))));
    app.world_mut().singleton_mut::<Price>().0.0 = 1;
    assert_eq!(clones_of(|| kept.push(app.snapshot().unwrap())), 1);
    assert_eq!(clones_of(|| app.snapshot_into(&mut kept[0]).unwrap()), 0);
}

#[test]
fn no_copy_outlives_the_last_snapshot() {
    #[derive(Component, Clone)]
    struct Mesh(#[expect(dead_code, reason = "only counted")] Arc<u8>);

    let ((mut app, _), mesh) = (mine(0), Arc::new(0));
    app.world_mut().spawn(Mesh(Arc::clone(&mesh)));
    let snapshots = [(); 3].map(|()| app.snapshot().unwrap());
    assert_eq!(Arc::strong_count(&mesh), 3, "this, the world's, and one that the snapshots share");
    drop(snapshots);
    assert_eq!(Arc::strong_count(&mesh), 2);
}

#[test]
fn another_thread_restores_a_snapshot_while_the_app_takes_more() {
    let ((mut app, _), mut rng) = (mine(2000), Rng::with_seed(1));
    let (sender, receiver) = std::sync::mpsc::sync_channel::<(Snapshot, State)>(2);
    let reader = std::thread::spawn(move || {
        for (snapshot, expected) in receiver {
            let (mut other, _) = mine(0);
            other.restore(&snapshot).unwrap();
            assert_eq!(state(&other), expected);
        }
    });
    let mut own = Snapshot::default();
    for _ in 0..50 {
        sender.send((app.snapshot().unwrap(), state(&app))).unwrap();
        change(app.world_mut(), &mut rng);
        app.snapshot_into(&mut own).unwrap();
    }
    drop(sender);
    reader.join().unwrap();
}
