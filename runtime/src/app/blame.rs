//! Finds the system behind a finding of the sync test, and words the values that it got wrong.

use std::fmt::Write;

use crate::ecs::world::{Snapshot, World};
use crate::schedule::{Observer, Writer};

/// How many types a finding shows a field of.
const SHOWN: usize = 4;

/// The simulation's checksum after each system, and after each system's commands.
#[derive(Default)]
pub(super) struct StepSums(Vec<(Writer, Option<u64>)>);

impl Observer for StepSums {
    fn after(&mut self, writer: Writer, world: &World) {
        self.0.push((writer, world.checksum().ok()));
    }
}

impl StepSums {
    /// The first step that left another checksum than `before`.
    pub(super) fn first_change(&self, before: u64) -> Option<Writer> {
        self.0.iter().find(|&&(_, sum)| sum != Some(before)).map(|&(writer, _)| writer)
    }

    /// The first step at which two runs of one tick part.
    ///
    /// A system may have run in only one of them, or have issued commands in only one. So the steps
    /// that changed nothing are left out, and one that has no counterpart is the one to blame.
    pub(super) fn first_difference(&self, other: &Self) -> Option<Writer> {
        let [ours, theirs] = [self, other].map(|run| {
            let mut steps: Vec<_> = run.0.iter().copied().enumerate().collect();
            steps.dedup_by_key(|(_, (_, sum))| *sum);
            steps
        });
        let step = |steps: &[(usize, _)], at: usize| steps.get(at).map(|it| it.1);
        let at =
            (0..ours.len().max(theirs.len())).find(|&at| step(&ours, at) != step(&theirs, at))?;
        let candidates =
            [(&ours, &theirs), (&theirs, &ours)].into_iter().filter_map(|(own, other)| {
                let &(position, (writer, _)) = own.get(at)?;
                let comes_later = other.iter().skip(at + 1).any(|(_, (later, _))| *later == writer);
                Some((comes_later, position, writer))
            });
        candidates.min_by_key(|&(comes_later, position, _)| (comes_later, position)).map(|it| it.2)
    }
}

/// The last lines of a finding: the system, and one field of each type with both of its values.
pub(super) fn explain(writer: Option<Writer>, expected: &Snapshot, found: &Snapshot) -> String {
    let mut text = writer.map(|it| format!("\n  it begins with {it}")).unwrap_or_default();
    let mut differences = expected.differences(found).unwrap_or_default();
    differences.retain(|difference| difference.ours() != difference.theirs());
    differences.dedup_by(|a, b| a.name() == b.name());
    differences.sort_by_key(|difference| difference.entity().is_some());
    for difference in differences.iter().take(SHOWN) {
        let [expected, found] = difference.shown();
        _ = write!(text, "\n  {} was {expected}, and is now {found}", difference.place());
    }
    text
}
