//! Decides when a request to `Saves` is carried out, and which state a save holds.
//!
//! Without netcode every request is ready as soon as the app asks, and a save holds the state of
//! that moment. Under netcode the latest ticks are predictions. So the app *captures* the state of
//! the tick that a save is for, and the request waits until that tick is confirmed. If the tick runs
//! again first, its own requests are dropped, since it makes them again if they still hold. A request
//! from outside the ticks is never made again, so it stays, and its state is captured anew.

use std::collections::VecDeque;
use std::mem;
use std::path::PathBuf;
use std::sync::Mutex;

use super::Capture;

/// How many of the ticks' latest requests are remembered, so that a replay does not repeat them.
const MOST_REMEMBERED: usize = 1024;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Request {
    Save(PathBuf),
    Load(PathBuf),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Origin {
    Tick(u64),
    /// A frame phase, Startup, Shutdown or the host.
    OutsideTicks,
}

/// A request that has not been carried out yet.
#[derive(Debug)]
pub(crate) struct Pending {
    pub(crate) request: Request,
    origin: Origin,
    /// The tick whose state a save is to hold. `None` until netcode makes that matter.
    state_tick: Option<u64>,
    /// The state after that tick. Without it, a save holds the present state. The `Mutex` only makes
    /// `Saves` `Sync`.
    state: Option<Mutex<Capture>>,
}

impl Pending {
    pub(super) fn take_state(&mut self) -> Option<Capture> {
        self.state.take().and_then(|state| state.into_inner().ok())
    }

    fn is_save(&self) -> bool {
        matches!(self.request, Request::Save(_))
    }

    fn is_asked_after(&self, tick: u64) -> bool {
        matches!(self.origin, Origin::Tick(asked_in) if asked_in > tick)
    }

    fn needs_capture(&self, now: u64) -> bool {
        self.is_save() && self.state.is_none() && self.state_tick.is_some_and(|tick| tick <= now)
    }
}

#[derive(Debug, Default)]
pub(crate) struct Queue {
    /// In the order in which they are to be carried out.
    pending: Vec<Pending>,
    /// The requests of ticks that have been carried out, each with its tick, oldest first.
    served: VecDeque<(u64, Request)>,
    /// What netcode has confirmed, as of the latest tick or frame. `None` if no netcode ran that.
    pub(crate) confirmed: Option<u64>,
}

impl Queue {
    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.pending.is_empty()
    }

    pub(super) fn add_from_outside_ticks(&mut self, request: Request) {
        let origin = Origin::OutsideTicks;
        self.pending.push(Pending { request, origin, state_tick: None, state: None });
    }

    /// Adds a request of the tick that has just ended, unless an earlier run of it has been served.
    pub(super) fn add_from_tick(&mut self, request: Request, tick: u64) {
        if !self.served.iter().any(|served| served.0 == tick && served.1 == request) {
            let (origin, state_tick) = (Origin::Tick(tick), self.confirmed.and(Some(tick)));
            self.pending.push(Pending { request, origin, state_tick, state: None });
        }
    }

    #[inline]
    pub(super) fn begin_tick(&mut self, tick: u64, is_replay: bool) {
        self.undo_after(tick - 1);
        if !is_replay {
            while self.served.pop_back_if(|(asked_in, _)| *asked_in >= tick).is_some() {}
        }
    }

    /// Drops the requests and the captured states of the ticks after `tick`.
    #[inline]
    fn undo_after(&mut self, tick: u64) {
        self.pending.retain_mut(|pending| {
            if pending.state_tick > Some(tick) {
                pending.state = None;
            }
            !pending.is_asked_after(tick)
        });
    }

    /// Makes each save that is for no tick yet a save of the present tick, if that is a prediction.
    pub(crate) fn assign_present_tick(&mut self, now: u64) {
        if self.confirmed.is_some_and(|confirmed| confirmed < now) {
            self.pending.iter_mut().for_each(|pending| _ = pending.state_tick.get_or_insert(now));
        }
    }

    /// Whether a save waits for the present state.
    pub(crate) fn needs_capture(&self, now: u64) -> bool {
        self.pending.iter().any(|pending| pending.needs_capture(now))
    }

    /// Gives the present state to the first save that waits for it. That moves behind the saves of
    /// earlier states, so that a file ends up with the latest.
    pub(crate) fn capture(&mut self, now: u64, state: Capture) {
        self.pending.sort_by_key(|pending| pending.needs_capture(now));
        if let Some(pending) = self.pending.iter_mut().find(|pending| pending.needs_capture(now)) {
            (pending.state_tick, pending.state) = (Some(now), Some(state.into()));
        }
    }

    /// Takes the requests that no rollback can affect any more.
    pub(crate) fn take_ready(&mut self, now: u64) -> Vec<Pending> {
        let Some(confirmed) = self.confirmed.map(|confirmed| confirmed.min(now)) else {
            // If netcode has stopped, its predictions stand as far as it has not undone them.
            self.undo_after(now);
            return self.take(|_| true);
        };
        self.take(|pending| {
            let is_predicted = pending.is_save() && pending.state_tick > Some(confirmed);
            !is_predicted && !pending.is_asked_after(confirmed)
        })
    }

    /// Takes every request as the app ends, except those of ticks that were never confirmed.
    pub(crate) fn take_last(&mut self, now: u64) -> Vec<Pending> {
        self.drop_unconfirmed(now);
        self.take_ready(now)
    }

    /// Takes the saves that must be written before a load replaces the simulation. If netcode makes
    /// that load, a save of a predicted state waits for a confirmed one instead.
    pub(crate) fn take_before_load(&mut self, now: u64, is_by_netcode: bool) -> Vec<Pending> {
        self.assign_present_tick(now);
        let last_saved = self.confirmed.filter(|_| is_by_netcode).unwrap_or(u64::MAX);
        self.drop_unconfirmed(now);
        let saves = self.take(|it| it.is_save() && it.state_tick <= Some(last_saved));
        self.served.clear();
        for pending in mem::take(&mut self.pending) {
            self.add_from_outside_ticks(pending.request);
        }
        saves
    }

    /// Drops the requests of the ticks that are not confirmed, and stops waiting for netcode.
    fn drop_unconfirmed(&mut self, now: u64) {
        self.undo_after(now);
        if let Some(confirmed) = self.confirmed.take() {
            self.pending.retain(|pending| !pending.is_asked_after(confirmed));
        }
    }

    fn take(&mut self, is_taken: impl Fn(&Pending) -> bool) -> Vec<Pending> {
        let mut taken: Vec<_> = self.pending.extract_if(.., |pending| is_taken(pending)).collect();
        for pending in &taken {
            if let Origin::Tick(tick) = pending.origin {
                // A replay can add a request to a tick before the latest that was served.
                let at = self.served.partition_point(|(asked_in, _)| *asked_in <= tick);
                self.served.insert(at, (tick, pending.request.clone()));
            }
        }
        self.served.drain(..self.served.len().saturating_sub(MOST_REMEMBERED));
        // The ticks and phases of one frame may all have asked for the same thing.
        taken.dedup_by(|a, b| a.request == b.request && a.state.is_none() && b.state.is_none());
        taken
    }
}
