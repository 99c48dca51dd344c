//! Rubble in a window: `cargo run --release -p arcade-window`.
//!
//! The loop is the game's own. Each frame it feeds the keys, says how long the frame took, and
//! draws what it then finds in the world.

mod font;
mod hud;
#[cfg(feature = "netplay")]
mod online;
mod pen;
mod scene;

use arcade::{Control, Dice, Knob};
use macroquad::logging::{error, info};
use macroquad::prelude::{Conf, KeyCode, get_frame_time, is_key_down, is_key_pressed, next_frame};
use tickwork::prelude::*;

const CONTROLS: [(KeyCode, Control); 8] = [
    (KeyCode::Left, Control::Left),
    (KeyCode::Right, Control::Right),
    (KeyCode::Up, Control::Thrust),
    (KeyCode::Space, Control::Fire),
    (KeyCode::Enter, Control::Start),
    (KeyCode::Escape, Control::Quit),
    (KeyCode::Key1, Control::FewerTicks),
    (KeyCode::Key2, Control::MoreTicks),
];

const KNOBS: [(KeyCode, Knob); 4] = [
    (KeyCode::P, Knob::Pause),
    (KeyCode::Key3, Knob::Slower),
    (KeyCode::Key4, Knob::Faster),
    (KeyCode::I, Knob::Interpolation),
];

fn window() -> Conf {
    let window_title = "Rubble".to_owned();
    Conf { window_title, window_width: 960, window_height: 600, sample_count: 4, ..Conf::default() }
}

#[cfg(not(feature = "resume"))]
fn build() -> Result<App, BuildError> {
    let seed = macroquad::miniquad::date::now().to_bits();
    arcade::builder().singleton(Dice::new(seed)).build()
}

/// The seed is fixed, or each start would run the old input in another game.
#[cfg(feature = "resume")]
fn build() -> Result<App, BuildError> {
    let app = arcade::builder().singleton(Dice::new(1)).resume("target/rubble.twr").build()?;
    app.resumed().inspect(|resumed| println!("{resumed}"));
    Ok(app)
}

#[macroquad::main(window)]
async fn main() {
    #[cfg(feature = "netplay")]
    if let Some(room) = online::wanted_room() {
        return online::play(&room).await;
    }
    let mut app = match build() {
        Ok(app) => app,
        Err(error) => return error!("{}", error),
    };
    info!("{}", app.schedule());
    #[cfg(feature = "inspector")]
    match app.start_inspector() {
        Ok(address) => println!("inspect at {address}"),
        Err(error) => error!("{}", error),
    }

    loop {
        feed(app.world_mut().singleton_mut(), &CONTROLS);
        feed(app.world_mut().singleton_mut(), &KNOBS);
        app.tick_fixed(get_frame_time());
        scene::draw(app.world());
        hud::draw(app.world());
        next_frame().await;
    }
}

fn feed<A: Action>(input: &mut Input<A>, bindings: &[(KeyCode, A)]) {
    for &(key, action) in bindings {
        // Within one frame a key can go down and up again, or up and down again.
        if is_key_pressed(key) {
            input.release(action);
            input.press(action);
        }
        input.set_held(action, is_key_down(key));
    }
}
