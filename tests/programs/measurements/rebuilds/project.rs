//! A copy of the project at one version, in which games can be edited and built.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use tickwork_tests::scratch::child_seconds;

use crate::Outcome;

const WORKSPACE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

const QUARRY_MANIFEST: &str = "[package]\nname = 'quarry'\nedition = '2024'\n[dependencies]\n\
    rapier2d = { version = '0.36', features = ['serde-serialize'] }\n\
    serde.workspace = true\ntickwork.workspace = true\n";

/// The setting `lto` of the profile. Its `opt-level` is always 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lto {
    /// Cargo's default, which optimises across the parts of each crate.
    WithinCrate,
    Off,
}

/// A change to one file: `new` is put in place of the first `old`. An empty `old` is the file's start.
#[derive(Clone, Copy, Debug)]
pub struct Edit {
    pub title: &'static str,
    pub file: &'static str,
    pub old: &'static str,
    pub new: &'static str,
}

#[derive(Clone, Copy, Debug)]
pub struct Seconds {
    pub cpu: f64,
    pub elapsed: f64,
}

#[derive(Debug)]
pub struct Project {
    folder: PathBuf,
    target: PathBuf,
    lto: Lto,
}

impl Project {
    /// Copies a commit or, without one, the working tree, and builds its games.
    pub fn new(commit: Option<&str>, lto: Lto) -> Outcome<Self> {
        let root = Path::new(WORKSPACE).join("target/rebuilds");
        let name = commit.unwrap_or("now");
        let project = Self { folder: root.join(name), target: root.join("target"), lto };
        eprintln!("building the games of {name}, with LTO {lto:?}");
        project.copy(commit)?;
        project.write("quarry/Cargo.toml", QUARRY_MANIFEST.as_bytes())?;
        project.write("quarry/src/main.rs", include_bytes!("quarry.rs"))?;
        project.build()?;
        Ok(project)
    }

    /// Leaves the files alone that are as they should be, so that cargo does not build them again.
    fn copy(&self, commit: Option<&str>) -> Outcome<()> {
        let list = match commit {
            Some(commit) => git(&["ls-tree", "-r", "--name-only", commit]),
            None => git(&["ls-files", "--cached", "--others", "--exclude-standard"]),
        };
        let list = String::from_utf8(list?)?;
        let record = self.folder.join("copied.txt");
        let earlier = fs::read_to_string(&record).unwrap_or_default();
        for gone in earlier.lines().filter(|file| list.lines().all(|kept| kept != *file)) {
            fs::remove_file(self.folder.join(gone))?;
        }
        for file in list.lines() {
            let mut bytes = match commit {
                Some(commit) => git(&["show", &format!("{commit}:{file}")])?,
                None => fs::read(Path::new(WORKSPACE).join(file))?,
            };
            if file == "Cargo.toml" {
                let manifest = String::from_utf8(bytes)?;
                bytes = manifest.replacen("members = [", "members = [\"quarry\", ", 1).into();
            }
            self.write(file, &bytes)?;
        }
        Ok(fs::write(record, list)?)
    }

    fn write(&self, file: &str, bytes: &[u8]) -> Outcome<()> {
        let path = self.folder.join(file);
        if fs::read(&path).ok().as_deref() != Some(bytes) {
            fs::create_dir_all(path.parent().ok_or("a file has a folder")?)?;
            fs::write(path, bytes)?;
        }
        Ok(())
    }

    pub fn apply(&self, edit: &Edit) -> Outcome<()> {
        let Edit { title, file, old, new } = edit;
        let text = fs::read_to_string(self.folder.join(file))?;
        if !text.contains(old) {
            return Err(format!("{file} no longer has `{old}`; update the edit \"{title}\"").into());
        }
        self.write(file, text.replacen(old, new, 1).as_bytes())
    }

    /// Builds both games, so that they share one build of the dependencies. Only an edited one takes time.
    pub fn build(&self) -> Outcome<Seconds> {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["build", "--quiet", "-p", "rts", "-p", "quarry"]).current_dir(&self.folder);
        cargo.env("CARGO_TARGET_DIR", &self.target).env("CARGO_INCREMENTAL", "1");
        cargo.env("CARGO_PROFILE_DEV_OPT_LEVEL", "1").env_remove("CARGO_PROFILE_DEV_DEBUG");
        cargo.env("CARGO_PROFILE_DEV_LTO", if self.lto == Lto::Off { "off" } else { "false" });
        let (cpu, start) = (child_seconds()?, Instant::now());
        output(&mut cargo)?;
        Ok(Seconds { cpu: child_seconds()? - cpu, elapsed: start.elapsed().as_secs_f64() })
    }

    /// The program of a game that has been built.
    pub fn game(&self, name: &str) -> Command {
        let mut game = Command::new(self.target.join("debug").join(name));
        game.current_dir(&self.folder);
        game
    }

    /// A new, empty folder for what a game writes.
    pub fn empty_folder(&self) -> Outcome<PathBuf> {
        let folder = self.folder.join("played");
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        fs::create_dir(&folder)?;
        Ok(folder)
    }
}

fn git(arguments: &[&str]) -> Outcome<Vec<u8>> {
    output(Command::new("git").args(arguments).current_dir(WORKSPACE))
}

/// What a program prints, if it succeeds.
pub fn output(command: &mut Command) -> Outcome<Vec<u8>> {
    let output = command.stdin(Stdio::null()).output()?;
    if !output.status.success() {
        let cause = String::from_utf8_lossy(&output.stderr);
        return Err(format!("{command:?} failed:\n{cause}").into());
    }
    Ok(output.stdout)
}
