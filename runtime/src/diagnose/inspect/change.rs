//! A change to the simulation: when it happened, who made it, and what it was.

use std::ops::Deref;

use super::place::Place;
use crate::ecs::{Difference, Value, World};
use crate::schedule::{Observer, Writer, describe_writer};

/// A tick and a [`Writer`] in it. It owns the name, which may have come from another process.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Origin {
    pub(crate) tick: u64,
    pub(crate) system: String,
    pub(crate) by_command: bool,
}

impl Origin {
    pub(crate) fn new(tick: u64, system: &str, by_command: bool) -> Self {
        Self { tick, system: system.to_owned(), by_command }
    }

    /// The writer, as messages name it.
    pub(crate) fn writer(&self) -> String {
        describe_writer(&self.system, self.by_command)
    }
}

/// One change that a system made in a tick. `T` says what changed.
///
/// A `Change<Difference>` is a change to one field. It dereferences to the [`Difference`], which names
/// the type, the entity and the field.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change<T> {
    pub(crate) origin: Origin,
    pub(crate) what: T,
}

impl<T> Change<T> {
    /// The tick in which it happened. A change between two ticks belongs to the later one.
    pub fn tick(&self) -> u64 {
        self.origin.tick
    }

    /// The system that made it, directly or through a command. Otherwise it is `(host)` for a change
    /// between ticks, `(tick)` for the clock and the input, or `(state change)`.
    pub fn system(&self) -> &str {
        &self.origin.system
    }

    /// Whether the system made it through a command.
    pub fn is_by_command(&self) -> bool {
        self.origin.by_command
    }
}

impl Deref for Change<Difference> {
    type Target = Difference;

    fn deref(&self) -> &Difference {
        &self.what
    }
}

/// Follows one value through some ticks, and lists each change to it, even one that no [`Value`] shows.
pub(crate) struct Follower<T> {
    place: Place,
    last: Option<(Value, u64)>,
    /// Makes what is kept of a change, from the value before it and the value after it. Those
    /// have to be [expanded](Value::expanded).
    keep: fn([Option<&Value>; 2]) -> T,
    pub(crate) found: Vec<Change<T>>,
}

impl<T> Follower<T> {
    /// Starts from the world as it is.
    pub(crate) fn start(place: Place, keep: fn([Option<&Value>; 2]) -> T, world: &World) -> Self {
        let mut follower = Self { place, last: None, keep, found: Vec::new() };
        follower.last = follower.read(world);
        follower
    }

    /// The value as it was last seen; `None` if it was not there.
    fn value(&self) -> Option<&Value> {
        self.last.as_ref().map(|(value, _)| value)
    }

    fn read(&self, world: &World) -> Option<(Value, u64)> {
        Value::lazily(|| self.place.read(world))
    }
}

impl<T: Send + 'static> Observer for Follower<T> {
    fn after(&mut self, writer: Writer, world: &World) {
        let now = self.read(world);
        if now != self.last {
            let origin = Origin::new(writer.tick(world), writer.name, writer.by_command);
            let what = (self.keep)([self.value(), now.as_ref().map(|(value, _)| value)]);
            self.found.push(Change { origin, what });
            self.last = now;
        }
    }
}
