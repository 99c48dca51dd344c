//! Timers in systems of every pace.

use tickwork::prelude::*;

use crate::{STEP, build, run, time_mut};

struct Bell {
    timer: Timer,
    rang_at: Vec<u64>,
}

impl Bell {
    fn new(timer: Timer) -> Self {
        Self { timer, rang_at: Vec::new() }
    }

    fn tick(&mut self, time: &EcsTime, now: u64) {
        if self.timer.tick(time).fired() {
            self.rang_at.push(now);
        }
    }
}

#[singleton]
struct Bells {
    plain: Bell,
    seldom: Bell,
    often: Bell,
    game: Bell,
    menu: Bell,
}

impl Default for Bells {
    fn default() -> Self {
        let bell = || Bell::new(Timer::repeating(1.0));
        let menu = Bell::new(Timer::repeating(1.0).unscaled());
        Self { plain: bell(), seldom: bell(), often: bell(), game: bell(), menu }
    }
}

#[derive(Component)]
struct Lifetime(Timer);

#[group(parent = Physics, repeat = 7)]
struct Substep;

#[system(group = FixedStep)]
fn ring_plain(bells: &mut Bells, time: &EcsTime) {
    bells.plain.tick(time, time.tick());
}

#[system(group = FixedStep, every = 10)]
fn ring_seldom(bells: &mut Bells, time: &EcsTime) {
    bells.seldom.tick(time, time.tick());
}

#[system(group = Substep)]
fn ring_often(bells: &mut Bells, time: &EcsTime) {
    bells.often.tick(time, time.tick());
}

#[system(group = Update)]
fn ring_in_frames(bells: &mut Bells, time: &EcsTime) {
    bells.game.tick(time, time.frame_count());
    bells.menu.tick(time, time.frame_count());
}

#[system(group = FixedStep)]
fn expire(entity: Entity, lifetime: &mut Lifetime, time: &EcsTime, commands: &mut Commands) {
    if lifetime.0.tick(time).fired() {
        commands.despawn(entity);
    }
}

fn game() -> App {
    build(module_path!(), FixedConfig::default())
}

#[test]
fn a_one_second_timer_fires_every_60_ticks_at_any_pace() {
    let mut app = game();
    run(&mut app, 144 * 60, 1.0 / 144.0);
    let bells = app.world().singleton::<Bells>();
    let expected: Vec<u64> = (1..=60).map(|second| 60 * second).collect();
    for bell in [&bells.plain, &bells.seldom, &bells.often] {
        assert_eq!(bell.rang_at, expected);
    }
}

#[test]
fn only_an_unscaled_timer_goes_on_in_a_pause_and_in_slow_motion() {
    let mut app = game();
    time_mut(&mut app).set_paused(true);
    run(&mut app, 60, STEP);
    time_mut(&mut app).set_paused(false);
    time_mut(&mut app).set_time_scale(0.5).unwrap();
    run(&mut app, 120, STEP);

    let bells = app.world().singleton::<Bells>();
    assert_eq!(bells.game.rang_at, [180]);
    assert_eq!(bells.menu.rang_at, [60, 120, 180]);
}

#[test]
fn a_lifetime_of_a_tenth_of_a_second_is_six_ticks() {
    let mut app = game();
    let spark = app.world_mut().spawn(Lifetime(Timer::once(0.1_f32)));
    app.step(5);
    assert!(app.world().contains(spark));
    app.step(1);
    assert!(!app.world().contains(spark));
}

#[test]
fn an_endless_timer_never_fires() {
    let time = EcsTime::with_delta(3600.0);
    for mut timer in [Timer::once(f32::INFINITY), Timer::repeating(f64::INFINITY)] {
        assert!((0..1000).all(|_| !timer.tick(&time).fired()));
        assert!(!timer.is_finished());
    }
}
