//! `#[cfg]` and doc comments, wherever they can stand. `Absent` is declared nowhere.

use tickwork::prelude::*;

use crate::{Trace, trace};

/// Is documented before its attribute,
#[system(group = Update, after = present)]
/// and after it.
#[cfg_attr(test, inline)]
fn partly(
    #[cfg(not(test))] absent: &Absent,
    #[cfg(test)] trace: &mut Trace,
    #[cfg(test)]
    #[cfg(not(test))]
    again: &mut Trace,
) {
    trace.0.push("partly");
}

#[cfg(test)]
#[system(group = Update)]
fn present(trace: &mut Trace) {
    trace.0.push("present");
}

#[system]
#[cfg(not(test))]
fn present(_: &Absent) {}

#[cfg(not(test))]
#[group(parent = Absent)]
struct Gone;

#[test]
fn systems_and_parameters_follow_their_cfg() {
    assert_eq!(trace(module_path!()), ["present", "partly"]);
}

/// A singleton.
#[singleton]
#[derive(Clone, Default)]
struct Score(#[cfg(not(test))] Absent, u32, #[checksum(skip)] u32);

#[derive(Clone, Default)]
#[singleton]
enum Weather {
    #[cfg(not(test))]
    Hail(Absent),
    /// A variant.
    #[default]
    Sun,
}

#[derive(Component, Clone, Lerp)]
struct Glow {
    #[cfg(not(test))]
    absent: Absent,
    /// A field.
    strength: f32,
}

#[derive(Bundle)]
struct Lamp(#[cfg(not(test))] Absent, Glow);

#[derive(Action, Clone, Copy)]
enum Key {
    #[cfg(not(test))]
    Cheat(Absent),
    Jump,
}

#[derive(States, Clone, PartialEq, Default)]
enum Screen {
    #[cfg(not(test))]
    Editor(Absent),
    #[default]
    Menu,
}

#[test]
fn fields_and_variants_follow_their_cfg() {
    let mut app = crate::app(module_path!());
    let world = app.world_mut();
    let lamp = world.spawn(Lamp(Glow { strength: 2.0 }));
    let glow = world.get::<Glow>(lamp).unwrap();
    assert_eq!(glow.interpolate(&Glow { strength: 4.0 }, 0.5).strength, 3.0);

    world.singleton_mut::<Input<Key>>().press(Key::Jump);
    assert!(world.singleton::<Input<Key>>().held(Key::Jump));
    assert!(matches!(world.singleton::<State<Screen>>().get(), Screen::Menu));
    assert!(matches!(world.singleton::<Weather>(), Weather::Sun));
    let score = world.singleton::<Score>();
    assert_eq!((score.0, score.1), (0, 0));
}
