//! Timberline: gather wood and stone, build, and burn down the other three halls.
//!
//! | Module | In the game | Of tickwork |
//! |---|---|---|
//! | `rules::land` | 50,000 trees and rocks | Still entities, which frames and snapshots skip |
//! | `rules::pieces` | Units and buildings | Prefabs; required components; hooks |
//! | `rules::players` | Stocks, and who plays | Players who leave and join |
//! | `rules::orders` | What a player can ask for | Orders, and who sent them |
//! | `rules::motion` | Marching and jostling | `Transform2d`; `Nearby`; an action |
//! | `rules::economy` | Gathering, building, training | Writing a few of many entities by id |
//! | `rules::combat` | Targets, fire and frost | A relation; sparse components; events |
//! | `rules::computer` | The opponent, and the bots | `every` |
//! | `effects` | Arrows and smoke | Display entities |
//! | `game` | Alone, online, or from a recording | Sessions, saves and replays |
//! | `headless` | `--match`, `--until` | A lossy transport; checksums; timings; reloading prefabs |
#![expect(missing_docs, clippy::missing_errors_doc, reason = "a game's fields are not an API")]
#![expect(
    clippy::cast_precision_loss,
    clippy::cast_possible_truncation,
    clippy::cast_sign_loss,
    reason = "tiles and counts are far below 2^24"
)]

pub mod effects;
pub mod game;
pub mod headless;
pub mod rules;

use std::path::Path;
use std::time::Duration;

use rules::players::Players;
use rules::setup::PrefabFolder;
use tickwork::transform::Smoothing;
use tickwork::{App, AppBuilder, FixedConfig};

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

pub const TICKS_PER_SECOND: u32 = 30;

/// The game, before its settings. The computer takes every seat after the first `humans`.
pub fn builder(humans: u8) -> AppBuilder {
    App::builder()
        .require(module_path!())
        .singleton(FixedConfig::from_hz(TICKS_PER_SECOND as f32))
        .singleton(Players::new(humans))
        .singleton(Smoothing::over(Duration::from_millis(150)))
}

/// A game alone that goes on from the recording at `path`, with the prefab files of the source tree.
pub fn resume(path: &Path) -> Result<App> {
    let prefabs = PrefabFolder(Some(Path::new(env!("CARGO_MANIFEST_DIR")).join("prefabs")));
    let app = builder(1).singleton(prefabs).resume(path).build()?;
    if let Some(resumed) = app.resumed() {
        println!("{resumed}");
    }
    Ok(app)
}
