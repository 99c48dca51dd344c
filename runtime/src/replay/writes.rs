//! Follows one value through some ticks, and notes who changes it.

use std::fmt;

use crate::diagnose::inspect::{Change, Follower, Place};
use crate::ecs::{Value, World};

/// One change to one whole value, from [`Replay::writes`](super::Replay::writes).
pub type Write = Change<[Option<Value>; 2]>;

impl Write {
    /// The value before; `None` if this change added it.
    pub fn before(&self) -> Option<&Value> {
        self.what[0].as_ref()
    }

    /// The value after; `None` if this change removed it, or despawned its entity.
    pub fn after(&self) -> Option<&Value> {
        self.what[1].as_ref()
    }

    /// The path of the first field that changed, such as `position.x`. It is empty if the value has
    /// no fields, or was added or removed.
    pub fn field(&self) -> String {
        let both = self.before().zip(self.after());
        both.and_then(|(before, after)| before.first_difference(after)).unwrap_or_default().0
    }
}

impl fmt::Display for Write {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "tick {}: {} ", self.tick(), self.origin.writer())?;
        match (self.before(), self.after()) {
            (Some(before), Some(after)) => write!(f, "changed {before} to {after}"),
            (None, Some(after)) => write!(f, "added {after}"),
            (Some(before), None) => write!(f, "removed {before}"),
            (None, None) => Ok(()),
        }
    }
}

/// Follows a whole value, and keeps it as it was before and after each change.
pub(super) type WriteFinder = Follower<[Option<Value>; 2]>;

impl WriteFinder {
    pub(super) fn new(place: Place, world: &World) -> Self {
        Self::start(place, None, |values| values.map(Option::<&Value>::cloned), world)
    }
}
