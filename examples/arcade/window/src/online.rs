//! The loop of a game for two: `cargo run --release -p arcade-window --features netplay -- open ADDRESS CODE`,
//! and the same with `enter` for the second player.
//!
//! In a browser the page around it, `examples/browser/index.html`, asks for those three.

use std::convert::Infallible;
use std::error::Error;
use std::time::Duration;

use arcade::Online;
use macroquad::logging::info;
use macroquad::prelude::{clear_background, get_frame_time, next_frame};
use tickwork::glam::Vec2;

pub use self::platform::wanted_room;
use crate::pen::{NIGHT, Pen, WHITE};
use crate::{CONTROLS, feed, hud, scene};

pub async fn play([verb, server, code]: &[String; 3]) {
    let Err(error) = run(verb, server, code).await;
    let error = error.to_string();
    platform::show_error(&error);
    loop {
        notice("no match", &error);
        next_frame().await;
    }
}

async fn run(verb: &str, server: &str, code: &str) -> Result<Infallible, Box<dyn Error>> {
    let mut game = Online::new(verb, server, code)?;
    loop {
        feed(game.app.world_mut().singleton_mut(), &CONTROLS);
        // A hidden tab runs no frames, so its next one lasts as long as it was hidden.
        game.run_frame(Duration::try_from_secs_f32(get_frame_time()).unwrap_or_default())?;
        game.next_checksum().inspect(|line| info!("{}", line));
        if game.has_started {
            scene::draw(game.app.world());
            hud::draw(game.app.world());
        } else {
            notice("waiting", "for the other player");
        }
        next_frame().await;
    }
}

/// Covers the game with a message, in lines that fit the window.
fn notice(title: &str, text: &str) {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut().filter(|line| line.len() + word.len() < 40) {
            Some(line) => line.extend([" ", word]),
            None => lines.push(word.to_owned()),
        }
    }
    let lines: Vec<&str> = lines.iter().map(String::as_str).collect();
    clear_background(NIGHT);
    hud::banner(Pen::new(Vec2::ZERO, 1.0), title, WHITE, &lines);
}

#[cfg(not(target_family = "wasm"))]
mod platform {
    /// `open` or `enter`, the server's address and the room's code. Without arguments the game is played alone.
    pub fn wanted_room() -> Option<[String; 3]> {
        let mut arguments = std::env::args().skip(1);
        Some([arguments.next()?, arguments.next().unwrap_or_default(), arguments.collect()])
    }

    pub fn show_error(text: &str) {
        eprintln!("error: {text}");
    }
}

#[cfg(target_family = "wasm")]
mod platform {
    use wasm_bindgen::prelude::wasm_bindgen;

    #[wasm_bindgen(js_namespace = page)]
    extern "C" {
        fn field(name: &str) -> Option<String>;
        #[wasm_bindgen(js_name = showError)]
        pub fn show_error(text: &str);
    }

    /// `open` or `enter`, the server's address and the room's code, from the page's form.
    pub fn wanted_room() -> Option<[String; 3]> {
        Some([field("verb")?, field("server")?, field("code")?])
    }
}
