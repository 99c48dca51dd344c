//! Looking at a world, recording a game, and replaying it to find who changed what.

mod bugs;
mod diverging;
mod files;
mod fixture;
mod host;
mod keeping;
mod keyframes;
mod large;
mod looking;
mod playing;
mod quarry;
mod resuming;
mod stopping;
mod trial;
mod tuning;
mod unnoticed;

use tickwork::replay::{Recording, Replay};
use tickwork::{App, AppBuilder};

/// An app's recording so far, through its bytes, in another app.
fn replay_of(app: &App, builder: AppBuilder) -> Replay {
    let recording = Recording::from_bytes(&app.recording().unwrap().to_bytes()).unwrap();
    Replay::new(builder.build().unwrap(), recording).unwrap()
}

/// An empty folder for one test.
fn folder(test: &str) -> std::path::PathBuf {
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("replay").join(test);
    _ = std::fs::remove_dir_all(&folder);
    std::fs::create_dir_all(&folder).unwrap();
    folder
}
