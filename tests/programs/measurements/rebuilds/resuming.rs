//! The time from saving a file until the strategy game is at the same tick again.

use std::io::{BufRead, BufReader, Lines};
use std::path::Path;
use std::process::{Child, ChildStdout, Stdio};
use std::time::Instant;

use crate::project::{Edit, Project};
use crate::{Outcome, RTS_FIELD};

/// A minute into the game.
const TICK: u64 = 1800;

const PREFAB: Edit = Edit {
    title: "A number in a prefab",
    file: "examples/rts/prefabs/units.ron",
    old: "speed: 2.6",
    new: "speed: 2.7",
};

/// Each changes the game's checksum.
const CODE_EDITS: [Edit; 3] = [
    Edit {
        title: "A constant in a system",
        file: "examples/rts/src/rules/motion.rs",
        old: "const STIFFNESS: f32 = ",
        new: "const STIFFNESS: f32 = 0.5 + ",
    },
    Edit {
        title: "A new system",
        file: "examples/rts/src/rules/motion.rs",
        old: "#[system(group = Physics)]",
        new: "#[system(group = Physics, before = set_pace)]\n\
              fn tire(velocity: &mut Velocity) {\n    velocity.0 *= 0.9;\n}\n\n\
              #[system(group = Physics)]",
    },
    Edit {
        title: "A new field",
        new: "pub struct Legs {\n    #[serde(default)]\n    pub blisters: u32,",
        ..RTS_FIELD
    },
];

/// The strategy game without a window. It stays at [`TICK`], and follows its prefab files.
struct Game {
    process: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Game {
    fn start(project: &Project, recording: &Path) -> Outcome<Self> {
        let mut command = project.game("rts");
        command.arg("--resume").arg(recording).args(["--until", &TICK.to_string()]);
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let lines = BufReader::new(process.stdout.take().ok_or("it was piped")?).lines();
        Ok(Self { process, lines })
    }

    /// Waits until the game says that it is at the tick. It returns that line, which has the checksum.
    fn arrival(&mut self) -> Outcome<String> {
        let start = format!("at tick {TICK}, with the checksum");
        loop {
            let line = self.lines.next().ok_or("the game has ended early")??;
            if line.starts_with(&start) {
                return Ok(line);
            }
        }
    }

    fn stop(mut self) -> Outcome<()> {
        // `wait` closes its input, which ends it.
        if self.process.wait()?.success() { Ok(()) } else { Err("the game has failed".into()) }
    }
}

/// For each edit: its title, and the seconds of the build and of the whole.
pub fn measure(project: &Project) -> Outcome<Vec<(&'static str, f64, f64)>> {
    let recording = project.empty_folder()?.join("game.twr");
    let mut game = Game::start(project, &recording)?;
    let (mut state, mut rows) = (game.arrival()?, Vec::new());
    let mut check_effect = |edit: &Edit, new_state: String| -> Outcome<()> {
        if std::mem::replace(&mut state, new_state) == state {
            return Err(format!("the edit \"{}\" has not reached the game", edit.title).into());
        }
        Ok(())
    };

    let start = Instant::now();
    project.apply(&PREFAB)?;
    check_effect(&PREFAB, game.arrival()?)?;
    rows.push((PREFAB.title, 0.0, start.elapsed().as_secs_f64()));
    // The files are also compiled in, and that rebuild belongs to no edit below.
    project.build()?;

    for edit in &CODE_EDITS {
        let start = Instant::now();
        project.apply(edit)?;
        game.stop()?;
        let build = project.build()?.elapsed;
        game = Game::start(project, &recording)?;
        check_effect(edit, game.arrival()?)?;
        rows.push((edit.title, build, start.elapsed().as_secs_f64()));
    }
    game.stop().map(|()| rows)
}
