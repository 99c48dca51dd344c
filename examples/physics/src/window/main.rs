//! Skyhook in a window: `cargo run --release -p physics`.
//!
//! Each frame the loop feeds the keys, says how long the frame took, and draws the world.

mod backdrop;
mod hud;
mod mode;
mod pen;
mod scene;
mod specks;

use std::error::Error;

use macroquad::prelude::{
    Conf, KeyCode, get_frame_time, is_key_down, is_key_pressed, is_quit_requested, next_frame,
    prevent_quit,
};
use skyhook::Control;
use tickwork::prelude::*;

use crate::mode::Mode;

const SAVE_FILE: &str = "skyhook.sav";

const CONTROLS: [(KeyCode, Control); 5] = [
    (KeyCode::Left, Control::Left),
    (KeyCode::Right, Control::Right),
    (KeyCode::Up, Control::Up),
    (KeyCode::Down, Control::Down),
    (KeyCode::Space, Control::Hook),
];

fn window() -> Conf {
    let window_title = "Skyhook".to_owned();
    Conf { window_title, window_width: 960, window_height: 600, sample_count: 4, ..Conf::default() }
}

#[macroquad::main(window)]
async fn main() {
    if let Err(error) = play().await {
        eprintln!("error: {error}");
        std::process::exit(1);
    }
}

async fn play() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let mut mode = Mode::new(&arguments.iter().map(String::as_str).collect::<Vec<_>>())?;
    // Closing the window ends this loop, so that a session is dropped, and says goodbye.
    prevent_quit();
    while !is_quit_requested() && !is_key_pressed(KeyCode::Escape) {
        let me = mode.player();
        if me.is_some() {
            read_keys(mode.world());
        }
        mode.run_frame(get_frame_time())?;
        scene::draw(mode.world());
        hud::draw(mode.world(), me);
        next_frame().await;
    }
    Ok(())
}

fn read_keys(world: &mut World) {
    let input = world.singleton_mut::<Input<Control>>();
    for (key, control) in CONTROLS {
        input.set_held(control, is_key_down(key));
    }
    if is_key_pressed(KeyCode::F5) {
        world.singleton_mut::<Saves>().save_to(SAVE_FILE);
    }
    if is_key_pressed(KeyCode::F9) {
        world.singleton_mut::<Saves>().load_from(SAVE_FILE);
    }
}
