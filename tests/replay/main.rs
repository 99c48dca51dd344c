//! Looking at a world, recording a game, and replaying it to find who changed what.

mod bugs;
mod files;
mod fixture;
mod looking;
mod playing;
mod quarry;
mod trial;

/// An empty folder for one test.
fn folder(test: &str) -> std::path::PathBuf {
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("replay").join(test);
    _ = std::fs::remove_dir_all(&folder);
    std::fs::create_dir_all(&folder).unwrap();
    folder
}
