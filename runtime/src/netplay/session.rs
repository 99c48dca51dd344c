//! A frame of a networked game.

use std::fmt;
use std::net::SocketAddr;
use std::time::Duration;

use super::socket::SocketMatch;
use super::timeline::time;
use super::{Address, SessionError, SessionEvent};
use crate::app::App;
use crate::input::Action;
use crate::time::{Delta, Frame};
use crate::world::Checksums;

/// How much slower a machine runs for each tick that it is ahead. GGRS's estimate of the lead lags
/// by about half a second, so a stronger correction would overshoot.
const SLOWDOWN_PER_TICK: f64 = 0.02;
const MAX_SLOWDOWN_TICKS: i32 = 5;

/// One machine's part in a match, whose players act through [`Input<A>`](crate::Input).
///
/// Call its [`tick_fixed`](Self::tick_fixed) in place of the app's; see the [module](super).
pub struct Session<A: Action, Addr: Address = SocketAddr> {
    game: SocketMatch<A, Addr>,
    events: Vec<SessionEvent>,
    end: Option<SessionError>,
}

impl<A: Action, Addr: Address> Session<A, Addr> {
    pub(super) fn new(game: SocketMatch<A, Addr>, app: &mut App) -> Self {
        app.forget_future();
        app.world_mut().take_local_order();
        Self { game, events: Vec::new(), end: None }
    }

    /// Runs one frame, as [`App::tick_fixed`] does, and exchanges input with the other machines.
    ///
    /// The frame phases always run. Ticks wait until the session has
    /// [started](SessionEvent::Started), and whenever remote input is too late to guess at.
    /// [`Frame::ticks`] counts replays too.
    ///
    /// # Errors
    /// Once the session has ended, on this call and every later one. The frame has still run. The
    /// app can go on alone, or in a new session.
    pub fn tick_fixed(
        &mut self,
        app: &mut App,
        delta: impl Into<Delta>,
    ) -> Result<Frame, SessionError> {
        let delta = delta.into().finite_or_zero();
        self.events.clear();
        let lead = self.game.engine.lead().clamp(0, MAX_SLOWDOWN_TICKS);
        time(app).throttle(1.0 - SLOWDOWN_PER_TICK * f64::from(lead));
        let due = app.begin_frame(delta);
        match self.end {
            None => self.end = self.play(app, delta.into(), due).err(),
            Some(SessionError::Refused { .. }) => self.game.keep_answering(delta.into()),
            // Silence is how they learn of any other end.
            Some(_) => {}
        }
        let frame = app.end_frame();
        self.end.clone().map_or(Ok(frame), Err)
    }

    /// What happened in the latest frame, in order.
    pub fn events(&self) -> &[SessionEvent] {
        &self.events
    }

    /// The latest tick that no rollback can change. Wait for it before you declare a winner.
    pub fn confirmed_tick(&self) -> u64 {
        self.game.timeline.confirmed()
    }

    /// The checksums after a confirmed tick, to [compare](Checksums::compare) with a peer's.
    ///
    /// Peers check every tenth tick of the session, and at least the last eight of those are kept.
    /// It is `None` for a tick that is not confirmed, or no longer kept.
    pub fn checksums(&self, tick: u64) -> Option<Checksums> {
        self.game.timeline.checksums(tick)
    }

    /// The time to a remote player and back, once the session is a second old.
    pub fn round_trip(&self, player: u8) -> Option<Duration> {
        self.game.engine.round_trip(player.into())
    }

    fn play(&mut self, app: &mut App, delta: Duration, due: u32) -> Result<(), SessionError> {
        if let Some(name) = app.world_mut().take_local_order() {
            return Err(SessionError::LocalOrder { name });
        }
        self.game.play(app, delta, due, &mut self.events)
    }
}

impl<A: Action, Addr: Address> fmt::Debug for Session<A, Addr> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session")
            .field("confirmed_tick", &self.confirmed_tick())
            .field("end", &self.end)
            .finish_non_exhaustive()
    }
}
