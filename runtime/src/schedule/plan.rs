//! Turns the declarations into the steps that each phase takes.

use std::collections::HashMap;

use super::forest::{Entry, Forest, Id, Item};
use super::sort::sort;
use crate::ecs::{Condition, StateChange};
use crate::order::{NodeRef, Phase};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum PlanStep {
    System(NodeRef),
    /// The steps end with [`PlanStep::ApplyCommands`]. If the group is skipped, commands apply all the same.
    Group(NodeRef, Vec<PlanStep>),
    ApplyCommands,
}

/// What runs in which order. It needs no world.
#[derive(Debug)]
pub(crate) struct Plan {
    pub(super) forest: Forest,
    phases: [Vec<PlanStep>; Phase::ALL.len()],
    /// The change of state that each `on_enter` and `on_exit` system runs on.
    pub(super) changes: HashMap<NodeRef, StateChange>,
}

impl Plan {
    /// Orders `entries`: one for each system and group, and for all that these name, in any order.
    /// `extra` holds the builder's own constraints, as (earlier, later).
    pub(crate) fn new(entries: Vec<Entry>, extra: &[(NodeRef, NodeRef)]) -> Result<Self, String> {
        let mut forest = Forest::new(entries, extra)?;
        sort(&mut forest)?;
        let phases = Phase::ALL.map(|phase| steps_of(&forest, phase.into(), |item| item.kept));
        forest.shrink();
        Ok(Self { forest, phases, changes: HashMap::new() })
    }

    /// Learns which systems run on a change of state, and refuses a constraint that puts an exit
    /// after an entry.
    pub(crate) fn add_changes(
        &mut self,
        conditions: &HashMap<NodeRef, Vec<Condition>>,
    ) -> Result<(), String> {
        let change =
            |(&node, all): (_, &Vec<Condition>)| Some((node, all.iter().find_map(|it| it.change)?));
        self.changes = conditions.iter().filter_map(change).collect();
        let is_exit =
            |item: &Item| self.changes.get(&item.node).filter(|_| item.kept).map(|it| it.is_exit);
        for &child in &self.forest[Phase::Transition.into()].children {
            let exit = &self.forest[child];
            let mut earlier = exit.earlier.iter().map(|&(id, _)| &self.forest[id]);
            if is_exit(exit) == Some(true)
                && let Some(entry) = earlier.find(|&item| is_exit(item) == Some(false))
            {
                return Err(format!(
                    "`{}` is ordered after `{}`, but every `on_exit` system runs before any \
                     `on_enter` system; remove that `before` or `after`",
                    exit.node.name(),
                    entry.node.name()
                ));
            }
        }
        Ok(())
    }

    pub(crate) fn steps(&self, phase: Phase) -> &[PlanStep] {
        &self.phases[phase as usize]
    }

    /// The steps that the phase would take if the builder had left nothing out.
    pub(super) fn full_steps(&self, phase: Phase) -> Vec<PlanStep> {
        steps_of(&self.forest, phase.into(), |_| true)
    }
}

/// The steps of a sorted group. Commands apply at its end, and before each child that a constraint
/// puts after a system whose commands may still be queued.
///
/// Children that `keep` rejects count too, so that commands apply at the same points whichever
/// systems the builder selects.
fn steps_of(forest: &Forest, group: Id, keep: fn(&Item) -> bool) -> Vec<PlanStep> {
    let mut steps = Vec::new();
    let apply = |steps: &mut Vec<PlanStep>| {
        if steps.last() != Some(&PlanStep::ApplyCommands) {
            steps.push(PlanStep::ApplyCommands);
        }
    };
    // The children of a lower rank than this have had their commands applied.
    let mut applied = 0;
    for &child in &forest[group].children {
        let item = &forest[child];
        let unapplied = |id: Id| forest[id].commands && forest[id].rank >= applied;
        if item.earlier.iter().any(|&(earlier, _)| unapplied(earlier)) {
            apply(&mut steps);
            applied = item.rank;
        }
        match (item.node.is_system(), keep(item)) {
            (true, true) => steps.push(PlanStep::System(item.node)),
            (true, false) => {}
            (false, true) => steps.push(PlanStep::Group(item.node, steps_of(forest, child, keep))),
            (false, false) => apply(&mut steps),
        }
        if !item.node.is_system() {
            applied = item.rank + 1;
        }
    }
    apply(&mut steps);
    steps
}
