//! Finding neighbours on one thread: `Nearby` beside a grid written by hand, kiddo and rstar.
//!
//! `docs/performance.md` explains the workloads and holds the figures.

mod crowd;
mod grid;
mod on_tickwork;
mod peers;

use std::process::ExitCode;

use common::cli;
use common::measure::{Engine, Entry};
use common::report::{self, Row};
use common::workload::Workload;
use crowd::{Crowd, Layout, Search};
use on_tickwork::Run;

const GRID: Engine = Engine::Baseline("A grid by hand");
const KIDDO: Engine = Engine::Baseline("kiddo");
const RSTAR: Engine = Engine::Baseline("rstar");

const MOVERS: usize = 20_000;
/// The movers that have still entities around them, and how many those are.
const FEW_MOVERS: usize = 2_000;
const STILL: usize = 100_000;
/// The ticks in one run with still entities. There are enough to include any work that is put off.
const TICKS: usize = 32;

fn main() -> ExitCode {
    let write = |rows: &[Row]| cli::write_table("neighbours", &tables(rows));
    let outcome = cli::use_one_thread().and_then(|()| cli::run_three_times(all(), tables, write));
    cli::exit_code(outcome)
}

fn all() -> Vec<Workload> {
    let mut all = Vec::new();
    for (search, name, title) in [
        (Search::Nearest, "nearest", "The nearest enemy"),
        (Search::Within, "within", "All in range"),
    ] {
        for (layout, suffix, words) in [
            (Layout::Even, "even", "evenly spread"),
            (Layout::Clustered, "clustered", "clustered"),
            (Layout::MixedRadii, "mixed", "mixed radii"),
        ] {
            let (name, title) = (format!("{name}-{suffix}"), format!("{title}, {words}"));
            all.push(Workload::timed(name, title, MOVERS, move || beside_peers(layout, search)));
        }
    }
    for (run, name, title) in [
        (Run::Ticks, "still-tick", "Beside 100,000 still entities, a tick"),
        (Run::Rollbacks, "still-rollback", "Beside 100,000 still entities, a rollback"),
    ] {
        all.push(Workload::timed(name, title, FEW_MOVERS * TICKS, move || beside_still(run)));
    }
    all
}

fn beside_peers(layout: Layout, search: Search) -> Vec<Entry> {
    let crowd = || Crowd::new(MOVERS, layout, search);
    let mut entries = vec![
        on_tickwork::entry(&crowd()),
        peers::entry(KIDDO, crowd(), peers::KdTree::default),
        peers::entry(RSTAR, crowd(), peers::RTree::default),
    ];
    let size = crowd().size;
    let grid = |cell| peers::entry(GRID, crowd(), move || grid::Grid::new(size, cell));
    entries.extend([1.0, 2.0, 4.0, 8.0].map(grid));
    entries
}

fn beside_still(run: Run) -> Vec<Entry> {
    let crowd = || Crowd::new(FEW_MOVERS, Layout::Even, Search::Within);
    [(Engine::Tickwork, STILL), (Engine::Baseline("the 2,000 alone"), 0)]
        .map(|(engine, still)| on_tickwork::beside_still(engine, &crowd(), still, run))
        .into()
}

/// Nanoseconds for each mover, and tickwork's lead over the grid and over the better tree.
fn tables(rows: &[Row]) -> String {
    let head =
        ["Search", "`Nearby`", "A grid by hand", "kiddo", "rstar", "Lead: grid", "Lead: trees"];
    let cells = |row: &Row| {
        let times = [Engine::Tickwork, GRID, KIDDO, RSTAR].map(|engine| row.figures.of(engine));
        let (_, tree) = row.figures.best(|engine| [KIDDO, RSTAR].contains(&engine))?;
        let leads = [times[1]?, tree].map(|peer| report::ratio(row.lead_over(peer)));
        Some(
            [vec![row.workload.title.clone()], times.map(report::cell).into(), leads.into()]
                .concat(),
        )
    };
    let still = rows.iter().filter(|row| row.figures.of(GRID).is_none());
    format!("{}\n{}", report::table(&head, rows.iter().filter_map(cells)), report::baselines(still))
}
