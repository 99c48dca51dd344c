//! Follows one value through some ticks, and notes who changes it.

use std::fmt;

use crate::diagnose::inspect::{Change, Follower, Place};
use crate::ecs::codec::cut_off;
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
        self.first_field().unwrap_or_default().0
    }

    fn first_field(&self) -> Option<(String, [Option<String>; 2])> {
        self.before()?.first_difference(self.after()?)
    }
}

/// Of a large value it shows only the first field that changed.
impl fmt::Display for Write {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MAX_SHOWN: usize = 200;
        write!(f, "tick {}: {} ", self.tick(), self.origin.writer())?;
        match self.what.each_ref().map(|value| value.as_ref().map(|it| cut_off(it, MAX_SHOWN))) {
            [Some(before), Some(after)] => {
                let is_cut = before.len().max(after.len()) > MAX_SHOWN;
                let Some((path, leaves)) = self.first_field().filter(|_| is_cut) else {
                    return write!(f, "changed {before} to {after}");
                };
                let [before, after] =
                    leaves.map(|it| cut_off(&it.as_deref().unwrap_or("absent"), MAX_SHOWN));
                write!(f, "changed `{path}` from {before} to {after}")
            }
            [None, Some(after)] => write!(f, "added {after}"),
            [Some(before), None] => write!(f, "removed {before}"),
            [None, None] => Ok(()),
        }
    }
}

/// Follows a whole value, and keeps it as it was before and after each change.
pub(super) type WriteFinder = Follower<[Option<Value>; 2]>;

impl WriteFinder {
    pub(super) fn new(place: Place, world: &World) -> Self {
        Self::start(place, |values| values.map(|value| value.map(Value::expanded)), world)
    }
}
