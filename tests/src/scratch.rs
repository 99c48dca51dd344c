//! A generated crate that depends on tickwork, for asking the real compiler about it.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{env, fs, io};

/// A library crate under the workspace's target folder.
#[derive(Debug)]
pub struct Scratch {
    folder: PathBuf,
    target: PathBuf,
}

impl Scratch {
    /// Makes the crate, or takes over the one of that name from an earlier run.
    ///
    /// # Errors
    /// If the target folder cannot be written.
    pub fn new(name: &str) -> io::Result<Self> {
        let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
        let target = workspace.join(env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()));
        let folder = target.join("scratch").join(name);
        fs::create_dir_all(folder.join("src"))?;
        // With the workspace's lock file and profile, its builds of the dependencies are reused.
        fs::copy(workspace.join("Cargo.lock"), folder.join("Cargo.lock"))?;
        let manifest = format!(
            "[package]\nname = '{name}'\nedition = '2024'\n\
             [dependencies]\ntickwork.path = '{}'\n\
             [profile.dev]\ndebug = 'line-tables-only'\nincremental = false\n\
             [workspace]\n",
            workspace.join("runtime").display()
        );
        fs::write(folder.join("Cargo.toml"), manifest)?;
        Ok(Self { folder, target })
    }

    /// Writes a file of the crate's `src` folder.
    ///
    /// # Errors
    /// If it cannot be written.
    pub fn write(&self, file: &str, source: &str) -> io::Result<()> {
        fs::write(self.folder.join("src").join(file), source)
    }

    /// Runs `cargo check`. Each diagnostic starts a line of `stderr` with its file and position.
    ///
    /// # Errors
    /// If cargo cannot be started.
    pub fn check(&self) -> io::Result<Output> {
        Command::new(env!("CARGO"))
            .args(["check", "--offline", "--quiet", "--color=never", "--message-format=short"])
            .env("CARGO_TARGET_DIR", &self.target)
            .current_dir(&self.folder)
            .output()
    }
}
