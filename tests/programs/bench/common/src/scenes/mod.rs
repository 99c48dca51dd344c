//! Workloads like a real game's world: mostly still, with parents, and rolled back.

mod among_many;
mod changed;
pub mod hierarchy;
mod map;
mod mirrors;
mod movers;
mod moving;
pub mod rollback;
mod snapshots;
mod still;

use still::{Run, Writes};

use crate::measure::Engine;
use crate::workload::Workload;

/// Each of them, beside a baseline that also runs on tickwork.
pub fn all() -> Vec<Workload> {
    let still = |name, title, run, writes| {
        Workload::timed(name, title, still::MOVING, move || still::entries(run, writes))
    };
    vec![
        still("still-frame", "Still world, frame", Run::Frame, Writes::None),
        still("still-rollback", "Still world, rollback", Run::Rollback, Writes::None),
        still("written-frame", "Still world, 10 written, frame", Run::Frame, Writes::Ten),
        still("written-rollback", "Still world, 10 written, rollback", Run::Rollback, Writes::Ten),
        Workload::timed("hierarchy", "Hierarchy, 10k", hierarchy::COUNT, || {
            vec![hierarchy::linked(), hierarchy::unlinked()]
        }),
        Workload::timed(
            "hierarchy-relinked",
            "Hierarchy, a link changed in each frame",
            hierarchy::COUNT,
            || vec![hierarchy::relinked(), hierarchy::unlinked()],
        ),
        Workload::timed("rollback", "Rollback frame, 10k", rollback::COUNT, || {
            let alone = Engine::Baseline("the 2,000 alone");
            vec![rollback::entry(Engine::Tickwork, rollback::STILL), rollback::entry(alone, 0)]
        }),
        Workload::timed("snapshots-new", "A new snapshot, 102k", snapshots::COUNT, snapshots::new),
        Workload {
            name: "snapshots-heap".into(),
            title: "Heap bytes of 18 snapshots, 102k".into(),
            items: snapshots::COUNT,
            measure: Box::new(|_| Ok(snapshots::heap())),
        },
        Workload::timed("map-write", "A 4 MB `PagedVec`, one cell written", 1, map::written),
        Workload::timed("map-read", "A 4 MB `PagedVec`, random reads", map::READS, map::read),
        Workload::timed("all-moving", "All moving, 10k", moving::COUNT, moving::entries),
        Workload::timed(
            "mirrors-restore",
            "A restore with three mirrors, 10k",
            mirrors::COUNT,
            mirrors::restore,
        ),
        Workload::timed(
            "mirrors-frame",
            "A restore and a frame with three mirrors, 10k",
            mirrors::COUNT,
            mirrors::restore_and_frame,
        ),
        Workload::timed(
            "checksum",
            "Checksum after everything changed, 10k",
            changed::COUNT,
            changed::entries,
        ),
        Workload::timed(
            "cascade",
            "Despawning by a relation, beside 100k linked entities",
            among_many::COUNT,
            among_many::cascade,
        ),
        Workload::timed(
            "holders",
            "A system on a `sparse` component, beside 100k that lack it",
            among_many::COUNT,
            among_many::sparse_system,
        ),
    ]
}
