//! Plays the game with no window.

use arcade::{
    Control, Dustiness, Flat, Guard, Knob, Rock, Screen, Script, Ship, Shot, Spark, Tally,
};
use tickwork::AppBuilder;
use tickwork::glam::Vec2;
use tickwork::prelude::*;

fn builder(script: Script) -> AppBuilder {
    arcade::builder().singleton(Dustiness(100)).singleton(script)
}

fn game(script: Script) -> App {
    builder(script).build().unwrap()
}

fn started() -> App {
    let mut app = game(Script::default());
    tap(&mut app, Control::Start);
    play(&mut app, 30, 60.0);
    app
}

fn play(app: &mut App, frames: u32, fps: f64) {
    (0..frames).for_each(|_| _ = app.tick_fixed(1.0 / fps));
}

/// Presses and releases within one frame, which is long enough for a tick at any rate.
fn tap<A: Action>(app: &mut App, action: A) {
    let input = app.world_mut().singleton_mut::<Input<A>>();
    input.press(action);
    input.release(action);
    app.tick_fixed(0.1);
}

fn count<C: Component>(app: &App) -> usize {
    app.world().query::<&C>().count()
}

fn tally(app: &App) -> &Tally {
    app.world().singleton()
}

fn screen(app: &App) -> Screen {
    *app.world().singleton::<State<Screen>>().get()
}

fn drawn(app: &App) -> Vec<RenderTransform> {
    app.world().query::<&RenderTransform>().copied().collect()
}

fn move_a_rock(app: &mut App, to: Vec2) {
    let (transform, _) =
        app.world_mut().query_mut::<(&mut LocalTransform, &Rock)>().next().unwrap();
    transform.position = to.extend(0.0);
}

#[test]
fn the_menu_gives_way_to_a_ship_a_guard_and_the_first_wave() {
    let menu = game(Script::default());
    assert_eq!((screen(&menu), count::<Ship>(&menu), count::<Rock>(&menu)), (Screen::Menu, 0, 21));
    let app = started();
    assert_eq!((count::<Ship>(&app), count::<Guard>(&app), count::<Rock>(&app)), (1, 1, 8));
    assert_eq!((screen(&app), tally(&app).lives, tally(&app).wave), (Screen::Playing, 3, 1));
}

#[test]
fn a_tap_splits_a_boulder_at_any_tick_rate() {
    for hz in [10.0, 60.0, 240.0] {
        let mut app = started();
        app.world_mut().singleton_mut::<FixedConfig>().set_hz(hz);
        move_a_rock(&mut app, Vec2::Y * 200.0);
        tap(&mut app, Control::Fire);
        play(&mut app, 20, 60.0);
        assert_eq!((tally(&app).score, count::<Rock>(&app), count::<Shot>(&app)), (20, 9, 0));
        assert!(count::<Spark>(&app) > 0);
    }
}

#[test]
fn three_crashes_end_the_game_and_a_restart_keeps_only_the_best_score() {
    let mut app = started();
    for lives in [2, 1, 0] {
        app.world_mut().query_mut::<&mut Ship>().for_each(|ship| ship.grace.finish());
        // One for the guard to break, and one to reach the ship.
        let rocks = app.world_mut().query_mut::<(&mut LocalTransform, &Rock)>();
        rocks.take(2).for_each(|(transform, _)| *transform = LocalTransform::IDENTITY);
        app.step(1);
        assert_eq!(tally(&app).lives, lives);
    }
    assert_eq!((count::<Ship>(&app), count::<Guard>(&app)), (0, 0));

    let score = tally(&app).score;
    tap(&mut app, Control::Start);
    assert!(score > 0);
    assert_eq!((tally(&app).score, tally(&app).best, tally(&app).lives), (0, score, 3));
    assert_eq!((count::<Ship>(&app), count::<Rock>(&app)), (1, 8));
}

#[test]
fn a_pause_holds_the_picture_and_swallows_the_trigger() {
    let mut app = started();
    tap(&mut app, Knob::Pause);
    let before = drawn(&app);
    tap(&mut app, Control::Fire);
    play(&mut app, 20, 144.0);
    assert_eq!(drawn(&app), before);

    tap(&mut app, Knob::Pause);
    assert_ne!(drawn(&app), before);
    assert_eq!(count::<Shot>(&app), 0);
}

#[test]
fn a_paused_game_can_be_left() {
    let mut app = started();
    tap(&mut app, Knob::Pause);
    tap(&mut app, Control::Quit);
    assert_eq!((screen(&app), count::<Ship>(&app)), (Screen::Menu, 0));
    assert!(!app.world().singleton::<EcsTime>().is_paused());
}

#[test]
fn at_ten_hertz_every_frame_moves_the_rocks_unless_interpolation_is_off() {
    let mut app = started();
    (0..5).for_each(|_| tap(&mut app, Control::FewerTicks));
    assert_eq!(app.world().singleton::<FixedConfig>().hz(), 10.0);
    let moves_in_a_second = |app: &mut App| {
        let rock =
            |app: &App| app.world().query::<(&RenderTransform, &Rock)>().next().unwrap().0.place();
        let moves = (0..60).filter(|_| {
            let before = rock(app);
            app.tick_fixed(1.0 / 60.0);
            rock(app) != before
        });
        moves.count()
    };
    assert_eq!(moves_in_a_second(&mut app), 60);
    tap(&mut app, Knob::Interpolation);
    assert_eq!(moves_in_a_second(&mut app), 10);
}

#[test]
fn one_script_gives_one_game_at_any_frame_rate_and_speed_and_with_no_frames() {
    let mut server = builder(Script::joyride(600)).headless().build().unwrap();
    server.step(600);
    assert!(tally(&server).score > 0);

    for (fps, frames, scale) in [(30.0, 300, 1.0), (144.0, 1440, 1.0), (60.0, 150, 4.0)] {
        let mut app = game(Script::joyride(600));
        app.world_mut().singleton_mut::<EcsTime>().set_time_scale(scale).unwrap();
        play(&mut app, frames, fps);
        assert_eq!(app.checksums().unwrap().compare(&server.checksums().unwrap()), []);
    }
}

#[test]
fn the_sync_test_finds_nothing_in_a_game_with_a_new_rate_a_restart_and_a_pause() {
    let script =
        Script::joyride(400).hold(Control::FewerTicks, 200..201).hold(Control::Start, 300..301);
    let mut app = builder(script).singleton(Dustiness(30)).sync_test().build().unwrap();
    play(&mut app, 200, 24.0);
    for knob in [Knob::Pause, Knob::Interpolation, Knob::Slower, Knob::Pause] {
        tap(&mut app, knob);
    }
    assert!(app.world().singleton::<EcsTime>().tick() > 300 && tally(&app).best > 0);
}
