//! Right programs that lie close to those which the rules on groups, transient types and maths refuse.

use tickwork::glam::Vec3;
use tickwork::prelude::*;

use crate::{Trace, trace};

#[derive(Component)]
#[component(transient)]
struct Sprite(u32);

#[singleton(transient)]
#[derive(Default)]
struct Counter(u32);

#[singleton(constant)]
#[derive(Default)]
struct Prices(u32);

#[singleton(derived = |_| {})]
#[derive(Default)]
struct Index;

#[derive(States, Clone, PartialEq, Default)]
enum Screen {
    #[default]
    Menu,
}

#[derive(Action, Clone, Copy)]
enum Key {
    Pause,
}

#[system(group = Update, added = LocalTransform)]
fn attach_sprite(entity: Entity, commands: &mut Commands) {
    commands.insert(entity, Sprite(0));
}

#[system]
fn animate(
    sprite: &mut Sprite,
    drawn: &mut RenderTransform,
    at: &LocalTransform,
    _: &mut Local<u8>,
) {
    sprite.0 += 1;
    drawn.position.y += at.position.x.sin();
}

#[system]
fn pause(time: &mut EcsTime, input: &mut Input<Key>) {
    time.set_paused(input.held(Key::Pause));
}

#[system(on_enter = Screen::Menu)]
fn open_menu(_: &mut Commands, _: &Counter) {}

#[system(group = Startup)]
fn set_prices(prices: &mut Prices, counter: &Counter) {
    prices.0 = counter.0 + 1;
}

#[system(group = FixedStep)]
fn count(counter: &mut Counter, prices: &Prices, _: &Index, _: &Saves) {
    counter.0 += prices.0;
}

/// A library leaves the group to the game.
#[system]
fn expire<T: Component>(_: &mut T, _: &mut Commands) {}

tickwork::instantiate!(expire::<LocalTransform>, group = FixedStep);

/// A game's own table of sines, which is not `Copy`.
struct Angle(String);

impl Angle {
    fn sin(self) -> &'static str {
        if self.0.is_empty() { "zero" } else { "other" }
    }

    fn log(&self) -> &str {
        &self.0
    }
}

#[system(group = Startup)]
fn begin(trace: &mut Trace) {
    trace.0.push(if 0.0_f32.sin() == 0.0 { "begun" } else { "wrong" });
}

#[system(group = FixedStep)]
fn turn(trace: &mut Trace) {
    let angle = Angle(Angle(String::new()).log().to_owned());
    assert_eq!(Vec3::ZERO.exp().x.sqrt(), tickwork::math::cos(0.0));
    trace.0.push(angle.sin());
}

#[test]
fn they_compile_and_run() {
    let mut app = App::builder().only(module_path!()).build().unwrap();
    app.step(1);
    assert_eq!(app.world().singleton::<Trace>().0, ["begun", "zero"]);
    assert_eq!(app.world().singleton::<Counter>().0, 1);
    assert_eq!(trace(module_path!())[0], "begun");
}
