//! The tree that the executor walks: a plan's steps, with each system made for one world.

use std::collections::HashMap;

use super::deferred_copy::CopyMode;
use super::plan::Step;
use crate::order::NodeRef;
use crate::system::{Condition, System};
use crate::time::Pace;
use crate::world::{MissingSingleton, World};

/// A system or group that could not run, and the singleton that it lacked.
pub(crate) type Skipped = (NodeRef, MissingSingleton);

pub(super) enum Task {
    ApplyCommands,
    Run(Runnable),
}

/// A system or a group, with what decides whether it runs.
pub(super) struct Runnable {
    pub(super) node: NodeRef,
    /// Its own `every` and `repeat`, combined with those of the groups around it.
    pub(super) pace: Pace,
    pub(super) conditions: Vec<Condition>,
    pub(super) work: Work,
}

pub(super) enum Work {
    System(System, CopyMode),
    Group(Vec<Task>),
    /// Stands in for the system whose copy is deferred.
    BeginDeferredCopy,
}

impl Runnable {
    /// Makes a group if there are `steps`, and otherwise a system.
    pub(super) fn new(
        node: NodeRef,
        steps: Option<&[Step]>,
        outer: Pace,
        all_conditions: &mut HashMap<NodeRef, Vec<Condition>>,
        world: &mut World,
    ) -> Result<Self, String> {
        let pace = nested_pace(outer, node).ok_or_else(|| {
            let name = node.name();
            format!("with the groups around it, `{name}` has an `every` or a `repeat` of more than {}; make one smaller", u32::MAX)
        })?;
        let conditions = all_conditions.remove(&node).unwrap_or_default();
        for condition in &conditions {
            (condition.register)(world);
        }
        let Some(steps) = steps else {
            let work = Work::System(System::new(node, world, pace.every)?, CopyMode::Ignore);
            return Ok(Self { node, pace, conditions, work });
        };
        let mut child = |node, steps| Self::new(node, steps, pace, all_conditions, world);
        let tasks = steps.iter().map(|step| match step {
            Step::ApplyCommands => Ok(Task::ApplyCommands),
            Step::System(node) => child(*node, None).map(Task::Run),
            Step::Group(node, steps) => child(*node, Some(steps)).map(Task::Run),
        });
        Ok(Self { node, pace, conditions, work: Work::Group(tasks.collect::<Result<_, _>>()?) })
    }

    /// Visits this and all that it holds, in running order.
    pub(super) fn visit(&mut self, visit: &mut dyn FnMut(&mut Self)) {
        visit(self);
        if let Work::Group(tasks) = &mut self.work {
            for task in tasks {
                if let Task::Run(child) = task {
                    child.visit(visit);
                }
            }
        }
    }
}

/// Nested `every`s combine to their least common multiple, and nested `repeat`s to their product.
fn nested_pace(outer: Pace, node: NodeRef) -> Option<Pace> {
    let (mut divisor, mut rest) = (outer.every, node.period());
    while rest != 0 {
        (divisor, rest) = (rest, divisor % rest);
    }
    let every = (outer.every / divisor).checked_mul(node.period())?;
    Some(Pace { every, repeat: outer.repeat.checked_mul(node.repeats())? })
}
