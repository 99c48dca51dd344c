//! The computer plays Timberline against itself with no window, and the inspector looks on.
//!
//! `cargo run --release -p rts --example inspect_rts`
//!
//! It begins paused, before the first tick.

use std::time::{Duration, Instant};

use tickwork::prelude::*;

const FRAME: Duration = Duration::from_micros(16_667);

fn main() -> rts::Result<()> {
    let mut app = rts::builder(0).build()?;
    app.world_mut().singleton_mut::<EcsTime>().set_paused(true);
    println!("inspect at {}", app.start_inspector()?);
    loop {
        let began = Instant::now();
        app.tick_fixed(FRAME);
        std::thread::sleep(FRAME.saturating_sub(began.elapsed()));
    }
}
