//! How a system asks for a save or a load, and hears what came of it.

use std::path::PathBuf;

use super::SaveError;
use crate::data::{
    AsEvent, AsSingleton, Data, Declaration, Descriptor, Event, Singleton, StateVTable,
};
use crate::world::{FrameEvent, SlotId, World};

/// The singleton through which a system asks for a save or a load.
///
/// Requests are carried out in order at the end of the frame; or of the tick, if [`step`](crate::App::step)
/// runs it outside any frame; or of Startup or Shutdown. Each then sends a [`SaveOutcome`]. What a
/// [replayed](crate::EcsTime::is_replay) tick asks for is ignored.
///
/// ```
/// # use tickwork::prelude::*;
/// use tickwork::{SaveOutcome, Saves};
///
/// #[system(group = FixedStep, every = 3600)]
/// fn autosave(saves: &mut Saves) {
///     saves.save_to("auto.sav");
/// }
///
/// #[system]
/// fn warn(outcomes: &mut EventReader<SaveOutcome>) {
///     for outcome in outcomes.read() {
///         if let SaveOutcome::NotSaved(_, error) = outcome {
///             eprintln!("{error}");
///         }
///     }
/// }
/// ```
#[derive(Debug, Default)]
pub struct Saves {
    pub(crate) requests: Vec<Request>,
    replaying: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Request {
    Save(PathBuf),
    Load(PathBuf),
}

impl Saves {
    /// Asks for [`App::save_to`](crate::App::save_to).
    pub fn save_to(&mut self, path: impl Into<PathBuf>) {
        self.ask(Request::Save(path.into()));
    }

    /// Asks for [`App::load_from`](crate::App::load_from).
    pub fn load_from(&mut self, path: impl Into<PathBuf>) {
        self.ask(Request::Load(path.into()));
    }

    /// The same request twice in a row, as from each row of a system, is carried out once.
    fn ask(&mut self, request: Request) {
        if !self.replaying && self.requests.last() != Some(&request) {
            self.requests.push(request);
        }
    }

    fn on_frame_event(world: &mut World, slot: SlotId, _: FrameEvent) {
        world.slot_mut::<Self>(slot).replaying = world.subscribers.replaying;
    }
}

impl Singleton for Saves {}

impl Data for Saves {
    type DeclaredAs = AsSingleton;
    const DESCRIPTOR: Descriptor<Self> =
        Descriptor::singleton(Declaration::built_in("Saves"), StateVTable::NOTHING)
            .shared()
            .transient(true)
            .default(Some(Self::default))
            .on_frame_event(Self::on_frame_event);
}

/// The event that answers each request to [`Saves`], with its path.
///
/// It depends on the disk, so it is transient: read it in a frame phase, or with
/// [`World::events`]. A failure that has no reader goes to the builder's `on_error`.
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
