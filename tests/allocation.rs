//! What a running game asks of the heap. It is a binary of its own, since it replaces the allocator.
#![expect(unsafe_code, reason = "an allocator that counts")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use tickwork::Snapshot;
use tickwork::glam::Vec3;
use tickwork::prelude::*;

thread_local! {
    static ALLOCATIONS: Cell<u64> = const { Cell::new(0) };
    static BYTES_HELD: Cell<isize> = const { Cell::new(0) };
    /// An allocation that would hold more fails.
    static MOST_BYTES: Cell<isize> = const { Cell::new(isize::MAX) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every call fails, or goes to the system's allocator unchanged. The other methods call these two.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if BYTES_HELD.get().saturating_add_unsigned(layout.size()) > MOST_BYTES.get() {
            return std::ptr::null_mut();
        }
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        BYTES_HELD.set(BYTES_HELD.get() + layout.size().cast_signed());
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        BYTES_HELD.set(BYTES_HELD.get() - layout.size().cast_signed());
        // SAFETY: the caller's promises are passed on.
        unsafe { System.dealloc(block, layout) }
    }
}

#[derive(Component, Clone)]
struct Age(u32);

#[derive(Component, Clone)]
struct Glowing;

#[derive(Component, Clone)]
struct Smoke;

#[derive(Event, Clone)]
struct Burst(Vec3);

#[singleton]
#[derive(Clone, Default)]
struct Bursts(u64);

#[derive(Event, Clone)]
#[event(input)]
struct Aim(Vec3);

#[system(group = ReadInput)]
fn aim(orders: &mut EventWriter<Aim>) {
    orders.send(Aim(Vec3::X));
}

#[system(group = FixedStep)]
fn launch(orders: &mut EventReader<Aim>, commands: &mut Commands) {
    let from = orders.read().last().map_or(Vec3::ZERO, |order| order.0);
    commands.spawn((LocalTransform::from_position(from), Age(0)));
}

#[system(group = FixedStep)]
fn fly(
    rocket: Entity,
    age: &mut Age,
    transform: &mut LocalTransform,
    commands: &mut Commands,
    bursts: &mut EventWriter<Burst>,
) {
    age.0 += 1;
    transform.position.y += 1.0;
    match age.0 {
        3 => commands.insert(rocket, Glowing),
        6 => commands.remove::<Glowing>(rocket),
        9 => {
            bursts.send(Burst(transform.position));
            commands.despawn(rocket);
        }
        _ => {}
    }
}

#[system(group = Update)]
fn smoke(
    bursts: &mut EventReader<Burst>,
    old: &Query<Entity, With<Smoke>>,
    commands: &mut Commands,
    count: &mut Bursts,
) {
    old.iter().for_each(|puff| commands.despawn(puff));
    for Burst(position) in bursts.read() {
        commands.spawn_display((LocalTransform::from_position(position), Smoke));
        count.0 += 1;
    }
}

/// Runs frames of uneven length, which come to one tick each on average.
fn play(app: &mut App, hz: f64, ticks: u32) {
    for steps in [0.5, 2.25, 0.25].into_iter().cycle().take(ticks as usize) {
        app.tick_fixed(steps / hz);
    }
}

#[test]
fn a_steady_frame_with_commands_events_and_orders_allocates_nothing() {
    let mut app = App::new().unwrap();
    play(&mut app, 60.0, 600);
    let (allocations, bursts) = (ALLOCATIONS.get(), app.world().singleton::<Bursts>().0);
    assert!(allocations > 0, "the allocator is counting");
    play(&mut app, 60.0, 1200);
    assert_eq!(ALLOCATIONS.get() - allocations, 0);
    assert_eq!(app.world().singleton::<Bursts>().0 - bursts, 1200);
}

