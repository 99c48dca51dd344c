//! A generated crate that depends on tickwork, for asking the real compiler about it.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{env, fs, io};

const WORKSPACE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

/// A library crate under the workspace's target folder.
#[derive(Debug)]
pub struct Scratch {
    folder: PathBuf,
    target: PathBuf,
    incremental: Option<PathBuf>,
}

impl Scratch {
    /// Makes the crate, or takes over the one of that name from an earlier run. `features` are tickwork's.
    ///
    /// # Errors
    /// If the target folder cannot be written.
    pub fn new(name: &str, features: &[&str]) -> io::Result<Self> {
        let workspace = Path::new(WORKSPACE);
        let target = workspace.join(env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()));
        let folder = target.join("scratch").join(name);
        fs::create_dir_all(folder.join("src"))?;
        // With the workspace's lock file and profile, its builds of the dependencies are reused.
        fs::copy(workspace.join("Cargo.lock"), folder.join("Cargo.lock"))?;
        let manifest = format!(
            "[package]\nname = '{name}'\nedition = '2024'\n\
             [dependencies]\ntickwork = {{ path = '{}', features = {features:?} }}\n\
             [profile.dev]\ndebug = 'line-tables-only'\nincremental = false\n\
             [workspace]\n",
            workspace.join("runtime").display()
        );
        fs::write(folder.join("Cargo.toml"), manifest)?;
        Ok(Self { folder, target, incremental: None })
    }

    /// Writes a file of the crate's `src` folder.
    ///
    /// # Errors
    /// If it cannot be written.
    pub fn write(&self, file: &str, source: &str) -> io::Result<()> {
        fs::write(self.folder.join("src").join(file), source)
    }

    /// Makes later checks incremental, and has the next one start from nothing.
    ///
    /// # Errors
    /// If the earlier results cannot be removed.
    pub fn start_incremental(&mut self) -> io::Result<()> {
        let cache = self.incremental.insert(self.folder.join("incremental"));
        if cache.exists() { fs::remove_dir_all(cache) } else { Ok(()) }
    }

    /// Runs `cargo check`. Each diagnostic starts a line of `stderr` with its file and position.
    ///
    /// # Errors
    /// If cargo cannot be started.
    pub fn check(&self) -> io::Result<Output> {
        // `cargo rustc` in this profile is `cargo check`, with flags for this crate alone.
        Command::new(env!("CARGO"))
            .args(["rustc", "--profile=check", "--offline", "--quiet", "--color=never"])
            .args(["--message-format=short", "--"])
            .args(self.incremental.iter().map(|cache| format!("-Cincremental={}", cache.display())))
            .env("CARGO_TARGET_DIR", &self.target)
            .current_dir(&self.folder)
            .output()
    }
}

/// The user CPU seconds of all child processes that have been waited for.
///
/// # Errors
/// On any system but Linux.
pub fn child_seconds() -> io::Result<f64> {
    let stat = fs::read_to_string("/proc/self/stat").unwrap_or_default();
    let field = stat.rsplit_once(") ").and_then(|(_, fields)| fields.split(' ').nth(13));
    let hundredths = field.and_then(|field| field.parse::<f64>().ok());
    Ok(hundredths.ok_or_else(|| io::Error::other("this needs Linux's `/proc`"))? / 100.0)
}
