//! tickwork beside its peers. `docs/performance.md` explains the workloads and holds the figures.

mod builds;
mod chart;
mod checksum;
mod components;
mod measure;
mod raw;
mod report;
mod workloads;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;
use std::{env, fs};

use measure::Effort;
use report::Row;

const USAGE: &str = "usage: tickwork-bench [--check | --builds] [--write] [NAME...]

  NAME      only the workloads whose name starts so
  --check   only compare the checksums, of the named workloads or of those below 1M entities
  --builds  time clean builds and debug frames instead, which takes some minutes
  --write   put the results into docs/performance.md and its chart";

const ROUNDS: Effort =
    Effort::Rounds { calm: Duration::from_secs(5), most: Duration::from_secs(20) };

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

fn main() -> ExitCode {
    let outcome = run();
    outcome.map_err(|error| eprintln!("{error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run() -> Outcome {
    let (flags, names): (Vec<_>, Vec<_>) = env::args().skip(1).partition(|a| a.starts_with('-'));
    let mut flags: Vec<_> = flags.iter().map(String::as_str).collect();
    flags.sort_unstable();
    match (flags.as_slice(), names.is_empty()) {
        (["--check"], _) => {
            let count = measure(&names, Effort::Check)?.len();
            println!("The checksums agree in all {count} workloads.");
        }
        ([], _) | (["--write"], true) => {
            if cfg!(debug_assertions) {
                return Err("figures from a debug build mean nothing: add `--release`".into());
            }
            let rows = measure(&names, ROUNDS)?;
            let tables = [("peers", report::peers(&rows)), ("baselines", report::baselines(&rows))];
            publish(&tables, !flags.is_empty())?;
            if !flags.is_empty() {
                let chart = chart::svg(&rows).ok_or("the chart's workloads are missing")?;
                fs::write(workspace().join("docs/performance.svg"), chart)?;
            }
        }
        (["--builds"] | ["--builds", "--write"], true) => {
            publish(&[("builds", builds::table(&workspace())?)], flags.len() == 2)?;
        }
        _ => return Err(USAGE.into()),
    }
    Ok(())
}

fn workspace() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn measure(names: &[String], effort: Effort) -> Outcome<Vec<Row>> {
    let mut workloads = workloads::all();
    let known: Vec<_> = workloads.iter().map(|workload| workload.name.as_str()).collect();
    if let Some(name) = names.iter().find(|name| !known.iter().any(|k| k.starts_with(*name))) {
        return Err(format!("no workload is named `{name}`; there are {}", known.join(", ")).into());
    }
    workloads.retain(|w| names.is_empty() || names.iter().any(|name| w.name.starts_with(name)));
    if names.is_empty() && matches!(effort, Effort::Check) {
        workloads.retain(|workload| workload.items < 1_000_000);
    }
    let mut rows = Vec::new();
    for workload in workloads {
        eprintln!("{}", workload.name);
        let figures = (workload.measure)(effort).map_err(|difference| {
            format!("the checksums of {} differ: {difference}", workload.name)
        })?;
        rows.push(Row { workload, figures });
    }
    Ok(rows)
}

/// Prints the tables, and with `write` puts each in its place in the manual.
fn publish(tables: &[(&str, String)], write: bool) -> Outcome {
    for (_, table) in tables {
        println!("\n{table}");
    }
    if write {
        let path = workspace().join("docs/performance.md");
        let named = |error: &dyn std::fmt::Display| format!("{}: {error}", path.display());
        let mut page = fs::read_to_string(&path).map_err(|error| named(&error))?;
        for (name, table) in tables {
            page = report::splice(&page, name, table).map_err(|error| named(&error))?;
        }
        fs::write(&path, page).map_err(|error| named(&error))?;
    }
    Ok(())
}
