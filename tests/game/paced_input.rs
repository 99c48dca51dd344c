//! Each system sees each press once, whatever its `every` and `repeat`.

use serde::{Deserialize, Serialize};
use tickwork::SystemList;
use tickwork::prelude::*;
use tickwork::replay::Replay;

use crate::support::STEP;

#[derive(Action, Clone, Copy)]
enum Key {
    Fire,
}

/// The presses, the releases and the motion of player 1 that each system has seen.
#[singleton]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Seen([(u32, u32, f32); 6]);

impl Seen {
    fn note(&mut self, system: usize, input: &Input<Key>) {
        let (input, seen) = (input.player(1), &mut self.0[system]);
        seen.0 += u32::from(input.just_pressed(Key::Fire));
        seen.1 += u32::from(input.just_released(Key::Fire));
        seen.2 += input.motion(Key::Fire);
    }
}

#[group(parent = Physics, repeat = 2)]
struct Substep;

#[group(parent = Substep, every = 2, repeat = 3)]
struct Solve;

#[system(group = FixedStep, every = 4, offset = 1)]
fn slow(input: &Input<Key>, seen: &mut Seen) {
    seen.note(0, input);
}

#[system(group = Substep, after = Solve)]
fn fast(input: &Input<Key>, seen: &mut Seen) {
    seen.note(1, input);
}

#[system(group = Solve)]
fn nested(input: &Input<Key>, seen: &mut Seen) {
    seen.note(2, input);
}

#[system(group = Contacts)]
fn plain(input: &Input<Key>, seen: &mut Seen) {
    seen.note(3, input);
}

#[system(group = FixedStep, every = 3)]
fn exclusive(world: &mut World) {
    let input = world.singleton::<Input<Key>>().clone();
    world.singleton_mut::<Seen>().note(4, &input);
}

#[system(group = FixedStep, every = 5, run_if = |input: &Input<Key>| input.player(1).just_pressed(Key::Fire))]
fn on_press(seen: &mut Seen) {
    seen.0[5].0 += 1;
}

type Game = (slow, fast, nested, plain, exclusive, on_press);

fn builder<Systems: SystemList>() -> AppBuilder {
    App::builder().systems::<Systems>()
}

/// Player 1 holds the key on every seventh tick up to the 70th, and moves the mouse by 1 in each.
fn play(app: &mut App, ticks: u32) {
    for _ in 0..ticks {
        let tick = app.world().singleton::<EcsTime>().tick() + 1;
        let input = app.world_mut().singleton_mut::<Input<Key>>().player_mut(1);
        input.set_held(Key::Fire, tick <= 70 && tick.is_multiple_of(7));
        input.add_motion(Key::Fire, if tick <= 70 { 1.0 } else { 0.0 });
        app.tick_fixed(STEP);
    }
}

#[track_caller]
fn assert_all_seen(app: &App) {
    let mut expected = Seen([(10, 10, 70.0); 6]);
    expected.0[5] = (10, 0, 0.0);
    assert_eq!(*app.world().singleton::<Seen>(), expected);
}

#[test]
fn each_system_sees_each_press_release_and_motion_once() {
    let mut app = builder::<Game>().sync_test_saves().build().unwrap();
    play(&mut app, 80);
    assert_all_seen(&app);
}

#[test]
fn a_press_that_waits_for_a_slow_system_is_in_snapshots_saves_and_recordings() {
    let mut app = builder::<Game>().record().build().unwrap();
    play(&mut app, 7);
    let (snapshot, save) = (app.snapshot().unwrap(), app.save().unwrap());
    play(&mut app, 73);
    let mut replay =
        Replay::new(builder::<Game>().build().unwrap(), app.recording().unwrap()).unwrap();
    replay.verify().unwrap();
    assert_all_seen(replay.app());

    let [mut restored, mut loaded] = [(); 2].map(|()| builder::<Game>().build().unwrap());
    restored.restore(&snapshot).unwrap();
    loaded.load(&save).unwrap();
    for app in [&mut restored, &mut loaded] {
        play(app, 73);
        assert_all_seen(app);
    }
}

#[test]
fn a_press_is_not_kept_past_a_turn_that_run_if_skips() {
    #[system(group = FixedStep, every = 4, run_if = |time: &EcsTime| time.tick() > 8)]
    fn later(input: &Input<Key>, seen: &mut Seen) {
        seen.note(0, input);
    }

    let mut app = builder::<later>().build().unwrap();
    play(&mut app, 12);
    assert_eq!(app.world().singleton::<Seen>().0[0], (0, 0, 4.0));
}

#[test]
fn a_slow_system_that_takes_no_input_changes_no_save() {
    #[system(group = FixedStep, every = 4)]
    fn idle(_: &Seen) {}

    let [mut with, mut without] =
        [builder::<(plain, idle)>(), builder::<plain>()].map(|it| it.build().unwrap());
    play(&mut with, 7);
    play(&mut without, 7);
    assert_eq!(with.save().unwrap(), without.save().unwrap());
}
