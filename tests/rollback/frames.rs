//! What the frame phases hear and show when ticks are corrected.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};

use tickwork::glam::Vec3;
use tickwork::prelude::*;

/// What the next tick does. It stands in for input, which a correction changes.
#[derive(Clone, Copy)]
enum Act {
    Shoot(u8),
    Enter(u8),
    Die,
    Shift,
}

#[singleton(transient)]
#[derive(Default)]
struct Script(Vec<(u64, Act)>);

#[derive(Event, Clone)]
struct Shot(u8);

#[derive(Component)]
struct Flash(u8);

#[derive(Component, Clone)]
struct Fighter(u8);

#[derive(Component)]
#[component(transient)]
struct Sprite(u8);

#[derive(Component)]
struct Shadow(u8);

#[derive(Component)]
struct Flame(u8);

#[singleton(transient)]
#[derive(Default)]
struct Noticed {
    sounds: Vec<u8>,
    flashes: Vec<u8>,
}

#[system(group = FixedStep)]
fn act(
    script: &mut Script,
    time: &EcsTime,
    fighters: &Query<Entity, With<Fighter>>,
    shots: &mut EventWriter<Shot>,
    commands: &mut Commands,
) {
    for &(_, act) in script.0.iter().filter(|(tick, _)| *tick == time.tick()) {
        match act {
            Act::Shoot(gun) => {
                shots.send(Shot(gun));
                commands.spawn_display(Flash(gun));
            }
            Act::Enter(look) => {
                let fighter = commands.spawn(Fighter(look));
                let flame = commands.spawn_display(Flame(look));
                commands.set_parent(flame, fighter);
            }
            Act::Die => fighters.iter().for_each(|fighter| commands.despawn(fighter)),
            Act::Shift => commands.shift_origin(Vec3::X * -1000.0),
        }
    }
}

#[system]
fn play(shots: &mut EventReader<Shot>, noticed: &mut Noticed) {
    noticed.sounds.extend(shots.read().map(|shot| shot.0));
}

#[system(added = Flash)]
fn flash(flash: &Flash, noticed: &mut Noticed) {
    noticed.flashes.push(flash.0);
}

#[system(group = Update, added = Fighter)]
fn dress(entity: Entity, fighter: &Fighter, commands: &mut Commands) {
    commands.insert(entity, Sprite(fighter.0));
    let shadow = commands.spawn_display(Shadow(fighter.0));
    commands.set_parent(shadow, entity);
}

fn app() -> App {
    App::builder().only(module_path!()).build().unwrap()
}

fn run(app: &mut App, ticks: u32, script: &[(u64, Act)]) {
    app.world_mut().set_singleton(Script(script.to_vec()));
    app.step(ticks);
}

/// Runs a frame, and returns its sounds, after checking that it showed a flash for each.
fn heard(app: &mut App) -> Vec<u8> {
    app.tick_fixed(0.0);
    let Noticed { sounds, mut flashes } = std::mem::take(app.world_mut().singleton_mut());
    flashes.sort_unstable();
    assert_eq!(sounds, flashes);
    sounds
}

/// Runs a frame, and returns the looks of the sprites, the shadows and the flames.
fn looks(app: &mut App) -> [Vec<u8>; 3] {
    app.tick_fixed(0.0);
    let world = app.world();
    [
        world.query::<&Sprite>().map(|it| it.0).collect(),
        world.query::<&Shadow>().map(|it| it.0).collect(),
        world.query::<&Flame>().map(|it| it.0).collect(),
    ]
}

#[test]
fn a_correction_gives_the_frames_only_what_is_new() {
    let mut app = app();
    app.world_mut().events::<Shot>();
    let start = app.snapshot().unwrap();
    run(&mut app, 4, &[(2, Act::Shoot(1))]);
    assert_eq!(heard(&mut app), [1]);

    // A second, equal shot in one tick is new, and so is an equal one in another tick.
    let corrected = [1, 1, 2].map(|gun| (2, Act::Shoot(gun)));
    for expected in [&[1, 2][..], &[]] {
        app.restore(&start).unwrap();
        run(&mut app, 4, &corrected);
        assert_eq!(heard(&mut app), expected);
        assert_eq!(app.world().query::<&Flash>().count(), 3);
    }
    app.restore(&start).unwrap();
    run(&mut app, 4, &[(3, Act::Shoot(2))]);
    assert_eq!(heard(&mut app), [2]);

    let by_host: Vec<_> = app.world_mut().events::<Shot>().read().map(|shot| shot.0).collect();
    assert_eq!(by_host, [1, 1, 2, 2]);
}

#[test]
fn after_forget_future_the_same_shot_is_heard_again() {
    let mut app = app();
    let checkpoint = app.snapshot().unwrap();
    for _ in 0..2 {
        run(&mut app, 4, &[(2, Act::Shoot(1))]);
        assert_eq!(heard(&mut app), [1]);
        app.restore(&checkpoint).unwrap();
        app.forget_future();
    }
}

#[test]
fn once_a_frame_has_ended_the_ticks_after_a_restore_are_new_play() {
    let mut app = app();
    let checkpoint = app.snapshot().unwrap();
    for _ in 0..3 {
        run(&mut app, 4, &[(2, Act::Shoot(1))]);
        assert_eq!(heard(&mut app), [1]);
        app.restore(&checkpoint).unwrap();
        assert_eq!(heard(&mut app), [0; 0]);
    }
}

