//! The calendar's singleton in an app.

use std::time::Duration;

use tickwork::calendar::{GameDateTime, GameTimeDuration, HoursTime, WorldTime};
use tickwork::prelude::*;

use crate::{STEP, run, time_mut};

#[singleton]
#[derive(Clone, Default)]
struct Heard {
    hours: Vec<(u64, u32)>,
    years: Vec<(u64, i64)>,
}

#[system(group = FixedStep)]
fn listen(heard: &mut Heard, world: &WorldTime, time: &EcsTime) {
    heard.hours.extend(world.hours_begun().map(|start| (time.tick(), start.time().hour())));
    heard.years.extend(world.years_begun().map(|start| (time.tick(), start.date().year())));
}

/// At 23:00 on the last day of year 1.
fn game(speed: f64) -> App {
    let mut world = WorldTime::default();
    let calendar = world.calendar();
    let late = HoursTime::new(23, 0, 0.0, calendar.units()).unwrap();
    world.set_now(GameDateTime::new(calendar.date(1, 12, 31).unwrap(), late)).unwrap();
    world.set_speed(speed).unwrap();
    App::builder().only(module_path!()).singleton(world).build().unwrap()
}

fn world(app: &App) -> &WorldTime {
    app.world().singleton()
}

fn heard(app: &App) -> &Heard {
    app.world().singleton()
}

#[test]
fn hours_and_years_begin_on_the_same_ticks_at_any_frame_rate() {
    for fps in [20, 60, 144] {
        let mut app = game(3_600.0);
        run(&mut app, 3 * fps, f64::from(fps).recip());
        assert_eq!(heard(&app).hours, [(60, 0), (120, 1), (180, 2)]);
        assert_eq!(heard(&app).years, [(60, 2)]);
        assert_eq!(world(&app).now().to_string(), "0002-01-01 02:00:00");
    }
}

#[test]
fn one_tick_may_begin_several_hours() {
    let mut app = game(3.0 * 3_600.0 * 60.0);
    app.step(1);
    assert_eq!(heard(&app).hours, [(1, 0), (1, 1), (1, 2)]);
}

#[test]
fn the_hours_of_a_skip_are_heard_once() {
    let mut app = game(1.0);
    let sleep = GameTimeDuration::from_secs_f64(7_200.0).unwrap();
    app.world_mut().singleton_mut::<WorldTime>().skip(sleep).unwrap();
    app.step(3);
    assert_eq!(heard(&app).hours, [(1, 0), (1, 1)]);
}

#[test]
fn the_moment_follows_the_ticks_and_time_played_follows_the_frames() {
    let mut app = game(60.0);
    time_mut(&mut app).set_time_scale(0.5).unwrap();
    run(&mut app, 120, STEP);
    time_mut(&mut app).set_paused(true);
    app.tick_fixed(Duration::from_mins(1));
    assert_eq!(world(&app).now().to_string(), "0001-12-31 23:01:00");

    app.step(60);
    assert_eq!(world(&app).now().to_string(), "0001-12-31 23:02:00");
    assert_eq!(world(&app).played(), Duration::from_secs(62));
}

#[test]
fn a_restore_takes_back_the_moment_but_not_the_time_played() {
    let mut app = game(3_600.0);
    run(&mut app, 30, STEP);
    let snapshot = app.snapshot().unwrap();
    run(&mut app, 90, STEP);
    app.restore(&snapshot).unwrap();
    assert_eq!(world(&app).now().to_string(), "0001-12-31 23:30:00");
    assert_eq!(world(&app).played(), Duration::from_secs(2));

    app.step(30);
    assert_eq!(heard(&app).years, [(60, 2)]);
}

#[test]
fn a_game_that_gives_no_world_time_starts_at_the_gregorian_epoch() {
    let mut app = App::builder().only(module_path!()).build().unwrap();
    run(&mut app, 90, STEP);
    assert_eq!(world(&app).now().to_string(), "0001-01-01 00:00:01.5");
}
