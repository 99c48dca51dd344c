//! The command line that the benchmarks share.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;
use std::{env, fs, iter};

use crate::Outcome;
use crate::measure::{Effort, Figures};
use crate::report::{self, Row};
use crate::workload::Workload;

const USAGE: &str = "arguments: [--check | --quick] [NAME...], or --write

  NAME      only the workloads whose name starts so
  --check   only compare the checksums, of the named workloads or of those below 1M entities
  --quick   measure each workload for about a second
  --write   measure every workload, and put the results into docs/performance.md

tickwork-bench also takes --builds [--write], to time clean builds and debug frames instead.";

const THOROUGH: Effort =
    Effort::Rounds { least: 5, calm: Duration::from_secs(5), most: Duration::from_secs(20) };
/// For each of three runs.
const BRIEF: Effort =
    Effort::Rounds { least: 5, calm: Duration::from_secs(2), most: Duration::from_secs(4) };
const QUICK: Effort =
    Effort::Rounds { least: 1, calm: Duration::from_secs(1), most: Duration::from_secs(1) };

/// Prints the error, if there is one.
pub fn exit_code(outcome: Outcome) -> ExitCode {
    outcome.map_err(|error| eprintln!("{error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

/// Does with `workloads` what the program's arguments ask. `write` puts the results into the manual.
pub fn run(workloads: Vec<Workload>, write: impl FnOnce(&[Row]) -> Outcome) -> Outcome {
    use_one_thread()?;
    let tables = |rows: &[Row]| format!("{}\n{}", report::peers(rows), report::baselines(rows));
    obey_arguments(workloads, &[THOROUGH], tables, write)
}

/// tickwork uses rayon's current pool, and the peers have one thread each. So this thread becomes the
/// only one in the pool, and an entry that wants more brings its own.
pub fn use_one_thread() -> Outcome {
    Ok(rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?)
}

/// Like [`run`], but each figure is the median of three runs, and it leaves rayon's pool as it is. It
/// prints what `tables` makes of the results.
pub fn run_three_times(
    workloads: Vec<Workload>,
    tables: impl FnOnce(&[Row]) -> String,
    write: impl FnOnce(&[Row]) -> Outcome,
) -> Outcome {
    obey_arguments(workloads, &[BRIEF; 3], tables, write)
}

/// `usual_runs` has the effort of each run, unless a flag asks for less.
fn obey_arguments(
    workloads: Vec<Workload>,
    usual_runs: &[Effort],
    tables: impl FnOnce(&[Row]) -> String,
    write: impl FnOnce(&[Row]) -> Outcome,
) -> Outcome {
    let (flags, names): (Vec<_>, Vec<_>) = env::args().skip(1).partition(|a| a.starts_with('-'));
    let flags: Vec<_> = flags.iter().map(String::as_str).collect();
    let runs = match (flags.as_slice(), names.is_empty()) {
        (["--check"], _) => {
            let count = measure(workloads, &names, &[Effort::Check])?.len();
            println!("The checksums agree in all {count} workloads.");
            return Ok(());
        }
        (["--quick"], _) => &[QUICK],
        ([], _) | (["--write"], true) => usual_runs,
        _ => return Err(USAGE.into()),
    };
    if cfg!(debug_assertions) {
        return Err("figures from a debug build mean nothing: add `--release`".into());
    }
    let rows = measure(workloads, &names, runs)?;
    println!("\n{}", tables(&rows));
    if flags == ["--write"] { write(&rows) } else { Ok(()) }
}

fn measure(mut workloads: Vec<Workload>, names: &[String], runs: &[Effort]) -> Outcome<Vec<Row>> {
    let known: Vec<_> = workloads.iter().map(|workload| workload.name.as_str()).collect();
    if let Some(name) = names.iter().find(|name| !known.iter().any(|k| k.starts_with(*name))) {
        return Err(format!("no workload is named `{name}`; there are {}", known.join(", ")).into());
    }
    workloads.retain(|w| names.is_empty() || names.iter().any(|name| w.name.starts_with(name)));
    if names.is_empty() && matches!(runs, [Effort::Check]) {
        workloads.retain(|workload| workload.items < 1_000_000);
    }
    // Each run goes through all the workloads, so that a busy spell spoils only one run of each.
    let mut results: Vec<Vec<Figures>> = workloads.iter().map(|_| Vec::new()).collect();
    for &effort in runs {
        for (workload, results) in iter::zip(&workloads, &mut results) {
            eprintln!("{}", workload.name);
            results.push((workload.measure)(effort).map_err(|difference| {
                format!("the checksums of {} differ: {difference}", workload.name)
            })?);
        }
    }
    let row = |(workload, runs): (_, Vec<_>)| Row { workload, figures: Figures::median(&runs) };
    Ok(iter::zip(workloads, results).map(row).collect())
}

/// The root of the repository.
pub fn workspace() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../..")
}

/// Puts `table` into `docs/performance.md`, between the two comments that bear `name`.
pub fn write_table(name: &str, table: &str) -> Outcome {
    let path = workspace().join("docs/performance.md");
    let named = |error: &dyn std::fmt::Display| format!("{}: {error}", path.display());
    let page = fs::read_to_string(&path).map_err(|error| named(&error))?;
    let page = report::splice(&page, name, table).map_err(|error| named(&error))?;
    Ok(fs::write(&path, page).map_err(|error| named(&error))?)
}
