//! Every macro and derive, in a crate where no `tickwork` exists.
#![forbid(unsafe_code, unused, non_camel_case_types)]

use sim::prelude::*;

#[derive(Checksum, Clone, Default)]
#[checksum(crate = sim)]
struct Points(u32);

#[singleton(crate = sim)]
#[derive(Clone, Default)]
struct Score(Points);

#[derive(Component, Clone, Lerp, PartialEq)]
#[component(crate = sim)]
#[lerp(crate = sim)]
struct Height(f32);

#[derive(Bundle)]
#[bundle(crate = ::sim)]
struct Hero(Height);

#[derive(Event, Clone)]
#[event(crate = sim)]
struct Jumped;

#[derive(Action, Clone, Copy)]
#[action(crate = sim)]
enum Key {
    Jump,
}

#[derive(States, Clone, PartialEq, Default)]
#[states(crate = sim)]
enum Screen {
    #[default]
    Playing,
}

#[group(crate = sim, parent = FixedStep, run_if = in_state(Screen::Playing))]
struct Rules;

fn reset(world: &mut World) {
    world.singleton_mut::<Score>().0 = Points(10);
}

#[system(crate = sim, on_enter = Screen::Playing, on_create = reset)]
fn enter(commands: &mut Commands, #[cfg(test)] _: &Score) {
    commands.spawn(Hero(Height(0.0)));
}

#[system(group = Rules, parallel, crate = sim)]
fn jump(height: &mut Height, input: &Input<Key>, jumped: &mut EventWriter<Jumped>) {
    if input.held(Key::Jump) {
        height.0 += 1.0;
        jumped.send(Jumped);
    }
}

#[system(crate = sim, group = Rules, after = jump)]
fn reward(jumped: &mut EventReader<Jumped>, Score(points): &mut Score) {
    jumped.read().for_each(|Jumped| points.0 += 1);
}

#[test]
fn a_game_runs_under_another_crate_name() -> Result<(), BuildError> {
    let mut app = App::new()?;
    app.world_mut().singleton_mut::<Input<Key>>().press(Key::Jump);
    app.tick_fixed(2.5 / 60.0);
    let Score(points) = app.world().singleton();
    assert_eq!(points.0, 12);
    Ok(())
}
