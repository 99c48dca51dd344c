//! What a game's author waits for: a clean build, and a frame that is not optimised.
//!
//! The two programs in `games/` are built as crates of their own, below `target/`.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use common::Outcome;
use common::report::{self, digits};

/// A title, the lines for the manifest, and the profile to build with.
const PROFILES: [(&str, &str, &str); 3] = [
    ("Debug", "", "dev"),
    ("Debug, `opt-level = 1`", "[profile.dev]\nopt-level = 1", "dev"),
    ("Release", "", "release"),
];

struct Game {
    name: &'static str,
    source: &'static str,
    dependencies: &'static str,
}

const GAMES: [Game; 2] = [
    Game {
        name: "tickwork",
        source: include_str!("../games/tickwork.rs"),
        dependencies: r#"tickwork = { path = "../../../runtime" }"#,
    },
    Game {
        name: "bevy_ecs",
        source: include_str!("../games/bevy_ecs.rs"),
        dependencies: r#"bevy_ecs = { version = "0.20", default-features = false, features = ["std"] }
glam = { version = "0.34", default-features = false, features = ["std"] }"#,
    },
];

struct Built {
    seconds: f64,
    nanoseconds_per_entity: f64,
    height: String,
}

pub fn table(workspace: &Path) -> Outcome<String> {
    let mut rows = Vec::new();
    for (title, settings, profile) in PROFILES {
        let [ours, theirs] = GAMES.map(|game| game.build(workspace, settings, profile));
        let (ours, theirs) = (ours?, theirs?);
        if ours.height != theirs.height {
            return Err(
                format!("the games end at heights {} and {}", ours.height, theirs.height).into()
            );
        }
        let figures = [
            ours.seconds,
            theirs.seconds,
            ours.nanoseconds_per_entity,
            theirs.nanoseconds_per_entity,
        ];
        rows.push([title.to_owned()].into_iter().chain(figures.map(digits)).collect());
    }
    let head = [
        "Profile",
        "Build, tickwork (s)",
        "Build, bevy_ecs (s)",
        "Frame, tickwork (ns)",
        "Frame, bevy_ecs (ns)",
    ];
    Ok(report::table(&head, rows.into_iter()))
}

impl Game {
    fn build(&self, workspace: &Path, settings: &str, profile: &str) -> Outcome<Built> {
        let Self { name, source, dependencies } = self;
        eprintln!("building the game on {name}");
        let folder = workspace.join("target/games").join(name);
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        fs::create_dir_all(folder.join("src"))?;
        fs::write(folder.join("src/main.rs"), source)?;
        fs::copy(workspace.join("Cargo.lock"), folder.join("Cargo.lock"))?;
        let package = "[workspace]\n[package]\nname = \"game\"\nedition = \"2024\"";
        let manifest = format!("{package}\n[dependencies]\n{dependencies}\n{settings}\n");
        fs::write(folder.join("Cargo.toml"), manifest)?;

        cargo(&folder, &["fetch"])?;
        let start = Instant::now();
        cargo(&folder, &["build", "--profile", profile])?;
        let seconds = start.elapsed().as_secs_f64();
        let output = cargo(&folder, &["run", "--profile", profile])?;
        let (frame, height) = output.trim().split_once(' ').ok_or("the game printed no figures")?;
        Ok(Built { seconds, nanoseconds_per_entity: frame.parse()?, height: height.to_owned() })
    }
}

fn cargo(folder: &Path, arguments: &[&str]) -> Outcome<String> {
    let mut command = Command::new("cargo");
    command.args(arguments).arg("--quiet").current_dir(folder).env("CARGO_TARGET_DIR", "target");
    let output = command.output()?;
    if !output.status.success() {
        let cause = String::from_utf8_lossy(&output.stderr);
        return Err(format!("cargo failed in {}:\n{cause}", folder.display()).into());
    }
    Ok(String::from_utf8(output.stdout)?)
}
