//! Measures how much recording adds to a frame of the game as it is played: with its drawing.
//!
//! `cargo run --release -p arcade-window --example recording_share`
//!
//! A frame is timed up to the point where its triangles go to the graphics driver, so a slow driver
//! cannot make recording look cheap. The driver's part is timed separately.

#[path = "../src/font.rs"]
mod font;
#[path = "../src/hud.rs"]
mod hud;
#[path = "../src/pen.rs"]
mod pen;
#[path = "../src/scene.rs"]
mod scene;

use std::time::{Duration, Instant};

use arcade::Script;
use macroquad::prelude::{Conf, next_frame};

/// 32 s, in which a recording takes four saves.
const FRAMES: u32 = 1920;
const ROUNDS: usize = 5;

fn window() -> Conf {
    let mut conf = Conf { window_width: 960, window_height: 600, ..Conf::default() };
    conf.platform.swap_interval = Some(0);
    conf
}

#[macroquad::main(window)]
async fn main() {
    let file = std::env::temp_dir().join(format!("recording-share-{}.twr", std::process::id()));
    // Every round plays the same frames, so each frame's best time is free of the machine's noise.
    let mut best = vec![[Duration::MAX; 3]; FRAMES as usize];
    let mut driver = vec![Duration::MAX; FRAMES as usize];
    for _ in 0..ROUNDS {
        let builders =
            [arcade::builder(), arcade::builder().record(), arcade::builder().record_to(&file)];
        let mut apps = builders.map(|builder| {
            builder.singleton(Script::joyride(FRAMES.into())).build().expect("the game builds")
        });
        for (times, driver) in best.iter_mut().zip(&mut driver) {
            for (app, time) in apps.iter_mut().zip(times) {
                let start = Instant::now();
                app.tick_fixed(1.0 / 60.0);
                scene::draw(app.world());
                hud::draw(app.world());
                let drawn = Instant::now();
                next_frame().await;
                (*time, *driver) = ((drawn - start).min(*time), drawn.elapsed().min(*driver));
            }
        }
        assert!(apps.iter().all(|app| app.recording_error().is_none()));
    }
    std::fs::remove_file(file).expect("it was written");

    let [plain, recorded @ ..] = [0, 1, 2].map(|game| {
        (best.iter().map(|times| times[game]).sum::<Duration>() / FRAMES).as_secs_f64() * 1e6
    });
    let whole = plain + (driver.iter().sum::<Duration>() / FRAMES).as_secs_f64() * 1e6;
    println!("a frame with its drawing: {plain:.0} µs, and {whole:.0} µs with the driver's part");
    for (name, time) in ["in memory", "to a file"].iter().zip(recorded) {
        let added = time - plain;
        let [of_plain, of_whole] = [plain, whole].map(|frame| 100.0 * added / frame);
        println!("recording {name} adds {added:.1} µs: {of_plain:.1}% and {of_whole:.1}%");
    }
}
