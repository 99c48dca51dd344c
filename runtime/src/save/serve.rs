//! Carries out what systems ask of [`Saves`].
//!
//! This is no tool, since every app would then have one to call. The app's loop calls
//! [`App::serve_saves`] directly, which costs a game that never saves one look for the singleton.

use std::any::TypeId;

use super::queue::{Pending, Queue, Request};
use super::{SaveError, SaveMode, SaveOutcome, Saves};
use crate::app::{App, Lifecycle};

impl App {
    /// Says whether the app plays or replays from now on. The requests made so far are served first.
    pub(crate) fn set_save_mode(&mut self, mode: SaveMode) {
        self.serve_saves();
        self.world_and_catalog().1.mode = mode;
    }

    /// Carries out the requests to [`Saves`] that are ready. It is called after each tick, frame,
    /// Startup and Shutdown. Within a frame, requests wait for its end.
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
        if self.lifecycle == Lifecycle::Over {
            let last = self.save_queue().take_last(now);
            return self.serve(last);
        }
        if self.lifecycle != Lifecycle::InFrame {
            self.save_queue().assign_present_tick(now);
        }
        if self.save_queue().needs_capture(now) {
            let state = super::write_unchecked(&self.world, self.catalog());
            self.save_queue().capture(now, &state);
        }
        if self.lifecycle != Lifecycle::InFrame {
            let ready = self.save_queue().take_ready(now);
            self.serve(ready);
        }
    }

    /// Writes the saves that were asked of the simulation which a load is about to replace.
    pub(super) fn serve_before_load(&mut self) {
        if !self.world.is_silent() && self.world.get_singleton::<Saves>().is_some() {
            let (now, is_by_netcode) =
                (self.world.time().tick(), self.world.history.confirmed.is_some());
            let saves = self.save_queue().take_before_load(now, is_by_netcode);
            self.serve(saves);
        }
    }

    /// The queue, which knows the latest call of `set_confirmed_tick`.
    fn save_queue(&mut self) -> &mut Queue {
        let confirmed = self.world.history.confirmed;
        let queue = self.world.singleton_mut::<Saves>().queue();
        queue.confirmed = confirmed.or(queue.confirmed);
        queue
    }

    fn serve(&mut self, requests: Vec<Pending>) {
        if self.catalog().mode != SaveMode::Play {
            return;
        }
        // A failure that no system will read goes to `on_error`. After Shutdown none runs again.
        let is_unheard = self.lifecycle == Lifecycle::Over
            || self.world.subscribers.readers(TypeId::of::<SaveOutcome>()).is_empty();
        let mut unheard = Vec::new();
        for pending in requests {
            let outcome = self.carry_out(pending);
            if let SaveOutcome::NotSaved(_, error) | SaveOutcome::NotLoaded(_, error) = &outcome
                && is_unheard
            {
                unheard.push(error.to_string());
            }
            self.world.send(outcome);
        }
        // `on_error` may panic, which must not cost the later requests their files.
        for message in unheard {
            self.report("Saves", message);
        }
    }

    fn carry_out(&mut self, Pending { request, state, .. }: Pending) -> SaveOutcome {
        match request {
            Request::Save(path) => {
                let bytes = state
                    .unwrap_or_else(|| super::write_unchecked(&self.world, self.catalog()))
                    .and_then(|bytes| super::read_back(bytes, &self.world, self.catalog()));
                match bytes.and_then(|bytes| self.write_file(&path, &bytes)) {
                    Ok(()) => SaveOutcome::Saved(path),
                    Err(error) => SaveOutcome::NotSaved(path, error),
                }
            }
            Request::Load(path)
                if self.lifecycle != Lifecycle::Over && self.save_queue().confirmed.is_some() =>
            {
                SaveOutcome::NotLoaded(path, SaveError::InSession)
            }
            Request::Load(path) => match self.load_from(&path) {
                Ok(()) => SaveOutcome::Loaded(path),
                Err(error) => SaveOutcome::NotLoaded(path, error),
            },
        }
    }
}