#[test]
fn rolling_back_into_a_used_snapshot_allocates_nothing() {
    let mut app = App::new().unwrap();
    let mut snapshot = app.snapshot().unwrap();
    let mut roll_back = |times| {
        for _ in 0..times {
            app.snapshot_into(&mut snapshot).unwrap();
            app.step(3);
            app.restore(&snapshot).unwrap();
            app.tick_fixed(1.0 / 60.0);
        }
    };
    roll_back(100);
    let allocations = ALLOCATIONS.get();
    roll_back(200);
    assert_eq!(ALLOCATIONS.get() - allocations, 0);
}

#[test]
fn a_frame_with_a_changing_hierarchy_and_a_snapshot_allocates_nothing() {
    let (mut app, mut snapshots) = (App::new().unwrap(), [(); 3].map(|()| Snapshot::default()));
    let hulls = app.world_mut().spawn_batch((0..300).map(|_| LocalTransform::IDENTITY));
    let mut frames = |count: usize| {
        for frame in 0..count {
            // `fly` despawns it nine ticks later.
            let rocket = app.world_mut().spawn((LocalTransform::IDENTITY, Age(0)));
            app.world_mut().set_parent(rocket, hulls[frame % 3 * 100]).unwrap();
            app.snapshot_into(&mut snapshots[frame % 3]).unwrap();
            app.step(1);
            app.restore(&snapshots[frame % 3]).unwrap();
            app.tick_fixed(1.0 / 60.0);
            app.checksum().unwrap();
        }
    };
    frames(900);
    let allocations = ALLOCATIONS.get();
    frames(600);
    assert_eq!(ALLOCATIONS.get() - allocations, 0);
}

#[test]
fn memory_follows_the_entities_and_not_the_tables_or_the_ids_that_they_have_had() {
    #[derive(Component, Clone, PartialEq)]
    struct Bag([u8; 1000]);

    #[system(group = FixedStep, changed = Bag)]
    fn weigh(_: &Bag) {}

    let mut app = App::builder().systems::<weigh>().build().unwrap();
    let before = BYTES_HELD.get();
    let crowd = app.world_mut().spawn_batch((0..100_000).map(|_| LocalTransform::IDENTITY));
    app.world_mut().spawn(Bag([0; 1000]));
    app.step(1);
    let each = || (BYTES_HELD.get() - before) / 100_000;
    // Three transforms, an id, a location that may have doubled, and the id in `crowd`.
    assert!(each() <= 3 * 32 + 8 + 2 * 12 + 8 + 4, "{} bytes", each());

    for &entity in &crowd[10..] {
        app.world_mut().despawn(entity).unwrap();
    }
    app.step(1000);
    assert!(each() < 64, "{} bytes", each());
}

#[test]
fn eighteen_snapshots_of_a_mostly_still_world_with_links_and_a_watcher_are_about_its_size() {
    #[derive(Component, Clone, PartialEq)]
    struct Wear(u32);

    #[derive(Component, Clone)]
    #[component(relation)]
    struct Near(Entity);

    #[system(group = FixedStep, changed = Wear)]
    fn inspect(_: &Wear) {}

    let before = BYTES_HELD.get();
    let mut app = App::builder().systems::<inspect>().build().unwrap();
    let root = app.world_mut().spawn(());
    let prop = (LocalTransform::IDENTITY, Wear(0), Near(root));
    let props = [(); 10_000].map(|()| app.world_mut().spawn_child(root, prop.clone()).unwrap());
    app.step(1);
    let world = BYTES_HELD.get() - before;

    let _snapshots: [Snapshot; 18] = std::array::from_fn(|tick| {
        app.world_mut().get_mut::<Wear>(props[tick * 500]).unwrap().0 += 1;
        app.world_mut().spawn_child(props[tick], Near(props[tick])).unwrap();
        app.step(1);
        app.snapshot().unwrap()
    });
    let snapshots = BYTES_HELD.get() - before - world;
    assert!(snapshots < 2 * world, "{snapshots} bytes beside {world}");
}

