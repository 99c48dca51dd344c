//! Finds the system behind a difference, from the checksum after each system, and words the finding.

use std::fmt::Write;

use super::change::Origin;
use crate::ecs::{Snapshot, World};
use crate::schedule::{Observer, Writer};

/// How many types a finding shows a field of.
const SHOWN: usize = 4;

/// One *step* of a run: a system, or the applying of one system's commands.
pub(crate) struct StepSum {
    tick: u64,
    writer: Writer,
    /// The simulation's checksum after the step; `None` if some value has no checksum.
    pub(crate) sum: Option<u64>,
    /// Whether that differs from the checksum before the step.
    pub(crate) has_changed: bool,
}

impl StepSum {
    pub(crate) fn origin(&self) -> Origin {
        Origin::new(self.tick, self.writer.name, self.writer.by_command)
    }
}

/// Takes the simulation's checksum after each step of a run.
#[derive(Default)]
pub(crate) struct StepSums {
    pub(crate) steps: Vec<StepSum>,
    /// The latest checksum.
    pub(crate) sum: Option<u64>,
    /// How many steps have changed the checksum, and after how many `captured` is to be taken.
    changes: usize,
    capture_after: Option<usize>,
    pub(crate) captured: Option<Snapshot>,
}

impl Observer for StepSums {
    fn after(&mut self, writer: Writer, world: &World) {
        let sum = world.checksum().ok();
        let has_changed = std::mem::replace(&mut self.sum, sum) != sum;
        self.steps.push(StepSum { tick: writer.tick(world), writer, sum, has_changed });
        self.changes += usize::from(has_changed);
        if has_changed && self.capture_after == Some(self.changes) {
            // If this fails the snapshot stays empty, and so has no values.
            _ = world.capture(self.captured.insert(Snapshot::default()));
        }
    }
}

impl StepSums {
    /// For a run that starts at the checksum `sum`. It takes a snapshot once `capture_after` steps
    /// have changed the checksum.
    pub(crate) fn starting_at(sum: u64, capture_after: Option<usize>) -> Self {
        Self { sum: Some(sum), capture_after, ..Self::default() }
    }

    /// The first step that left another checksum than `before`.
    pub(crate) fn first_change(&self, before: u64) -> Option<Writer> {
        self.steps.iter().find(|step| step.sum != Some(before)).map(|step| step.writer)
    }

    /// The first step at which two runs of one tick differ.
    ///
    /// A system may have run in only one of them, or have issued commands in only one. So the steps
    /// that changed nothing are left out, and one that has no counterpart is the one to blame.
    pub(crate) fn first_difference(&self, other: &Self) -> Option<Writer> {
        let [ours, theirs] = [self, other].map(|run| {
            let mut steps: Vec<_> =
                run.steps.iter().map(|it| (it.writer, it.sum)).enumerate().collect();
            steps.dedup_by_key(|(_, (_, sum))| *sum);
            steps
        });
        let step = |steps: &[(usize, _)], at: usize| steps.get(at).map(|it| it.1);
        let at =
            (0..ours.len().max(theirs.len())).find(|&at| step(&ours, at) != step(&theirs, at))?;
        // A step that the other run makes later is only displaced, so the other candidate is blamed.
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
pub(crate) fn explain(writer: Option<Writer>, expected: &Snapshot, found: &Snapshot) -> String {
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
