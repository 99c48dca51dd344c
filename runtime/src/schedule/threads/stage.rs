//! Finds the stages among a group's tasks, and sorts the systems of each into waves.

use std::collections::HashMap;
use std::iter::zip;

use super::Threads;
use super::policy::{Cost, Policy};
use crate::ecs::{Footprint, Wave};
use crate::order::NodeRef;
use crate::schedule::task::Task;
use crate::time::Pace;

/// Every two systems of a stage are compared, so a longer row of systems becomes several stages.
const MOST_MEMBERS: usize = 64;

/// Stands before its members in a list of tasks. While it is skipped, they run as any other tasks do.
pub(in crate::schedule) struct Stage {
    pub(super) policy: Policy,
    /// One for each of the tasks that follow.
    pub(super) members: Box<[Member]>,
    /// For each wave, the pace of those of its systems that can see their pace.
    pub(super) paces: Box<[Option<Pace>]>,
    pub(super) buffers: Wave,
}

/// What a stage knows of one of its systems.
pub(super) struct Member {
    pub(super) wave: usize,
    pub(super) can_split: bool,
    pub(super) cost: Cost,
    /// Whether the system runs in the present tick. It is set when its wave begins.
    pub(super) is_due: bool,
}

impl Stage {
    pub(in crate::schedule) fn len(&self) -> usize {
        self.members.len()
    }

    /// Counts one run, and answers whether its members are to run plainly in that.
    #[inline]
    pub(in crate::schedule) fn is_skipped(&mut self) -> bool {
        self.policy.skips()
    }

    /// `None` if the systems could never use a second thread.
    fn new(systems: &[(Footprint, Pace)], threads: Threads) -> Option<Self> {
        let (mut members, mut paces) = (Vec::<Member>::new(), Vec::new());
        for (footprint, pace) in systems {
            let first_wave = |((earlier, _), member): (&(Footprint, Pace), &Member)| {
                if footprint.conflicts_with(earlier) {
                    member.wave + 1
                } else if footprint.has_ordered_output() && earlier.has_ordered_output() {
                    member.wave
                } else {
                    0
                }
            };
            let mut wave = zip(systems, &members).map(first_wave).max().unwrap_or(0);
            // The world has one clock, which can show only one `delta()` at a time.
            let seen_pace = footprint.sees_pace.then_some(*pace);
            let differs = |other: &Option<Pace>| other.zip(seen_pace).is_some_and(|(a, b)| a != b);
            while paces.get(wave).is_some_and(differs) {
                wave += 1;
            }
            paces.resize(paces.len().max(wave + 1), None);
            paces[wave] = paces[wave].or(seen_pace);
            let can_split = footprint.can_split;
            members.push(Member { wave, can_split, cost: Cost::default(), is_due: false });
        }
        let slowest = systems.iter().map(|(_, pace)| pace.every).max()?;
        (paces.len() < members.len() || members.iter().any(|member| member.can_split)).then(|| {
            Self {
                policy: Policy::new(threads, members.len(), slowest),
                members: members.into(),
                paces: paces.into(),
                buffers: Wave::default(),
            }
        })
    }
}

/// Puts a [`Stage`] before each row of consecutive systems that have a footprint.
pub(in crate::schedule) fn add_stages(
    tasks: &mut Vec<Task>,
    threads: Threads,
    footprints: &mut HashMap<NodeRef, Footprint>,
) {
    let mut member = |task: &Task| match task {
        Task::Run(item) => Some((footprints.remove(&item.node)?, item.pace)),
        Task::ApplyCommands | Task::Stage(_) => None,
    };
    let mut start = 0;
    while start < tasks.len() {
        let systems: Vec<_> =
            tasks[start..].iter().take(MOST_MEMBERS).map_while(&mut member).collect();
        if let Some(stage) = Stage::new(&systems, threads) {
            tasks.insert(start, Task::Stage(stage));
            start += 1;
        }
        start += systems.len().max(1);
    }
}