#[test]
fn an_hour_of_spawning_and_despawning_holds_memory_level() {
    const TICKS_A_MINUTE: u32 = 600;
    let mut app = App::builder().singleton(FixedConfig::from_hz(10.0)).build().unwrap();
    play(&mut app, 10.0, TICKS_A_MINUTE);
    let held = BYTES_HELD.get();
    for minute in 1..=60 {
        play(&mut app, 10.0, TICKS_A_MINUTE);
        assert!(BYTES_HELD.get() <= held, "memory grew in minute {minute}");
    }
    assert!(app.world().singleton::<Bursts>().0 > u64::from(60 * TICKS_A_MINUTE));
}

#[test]
fn hooks_relations_and_sparse_components_allocate_nothing_once_they_are_warm() {
    #[derive(Component, Clone, Default)]
    #[component(sparse, on_add = |_, _| {}, on_remove = |_, _| {})]
    struct Stunned;

    #[derive(Component, Clone)]
    #[component(relation, on_target_despawn = despawn, requires = Stunned)]
    struct OwnedBy(Entity);

    let mut app = App::new().unwrap();
    let mut snapshot = app.snapshot().unwrap();
    let mut churn = |times| {
        for _ in 0..times {
            let owner = app.world_mut().spawn(());
            app.world_mut().spawn((OwnedBy(owner), Some(Glowing)));
            app.snapshot_into(&mut snapshot).unwrap();
            app.world_mut().despawn(owner).unwrap();
            app.restore(&snapshot).unwrap();
            app.tick_fixed(1.0 / 60.0);
            app.world_mut().despawn(owner).unwrap();
        }
    };
    churn(300);
    let allocations = ALLOCATIONS.get();
    churn(200);
    assert_eq!(ALLOCATIONS.get() - allocations, 0);
}

#[test]
fn opening_a_recording_takes_little_more_than_its_size_and_is_an_error_without_that() {
    use std::time::Duration;
    use tickwork::replay::{Recording, ReplayError};

    let path = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("opened.twr");
    // With a save in each tick the index is small beside the file. With none it is at its largest.
    for (seconds_between_saves, ticks, enough_percent) in [(0, 500, 120), (3600, 10_000, 180)] {
        let period = Duration::from_secs(seconds_between_saves);
        let mut app = App::builder().systems::<()>().record_save_period(period).build().unwrap();
        app.step(ticks);
        let file = app.recording().unwrap().to_bytes();
        std::fs::write(&path, &file).unwrap();

        for open in [&|| Recording::read_from(&path), &|| Recording::from_bytes(&file)]
            as [&dyn Fn() -> Result<Recording, ReplayError>; 2]
        {
            let open_within = |percent| {
                MOST_BYTES.set(BYTES_HELD.get() + file.len().cast_signed() * percent / 100);
                let opened = open().map(|recording| recording.last_tick());
                MOST_BYTES.set(isize::MAX);
                opened
            };
            assert_eq!(open_within(enough_percent), Ok(ticks.into()));
            for percent in [50, 101] {
                assert!(
                    open_within(percent).unwrap_err().to_string().contains("not enough memory")
                );
            }
        }
    }
}

#[test]
fn a_game_that_records_to_a_file_needs_no_more_memory_as_it_goes_on() {
    let path = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("bounded.twr");
    // Memory is counted by thread, so no keyframe may pass any from one to another.
    let builder = App::builder().systems::<()>().record_save_period(std::time::Duration::MAX);
    let mut app = builder.record_to(&path).build().unwrap();
    app.step(1_000);
    let held = BYTES_HELD.get();
    app.step(4_000);
    assert_eq!(app.recording().unwrap().last_tick(), 5_000);
    app.trace(1..=2).unwrap();
    let after_trace = BYTES_HELD.get();
    app.step(4_000);
    assert!(after_trace - held < 20_000, "a look at it has kept {} bytes", after_trace - held);
    assert_eq!(BYTES_HELD.get(), after_trace);
    std::fs::remove_file(path).unwrap();
}