#[test]
fn the_first_frame_after_an_old_checkpoint_is_heard() {
    let mut app = app();
    let checkpoint = app.snapshot().unwrap();
    run(&mut app, 600, &[(1, Act::Shoot(1))]);
    assert_eq!(heard(&mut app), [1]);
    app.restore(&checkpoint).unwrap();
    assert_eq!(app.tick_fixed(1.0 / 60.0).ticks(), 1);
    assert_eq!(heard(&mut app), [1]);
}

#[test]
fn netcode_can_spread_a_replay_over_several_frames() {
    let mut app = app();
    let start = app.snapshot().unwrap();
    run(&mut app, 4, &[(3, Act::Shoot(1))]);
    assert_eq!(heard(&mut app), [1]);
    app.restore(&start).unwrap();
    for _ in 0..4 {
        app.begin_frame(0.0);
        app.set_confirmed_tick(0);
        app.step(1);
        app.end_frame();
    }
    assert_eq!(app.world().singleton::<Noticed>().sounds, [0; 0]);
}

#[test]
fn a_replay_sends_no_event_from_more_than_128_ticks_ago() {
    let mut app = app();
    let start = app.snapshot().unwrap();
    run(&mut app, 200, &[]);
    app.restore(&start).unwrap();
    run(&mut app, 200, &[(72, Act::Shoot(1)), (73, Act::Shoot(2))]);
    app.tick_fixed(0.0);
    assert_eq!(app.world().singleton::<Noticed>().sounds, [2]);
}

#[test]
fn a_fighter_whose_death_was_a_wrong_guess_comes_back_with_its_looks() {
    for death_is_drawn in [false, true] {
        let mut app = app();
        run(&mut app, 2, &[(1, Act::Enter(7))]);
        assert_eq!(looks(&mut app), [[7]; 3]);
        let alive = app.snapshot().unwrap();
        run(&mut app, 2, &[(3, Act::Die)]);
        if death_is_drawn {
            assert_eq!(looks(&mut app).map(|seen| seen.len()), [0; 3]);
        }
        app.restore(&alive).unwrap();
        run(&mut app, 2, &[]);
        assert_eq!(looks(&mut app), [[7]; 3], "drawn: {death_is_drawn}");
    }
}

#[test]
fn an_id_that_means_another_fighter_on_another_branch_gets_that_ones_looks() {
    let mut app = app();
    let start = app.snapshot().unwrap();
    let branches = [1, 2].map(|look| {
        app.restore(&start).unwrap();
        run(&mut app, 2, &[(1, Act::Enter(look))]);
        assert_eq!(looks(&mut app), [[look]; 3]);
        (look, app.snapshot().unwrap())
    });
    for (look, snapshot) in branches.iter().chain(&branches) {
        app.restore(snapshot).unwrap();
        assert_eq!(looks(&mut app), [[*look]; 3]);
    }
}

#[test]
fn a_restore_that_is_repeated_after_a_panic_brings_the_looks_back() {
    static FAILS: AtomicBool = AtomicBool::new(false);

    #[derive(Component)]
    struct Fragile;

    impl Clone for Fragile {
        fn clone(&self) -> Self {
            assert!(!FAILS.swap(false, Ordering::Relaxed));
            Self
        }
    }

    let mut app = app();
    let fragile = app.world_mut().spawn(Fragile);
    run(&mut app, 1, &[(1, Act::Enter(7))]);
    assert_eq!(looks(&mut app), [[7]; 3]);
    let snapshot = app.snapshot().unwrap();
    app.world_mut().despawn(fragile).unwrap();
    FAILS.store(true, Ordering::Relaxed);
    assert!(catch_unwind(AssertUnwindSafe(|| app.restore(&snapshot))).is_err());
    app.restore(&snapshot).unwrap();
    assert_eq!(looks(&mut app), [[7]; 3]);
}

#[test]
fn display_entities_follow_a_shift_that_a_correction_moves_or_cancels() {
    for (guessed, real, expected) in [(3, 3, -1e3), (3, 8, -1e3), (8, 3, -1e3), (3, 99, 0.0)] {
        let mut app = app();
        let tree = app.world_mut().spawn(LocalTransform::IDENTITY);
        let decal = app.world_mut().spawn_display(LocalTransform::IDENTITY);
        let start = app.snapshot().unwrap();
        run(&mut app, 5, &[(guessed, Act::Shift)]);
        app.restore(&start).unwrap();
        run(&mut app, 10, &[(real, Act::Shift)]);
        app.tick_fixed(0.0);
        let x = |entity| app.world().get::<RenderTransform>(entity).unwrap().position.x;
        assert_eq!([x(tree), x(decal)], [expected; 2], "guessed {guessed}, real {real}");
    }
}

#[test]
fn the_copies_of_a_transient_transform_move_no_row() {
    let mut app =
        App::builder().only(module_path!()).transient::<LocalTransform>().build().unwrap();
    let fighters = app.world_mut().spawn_batch((0..3).map(Fighter));
    app.world_mut().insert(fighters[0], LocalTransform::from_xyz(1.0, 0.0, 0.0)).unwrap();
    app.tick_fixed(0.02);
    assert_eq!(app.world().get::<RenderTransform>(fighters[0]).unwrap().position, Vec3::X);
    assert!(app.world().query_filtered::<Entity, With<Fighter>>().eq(fighters));
}
