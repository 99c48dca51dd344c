//! tickwork beside `bevy_transform` and `bevy_ggrs`. `docs/performance.md` explains the workloads.

mod hierarchy;
mod rollback;

use std::process::ExitCode;

use common::measure::Engine;
use common::workload::Workload;
use common::{cli, report, scenes};
use rollback::Marked;

fn main() -> ExitCode {
    let rollback = |name, title, marked| {
        Workload::timed(name, title, scenes::rollback::COUNT, move || {
            let ours = scenes::rollback::entry(Engine::Tickwork, scenes::rollback::STILL);
            vec![ours, rollback::entry(marked)]
        })
    };
    let workloads = vec![
        Workload::timed("hierarchy", "Hierarchy, 10k", scenes::hierarchy::COUNT, || {
            vec![scenes::hierarchy::linked(), hierarchy::entry()]
        }),
        rollback("rollback-moving", "Rollback frame, 10k", Marked::Moving),
        rollback("rollback-all", "Rollback frame, every entity marked `Rollback`", Marked::All),
    ];
    cli::exit_code(cli::run(workloads, |rows| cli::write_table("bevy", &report::baselines(rows))))
}
