//! How a system hears what came of a request to `Saves`.

use std::path::PathBuf;

use super::SaveError;
use crate::ecs::{AsEvent, Data, Declaration, Descriptor, Event, StateVTable};

/// The event that answers each request to [`Saves`](crate::Saves), with its path.
///
/// It depends on the disk, so it is transient: read it in a frame phase, or with
/// [`World::events`](crate::World::events). A failure that has no reader goes to the builder's `on_error`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SaveOutcome {
    /// The file is on the disk.
    Saved(PathBuf),
    /// The simulation is now the file's.
    Loaded(PathBuf),
    /// The save failed.
    NotSaved(PathBuf, SaveError),
    /// The load was refused, and the world is as it was.
    NotLoaded(PathBuf, SaveError),
}

impl Event for SaveOutcome {}

impl Data for SaveOutcome {
    type DeclaredAs = AsEvent;
    const DESCRIPTOR: Descriptor<Self> =
        Descriptor::event(Declaration::built_in("SaveOutcome"), StateVTable::NOTHING)
            .transient(true);
}
