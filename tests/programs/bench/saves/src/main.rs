//! What a save costs the game's thread, and what a long recording costs. `docs/performance.md` explains
//! the workloads and holds the figures.

mod frames;
mod game;
mod hour;

use std::cell::LazyCell;
use std::process::ExitCode;
use std::rc::Rc;

use common::measure::Figures;
use common::report::Row;
use common::workload::Workload;
use common::{cli, report};

const COUNT: usize = 100_000;

fn main() -> ExitCode {
    let mut workloads = Vec::new();
    for (name, which, movers) in [("still", "1,000 move", 1_000), ("moving", "all move", COUNT)] {
        let title = format!("A frame with an autosave, 100k of which {which}");
        workloads.push(Workload::timed(format!("autosave-{name}"), title, COUNT, move || {
            frames::autosave(COUNT, movers)
        }));
        workloads.push(Workload {
            name: format!("keyframe-{name}"),
            title: format!("The longest recorded tick, 100k of which {which}"),
            items: COUNT,
            measure: Box::new(move |effort| frames::longest_recorded_tick(COUNT, movers, effort)),
        });
    }
    // Both rows come from one game, which is played once, since neither figure is a time.
    let played = Rc::new(LazyCell::new(hour::play));
    let row = |name: &str, title: &str, figures: fn(&hour::Costs) -> Figures| {
        let played = Rc::clone(&played);
        Workload {
            name: name.into(),
            title: title.into(),
            items: hour::COUNT,
            measure: Box::new(move |_| {
                LazyCell::force(&played).as_ref().map(figures).map_err(ToString::to_string)
            }),
        }
    };
    workloads.push(row("hour-file", "An hour's recording of 1M: bytes of file", hour::Costs::file));
    workloads.push(row("hour-memory", "The same: peak bytes of memory", hour::Costs::memory));
    let table = |rows: &[Row]| report::baselines(rows);
    let write = |rows: &[Row]| cli::write_table("saves", &table(rows));
    cli::exit_code(
        cli::use_one_thread().and_then(|()| cli::run_three_times(workloads, table, write)),
    )
}
