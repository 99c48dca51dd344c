//! The tree that the executor walks: a plan's steps, with each system made for one world.

use std::collections::HashMap;

use super::deferred_copy::CopyMode;
use super::plan::PlanStep;
use super::threads::Stage;
use crate::ecs::{Condition, Definition, MissingSingleton, SlotId, System, Wave, World};
use crate::order::{NodeRef, Rhythm};
use crate::time::Pace;

/// A system or group that could not run, and the singleton that it lacked.
pub(crate) type Skipped = (NodeRef, MissingSingleton);

#[allow(
    clippy::large_enum_variant,
    reason = "nearly all tasks run something, and a box would slow each"
)]
// With a tag of its own, a task's kind is found by one comparison.
#[repr(u8)]
pub(super) enum Task {
    ApplyCommands,
    Run(Runnable),
    /// The systems that follow may run side by side.
    Stage(Stage),
}

/// A system or a group, with what decides whether it runs.
pub(super) struct Runnable {
    pub(super) node: NodeRef,
    /// Its own `every` and `repeat`, combined with those of the groups around it.
    pub(super) pace: Pace,
    pub(super) conditions: Vec<Condition>,
    /// Whether it has no conditions, no wave of its own and its group's pace, and so just runs
    /// whenever its group does.
    pub(super) is_always_due: bool,
    pub(super) work: Work,
    /// The inboxes within it that `discard_events` applies to.
    pub(super) inboxes: Box<[SlotId]>,
    /// For a `parallel` system that is in no stage, and is split by the number of its rows.
    pub(super) own_wave: Option<Box<Wave>>,
}

#[repr(u8)]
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
        steps: Option<&[PlanStep]>,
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
        let is_always_due = conditions.is_empty() && pace == outer;
        let Some(steps) = steps else {
            let first_slot = world.slots().entries().len();
            let work = Work::System(System::new(node, world, pace.every)?, CopyMode::Ignore);
            add_paced_reader(node, &conditions, pace, world);
            let inboxes = discarding_inboxes(node, first_slot, world);
            return Ok(Self {
                node,
                pace,
                conditions,
                is_always_due,
                work,
                inboxes,
                own_wave: None,
            });
        };
        add_paced_reader(node, &conditions, pace, world);
        let mut child = |node, steps| Self::new(node, steps, pace, all_conditions, world);
        let tasks = steps.iter().map(|step| match step {
            PlanStep::ApplyCommands => Ok(Task::ApplyCommands),
            PlanStep::System(node) => child(*node, None).map(Task::Run),
            PlanStep::Group(node, steps) => child(*node, Some(steps)).map(Task::Run),
        });
        let tasks: Vec<_> = tasks.collect::<Result<_, _>>()?;
        let inboxes = tasks.iter().flat_map(|task| match task {
            Task::Run(child) => &child.inboxes[..],
            Task::ApplyCommands | Task::Stage(_) => &[],
        });
        let inboxes = inboxes.copied().collect();
        let work = Work::Group(tasks);
        Ok(Self { node, pace, conditions, is_always_due, work, inboxes, own_wave: None })
    }

    pub(super) fn discard_events(&self, world: &mut World) {
        for &slot in &self.inboxes {
            world.slots()[slot].data_type().callbacks.clear_inbox.expect("it is an inbox")(
                world, slot,
            );
        }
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

/// Tells the world what a system or a group reads at this pace, its conditions included.
fn add_paced_reader(node: NodeRef, conditions: &[Condition], pace: Pace, world: &mut World) {
    let access = Definition::of(node).signature.access();
    let tested = conditions.iter().flat_map(|condition| condition.access.type_accesses());
    for read in access.type_accesses().chain(tested) {
        world.add_paced_reader(Some(read.info.id), pace);
    }
    if access.is_exclusive() {
        world.add_paced_reader(None, pace);
    }
}

/// The system's inboxes, if it or a group around it is marked `discard_events`. Making the
/// system has just added the slots from `first_slot` on.
fn discarding_inboxes(system: NodeRef, first_slot: usize, world: &World) -> Box<[SlotId]> {
    let mut ancestry = std::iter::successors(Some(system), |node| node.parent());
    if !ancestry.any(|node| Definition::of(node).discard_events) {
        return Box::default();
    }
    let is_inbox = |&slot: &SlotId| world.slots()[slot].data_type().callbacks.clear_inbox.is_some();
    world.slots().ids().skip(first_slot).filter(is_inbox).collect()
}

/// Nested `every`s combine to their least common multiple, and nested `repeat`s to their product.
fn nested_pace(outer: Pace, node: NodeRef) -> Option<Pace> {
    let Rhythm { every, offset } =
        Rhythm { every: outer.every, offset: outer.offset }.nest(node.rhythm()).ok()?;
    Some(Pace { every, offset, repeat: outer.repeat.checked_mul(node.repeats())? })
}
