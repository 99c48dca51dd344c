//! Measures how long a game's author waits after an edit, and prints the tables of `docs/performance.md`.
//!
//! `cargo run -p tickwork-tests --bin rebuilds -- [rebuild] [resume] [--lto off|default] [--no-baseline]`

mod project;
mod resuming;

use std::env;

use project::{Edit, Lto, Project};

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

/// The commit that rebuilds are compared with.
const BASELINE: &str = "3b147d8";

const USAGE: &str = "usage: rebuilds [rebuild] [resume] [--lto off|default] [--no-baseline]";

const RTS_FIELD: Edit = Edit {
    title: "Strategy game, a field added",
    file: "examples/rts/src/rules/pieces.rs",
    old: "pub struct Legs {",
    new: "pub struct Legs {\n    #[serde(default)]\n    pub steps: u32,",
};

const QUARRY_FIELD: Edit = Edit {
    title: "Game with rapier's world, a field added",
    file: "quarry/src/main.rs",
    old: "struct Ledger {",
    new: "struct Ledger {\n    #[serde(default)]\n    debts: u64,",
};

const EDITS: [Edit; 4] = [
    RTS_FIELD,
    Edit { title: "Strategy game, a line at the top", old: "", new: "// A line.\n", ..RTS_FIELD },
    QUARRY_FIELD,
    Edit {
        title: "Game with rapier's world, a line at the top",
        old: "",
        new: "// A line.\n",
        ..QUARRY_FIELD
    },
];

struct Options {
    rebuild: bool,
    resume: bool,
    baseline: bool,
    profiles: Vec<Lto>,
}

impl Options {
    fn parse() -> Outcome<Self> {
        let profiles = vec![Lto::WithinCrate, Lto::Off];
        let mut options = Self { rebuild: false, resume: false, baseline: true, profiles };
        let mut arguments = env::args().skip(1);
        while let Some(argument) = arguments.next() {
            match argument.as_str() {
                "rebuild" => options.rebuild = true,
                "resume" => options.resume = true,
                "--no-baseline" => options.baseline = false,
                "--lto" => match arguments.next().as_deref() {
                    Some("off") => options.profiles = vec![Lto::Off],
                    Some("default") => options.profiles = vec![Lto::WithinCrate],
                    _ => return Err(USAGE.into()),
                },
                _ => return Err(USAGE.into()),
            }
        }
        if !(options.rebuild || options.resume) {
            (options.rebuild, options.resume) = (true, true);
        }
        Ok(options)
    }
}

/// The CPU seconds of the rebuild after each of [`EDITS`].
fn rebuilds(project: &Project) -> Outcome<Vec<f64>> {
    let rebuild = |edit| project.apply(edit).and_then(|()| Ok(project.build()?.cpu));
    let seconds = EDITS.iter().map(rebuild).collect::<Outcome<_>>()?;
    // It saves and loads rapier's world, so the code that was measured has to work.
    project::output(&mut project.game("quarry"))?;
    Ok(seconds)
}

fn main() -> Outcome<()> {
    let options = Options::parse()?;
    for &lto in &options.profiles {
        println!("\nLTO: {lto:?}");
        let baseline = (options.rebuild && options.baseline)
            .then(|| rebuilds(&Project::new(Some(BASELINE), lto)?))
            .transpose()?;
        let project = Project::new(None, lto)?;
        if options.rebuild {
            println!("\n| Edit | CPU time (s) | At {BASELINE} (s) | Lead |\n|---|---|---|---|");
            for (index, now) in rebuilds(&project)?.into_iter().enumerate() {
                let before = baseline.as_ref().map_or("– | –".to_owned(), |all| {
                    format!("{:.1} | {:.1}×", all[index], all[index] / now)
                });
                println!("| {} | {now:.1} | {before} |", EDITS[index].title);
            }
        }
        if options.resume {
            println!("\n| Edit | Build (s) | Back at the tick (s) |\n|---|---|---|");
            for (title, build, whole) in resuming::measure(&project)? {
                println!("| {title} | {build:.1} | {whole:.1} |");
            }
        }
    }
    Ok(())
}
