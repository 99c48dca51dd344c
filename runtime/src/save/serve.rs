//! Carries out what systems ask of [`Saves`].
//!
//! This is no tool, since every app would then have one to call. The app's loop calls
//! [`App::serve_saves`] directly, which costs a game that never saves one look for the singleton.

use std::any::TypeId;
use std::mem;
use std::path::Path;

use super::queue::{Pending, Queue, Request};
use super::writes::Writes;
use super::{Capture, SaveError, SaveMode, SaveOutcome, Saves};
use crate::app::{App, Lifecycle};

impl App {
    /// Waits until the saves that [`Saves`] is writing are on the disk, and sends their outcomes.
    ///
    /// A load and the app's end do that by themselves. Call it before you read such a file by other
    /// means, or end the process without dropping the app. It does not wait for a request that is not
    /// due yet, such as one of the open frame, or of a tick that is not confirmed.
    pub fn wait_for_saves(&mut self) {
        self.serve_saves();
        self.block_on_writes();
        self.serve_saves();
    }

    pub(super) fn block_on_writes(&self) {
        if let Some(saves) = self.world.get_singleton::<Saves>() {
            saves.writes.block();
        }
    }

    /// Says whether the app plays or replays from now on. The requests made so far are served first.
    pub(crate) fn set_save_mode(&mut self, mode: SaveMode) {
        self.serve_saves();
        self.world_and_catalog().1.mode = mode;
    }

    /// Carries out the requests to [`Saves`] that are ready, and sends the outcomes of those that are
    /// over. It is called after each tick, frame, Startup and Shutdown.
    /// Within a frame, requests wait for its end.
    #[inline]
    pub(crate) fn serve_saves(&mut self) {
        // Under netcode this creates `Saves`, which must follow what is confirmed from now on.
        let saves = match self.world.history.confirmed {
            Some(_) => Some(&*self.world.singleton_mut()),
            None => self.world.get_singleton(),
        };
        if saves.is_some_and(Saves::has_requests) {
            self.serve_ready();
        }
    }

    #[cold]
    fn serve_ready(&mut self) {
        let now = self.world.time().tick();
        match self.lifecycle {
            Lifecycle::InFrame => return self.capture_for_requests(now),
            Lifecycle::Over => {
                let last = self.save_queue().take_last(now);
                self.serve(last);
                self.block_on_writes();
            }
            Lifecycle::Starting | Lifecycle::Running => {
                self.save_queue().assign_present_tick(now);
                self.capture_for_requests(now);
                let ready = self.save_queue().take_ready(now);
                self.serve(ready);
            }
        }
        self.send_outcomes();
        // This comes last, since `on_error` may panic, which must not cost a request its file.
        for message in mem::take(&mut self.writes().unreported) {
            self.report("Saves", message);
        }
    }

    /// Gives the present state to the saves of this tick that must wait for its confirmation.
    fn capture_for_requests(&mut self, now: u64) {
        while self.save_queue().needs_capture(now) {
            let state = self.capture();
            self.save_queue().capture(now, state);
        }
    }

    fn capture(&self) -> Capture {
        Capture::new(&self.world, self.catalog())
    }

    /// Writes the saves that were asked of the simulation which a load is about to replace.
    pub(super) fn serve_before_load(&mut self) {
        if !self.world.is_silent() && self.world.get_singleton::<Saves>().is_some() {
            let (now, is_by_netcode) =
                (self.world.time().tick(), self.world.history.confirmed.is_some());
            let saves = self.save_queue().take_before_load(now, is_by_netcode);
            self.serve(saves);
            self.block_on_writes();
            self.send_outcomes();
        }
    }

    /// The queue, which knows the latest call of `set_confirmed_tick`.
    fn save_queue(&mut self) -> &mut Queue {
        let confirmed = self.world.history.confirmed;
        let queue = self.world.singleton_mut::<Saves>().queue();
        queue.confirmed = confirmed.or(queue.confirmed);
        queue
    }

    fn writes(&mut self) -> &mut Writes {
        &mut self.world.singleton_mut::<Saves>().writes
    }

    fn serve(&mut self, requests: Vec<Pending>) {
        if self.catalog().mode != SaveMode::Play {
            return;
        }
        for mut pending in requests {
            let state = pending.take_state();
            match pending.request {
                Request::Save(path) => {
                    let state = state.unwrap_or_else(|| self.capture());
                    let refused = self.catalog().refused.clone();
                    self.writes().begin(path, state, refused);
                }
                Request::Load(path) => {
                    let outcome = match self.load_on_request(&path) {
                        Ok(()) => SaveOutcome::Loaded(path),
                        Err(error) => SaveOutcome::NotLoaded(path, error),
                    };
                    self.writes().add(outcome);
                }
            }
        }
    }

    fn load_on_request(&mut self, path: &Path) -> Result<(), SaveError> {
        if self.lifecycle != Lifecycle::Over && self.save_queue().confirmed.is_some() {
            return Err(SaveError::InSession);
        }
        self.load_from(path)
    }

    fn send_outcomes(&mut self) {
        // A failure that no system will read goes to `on_error`. After Shutdown none runs again.
        let is_unheard = self.lifecycle == Lifecycle::Over
            || self.world.subscribers.readers(TypeId::of::<SaveOutcome>()).is_empty();
        while let Some(outcome) = self.writes().take_outcome() {
            if let SaveOutcome::NotSaved(_, error) | SaveOutcome::NotLoaded(_, error) = &outcome
                && is_unheard
            {
                self.writes().unreported.push(error.to_string());
            }
            self.world.send(outcome);
        }
    }
}
