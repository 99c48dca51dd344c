//! The schedule as a tree of plain data, for a tool to draw.

use super::label::{location, title};
use crate::ecs::SystemAccess;
use crate::order::{NodeRef, Phase};
use crate::schedule::{Plan, PlanStep};

/// A phase, a group or a system.
pub(crate) struct Outline {
    pub(crate) node: NodeRef,
    pub(crate) name: &'static str,
    pub(crate) location: String,
    pub(crate) reads: Vec<String>,
    pub(crate) writes: Vec<String>,
    pub(crate) takes_world: bool,
    pub(crate) issues_commands: bool,
    /// For a phase or a group: what it runs, with `None` wherever commands apply.
    pub(crate) steps: Option<Vec<Option<Outline>>>,
}

/// The phases that have systems and that run during the game.
pub(super) fn of(plan: &Plan) -> Vec<Outline> {
    let phases = Phase::ALL.into_iter().filter(|&phase| {
        !matches!(phase, Phase::Startup | Phase::Shutdown)
            && plan.steps(phase) != [PlanStep::ApplyCommands]
    });
    phases.map(|phase| item(plan, phase.node(), Some(plan.steps(phase)))).collect()
}

fn item(plan: &Plan, node: NodeRef, steps: Option<&[PlanStep]>) -> Outline {
    let access = plan.forest.find(node).map(|id| &plan.forest[id].access);
    let step = |step: &PlanStep| match step {
        PlanStep::System(node) => Some(item(plan, *node, None)),
        PlanStep::Group(node, steps) => Some(item(plan, *node, Some(steps))),
        PlanStep::ApplyCommands => None,
    };
    Outline {
        node,
        name: title(node),
        location: location(node),
        reads: access.iter().flat_map(|access| access.reads()).collect(),
        writes: access.iter().flat_map(|access| access.writes()).collect(),
        takes_world: access.is_some_and(SystemAccess::is_exclusive),
        issues_commands: access.is_some_and(|access| access.issues_commands),
        steps: steps.map(|steps| steps.iter().map(step).collect()),
    }
}
