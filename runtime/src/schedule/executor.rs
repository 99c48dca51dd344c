//! A plan's systems, made for one world.

use std::collections::HashMap;

use super::run::Run;
use super::{Plan, Step, Timing, Timings};
use crate::order::{NodeRef, Phase};
use crate::system::{Backlog, Condition, Context, Regard, System};
use crate::time::Pace;
use crate::world::{Missing, World};

/// A system or group that could not run, and the singleton that it lacked.
pub(crate) type Unmet = (NodeRef, Missing);

pub(super) enum Task {
    ApplyCommands,
    Item(Item),
}

pub(super) struct Item {
    pub(super) node: NodeRef,
    /// Its own `every` and `repeat`, joined with those of the groups around it.
    pub(super) pace: Pace,
    pub(super) conditions: Vec<Condition>,
    pub(super) work: Work,
}

pub(super) enum Work {
    System(System),
    Group(Vec<Task>),
    /// Stands in for a [`Deferral`]'s system.
    Defer(fn(&mut World)),
}

/// A system of the ticks whose main work is a copy that can be put off.
#[derive(Clone, Copy)]
pub(crate) struct Deferral {
    pub(crate) system: NodeRef,
    pub(crate) backlog: fn(&mut World) -> Option<Backlog>,
    /// All that the system does besides that copy.
    pub(crate) rest: fn(&mut World),
}

pub(crate) struct Executor {
    /// Each as a group.
    phases: Vec<Item>,
    timings: Option<Timings>,
    backlog: Option<Backlog>,
}

impl Executor {
    /// Makes the plan's systems for `world`. `conditions` holds each item's `run_if`s.
    pub(crate) fn new(
        plan: &Plan,
        mut conditions: HashMap<NodeRef, Vec<Condition>>,
        timings: Option<Timings>,
        world: &mut World,
    ) -> Result<Self, String> {
        let phase = |phase: &Phase| {
            Item::new(phase.node(), Some(plan.steps(*phase)), Pace::PLAIN, &mut conditions, world)
        };
        let phases = Phase::ALL.iter().map(phase).collect::<Result<_, _>>()?;
        Ok(Self { phases, timings, backlog: None })
    }

    /// Has the system put off its copy, if another could carry it. Timings would show that, as the
    /// cost of one system in the figure of another, so they rule it out.
    pub(crate) fn defer(&mut self, deferral: Deferral, world: &mut World) {
        let mut has_carrier = false;
        self.visit(&mut |item| {
            has_carrier |= item.node.phase().is_some_and(Phase::is_tick)
                && matches!(&item.work, Work::System(system) if system.regard() == Regard::Carries);
        });
        self.backlog =
            (has_carrier && self.timings.is_none()).then_some(world).and_then(deferral.backlog);
        if self.backlog.is_some() {
            self.visit(&mut |item| {
                if item.node == deferral.system {
                    item.work = Work::Defer(deferral.rest);
                }
            });
        }
    }

    /// Runs phases in turn. What lacks a singleton is skipped, and after each phase `on_unmet` is
    /// told of the first such.
    pub(crate) fn run(
        &mut self,
        phases: &[Phase],
        cx: &mut Context<'_>,
        on_unmet: &mut dyn FnMut(&mut Context<'_>, Unmet),
    ) {
        let (items, backlog) = (&mut self.phases[..], self.backlog.as_mut());
        match &mut self.timings {
            None => Run::new(cx, &mut (), backlog).phases(items, phases, on_unmet),
            Some(timings) => Run::new(cx, timings, backlog).phases(items, phases, on_unmet),
        }
    }

    /// What each system has cost since the last call, in the order in which they run.
    pub(crate) fn take_timings(&mut self) -> Vec<Timing> {
        let systems = self.nodes().into_iter().filter(|node| node.is_system());
        systems.filter_map(|system| Some(self.timings.as_mut()?.take(system))).collect()
    }

    /// Every system and group, in the order in which they run.
    pub(crate) fn nodes(&mut self) -> Vec<NodeRef> {
        let mut nodes = Vec::new();
        self.visit(&mut |item| nodes.push(item.node));
        nodes
    }

    /// The first system or condition that lacks a singleton.
    pub(crate) fn unmet(&mut self, world: &mut World) -> Option<Unmet> {
        let mut unmet = None;
        self.visit(&mut |item| {
            let mut needs =
                item.conditions.iter().try_for_each(|condition| (condition.check_needs)(world));
            if let Work::System(system) = &mut item.work {
                needs = needs.and_then(|()| system.check_needs(world));
            }
            unmet = unmet.or(needs.err().map(|missing| (item.node, missing)));
        });
        unmet
    }

    fn visit(&mut self, visit: &mut dyn FnMut(&mut Item)) {
        self.phases.iter_mut().for_each(|phase| phase.visit(visit));
    }
}

impl Item {
    /// A group if it has `steps`, and otherwise a system.
    fn new(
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
            let work = Work::System(System::new(node, world, pace.every)?);
            return Ok(Self { node, pace, conditions, work });
        };
        let tasks = steps.iter().map(|step| match step {
            Step::ApplyCommands => Ok(Task::ApplyCommands),
            Step::System(node) => {
                Self::new(*node, None, pace, all_conditions, world).map(Task::Item)
            }
            Step::Group(node, steps) => {
                Self::new(*node, Some(steps), pace, all_conditions, world).map(Task::Item)
            }
        });
        Ok(Self { node, pace, conditions, work: Work::Group(tasks.collect::<Result<_, _>>()?) })
    }

    fn visit(&mut self, visit: &mut dyn FnMut(&mut Self)) {
        visit(self);
        if let Work::Group(tasks) = &mut self.work {
            for task in tasks {
                if let Task::Item(item) = task {
                    item.visit(visit);
                }
            }
        }
    }
}

/// An item runs on the ticks that suit every `every` around it, and repeats multiply.
fn nested_pace(outer: Pace, node: NodeRef) -> Option<Pace> {
    let (mut divisor, mut rest) = (outer.every, node.period());
    while rest != 0 {
        (divisor, rest) = (rest, divisor % rest);
    }
    let every = (outer.every / divisor).checked_mul(node.period())?;
    Some(Pace { every, repeat: outer.repeat.checked_mul(node.repeats())? })
}
