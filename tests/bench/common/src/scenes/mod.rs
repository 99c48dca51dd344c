//! Workloads like a real game's world: mostly still, with parents, and rolled back.

mod among_many;
mod changed;
pub mod hierarchy;
mod mirrors;
mod movers;
pub mod rollback;
mod still;

use still::{Run, Writes};

use crate::measure::Engine;
use crate::workload::{Rival, Target, Workload};

/// Each of them, beside a baseline that also runs on tickwork.
pub fn all() -> Vec<Workload> {
    let still = |name, title, run, writes, times| {
        Workload::timed(name, title, still::MOVING, move || still::entries(run, writes))
            .aim(Target::Within(times), Rival::Baseline)
    };
    let timed = |name, title, items, target, entries: fn() -> _| {
        Workload::timed(name, title, items, entries).aim(target, Rival::Baseline)
    };
    vec![
        still("still-frame", "Still world, frame", Run::Frame, Writes::None, 1.5),
        still("still-rollback", "Still world, rollback", Run::Rollback, Writes::None, 1.5),
        still("written-frame", "Still world, 10 written, frame", Run::Frame, Writes::Ten, 2.0),
        still(
            "written-rollback",
            "Still world, 10 written, rollback",
            Run::Rollback,
            Writes::Ten,
            2.0,
        ),
        timed("hierarchy", "Hierarchy, 10k", hierarchy::COUNT, Target::Within(3.0), || {
            vec![hierarchy::linked(), hierarchy::unlinked()]
        }),
        timed(
            "hierarchy-relinked",
            "Hierarchy, a link changed in each frame",
            hierarchy::COUNT,
            Target::None,
            || vec![hierarchy::relinked(), hierarchy::unlinked()],
        ),
        timed("rollback", "Rollback frame, 10k", rollback::COUNT, Target::None, || {
            let alone = Engine::Baseline("the 2,000 alone");
            vec![rollback::entry(Engine::Tickwork, rollback::STILL), rollback::entry(alone, 0)]
        }),
        timed(
            "mirrors-restore",
            "A restore with three mirrors, 10k",
            mirrors::COUNT,
            Target::Within(1.5),
            mirrors::restore,
        ),
        timed(
            "mirrors-frame",
            "A restore and a frame with three mirrors, 10k",
            mirrors::COUNT,
            Target::None,
            mirrors::restore_and_frame,
        ),
        timed(
            "checksum",
            "Checksum after everything changed, 10k",
            changed::COUNT,
            Target::None,
            changed::entries,
        ),
        timed(
            "cascade",
            "Despawning by a relation, beside 100k linked entities",
            among_many::COUNT,
            Target::Within(1.5),
            among_many::cascade,
        ),
        timed(
            "holders",
            "A system on a `sparse` component, beside 100k that lack it",
            among_many::COUNT,
            Target::Within(1.5),
            among_many::sparse_system,
        ),
    ]
}
