//! The town: a game whose own rules take the time, on tickwork and on `bevy_ecs`, with every core.
//!
//! Both run from the program's main thread, with their default thread pools. `docs/performance.md`
//! holds the figures.

mod game;
mod grid;
mod on_bevy;
mod on_tickwork;
mod with_nearby;

use std::process::ExitCode;

use common::cli;
use common::measure::{Engine, Entry};
use common::report::{self, Row};
use common::workload::Workload;
use on_bevy::{Executor, Loops};
use tickwork::{App, Threads};

const NEARBY: Engine = Engine::Baseline("tickwork with `Nearby`");
const ONE_THREAD: Engine = Engine::Baseline("tickwork, one thread");
const BEVY_ONE_THREAD: Engine = Engine::Baseline("bevy_ecs, one thread");
const BEVY_PLAIN: Engine = Engine::Baseline("bevy_ecs, plain loops");
const BEVY_SPLIT: Engine = Engine::Baseline("bevy_ecs, `par_iter`");

/// The table's columns of times.
const COLUMNS: &[Engine] =
    &[NEARBY, Engine::Tickwork, ONE_THREAD, BEVY_ONE_THREAD, BEVY_PLAIN, BEVY_SPLIT];
const BEVY: &[Engine] = &[BEVY_ONE_THREAD, BEVY_PLAIN, BEVY_SPLIT];

/// The ticks in one run. The fastest run counts, and a single tick could be a lucky one.
const TICKS: usize = 8;

fn main() -> ExitCode {
    let workloads = [1_000, 5_000, 20_000, 200_000].map(|count| {
        let (name, title) = (format!("town-{}k", count / 1000), format!("{},000", count / 1000));
        Workload::timed(name, title, count * TICKS, move || entries(count))
    });
    let write = |rows: &[Row]| cli::write_table("town", &table(rows));
    cli::exit_code(cli::run_three_times(workloads.into(), table, write))
}

fn entries(count: usize) -> Vec<Entry> {
    let bevy = |engine, executor, loops| on_bevy::entry(engine, count, executor, loops);
    let mut entries = vec![
        with_nearby::entry(NEARBY, count),
        on_tickwork::entry(Engine::Tickwork, count, App::builder()),
        on_tickwork::entry(ONE_THREAD, count, App::builder().threads(Threads::Off)),
        bevy(BEVY_ONE_THREAD, Executor::OneThread, Loops::Plain),
        bevy(BEVY_PLAIN, Executor::Threads, Loops::Plain),
    ];
    for executor in [Executor::OneThread, Executor::Threads] {
        let split = |batches_per_thread| Loops::Split { batches_per_thread };
        entries.extend([1, 4].map(|batches| bevy(BEVY_SPLIT, executor, split(batches))));
    }
    entries
}

/// Microseconds for each tick, and tickwork's lead over the fastest form of `bevy_ecs`.
#[expect(clippy::cast_precision_loss, reason = "counts are far below 2^52")]
fn table(rows: &[Row]) -> String {
    let names: Vec<_> = COLUMNS.iter().map(Engine::to_string).collect();
    let names = names.iter().map(String::as_str);
    let head: Vec<_> =
        ["Entities"].into_iter().chain(names).chain(["Lead", "Lead with `Nearby`"]).collect();
    let cells = |row: &Row| {
        let thousands = (row.workload.items / TICKS) as f64 / 1000.0;
        let time = |&engine: &Engine| report::cell(row.figures.of(engine).map(|it| it * thousands));
        let bevy = row.figures.best(|engine| BEVY.contains(&engine));
        let mut cells = vec![row.workload.title.clone()];
        cells.extend(COLUMNS.iter().map(time));
        let lead = |ours| Some(bevy?.1 / row.figures.of(ours)?);
        cells.extend([Engine::Tickwork, NEARBY].map(lead).map(report::ratio));
        cells
    };
    report::table(&head, rows.iter().map(cells))
}
