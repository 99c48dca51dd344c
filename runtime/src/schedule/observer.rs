//! Lets a tool look at the world after each system, and after each system's commands.

use std::any::Any;
use std::fmt;
use std::time::Duration;

use super::timing::{Meter, Timings};
use crate::ecs::{RunContext, World};
use crate::order::NodeRef;

/// What has just had the chance to change the world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Writer {
    /// A system's name, or one of the names in brackets below.
    pub(crate) name: &'static str,
    /// Whether it was that system's commands that were applied.
    pub(crate) by_command: bool,
}

impl Writer {
    /// Whatever happens between two ticks: the host's code and the frame phases.
    pub(crate) const HOST: Self = Self::direct("(host)");
    /// The start of a tick, which advances the clock and takes the input.
    pub(crate) const TICK: Self = Self::direct("(tick)");
    /// A change of state, which also despawns what ends with the old state.
    pub(crate) const STATE_CHANGE: Self = Self::direct("(state change)");

    const fn direct(name: &'static str) -> Self {
        Self { name, by_command: false }
    }

    /// The tick that its changes belong to.
    pub(crate) fn tick(self, world: &World) -> u64 {
        world.time().tick() + u64::from(self == Self::HOST)
    }
}

impl fmt::Display for Writer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&describe_writer(self.name, self.by_command))
    }
}

/// A writer as messages name it.
pub(crate) fn describe_writer(name: &str, by_command: bool) -> String {
    if by_command { format!("a command of `{name}`") } else { format!("`{name}`") }
}

/// Looks at the world whenever a [`Writer`] has had its turn. `App::observed` installs one.
pub(crate) trait Observer: Any + Send {
    fn after(&mut self, writer: Writer, world: &World);
}

/// The [`Meter`] of an executor that has an observer.
pub(super) struct Observing<'a> {
    observer: &'a mut dyn Observer,
    timings: Option<&'a mut Timings>,
    /// Each system whose commands are waiting, and the length of the queue once it had run.
    issuers: Vec<(NodeRef, usize)>,
}

impl<'a> Observing<'a> {
    pub(super) fn new(observer: &'a mut dyn Observer, timings: Option<&'a mut Timings>) -> Self {
        Self { observer, timings, issuers: Vec::new() }
    }
}

impl Meter for Observing<'_> {
    type Start = Option<Duration>;
    const ALLOWS_WAVES: bool = false;

    fn start(&mut self) -> Self::Start {
        self.timings.as_mut().map(|timings| timings.start())
    }

    fn stop(&mut self, system: NodeRef, start: Self::Start) {
        if let Some((timings, start)) = self.timings.as_mut().zip(start) {
            timings.stop(system, start);
        }
    }

    fn after_system(&mut self, system: NodeRef, cx: &RunContext<'_>) {
        if cx.queue.len() > self.issuers.last().map_or(0, |&(_, len)| len) {
            self.issuers.push((system, cx.queue.len()));
        }
        self.observer.after(Writer::direct(system.name()), cx.world);
    }

    /// Applies one system's commands at a time, in the same order as without an observer.
    fn apply_commands(&mut self, cx: &mut RunContext<'_>) {
        let all = cx.queue.len();
        for (system, len) in self.issuers.drain(..) {
            cx.apply_commands_except_last(all - len);
            self.observer.after(Writer { name: system.name(), by_command: true }, cx.world);
        }
    }
}
