//! The list of workloads, with what tickwork aims for in each.

mod frame;
mod iterate;
mod lookup;
mod parallel;
mod restructure;
mod scale;
mod snapshot;
mod spawn;
mod systems;

use frame::{Drawing, Motion};

use crate::measure::{Effort, Engine, Entry, Figures, race};

/// Whose figure tickwork's is divided into.
#[derive(Debug, Clone, Copy)]
pub enum Rival {
    BestPeer,
    Only(Engine),
    Baseline,
}

#[derive(Debug, Clone, Copy)]
pub enum Target {
    None,
    /// At least this many times as fast as the rival.
    Faster(f64),
    /// Taking at most this many times as long as the rival.
    Within(f64),
    /// A figure no higher than this.
    AtMost(f64),
}

pub struct Workload {
    pub name: String,
    pub title: String,
    /// How many entities or systems one run covers.
    pub items: usize,
    pub rival: Rival,
    pub target: Target,
    pub measure: Box<dyn Fn(Effort) -> Result<Figures, String>>,
}

impl Workload {
    /// A workload timed per item, of which one run covers `items`.
    fn timed(
        name: impl Into<String>,
        title: impl Into<String>,
        items: usize,
        entries: impl Fn() -> Vec<Entry> + 'static,
    ) -> Self {
        Self {
            name: name.into(),
            title: title.into(),
            items,
            rival: Rival::BestPeer,
            target: Target::None,
            measure: Box::new(move |effort| race(items, entries(), effort)),
        }
    }

    fn aim(self, target: Target, rival: Rival) -> Self {
        Self { rival, target, ..self }
    }
}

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
    frames().into_iter().chain(basics()).chain(alone()).collect()
}

fn frames() -> Vec<Workload> {
    let frame = |name: &str, title: &str, count, motion, drawing| {
        let (name, title) =
            (format!("{name}-{}", short(count)), format!("{title}, {}", short(count)));
        Workload::timed(name, title, count, move || frame::entries(count, motion, drawing))
    };
    let mut all = Vec::new();
    for (count, times) in [(1_000, 3.3), (10_000, 3.3), (100_000, 3.3), (1_000_000, 3.0)] {
        let workload = frame("frame", "Frame", count, Motion::Rows, Drawing::Slerp);
        all.push(workload.aim(Target::Faster(times), Rival::BestPeer));
    }
    for count in [1_000, 10_000, 100_000] {
        let title = "Frame with vector helpers";
        let workload = frame("helpers", title, count, Motion::Helpers, Drawing::Slerp);
        all.push(workload.aim(Target::Faster(5.0), Rival::BestPeer));
    }
    for count in [10_000, 1_000_000] {
        let title = "Frame, peers given our kernel";
        all.push(frame("kernel", title, count, Motion::Rows, Drawing::OurKernel));
    }
    all.push(frame("nlerp", "Frame, peers on `nlerp`", 10_000, Motion::Rows, Drawing::Nlerp));
    all
}

fn basics() -> Vec<Workload> {
    let hecs = Rival::Only(Engine::Hecs);
    let scattered = iterate::TABLES * iterate::ROWS * iterate::PASSES;
    vec![
        Workload::timed("move", "`position += velocity`, 10k", 10_000, || {
            iterate::one_table(10_000)
        })
        .aim(Target::Faster(2.0), Rival::BestPeer),
        Workload::timed(
            "tables",
            "One `f32` scaled, 26 tables of 20",
            scattered,
            iterate::many_tables,
        )
        .aim(Target::Faster(1.0), hecs),
        Workload::timed(
            "spawn-rows",
            "Spawn 10k rows of 4 components",
            spawn::COUNT,
            spawn::by_rows,
        )
        .aim(Target::Faster(2.0), Rival::BestPeer),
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
        )
        .aim(Target::Faster(2.0), hecs),
        Workload::timed("get", "Random `get` among 100k", lookup::COUNT, lookup::entries)
            .aim(Target::Within(1.2), hecs),
        Workload::timed(
            "systems",
            "200 systems on one entity, per system",
            systems::COUNT,
            systems::entries,
        )
        .aim(Target::Faster(3.0), Rival::Only(Engine::Bevy)),
        Workload {
            name: "heap".into(),
            title: "Heap bytes per entity, 1M".into(),
            items: 1_000_000,
            rival: Rival::BestPeer,
            target: Target::AtMost(145.0),
            measure: Box::new(|_| Ok(frame::heap(1_000_000))),
        },
    ]
}

/// The workloads with no peer.
fn alone() -> Vec<Workload> {
    let timed = |name, title, items, target, entries: fn() -> Vec<Entry>| {
        Workload::timed(name, title, items, entries).aim(target, Rival::Baseline)
    };
    let level = Target::Within(1.25);
    vec![
        timed(
            "snapshot",
            "Snapshot and restore, 10k",
            snapshot::COUNT,
            Target::Within(2.0),
            snapshot::entries,
        ),
        timed(
            "parallel-100k",
            "`parallel`, heavy rows, 100k",
            100_000,
            Target::Faster(1.7),
            || parallel::entries(100_000),
        ),
        timed("parallel-1k", "`parallel`, heavy rows, 1k", 1_000, Target::Within(1.02), || {
            parallel::entries(1_000)
        }),
        timed("scale-entities", "Frame, 10M", 10_000_000, level, || {
            frame::without_peers(10_000_000)
        }),
        timed("scale-tables-100", "1M rows in 100 tables", scale::ROWS, Target::None, || {
            scale::tables(100)
        }),
        timed("scale-tables-10k", "1M rows in 10,000 tables", scale::ROWS, Target::None, || {
            scale::tables(scale::TABLES)
        }),
        timed("scale-systems-100", "100 systems, per system", 100, Target::None, systems::hundred),
        #[cfg(feature = "many-systems")]
        timed(
            "scale-systems-2k",
            "2,000 systems, per system",
            2_000,
            Target::None,
            systems::two_thousand,
        ),
        timed(
            "scale-unmatched",
            "A whole frame beside 10,000 tables that do not match",
            1,
            Target::None,
            scale::unmatched,
        ),
        timed(
            "scale-empty",
            "A whole frame beside 10,000 emptied tables",
            1,
            Target::None,
            scale::emptied,
        ),
    ]
}
