//! Input between frames and ticks.

use tickwork::PlayerInput;
use tickwork::prelude::*;

use crate::support::{Log, STEP, app_of, log, set_paused};

#[derive(Action, Clone, Copy)]
enum Move {
    Fire,
    Run,
    Look,
}

#[singleton]
#[derive(Default)]
struct Tape(Vec<PlayerInput<Move>>);

#[system(group = FixedStep)]
fn record(input: &Input<Move>, tape: &mut Tape) {
    tape.0.push(input.of_tick());
    assert_eq!(***input, input.of_tick(), "in a tick the input reads as the tick's");
}

#[system(group = Update)]
fn menu(input: &Input<Move>, time: &EcsTime, log: &mut Log) {
    if input.just_pressed(Move::Fire) {
        log.note(format_args!("frame {}", time.frame_count()));
    }
}

fn input(app: &mut App) -> &mut Input<Move> {
    app.world_mut().singleton_mut()
}

fn taped<T>(app: &App, read: impl Fn(&PlayerInput<Move>) -> T) -> Vec<T> {
    app.world().singleton::<Tape>().0.iter().map(read).collect()
}

#[test]
fn a_tap_in_a_frame_without_ticks_reaches_exactly_the_next_tick() {
    let mut app = app_of::<(record, menu)>();
    input(&mut app).press(Move::Fire);
    input(&mut app).release(Move::Fire);
    assert_eq!([0.001, 3.0 * STEP].map(|delta| app.tick_fixed(delta).ticks()), [0, 3]);
    assert_eq!(taped(&app, |tick| tick.just_pressed(Move::Fire)), [true, false, false]);
    assert_eq!(taped(&app, |tick| tick.just_released(Move::Fire)), [true, false, false]);
    assert_eq!(log(&mut app), ["frame 1"]);
}

#[test]
fn a_polled_key_is_pressed_once_and_then_held() {
    let mut app = app_of::<record>();
    for down in [true, true, false] {
        input(&mut app).set_held(Move::Run, down);
        input(&mut app).set_axis(Move::Run, if down { 0.5 } else { f32::NAN });
        app.tick_fixed(STEP);
    }
    let seen = taped(&app, |tick| {
        (tick.just_pressed(Move::Run), tick.held(Move::Run), tick.axis(Move::Run))
    });
    assert_eq!(seen, [(true, true, 0.5), (false, true, 0.5), (false, false, 0.0)]);
}

#[test]
fn after_a_pause_ticks_get_only_what_is_still_held() {
    #[system(group = ReadInput)]
    fn click_to_resume(input: &Input<Move>, time: &mut EcsTime) {
        if input.just_pressed(Move::Fire) {
            time.set_paused(false);
        }
    }

    let mut app = app_of::<(record, click_to_resume)>();
    set_paused(&mut app, true);
    input(&mut app).press(Move::Run);
    input(&mut app).add_motion(Move::Look, 30.0);
    app.tick_fixed(STEP);
    input(&mut app).press(Move::Fire);
    input(&mut app).release(Move::Fire);
    app.tick_fixed(STEP);

    let mut running = PlayerInput::default();
    running.set_held(Move::Run, true);
    assert_eq!(taped(&app, |tick| *tick), [running.continued()]);
}

#[test]
fn ticks_get_the_same_motion_at_any_frame_rate() {
    for (fps, per_frame) in [(240, 1.0), (30, 8.0)] {
        let mut app = app_of::<record>();
        for _ in 0..fps {
            input(&mut app).add_motion(Move::Look, per_frame);
            app.tick_fixed(1.0 / f64::from(fps));
        }
        assert_eq!(taped(&app, |tick| tick.motion(Move::Look)).iter().sum::<f32>(), 240.0);
    }
}

#[test]
fn a_recording_can_be_played_to_another_player() {
    #[system(group = FixedStep)]
    fn record_second(input: &Input<Move>, tape: &mut Tape) {
        tape.0.push(**input.player(2));
        assert_eq!(***input, PlayerInput::default());
    }

    let (mut live, mut rng) = (app_of::<record>(), fastrand::Rng::with_seed(1));
    for _ in 0..50 {
        input(&mut live).set_held(Move::Fire, rng.bool());
        input(&mut live).add_motion(Move::Look, rng.f32());
        live.tick_fixed(rng.f64() * 0.04);
    }
    let (recording, mut replay) = (taped(&live, |tick| *tick), app_of::<record_second>());
    for &tick in &recording {
        input(&mut replay).player_mut(2).set_next_tick(tick);
        replay.step(1);
    }
    assert_eq!(taped(&replay, |tick| *tick), recording);
}

#[test]
fn a_pause_menu_can_hand_its_press_to_the_next_tick() {
    #[system(group = ReadInput)]
    fn resume_and_fire(input: &mut Input<Move>, time: &mut EcsTime) {
        if time.is_paused() && input.just_pressed(Move::Fire) {
            let pressed = input.of_frame();
            input.set_next_tick(pressed);
            time.set_paused(false);
        }
    }

    let mut app = app_of::<(record, resume_and_fire)>();
    set_paused(&mut app, true);
    input(&mut app).press(Move::Fire);
    app.tick_fixed(2.0 * STEP);
    assert_eq!(taped(&app, |tick| tick.just_pressed(Move::Fire)), [true, false]);
}

#[test]
fn a_key_let_go_in_a_pause_is_released_for_the_next_tick() {
    let mut app = app_of::<record>();
    input(&mut app).press(Move::Run);
    app.tick_fixed(STEP);
    set_paused(&mut app, true);
    input(&mut app).release(Move::Run);
    (0..3).for_each(|_| _ = app.tick_fixed(STEP));
    set_paused(&mut app, false);
    app.tick_fixed(2.0 * STEP);
    assert_eq!(taped(&app, |tick| tick.just_released(Move::Run)), [false, true, false]);
}

#[test]
fn losing_the_focus_releases_every_players_actions_once_and_centres_the_axes() {
    let mut app = app_of::<record>();
    input(&mut app).press(Move::Fire);
    input(&mut app).set_axis(Move::Run, 1.0);
    input(&mut app).player_mut(1).press(Move::Fire);
    app.tick_fixed(STEP);
    input(&mut app).release_all();
    app.tick_fixed(2.0 * STEP);
    let read = |tick: &PlayerInput<Move>| {
        (tick.held(Move::Fire), tick.just_released(Move::Fire), tick.axis(Move::Run))
    };
    assert_eq!(taped(&app, read), [(true, false, 1.0), (false, true, 0.0), (false, false, 0.0)]);
    assert!(!input(&mut app).player(1).held(Move::Fire));
}

#[test]
fn a_key_that_only_a_save_or_a_snapshot_holds_is_released_once() {
    #[singleton(transient)]
    #[derive(Default)]
    struct Releases(u32);

    #[system(group = FixedStep)]
    fn count(input: &Input<Move>, releases: &mut Releases) {
        releases.0 += u32::from(input.just_released(Move::Fire));
    }

    let mut app = app_of::<count>();
    input(&mut app).press(Move::Fire);
    app.tick_fixed(STEP);
    let [mut loaded, mut restored] = [(); 2].map(|()| app_of::<count>());
    loaded.load(&app.save().unwrap()).unwrap();
    restored.restore(&app.snapshot().unwrap()).unwrap();
    for mut later in [loaded, restored] {
        (0..5).for_each(|_| _ = later.tick_fixed(STEP));
        assert!(!input(&mut later).of_tick().held(Move::Fire));
        assert_eq!(later.world().singleton::<Releases>().0, 1);
    }
}
