//! One run through the items of some phases.

use super::executor::{Item, Task, Unmet, Work};
use super::timing::Meter;
use crate::order::{NodeRef, Phase};
use crate::system::{Backlog, Context, Regard, System};
use crate::time::Pace;
use crate::trace::span;

pub(super) struct Run<'a, 'cx, M> {
    cx: &'a mut Context<'cx>,
    meter: &'a mut M,
    /// The pace that the clock has been told of.
    pace: Pace,
    unmet: Option<Unmet>,
    /// The backlog is in one of these two: in `owed` while some of its copy is yet to be made.
    settled: Option<&'a mut Backlog>,
    owed: Option<&'a mut Backlog>,
}

impl<'a, 'cx, M: Meter> Run<'a, 'cx, M> {
    pub(super) fn new(
        cx: &'a mut Context<'cx>,
        meter: &'a mut M,
        backlog: Option<&'a mut Backlog>,
    ) -> Self {
        Self { cx, meter, pace: Pace::PLAIN, unmet: None, settled: backlog, owed: None }
    }

    /// `items` holds every phase, as a group.
    pub(super) fn phases(
        mut self,
        items: &mut [Item],
        phases: &[Phase],
        on_unmet: &mut dyn FnMut(&mut Context<'_>, Unmet),
    ) {
        for &phase in phases {
            match &mut items[phase as usize] {
                Item { conditions, work: Work::Group(tasks), .. } if conditions.is_empty() => {
                    span!("group", name = phase.node().name());
                    self.tasks(tasks, Pace::PLAIN);
                }
                item => self.item(item, Pace::PLAIN),
            }
            self.set_pace(Pace::PLAIN);
            if let Some(unmet) = self.unmet.take() {
                on_unmet(self.cx, unmet);
            }
        }
    }

    #[inline(never)]
    fn item(&mut self, item: &mut Item, outer: Pace) {
        let runs = self.is_due(item);
        match &mut item.work {
            Work::System(system) if runs => self.system(item.node, system),
            Work::Defer(rest) if runs => {
                span!("system", name = item.node.name());
                // Asked now, since a refusal while unwinding would abort.
                self.settled.iter().for_each(|backlog| self.cx.world.assert_is(backlog.world()));
                self.owed = self.settled.take();
                rest(self.cx.world);
            }
            Work::System(_) | Work::Defer(_) => {}
            Work::Group(tasks) if runs => {
                span!("group", name = item.node.name());
                (0..item.node.repeats()).for_each(|_| self.tasks(tasks, item.pace));
            }
            // The points where commands apply do not move when a group is skipped.
            Work::Group(_) => self.apply_commands(outer),
        }
    }

    #[inline]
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
        if !self.cx.queue.is_empty() {
            self.apply_waiting_commands(group);
        }
    }

    #[inline(never)]
    fn apply_waiting_commands(&mut self, group: Pace) {
        self.set_pace(group);
        self.settle();
        self.cx.apply_commands();
    }

    #[inline(always)]
    #[expect(clippy::inline_always, reason = "a call would be a tenth of a short system's run")]
    fn system(&mut self, node: NodeRef, system: &mut System) {
        span!("system", name = node.name());
        let started = self.meter.start();
        let outcome = match (system.regard(), &mut self.owed) {
            (Regard::Carries, Some(backlog)) => system.carry(self.cx, backlog),
            (regard, _) => {
                if regard == Regard::Sees {
                    self.settle();
                }
                system.run(self.cx)
            }
        };
        self.meter.stop(node, started);
        if let Err(missing) = outcome {
            self.unmet.get_or_insert((node, missing));
        }
    }

    #[inline]
    fn is_due(&mut self, item: &Item) -> bool {
        let every = item.pace.every;
        if every != 1 && !self.cx.world.time().tick().is_multiple_of(every.into()) {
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
            self.change_pace(pace);
        }
    }

    #[inline(never)]
    fn change_pace(&mut self, pace: Pace) {
        self.pace = pace;
        self.cx.world.time_mut().set_pace(pace);
    }
}

impl<M> Run<'_, '_, M> {
    #[inline]
    fn settle(&mut self) {
        if let Some(backlog) = self.owed.take() {
            backlog.settle(self.cx.world);
            self.settled = Some(backlog);
        }
    }
}

/// Even a panic leaves nothing owed.
impl<M> Drop for Run<'_, '_, M> {
    fn drop(&mut self) {
        self.settle();
    }
}
