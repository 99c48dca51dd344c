//! Holds an app's systems, and runs them phase by phase.

use std::collections::HashMap;

use super::deferred_copy::{CopyMode, DeferredCopy};
use super::observer::{Observer, Observing};
use super::plan::Plan;
use super::run::Run;
use super::task::{Runnable, Skipped, Work};
use super::threads::{Threads, add_stages};
use super::timing::{Timing, Timings};
use crate::base::threads::{AVAILABLE, Alone};
use crate::ecs::{Condition, DataKind, Definition, RunContext, TickMode, WhySerial, World};
use crate::order::{NodeRef, Phase};
use crate::time::Pace;

pub(crate) struct Executor {
    /// Each phase as a group, in the order of [`Phase::ALL`].
    pub(super) phases: Vec<Runnable>,
    pub(crate) timings: Option<Timings>,
    deferred_copy: Option<DeferredCopy>,
    pub(crate) observer: Option<Box<dyn Observer>>,
    threads: Threads,
    /// The systems of the ticks that can never leave the caller's thread.
    pub(super) serial_systems: Vec<(NodeRef, WhySerial)>,
}

impl Executor {
    /// Makes the plan's systems for `world`. `conditions` holds the `run_if`s of each node.
    pub(crate) fn new(
        plan: &Plan,
        mut conditions: HashMap<NodeRef, Vec<Condition>>,
        timings: Option<Timings>,
        threads: Threads,
        world: &mut World,
    ) -> Result<Self, String> {
        let phase = |phase: &Phase| {
            Runnable::new(
                phase.node(),
                Some(plan.steps(*phase)),
                Pace::PLAIN,
                &mut conditions,
                world,
            )
        };
        let phases = Phase::ALL.iter().map(phase).collect::<Result<_, _>>()?;
        let (deferred_copy, observer, serial_systems) = (None, None, Vec::new());
        let mut executor =
            Self { phases, timings, deferred_copy, observer, threads, serial_systems };
        for node in executor.nodes() {
            let access = Definition::of(node).signature.access();
            let written = access.type_accesses().filter(|it| it.mode.writes()).map(|it| it.info);
            for event in written.filter(|info| info.kind == DataKind::Event) {
                world.check_writer(node, event.id, || event.present_name())?;
            }
        }
        executor.plan_threads(world);
        Ok(executor)
    }

    /// Puts the ticks' systems into stages, and gives a wave of its own to each other `parallel` one.
    fn plan_threads(&mut self, world: &World) {
        let (threads, mut serial_systems) = (self.threads, Vec::new());
        let (has_threads, mut footprints) = (AVAILABLE && threads != Threads::Off, HashMap::new());
        self.visit(&mut |item| {
            let Work::System(system, _) = &item.work else { return };
            let in_tick = item.node.phase().is_some_and(Phase::is_tick);
            match in_tick.then(|| system.footprint(&item.conditions, world)) {
                Some(Ok(footprint)) if footprint.can_split || !system.is_parallel() => {
                    footprints.insert(item.node, footprint);
                }
                _ if system.is_parallel() => {
                    item.own_wave = has_threads.then(Box::default);
                    item.is_always_due &= !has_threads;
                }
                Some(Err(why)) => serial_systems.push((item.node, why)),
                _ => {}
            }
        });
        self.serial_systems = serial_systems;
        self.visit(&mut |item| match &mut item.work {
            Work::Group(tasks) if has_threads => add_stages(tasks, threads, &mut footprints),
            _ => {}
        });
    }

    /// Defers `copy`, if a system can perform it. An app with timings never does, since they would
    /// show the cost of the copy in the figure of that system.
    pub(crate) fn defer(&mut self, copy: DeferredCopy) {
        let mut can_fuse = false;
        self.visit(&mut |item| {
            if let Work::System(system, mode) = &mut item.work {
                *mode = copy.mode_of(system, Definition::of(item.node).signature.filters);
                can_fuse |=
                    *mode == CopyMode::Fuse && item.node.phase().is_some_and(Phase::is_tick);
            }
        });
        if can_fuse && self.timings.is_none() {
            self.visit(&mut |item| {
                if item.node == copy.system {
                    item.work = Work::BeginDeferredCopy;
                }
            });
            self.deferred_copy = Some(copy);
        }
    }

    /// Runs phases in turn. A system or group that lacks a singleton is skipped, and after each
    /// phase `on_skipped` is told of the first of them.
    pub(crate) fn run(
        &mut self,
        phases: &[Phase],
        cx: &mut RunContext<'_>,
        on_skipped: &mut dyn FnMut(&mut RunContext<'_>, Skipped),
    ) {
        let _alone = (self.threads == Threads::Off).then(Alone::begin);
        let (all, copy) = (&mut self.phases[..], self.deferred_copy.as_mut());
        match (&mut self.observer, &mut self.timings) {
            (None, None) => Run::new(cx, &mut (), copy).phases(all, phases, on_skipped),
            (None, Some(timings)) => Run::new(cx, timings, copy).phases(all, phases, on_skipped),
            (Some(observer), timings) => {
                let meter = &mut Observing::new(&mut **observer, timings.as_mut());
                Run::new(cx, meter, copy).phases(all, phases, on_skipped);
            }
        }
    }

    /// Before a change of state: applies `discard_events` to whatever the old state keeps from
    /// running, since events may have arrived after its last turn.
    ///
    /// The readers in ticks are left alone unless a state of the simulation `is_simulated`, since
    /// when a transient one changes depends on the frame rate. Those in frames are left alone by a
    /// replay, since they may hold events from after the change.
    pub(crate) fn discard_skipped_events(&mut self, world: &mut World, is_simulated: bool) {
        self.visit(&mut |item| {
            let applies = match item.node.phase().filter(|_| !item.inboxes.is_empty()) {
                None | Some(Phase::Transition) => false,
                Some(phase) if phase.is_tick() => is_simulated,
                Some(_) => world.tick_mode() == TickMode::Live,
            };
            if applies && !item.conditions.iter().all(|it| (it.test)(world).unwrap_or(false)) {
                item.discard_events(world);
            }
        });
    }

    /// What each system has cost since the last call, in running order.
    pub(crate) fn take_timings(&mut self) -> Vec<Timing> {
        let systems = self.nodes().into_iter().filter(|node| node.is_system());
        systems.filter_map(|system| self.timings.as_mut()?.take(system)).collect()
    }

    /// Every system and group, in running order.
    pub(crate) fn nodes(&mut self) -> Vec<NodeRef> {
        let mut nodes = Vec::new();
        self.visit(&mut |item| nodes.push(item.node));
        nodes
    }

    /// The first system or group that would be skipped for lack of a singleton.
    pub(crate) fn first_skipped(&mut self, world: &mut World) -> Option<Skipped> {
        let mut first = None;
        self.visit(&mut |item| {
            let mut needs =
                item.conditions.iter().try_for_each(|condition| (condition.check_needs)(world));
            if let Work::System(system, _) = &mut item.work {
                needs = needs.and_then(|()| system.check_needs(world));
            }
            first = first.or(needs.err().map(|missing| (item.node, missing)));
        });
        first
    }

    fn visit(&mut self, visit: &mut dyn FnMut(&mut Runnable)) {
        self.phases.iter_mut().for_each(|phase| phase.visit(visit));
    }
}
