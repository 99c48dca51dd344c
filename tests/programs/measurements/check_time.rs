//! Measures `cargo check` of a crate with many systems, for several shapes of their constraints.
//!
//! `cargo run -p tickwork-tests --bin check_time -- [SYSTEMS]…`

use std::env;
use std::error::Error;

use tickwork_tests::scratch::{Scratch, child_seconds};

/// A short check is noisy, so it is repeated until about this many systems have been checked.
const SYSTEMS_PER_FIGURE: usize = 300;
const MAX_REPETITIONS: usize = 3;

/// Each system says that it runs before some of the next ones.
#[derive(Clone, Copy)]
struct Shape {
    before: usize,
    /// Whether the systems are in groups, and name those of later groups.
    grouped: bool,
}

const SHAPES: [(&str, Shape); 4] = [
    ("None", Shape { before: 0, grouped: false }),
    ("Before the next", Shape { before: 1, grouped: false }),
    ("Before the next eight", Shape { before: 8, grouped: false }),
    ("Before two of the next group", Shape { before: 2, grouped: true }),
];
const GROUP_SIZE: usize = 5;

/// The versions of a crate, in the order in which they are checked. Each differs from the last in
/// one line, of its middle system.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Version {
    Original,
    EditedBody,
    AddedConstraint,
}

const VERSIONS: [Version; 3] = [Version::Original, Version::EditedBody, Version::AddedConstraint];

const PREAMBLE: &str = "use tickwork::prelude::*;\n#[derive(Component)]\npub struct Heat(f32);\n";

fn source(count: usize, shape: Shape, version: Version) -> String {
    let group_count = if shape.grouped { count.div_ceil(GROUP_SIZE) } else { 0 };
    let groups =
        (0..group_count).map(|at| format!("#[group(parent = FixedStep)]\npub struct G{at};\n"));
    let system = |at: usize| {
        let (group, next) = if shape.grouped {
            (format!("G{}", at / GROUP_SIZE), at + GROUP_SIZE)
        } else {
            ("FixedStep".to_owned(), at + 1)
        };
        let before: Vec<_> = (next..count).take(shape.before).map(|at| format!("s{at}")).collect();
        let has = |edit| at == count / 2 && version >= edit;
        format!(
            "#[system(group = {group}, before = [{}]{})]\n\
             pub fn s{at}(heat: &mut Heat, time: &EcsTime) {{ heat.0 {}= time.delta(); }}\n",
            before.join(", "),
            if has(Version::AddedConstraint) { ", after = s0" } else { "" },
            if has(Version::EditedBody) { '-' } else { '+' },
        )
    };
    [PREAMBLE.to_owned()].into_iter().chain(groups).chain((0..count).map(system)).collect()
}

fn seconds_to_check(scratch: &Scratch, source: &str) -> Result<f64, Box<dyn Error>> {
    scratch.write("lib.rs", source)?;
    let (before, output) = (child_seconds()?, scratch.check()?);
    if !output.status.success() || !output.stderr.is_empty() {
        eprintln!("{}", String::from_utf8_lossy(&output.stderr));
        return Err("the generated crate must compile without a warning".into());
    }
    Ok(child_seconds()? - before)
}

/// The mean time for each version.
fn measure(scratch: &mut Scratch, count: usize, shape: Shape) -> Result<[f64; 3], Box<dyn Error>> {
    let repetitions = u8::try_from((SYSTEMS_PER_FIGURE / count.max(1)).clamp(1, MAX_REPETITIONS))?;
    let mut means = [0.0; 3];
    for _ in 0..repetitions {
        scratch.start_incremental()?;
        for (mean, version) in means.iter_mut().zip(VERSIONS) {
            *mean +=
                seconds_to_check(scratch, &source(count, shape, version))? / f64::from(repetitions);
        }
    }
    Ok(means)
}

fn main() -> Result<(), Box<dyn Error>> {
    let count =
        |text: String| text.parse().map_err(|_| format!("`{text}` is no number of systems"));
    let mut counts = env::args().skip(1).map(count).collect::<Result<Vec<usize>, _>>()?;
    if counts.is_empty() {
        counts = vec![100, 500];
    }
    let mut scratch = Scratch::new("check_time", &[])?;
    seconds_to_check(&scratch, PREAMBLE)?;

    println!(
        "| Systems | Constraints of each | From nothing | After editing a body | After adding a constraint |"
    );
    println!("|---|---|---|---|---|");
    for count in counts {
        for (name, shape) in SHAPES {
            let cells =
                measure(&mut scratch, count, shape)?.map(|seconds| format!("{seconds:.1} s"));
            println!("| {count} | {name} | {} |", cells.join(" | "));
        }
    }
    Ok(())
}
