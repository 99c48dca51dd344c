//! The rate lock in an app.

use tickwork::prelude::*;

use crate::{STEP, assert_near, build, run, time, time_mut};

#[system(group = FixedStep)]
fn walk(transform: &mut LocalTransform) {
    transform.position.x += 1.0;
}

fn game() -> App {
    build(module_path!(), FixedConfig::default().with_rate_lock(5, 0.1))
}

fn is_locked(app: &App) -> bool {
    time(app).stepper().is_locked()
}

#[test]
fn it_removes_the_stray_frames_of_a_jittery_screen() {
    let strays = |mut app: App| {
        let mut random = fastrand::Rng::with_seed(5);
        let ticks = (0..600).map(|_| app.tick_fixed((0.94 + 0.12 * random.f64()) * STEP).ticks());
        ticks.skip(4).filter(|&ticks| ticks != 1).count()
    };
    assert!(strays(build(module_path!(), FixedConfig::default())) > 0);
    assert_eq!(strays(game()), 0);
}

#[test]
fn the_picture_never_jumps_as_it_engages() {
    let mut app = game();
    let walker = app.world_mut().spawn(LocalTransform::IDENTITY);
    let drawn = [0.0, 1.0, 2.0, 3.0, 4.1, 5.2, 6.3, 7.4, 8.5, 9.5];
    for x in drawn {
        app.tick_fixed(STEP);
        assert_near(app.world().get::<RenderTransform>(walker).unwrap().position.x, x);
    }
}

#[test]
fn at_59_94_fps_it_reports_the_time_lost() {
    let mut app = game();
    assert_eq!(run(&mut app, 5_994, 1.0 / 59.94), 5_994);
    assert_near(time(&app).stepper().lock_drift(), 5_994.5 * STEP - 100.0);
}

#[test]
fn it_engages_at_30_fps_and_never_at_75_or_144() {
    for (fps, locked_frames) in [(30, 26), (75, 0), (144, 0)] {
        let mut app = game();
        let locks = (0..fps).filter(|_| {
            app.tick_fixed(f64::from(fps).recip());
            is_locked(&app)
        });
        assert_eq!((locks.count(), time(&app).tick()), (locked_frames, 60));
    }
}

#[test]
fn a_change_of_time_releases_it_and_clears_the_streak() {
    let changes: [fn(&mut App); 5] = [
        |app| time_mut(app).set_paused(true),
        |app| time_mut(app).set_time_scale(1.01).unwrap(),
        |app| app.world_mut().singleton_mut::<FixedConfig>().set_hz(60.1),
        |app| app.world_mut().singleton_mut::<FixedConfig>().set_max_substeps(1),
        |app| app.world_mut().singleton_mut::<FixedConfig>().clear_rate_lock(),
    ];
    for change in changes {
        let mut app = game();
        let config = *app.world().singleton::<FixedConfig>();
        run(&mut app, 10, 2.0 * STEP);
        assert!(is_locked(&app));

        change(&mut app);
        app.tick_fixed(2.0 * STEP);
        assert!(!is_locked(&app));

        time_mut(&mut app).set_paused(false);
        time_mut(&mut app).set_time_scale(1.0).unwrap();
        app.world_mut().set_singleton(config);
        for frame in 1..=5 {
            app.tick_fixed(2.0 * STEP);
            assert_eq!(is_locked(&app), frame == 5);
        }
    }
}
