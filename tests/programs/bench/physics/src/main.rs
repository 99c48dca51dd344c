//! What tickwork adds to rapier's step, and what a rollback of physics costs. `docs/performance.md`
//! explains the workloads and holds the figures.

mod three;
mod two;

use std::process::ExitCode;

use common::{cli, report};

fn main() -> ExitCode {
    let workloads = two::workloads().chain(three::workloads()).collect();
    cli::exit_code(cli::run(workloads, |rows| {
        cli::write_table("physics", &report::baselines(rows))
    }))
}
