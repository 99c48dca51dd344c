//! tickwork beside its peers. `docs/performance.md` explains the workloads and holds the figures.

mod builds;
mod chart;
mod column;
mod components;
mod raw;
mod workloads;

use std::process::ExitCode;
use std::{env, fs};

use common::report::{self, Row};
use common::{Outcome, cli, heap};

#[global_allocator]
static ALLOCATOR: heap::Counting = heap::Counting;

fn main() -> ExitCode {
    let mut arguments: Vec<_> = env::args().skip(1).collect();
    arguments.sort_unstable();
    let write = arguments == ["--builds", "--write"];
    cli::exit_code(if write || arguments == ["--builds"] {
        time_builds(write)
    } else {
        cli::run(workloads::all(), write_results)
    })
}

fn time_builds(write: bool) -> Outcome {
    let table = builds::table(&cli::workspace())?;
    println!("\n{table}");
    if write { cli::write_table("builds", &table) } else { Ok(()) }
}

fn write_results(rows: &[Row]) -> Outcome {
    cli::write_table("peers", &report::peers(rows))?;
    cli::write_table("baselines", &report::baselines(rows))?;
    let chart = chart::svg(rows).ok_or("the chart's workloads are missing")?;
    Ok(fs::write(cli::workspace().join("docs/performance.svg"), chart)?)
}
