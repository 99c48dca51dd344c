//! The list of workloads, with what tickwork aims for in each.

mod frame;
mod iterate;
mod lookup;
mod mixed;
mod parallel;
mod prefab;
mod restructure;
mod scale;
mod snapshot;
mod spawn;
#[cfg(feature = "systems")]
mod systems;

use common::workload::Workload;
use frame::{Drawing, Motion, Spawned};

/// An app with the built-in systems and one more.
fn app_of<S: tickwork::IsSystem + tickwork::SystemList>() -> tickwork::App {
    tickwork::App::builder().systems::<S>().build().expect("the system is valid")
}

fn short(count: usize) -> String {
    match count {
        1_000_000.. => format!("{}M", count / 1_000_000),
        1_000.. => format!("{}k", count / 1_000),
        _ => count.to_string(),
    }
}

pub fn all() -> Vec<Workload> {
    frames().into_iter().chain(basics()).chain(common::scenes::all()).chain(alone()).collect()
}

fn frames() -> Vec<Workload> {
    let frame = |name: &str, title: &str, count, motion, drawing| {
        let (name, title) =
            (format!("{name}-{}", short(count)), format!("{title}, {}", short(count)));
        Workload::timed(name, title, count, move || frame::entries(count, motion, drawing))
    };
    let mut all = Vec::new();
    for count in [1_000, 10_000, 100_000, 1_000_000] {
        all.push(frame("frame", "Frame", count, Motion::Rows, Drawing::Slerp));
    }
    for count in [1_000, 10_000, 100_000] {
        let title = "Frame with vector helpers";
        all.push(frame("helpers", title, count, Motion::Helpers, Drawing::Slerp));
    }
    for count in [10_000, 1_000_000] {
        let title = "Frame, peers given our kernel";
        all.push(frame("kernel", title, count, Motion::Rows, Drawing::OurKernel));
    }
    all.push(frame("nlerp", "Frame, peers on `nlerp`", 10_000, Motion::Rows, Drawing::Nlerp));
    all
}

fn basics() -> Vec<Workload> {
    let scattered = iterate::TABLES * iterate::ROWS;
    let heap = |name: &str, title: &str, spawned| Workload {
        name: name.into(),
        title: title.into(),
        items: 1_000_000,
        measure: Box::new(move |_| Ok(frame::heap(1_000_000, spawned))),
    };
    vec![
        Workload::timed("mixed", "Mixed game, 100k", mixed::COUNT, mixed::entries),
        Workload::timed("move", "`position += velocity`, 10k", 10_000, || {
            iterate::one_table(10_000)
        }),
        Workload::timed(
            "tables-repeat",
            "One `f32` scaled, 26 tables of 20",
            scattered * iterate::PASSES,
            iterate::many_tables_repeated,
        ),
        Workload::timed(
            "tables-tick",
            "26 tables of 20, as one whole tick",
            scattered,
            iterate::many_tables_once,
        ),
        Workload::timed(
            "spawn-rows",
            "Spawn 10k rows of 4 components",
            spawn::COUNT,
            spawn::by_rows,
        ),
        Workload::timed(
            "spawn-columns",
            "Spawn, peers given columns",
            spawn::COUNT,
            spawn::by_columns,
        ),
        Workload::timed(
            "add-remove",
            "Add and remove a component, 10k",
            restructure::COUNT,
            restructure::entries,
        ),
        Workload::timed(
            "sparse",
            "Add and remove a `sparse` component, 10k",
            restructure::COUNT,
            restructure::sparse_entries,
        ),
        Workload::timed(
            "sparse-batch",
            "Add and remove a `sparse` component in batches, 10k",
            restructure::COUNT,
            restructure::sparse_batch_entries,
        ),
        Workload::timed("get", "Random `get` among 100k", lookup::COUNT, lookup::entries),
        #[cfg(feature = "systems")]
        Workload::timed(
            "systems",
            "200 systems on one entity, per system",
            systems::COUNT,
            systems::entries,
        ),
        heap("heap-all", "Heap bytes per entity, 1M", Spawned::AllTransforms),
        heap("heap-local", "Heap bytes, spawned with `LocalTransform` alone", Spawned::LocalAlone),
    ]
}

/// The workloads with no peer.
fn alone() -> Vec<Workload> {
    vec![
        Workload::timed(
            "snapshot",
            "Snapshot and restore, 10k",
            snapshot::COUNT,
            snapshot::entries,
        ),
        Workload::timed(
            "prefab",
            "Spawn 10k prefabs of 4 components",
            prefab::COUNT,
            prefab::entries,
        ),
        Workload::timed("parallel-100k", "`parallel`, heavy rows, 100k", 100_000, || {
            parallel::entries(100_000)
        }),
        Workload::timed("parallel-1k", "`parallel`, heavy rows, 1k", 1_000, || {
            parallel::entries(1_000)
        }),
        Workload::timed("parallel-frame", "Frame on two threads, 1M", 1_000_000, || {
            frame::on_threads(1_000_000)
        }),
        Workload::timed("scale-entities", "Frame, 10M", 10_000_000, || {
            frame::without_peers(10_000_000)
        }),
        Workload::timed("scale-tables-100", "1M rows in 100 tables", scale::ROWS, || {
            scale::tables(100)
        }),
        Workload::timed("scale-tables-10k", "1M rows in 10,000 tables", scale::ROWS, || {
            scale::tables(scale::TABLES)
        }),
        #[cfg(feature = "systems")]
        Workload::timed("scale-systems-100", "100 systems, per system", 100, systems::hundred),
        #[cfg(feature = "many-systems")]
        Workload::timed(
            "scale-systems-2k",
            "2,000 systems, per system",
            2_000,
            systems::two_thousand,
        ),
        Workload::timed(
            "scale-unmatched",
            "A whole frame beside 10,000 tables that do not match",
            1,
            scale::unmatched,
        ),
        Workload::timed(
            "scale-empty",
            "A whole frame beside 10,000 emptied tables",
            1,
            scale::emptied,
        ),
    ]
}
