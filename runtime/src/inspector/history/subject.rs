//! What can be followed over time, and the observer that notes each change to it.

use std::sync::Arc;

use glam::Vec3;

use crate::diagnose::inspect::Place;
use crate::ecs::{ComponentId, Entity, Value, World};
use crate::inspector::map::position;
use crate::inspector::target::{describer, has_history};
use crate::schedule::{Observer, Writer};

#[derive(Clone, PartialEq, Eq)]
pub(super) enum Subject {
    /// The part at this path.
    Field(Place, String),
    /// Which of the simulation's components an entity has.
    Components(Entity),
    Position(Entity),
}

#[derive(PartialEq)]
pub(super) enum Reading {
    Field(Value),
    Components(Vec<ComponentId>),
    Position(Vec3),
}

/// `None` while the subject does not exist. It is shared with the thread that builds an answer.
pub(super) type State = Option<Arc<Reading>>;

impl Subject {
    pub(super) fn read(&self, world: &World) -> Option<Reading> {
        match *self {
            Self::Field(place, ref path) => {
                let describe = describer(place, world)?;
                let part = Value::excerpt(path, &(0..0), &describe)?;
                // An excerpt leaves out items, and with them their changes.
                let is_whole = !matches!(part, Value::Excerpt(_)) && part.parts().next().is_none();
                Some(Reading::Field(if is_whole { part } else { describe().get(path)?.clone() }))
            }
            Self::Components(entity) => {
                let storage = world.storage();
                storage.locate_any(entity)?;
                let all = storage.components_of(entity).map(|(id, ..)| id);
                let recorded = all.filter(|&id| has_history(world, &storage.types[id].data, None));
                Some(Reading::Components(recorded.collect()))
            }
            Self::Position(entity) => {
                position(world, entity).filter(|it| it.is_finite()).map(Reading::Position)
            }
        }
    }
}

#[derive(Clone)]
pub(super) struct Change {
    pub(super) tick: u64,
    pub(super) writer: Writer,
    pub(super) after: State,
}

/// Follows one subject through one tick.
pub(super) struct Watcher {
    pub(super) subject: Subject,
    pub(super) last: State,
    pub(super) found: Vec<Change>,
}

impl Observer for Watcher {
    fn after(&mut self, writer: Writer, world: &World) {
        let now = self.subject.read(world);
        if now.as_ref() != self.last.as_deref() {
            self.last = now.map(Arc::new);
            self.found.push(Change { tick: writer.tick(world), writer, after: self.last.clone() });
        }
    }
}
