//! One walk through the tasks of some phases.
//!
//! A system with `every` or `repeat` sees a longer or a shorter `delta()`, and the presses since its
//! own last run. This file is the only place that tells the world of that pace. Between two tasks
//! the world has the pace of their group.

use super::deferred_copy::{CopyMode, DeferredCopy};
use super::task::{Runnable, Skipped, Task, Work};
use super::timing::Meter;
use crate::base::spans::span;
use crate::base::threads::AVAILABLE;
use crate::ecs::{MissingSingleton, RunContext, System};
use crate::order::{NodeRef, Phase};
use crate::time::Pace;

pub(super) struct Run<'a, 'cx, M> {
    pub(super) cx: &'a mut RunContext<'cx>,
    pub(super) meter: &'a mut M,
    /// The pace that the clock has now.
    pub(super) pace: Pace,
    /// Whether a group around the present task is past its first repetition.
    is_repetition: bool,
    /// The first system or group of the present phase that lacked a singleton.
    pub(super) skipped: Option<Skipped>,
    pub(super) copy: Option<&'a mut DeferredCopy>,
}

impl<'a, 'cx, M: Meter> Run<'a, 'cx, M> {
    pub(super) fn new(
        cx: &'a mut RunContext<'cx>,
        meter: &'a mut M,
        copy: Option<&'a mut DeferredCopy>,
    ) -> Self {
        Self { cx, meter, pace: Pace::PLAIN, is_repetition: false, skipped: None, copy }
    }

    /// Runs `phases`. `all` holds every phase, as a group.
    pub(super) fn phases(
        mut self,
        all: &mut [Runnable],
        phases: &[Phase],
        on_skipped: &mut dyn FnMut(&mut RunContext<'_>, Skipped),
    ) {
        for &phase in phases {
            match &mut all[phase as usize] {
                Runnable { conditions, work: Work::Group(tasks), .. } if conditions.is_empty() => {
                    span!("group", name = phase.node().name());
                    self.tasks(tasks);
                }
                item => self.run_if_due(item),
            }
            if let Some(skipped) = self.skipped.take() {
                on_skipped(self.cx, skipped);
            }
        }
    }

    #[inline(never)]
    pub(super) fn run_if_due(&mut self, item: &mut Runnable) {
        let outer = self.pace;
        let runs = self.is_due(item);
        match &mut item.work {
            Work::System(system, mode) if runs => match &mut item.own_wave {
                Some(wave) if AVAILABLE => self.parallel_system(item.node, system, *mode, wave),
                _ => self.system(item.node, system, *mode),
            },
            Work::BeginDeferredCopy if runs => {
                span!("system", name = item.node.name());
                self.copy.iter_mut().for_each(|copy| copy.begin(self.cx.world));
            }
            Work::System(..) | Work::BeginDeferredCopy => {}
            Work::Group(tasks) if runs => {
                span!("group", name = item.node.name());
                self.tasks(tasks);
                if let repeats @ 2.. = item.node.repeats() {
                    self.repeat(tasks, repeats - 1);
                }
            }
            // A group ends by applying commands, and a skipped one does too. So what a later system
            // sees does not depend on whether the group ran.
            Work::Group(_) => {
                self.set_pace(outer);
                self.apply_commands();
            }
        }
        self.set_pace(outer);
    }

    fn repeat(&mut self, tasks: &mut [Task], times: u32) {
        let outer = std::mem::replace(&mut self.is_repetition, true);
        self.cx.world.set_pace(self.pace, true);
        (0..times).for_each(|_| self.tasks(tasks));
        // The caller goes back to the outer pace, which tells the world.
        self.is_repetition = outer;
    }

    #[inline]
    pub(super) fn tasks(&mut self, tasks: &mut [Task]) {
        let mut tasks = tasks.iter_mut();
        while let Some(task) = tasks.next() {
            match task {
                Task::Stage(stage) => {
                    if AVAILABLE && M::ALLOWS_WAVES && !stage.is_skipped() {
                        std::hint::cold_path();
                        let (members, later) = tasks.into_slice().split_at_mut(stage.len());
                        self.stage(stage, members);
                        tasks = later.iter_mut();
                    }
                }
                Task::ApplyCommands => self.apply_commands(),
                Task::Run(Runnable {
                    node,
                    is_always_due: true,
                    work: Work::System(system, mode),
                    ..
                }) => self.system(*node, system, *mode),
                Task::Run(item) => self.run_if_due(item),
            }
        }
    }

    #[inline]
    fn apply_commands(&mut self) {
        if !self.cx.queue.is_empty() {
            self.apply_waiting_commands();
        }
    }

    #[inline(never)]
    fn apply_waiting_commands(&mut self) {
        self.flush_copy();
        self.meter.apply_commands(self.cx);
    }

    #[inline(always)]
    #[expect(clippy::inline_always, reason = "a call would be a tenth of a short system's run")]
    fn system(&mut self, node: NodeRef, system: &mut System, mode: CopyMode) {
        span!("system", name = node.name());
        let started = self.meter.start();
        let outcome = match mode {
            CopyMode::Ignore => system.run(self.cx, None),
            CopyMode::Fuse | CopyMode::Flush => {
                std::hint::cold_path();
                self.run_with_copy(system, mode)
            }
        };
        self.after_system(node, started, outcome);
    }

    #[inline]
    pub(super) fn after_system(
        &mut self,
        node: NodeRef,
        started: M::Start,
        outcome: Result<(), MissingSingleton>,
    ) {
        self.meter.stop(node, started);
        self.meter.after_system(node, self.cx);
        if let Err(missing) = outcome {
            self.skipped.get_or_insert((node, missing));
        }
    }

    #[inline(never)]
    fn run_with_copy(
        &mut self,
        system: &mut System,
        mode: CopyMode,
    ) -> Result<(), MissingSingleton> {
        let hook = self.copy.as_mut().and_then(|copy| copy.before_system(mode, self.cx.world));
        system.run(self.cx, hook)
    }

    /// Tests `every`, gives the clock the item's pace, and then tests `run_if`.
    #[inline]
    pub(super) fn is_due(&mut self, item: &Runnable) -> bool {
        if !self.is_its_tick(item.pace) {
            return false;
        }
        self.set_pace(item.pace);
        let holds = item.conditions.iter().all(|condition| {
            (condition.test)(self.cx.world).unwrap_or_else(|missing| {
                self.skipped.get_or_insert((item.node, missing));
                false
            })
        });
        if !holds {
            item.discard_events(self.cx.world);
        }
        holds
    }

    #[inline]
    pub(super) fn is_its_tick(&self, Pace { every, offset, .. }: Pace) -> bool {
        every == 1 || self.cx.world.time().tick() % u64::from(every) == u64::from(offset)
    }

    #[inline]
    pub(super) fn set_pace(&mut self, pace: Pace) {
        if pace != self.pace {
            self.pace = pace;
            self.cx.world.set_pace(pace, self.is_repetition);
        }
    }
}

impl<M> Run<'_, '_, M> {
    pub(super) fn flush_copy(&mut self) {
        self.copy.iter_mut().for_each(|copy| copy.flush(self.cx.world));
    }
}

/// The deferred copy is completed even if a system panics.
impl<M> Drop for Run<'_, '_, M> {
    fn drop(&mut self) {
        self.flush_copy();
    }
}
