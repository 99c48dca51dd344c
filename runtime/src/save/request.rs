//! How a system asks for a save or a load.

use std::path::PathBuf;

use super::queue::{Queue, Request};
use super::writes::Writes;
use crate::ecs::{
    AsSingleton, Data, Declaration, Descriptor, FrameEvent, Singleton, SlotId, StateVTable, World,
};

/// The singleton through which a system asks for a save or a load.
///
/// Requests are carried out in order at the end of the frame; or of the tick, if [`step`](crate::App::step)
/// runs it outside any frame; or of Startup or Shutdown. A save holds the state of that moment, and
/// is encoded and written on another thread. Each request sends a [`SaveOutcome`](crate::SaveOutcome) when it is over,
/// which for a save is usually some frames later. A load and the app's end wait for the saves before them.
///
/// Under netcode a save waits until its tick is confirmed, and holds the state after that tick. What
/// a wrong prediction has asked for is dropped, and a load is refused. A request that a
/// [replayed](crate::EcsTime::is_replay) tick repeats is carried out once.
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
    /// The requests since a tick last began or ended.
    pub(crate) requests: Vec<Request>,
    queue: Queue,
    pub(super) writes: Writes,
}

impl Saves {
    /// Asks for [`App::save_to`](crate::App::save_to), in the background.
    pub fn save_to(&mut self, path: impl Into<PathBuf>) {
        self.ask(Request::Save(path.into()));
    }

    /// Asks for [`App::load_from`](crate::App::load_from).
    pub fn load_from(&mut self, path: impl Into<PathBuf>) {
        self.ask(Request::Load(path.into()));
    }

    /// The same request twice in a row, as from each row of a system, is carried out once.
    fn ask(&mut self, request: Request) {
        if self.requests.last() != Some(&request) {
            self.requests.push(request);
        }
    }

    #[inline]
    pub(crate) fn has_requests(&self) -> bool {
        !(self.requests.is_empty() && self.queue.is_empty() && self.writes.is_empty())
    }

    /// The queue, with every request so far. No tick may be running.
    #[inline]
    pub(crate) fn queue(&mut self) -> &mut Queue {
        if !self.requests.is_empty() {
            self.requests.drain(..).for_each(|request| self.queue.add_from_outside_ticks(request));
        }
        &mut self.queue
    }

    fn on_frame_event(world: &mut World, slot: SlotId, event: FrameEvent) {
        let (tick, is_replay) = (world.time().tick(), world.time().is_replay());
        let (confirmed, is_silent) = (world.history.confirmed, world.is_silent());
        let saves = world.slot_mut::<Self>(slot);
        match event {
            FrameEvent::SilenceBegan => _ = saves.queue(),
            _ if is_silent => saves.requests.clear(),
            FrameEvent::TickBegan => saves.queue().begin_tick(tick, is_replay),
            FrameEvent::TickEnded => {
                saves.queue.confirmed = confirmed;
                if !saves.requests.is_empty() {
                    saves.requests.drain(..).for_each(|it| saves.queue.add_from_tick(it, tick));
                }
            }
            FrameEvent::TicksEnded => saves.queue.confirmed = confirmed,
            _ => {}
        }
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
