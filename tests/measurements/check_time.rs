//! Measures `cargo check` with `strict`, side by side with another checkout of tickwork without it.
//!
//! `cargo run -p tickwork-tests --bin check_time -- CHECKOUT [SYSTEMS]…`

use std::error::Error;
use std::time::Instant;
use std::{env, fs};

use tickwork_tests::scratch::Scratch;

/// A short check is noisy, so it is repeated until about this many systems have been checked.
const SYSTEMS_PER_FIGURE: usize = 1000;
const MAX_REPETITIONS: usize = 5;

/// Each system says that it runs before some of the next ones.
#[derive(Clone, Copy)]
struct Shape {
    before: usize,
    /// Whether the systems are in groups, and name those of later groups.
    grouped: bool,
}

const SHAPES: [(&str, Shape); 4] = [
    ("None", Shape { before: 0, grouped: false }),
    ("Chain", Shape { before: 1, grouped: false }),
    ("Dense", Shape { before: 8, grouped: false }),
    ("Across groups", Shape { before: 2, grouped: true }),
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

/// The user CPU seconds of all finished child processes, where Linux tells them.
fn child_seconds() -> Option<f64> {
    let stat = fs::read_to_string("/proc/self/stat").ok()?;
    let hundredths: f64 = stat.rsplit_once(") ")?.1.split(' ').nth(13)?.parse().ok()?;
    Some(hundredths / 100.0)
}

fn seconds_to_check(scratch: &Scratch, source: &str) -> Result<f64, Box<dyn Error>> {
    scratch.write("lib.rs", source)?;
    let (wall, cpu) = (Instant::now(), child_seconds());
    let output = scratch.check()?;
    if !output.status.success() || !output.stderr.is_empty() {
        eprintln!("{}", String::from_utf8_lossy(&output.stderr));
        return Err("the generated crate must compile without a warning".into());
    }
    Ok(child_seconds().zip(cpu).map_or(wall.elapsed().as_secs_f64(), |(now, then)| now - then))
}

/// For each version, the best time of each of the two crates.
fn measure(
    crates: &mut [Scratch; 2],
    count: usize,
    shape: Shape,
) -> Result<[[f64; 2]; 3], Box<dyn Error>> {
    let mut best = [[f64::INFINITY; 2]; 3];
    for _ in 0..(SYSTEMS_PER_FIGURE / count.max(1)).clamp(1, MAX_REPETITIONS) {
        crates.iter_mut().try_for_each(Scratch::start_incremental)?;
        for (best, version) in best.iter_mut().zip(VERSIONS) {
            // The crates take turns, so that a busy spell of the machine falls on both alike.
            for (best, scratch) in best.iter_mut().zip(&*crates) {
                *best = best.min(seconds_to_check(scratch, &source(count, shape, version))?);
            }
        }
    }
    Ok(best)
}

fn main() -> Result<(), Box<dyn Error>> {
    let checkout = env::args().nth(1).ok_or("give the folder of the checkout to compare with")?;
    let checkout = fs::canonicalize(&checkout).map_err(|error| format!("`{checkout}`: {error}"))?;
    let count =
        |text: String| text.parse().map_err(|_| format!("`{text}` is no number of systems"));
    let mut counts = env::args().skip(2).map(count).collect::<Result<Vec<usize>, _>>()?;
    if counts.is_empty() {
        counts = vec![100, 500, 2000];
    }
    let mut crates = [
        Scratch::against(&checkout, "check_time_other", &[])?,
        Scratch::new("check_time", &["strict"])?,
    ];
    for scratch in &crates {
        seconds_to_check(scratch, PREAMBLE)?;
    }

    let clock = if child_seconds().is_some() { "User CPU" } else { "Wall-clock" };
    println!("{clock} time of `cargo check`, and its ratio to the other checkout's\n");
    println!(
        "| Systems | Constraints | From nothing | After editing a body | After adding a constraint |"
    );
    println!("|---|---|---|---|---|");
    for count in counts {
        for (name, shape) in SHAPES {
            let cells = measure(&mut crates, count, shape)?
                .map(|[other, own]| format!("{own:.2} s, {:.2}×", own / other));
            println!("| {count} | {name} | {} |", cells.join(" | "));
        }
    }
    Ok(())
}
