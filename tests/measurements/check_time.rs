//! Measures what constraints add to `cargo check`, against the same systems without any.
//!
//! `cargo run -p tickwork-tests --bin check_time [SYSTEMS]…`

use std::error::Error;
use std::time::Instant;
use std::{env, fs};

use tickwork_tests::scratch::Scratch;

/// A short check is noisy, so up to this size the best of three counts.
const REPEATED: usize = 500;

/// Each system says that it runs after so many of the previous ones, and before so many of the next.
#[derive(Clone, Copy)]
struct Shape {
    after: usize,
    before: usize,
    /// Whether a `check_order!` lists them all.
    listed: bool,
}

const BARE: Shape = Shape { after: 0, before: 0, listed: false };
const SHAPES: [(&str, Shape); 4] = [
    ("Chain", Shape { before: 1, ..BARE }),
    ("Dense", Shape { before: 8, ..BARE }),
    ("Dense, both ways", Shape { after: 4, before: 4, ..BARE }),
    ("Dense, with `check_order!`", Shape { before: 8, listed: true, ..BARE }),
];

const PREAMBLE: &str = "use tickwork::prelude::*;\n#[derive(Component)]\npub struct Heat(f32);\n";

fn source(count: usize, shape: Shape) -> String {
    let system = |at: usize| {
        let after = list("after", at.saturating_sub(shape.after)..at);
        let before = list("before", (at + 1..count).take(shape.before));
        format!(
            "#[system(group = FixedStep{after}{before})]\n\
             pub fn s{at}(heat: &mut Heat, time: &EcsTime) {{ heat.0 += time.delta(); }}\n"
        )
    };
    let listed = shape.listed.then(|| format!("check_order![{}];\n", names(0..count)));
    [PREAMBLE.to_owned()].into_iter().chain((0..count).map(system)).chain(listed).collect()
}

fn list(argument: &str, systems: impl Iterator<Item = usize>) -> String {
    let names = names(systems);
    if names.is_empty() { names } else { format!(", {argument} = [{names}]") }
}

fn names(systems: impl Iterator<Item = usize>) -> String {
    systems.map(|at| format!("s{at}")).collect::<Vec<_>>().join(", ")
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

fn main() -> Result<(), Box<dyn Error>> {
    let count =
        |text: String| text.parse().map_err(|_| format!("`{text}` is no number of systems"));
    let mut counts = env::args().skip(1).map(count).collect::<Result<Vec<usize>, _>>()?;
    if counts.is_empty() {
        counts = vec![100, 500, 2000];
    }
    let scratch = Scratch::new("check_time")?;
    seconds_to_check(&scratch, PREAMBLE)?;

    let clock = if child_seconds().is_some() { "User CPU" } else { "Wall-clock" };
    println!("{clock} time of `cargo check`\n");
    println!("| Systems | No constraints | {} |", SHAPES.map(|(name, _)| name).join(" | "));
    println!("|---|---|{}", "---|".repeat(SHAPES.len()));
    for count in counts {
        // The shapes take turns, so that a busy spell of the machine falls on all alike.
        let (mut bare, mut times) = (f64::INFINITY, [f64::INFINITY; SHAPES.len()]);
        for _ in 0..if count <= REPEATED { 3 } else { 1 } {
            bare = bare.min(seconds_to_check(&scratch, &source(count, BARE))?);
            for (best, (_, shape)) in times.iter_mut().zip(SHAPES) {
                *best = best.min(seconds_to_check(&scratch, &source(count, shape))?);
            }
        }
        let cells = times.map(|time| format!("{time:.2} s, {:.2}×", time / bare));
        println!("| {count} | {bare:.2} s | {} |", cells.join(" | "));
    }
    Ok(())
}
