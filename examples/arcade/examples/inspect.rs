//! A scripted pilot plays Rubble with no window, and the inspector looks on.
//!
//! `cargo run --release -p arcade --features inspector --example inspect [motes [tick]]`
//!
//! Given a tick, it hurries there and pauses.

use std::error::Error;
use std::time::{Duration, Instant};

use arcade::{Dustiness, Screen, Script, Tally};
use serde::{Deserialize, Serialize};
use tickwork::prelude::*;

const FRAME: Duration = Duration::from_micros(16_667);
const FIVE_MINUTES: u64 = 18_000;

/// The game has no text of its own, so here is some to search for and to edit.
#[derive(Component, Clone, Serialize, Deserialize)]
struct Pilot {
    name: String,
}

/// Runs a frame, and begins another game once the last ship is lost.
fn play(app: &mut App, frame: Duration) {
    let world = app.world_mut();
    let is_playing = *world.singleton::<State<Screen>>().get() == Screen::Playing;
    if is_playing && world.singleton::<Tally>().lives == 0 {
        world.singleton_mut::<State<Screen>>().set(Screen::Playing);
    }
    app.tick_fixed(frame);
}

fn main() -> Result<(), Box<dyn Error>> {
    let argument = |at| std::env::args().nth(at).map(|text| text.parse::<u32>()).transpose();
    let dustiness = argument(1)?.map(Dustiness).unwrap_or_default();
    let mut app =
        arcade::builder().singleton(dustiness).singleton(Script::joyride(FIVE_MINUTES)).build()?;
    app.world_mut().spawn(Pilot { name: "Autopilot".to_owned() });
    let address = app.start_inspector()?;

    if let Some(tick) = argument(2)? {
        while app.world().singleton::<EcsTime>().tick() < tick.into() {
            play(&mut app, FRAME);
        }
        app.world_mut().singleton_mut::<EcsTime>().set_paused(true);
    }
    println!("inspect at {address}");

    let mut last = Instant::now();
    loop {
        std::thread::sleep(FRAME.saturating_sub(last.elapsed()));
        let earlier = std::mem::replace(&mut last, Instant::now());
        play(&mut app, last - earlier);
    }
}
