//! One game of Rubble, with shots, crashes, a restart and two changes of tick rate, beside a flock.

mod flock;

use std::time::Duration;

use arcade::{Control, Dice, Dustiness, Script};
use tickwork::AppBuilder;
use tickwork::prelude::*;

/// The tick after which the checksum is taken.
pub const END: u64 = 1200;

/// The game before its first tick. It has enough dust for its `parallel` system to be split.
pub fn game(seed: u64) -> AppBuilder {
    let script = Script::joyride(END + 1)
        .hold(Control::Start, 200..201)
        .hold(Control::FewerTicks, 500..501)
        .hold(Control::MoreTicks, 800..801);
    let builder = arcade::builder().only(module_path!());
    builder.singleton(script).singleton(Dice::new(seed)).singleton(Dustiness(5000))
}

/// Runs frames of the given lengths, over and over, until a tick has run.
///
/// # Panics
/// If there are no frames.
pub fn play(app: &mut App, frames: &[Duration], until: u64) {
    app.world_mut().set_singleton(LastTick(until));
    let mut frames = frames.iter().cycle();
    while !app.world().singleton::<EcsTime>().is_paused() {
        app.tick_fixed(*frames.next().expect("there are no frames"));
    }
    app.world_mut().singleton_mut::<EcsTime>().set_paused(false);
}

#[singleton(transient)]
#[derive(Default)]
struct LastTick(u64);

/// A pause drops the rest of the frame's ticks, so every frame rate stops at the same one.
#[system(group = FixedStep)]
fn stop(last: &mut LastTick, time: &mut EcsTime) {
    time.set_paused(time.tick() >= last.0);
}
