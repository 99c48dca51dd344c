//! A scripted pilot plays Rubble with no window, and the inspector looks on.
//!
//! `cargo run --release -p arcade --features inspector --example inspect [motes [tick]]`
//!
//! Given a tick, it hurries there and pauses.

use std::error::Error;
use std::time::{Duration, Instant};

use arcade::{Dustiness, Script};
use serde::{Deserialize, Serialize};
use tickwork::prelude::*;

const FRAME: Duration = Duration::from_micros(16_667);
const FIVE_MINUTES: u64 = 18_000;

/// The game has no text of its own, so here is some to search for and to edit.
#[derive(Component, Clone, Serialize, Deserialize)]
struct Pilot {
    name: String,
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
            app.tick_fixed(FRAME);
        }
        app.world_mut().singleton_mut::<EcsTime>().set_paused(true);
    }
    println!("inspect at {address}");

    let mut last = Instant::now();
    loop {
        std::thread::sleep(FRAME.saturating_sub(last.elapsed()));
        let earlier = std::mem::replace(&mut last, Instant::now());
        app.tick_fixed(last - earlier);
    }
}
