//! Runs a plan on a world.

use std::collections::HashMap;

use super::timing::Meter;
use super::{Plan, Step, Timing, Timings};
use crate::order::{NodeRef, Phase};
use crate::system::{Condition, Context, System};
use crate::time::{EcsTime, Pace};
use crate::trace::span;
use crate::world::{Missing, World};

/// A system or group that could not run, and the singleton that it lacked.
pub(crate) type Unmet = (NodeRef, Missing);

enum Task {
    ApplyCommands,
    Item(Item),
}

struct Item {
    node: NodeRef,
    /// Its own `every` and `repeat`, joined with those of the groups around it.
    pace: Pace,
    conditions: Vec<Condition>,
    work: Work,
}

enum Work {
    System(System),
    Group(Vec<Task>),
}

pub(crate) struct Executor {
    /// Each as a group.
    phases: Vec<Item>,
    timings: Option<Timings>,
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
        Ok(Self { phases: Phase::ALL.iter().map(phase).collect::<Result<_, _>>()?, timings })
    }

    /// Runs a phase. What lacks a singleton is skipped, and the first such is returned.
    pub(crate) fn run(&mut self, phase: Phase, tick: u64, cx: &mut Context<'_>) -> Option<Unmet> {
        let phase = &mut self.phases[phase as usize];
        match &mut self.timings {
            None => Run::phase(phase, tick, cx, &mut ()),
            Some(timings) => Run::phase(phase, tick, cx, timings),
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

/// One run of one phase.
struct Run<'a, 'cx, M> {
    cx: &'a mut Context<'cx>,
    meter: &'a mut M,
    tick: u64,
    /// The pace that the clock has been told of.
    pace: Pace,
    unmet: Option<Unmet>,
}

impl<'a, 'cx, M: Meter> Run<'a, 'cx, M> {
    fn phase(
        phase: &mut Item,
        tick: u64,
        cx: &'a mut Context<'cx>,
        meter: &'a mut M,
    ) -> Option<Unmet> {
        let mut run = Self { cx, meter, tick, pace: Pace::PLAIN, unmet: None };
        run.item(phase, Pace::PLAIN);
        run.set_pace(Pace::PLAIN);
        run.unmet
    }

    #[inline(never)]
    fn item(&mut self, item: &mut Item, outer: Pace) {
        let runs = self.is_due(item);
        match &mut item.work {
            Work::System(system) if runs => self.system(item.node, system),
            Work::System(_) => {}
            Work::Group(tasks) if runs => {
                span!("group", name = item.node.name());
                (0..item.node.repeats()).for_each(|_| self.tasks(tasks, item.pace));
            }
            // The points where commands apply do not move when a group is skipped.
            Work::Group(_) => self.apply_commands(outer),
        }
    }

    #[inline(never)]
    fn tasks(&mut self, tasks: &mut [Task], outer: Pace) {
        for task in tasks {
            match task {
                Task::ApplyCommands => self.apply_commands(outer),
                // The clock is only ever told of a pace that is due, so this system is.
                Task::Item(Item { node, pace, conditions, work: Work::System(system) })
                    if *pace == self.pace && conditions.is_empty() =>
                {
                    self.system(*node, system);
                }
                Task::Item(item) => self.item(item, outer),
            }
        }
    }

    /// A queued closure sees the `delta()` of its group, whichever system ran last.
    #[inline]
    fn apply_commands(&mut self, group: Pace) {
        self.set_pace(group);
        self.cx.apply_commands();
    }

    #[inline(always)]
    #[expect(clippy::inline_always, reason = "a call would be a tenth of a short system's run")]
    fn system(&mut self, node: NodeRef, system: &mut System) {
        span!("system", name = node.name());
        if let Err(missing) = self.meter.measure(node, || system.run(self.cx)) {
            self.unmet.get_or_insert((node, missing));
        }
    }

    #[inline]
    fn is_due(&mut self, item: &Item) -> bool {
        if item.pace.every != 1 && !self.tick.is_multiple_of(item.pace.every.into()) {
            return false;
        }
        self.set_pace(item.pace);
        item.conditions.iter().all(|condition| {
            (condition.test)(self.cx.world).unwrap_or_else(|missing| {
                self.unmet.get_or_insert((item.node, missing));
                false
            })
        })
    }

    #[inline]
    fn set_pace(&mut self, pace: Pace) {
        if pace != self.pace {
            self.pace = pace;
            self.cx.world.singleton_mut::<EcsTime>().set_pace(pace);
        }
    }
}
