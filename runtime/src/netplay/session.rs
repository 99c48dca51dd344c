//! A frame of a networked game: GGRS says what to save, load and run, and the app does it.

use std::fmt;
use std::net::SocketAddr;
use std::time::Duration;

use ggrs::{GgrsEvent, GgrsRequest, P2PSession, SessionState};

use super::peers::Peers;
use super::timeline::{Timeline, input, time};
use super::wire::{FIRST_FRAME, FrameInput, GgrsConfig, Latency};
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
    ggrs: P2PSession<GgrsConfig<A, Addr>>,
    peers: Peers,
    timeline: Timeline<A>,
    latency: Latency,
    started: bool,
    events: Vec<SessionEvent>,
    end: Option<SessionError>,
}

impl<A: Action, Addr: Address> Session<A, Addr> {
    pub(super) fn new(
        ggrs: P2PSession<GgrsConfig<A, Addr>>,
        peers: Peers,
        timeline: Timeline<A>,
        latency: Latency,
    ) -> Self {
        Self { ggrs, peers, timeline, latency, started: false, events: Vec::new(), end: None }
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
        let delta = delta.into();
        self.events.clear();
        let lead = self.ggrs.frames_ahead().clamp(0, MAX_SLOWDOWN_TICKS);
        time(app).throttle(1.0 - SLOWDOWN_PER_TICK * f64::from(lead));
        let due = app.begin_frame(delta);
        match self.end {
            None => self.end = self.play(app, delta.into(), due).err(),
            // The others may still need our handshake, to see the difference for themselves.
            Some(SessionError::Refused { .. }) => self.ggrs.poll_remote_clients(),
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
        self.timeline.confirmed()
    }

    /// The checksums after a confirmed tick, to [compare](Checksums::compare) with a peer's.
    ///
    /// Peers check every tenth tick of the session, and at least the last eight of those are kept.
    /// It is `None` for a tick that is not confirmed, or no longer kept.
    pub fn checksums(&self, tick: u64) -> Option<Checksums> {
        self.timeline.checksums(tick)
    }

    /// The time to a remote player and back, once the session is a second old.
    pub fn round_trip(&self, player: u8) -> Option<Duration> {
        let stats = self.ggrs.network_stats(player.into()).ok()?;
        stats.ping.try_into().ok().map(Duration::from_millis)
    }

    fn play(&mut self, app: &mut App, delta: Duration, due: u32) -> Result<(), SessionError> {
        let (expected, found) = (self.tick_at(self.ggrs.current_frame()), time(app).tick());
        if found != expected {
            return Err(SessionError::OutOfStep { expected, found });
        }
        self.peers.advance_timers(delta);
        self.ggrs.poll_remote_clients();
        if self.ggrs.current_state() == SessionState::Running {
            if self.ggrs.current_frame() == 0 {
                self.send_handshakes(app)?;
            }
            for _ in 0..due {
                if self.must_wait() || time(app).is_paused() {
                    break;
                }
                self.advance(app)?;
            }
        }
        if !self.started {
            // As in a pause, the first tick gets only what is still held.
            self.peers.local().for_each(|player| {
                input::<A>(app).player_mut(player).take_pending();
            });
        }
        self.collect_events();
        self.peers.check_timeouts().or_else(|gone| self.discard_predictions(app).and(Err(gone)))
    }

    /// Runs the GGRS frames before the first tick, which carry each local player's handshake.
    fn send_handshakes(&mut self, app: &mut App) -> Result<(), SessionError> {
        self.advance(app)?;
        // The input delay is set only after frame 0. If the first input sent is for a later frame,
        // GGRS can decode no other until that one is acknowledged, and the loss of one packet can
        // leave both sides waiting.
        for player in self.peers.local() {
            let delay = self.latency.input_delay as usize;
            self.ggrs.set_input_delay(player.into(), delay).expect("the player is local");
        }
        (1..FIRST_FRAME).try_for_each(|_| self.advance(app))
    }

    /// Whether a handshake is missing, or the next tick would exceed `max_prediction`.
    fn must_wait(&self) -> bool {
        let needed = self.ggrs.current_frame().saturating_sub_unsigned(self.latency.max_prediction);
        self.ggrs.confirmed_frame() < needed.max(FIRST_FRAME - 1)
    }

    /// Runs one new GGRS frame. If a prediction has proved wrong, GGRS first asks for a load of the
    /// last correct state, and for each frame since then to be run and saved again.
    fn advance(&mut self, app: &mut App) -> Result<(), SessionError> {
        let present = self.ggrs.current_frame();
        self.add_local_inputs(app, present);
        let requests = self.ggrs.advance_frame().expect("it is running, and has its input");
        debug_assert_eq!(self.ggrs.current_frame(), present + 1, "a stall would lose that input");

        let mut at = present;
        for request in requests {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => {
                    cell.save(frame, None, self.save(app, frame)?.map(u128::from));
                }
                GgrsRequest::LoadGameState { frame, .. } => {
                    at = frame;
                    if frame >= FIRST_FRAME {
                        self.timeline.load(app, self.tick_at(frame))?;
                        let ticks = present.abs_diff(frame);
                        self.events.push(SessionEvent::RolledBack { ticks });
                    }
                }
                GgrsRequest::AdvanceFrame { inputs } => {
                    let inputs = inputs.iter().map(|(input, _)| input);
                    if at < FIRST_FRAME {
                        self.peers.record_handshakes(inputs.map(FrameInput::handshake));
                    } else {
                        Timeline::step(app, inputs.map(FrameInput::input), at < present);
                    }
                    at += 1;
                }
            }
        }
        self.timeline.confirm(self.tick_at(self.ggrs.confirmed_frame() + 1));
        Ok(())
    }

    fn add_local_inputs(&mut self, app: &mut App, frame: ggrs::Frame) {
        for player in self.peers.local() {
            let given = match frame {
                0 => FrameInput::Handshake(self.peers.handshake_of(player)),
                FIRST_FRAME.. => FrameInput::Input(input(app).player_mut(player).take_pending()),
                _ => FrameInput::Empty,
            };
            self.ggrs.add_local_input(player.into(), given).expect("the player is local");
        }
    }

    fn save(&mut self, app: &mut App, frame: ggrs::Frame) -> Result<Option<u64>, SessionError> {
        if frame < FIRST_FRAME {
            // GGRS goes on to its next check only when it has had a checksum for the last.
            return Ok(Some(0));
        }
        if !self.started {
            self.peers.check_handshakes()?;
            self.started = true;
            self.events.push(SessionEvent::Started);
        }
        Ok(self.timeline.save(app)?)
    }

    /// Turns what GGRS says of machines into events about their players.
    fn collect_events(&mut self) {
        for event in self.ggrs.events().collect::<Vec<_>>() {
            match event {
                GgrsEvent::Synchronizing { addr, count: done, total } => {
                    self.report(addr, |player| SessionEvent::Synchronizing { player, done, total });
                }
                GgrsEvent::Synchronized { addr } => {
                    self.report(addr, |player| SessionEvent::Synchronized { player });
                }
                GgrsEvent::NetworkInterrupted { addr, .. } | GgrsEvent::Disconnected { addr } => {
                    self.report(addr, |player| SessionEvent::Interrupted { player });
                }
                GgrsEvent::NetworkResumed { addr } => {
                    self.report(addr, |player| SessionEvent::Resumed { player });
                }
                GgrsEvent::DesyncDetected { addr, frame, .. } => {
                    let tick = self.tick_at(frame);
                    self.report(addr, |player| SessionEvent::Desync { player, tick });
                }
                // Skipping ticks would show; the throttle closes the same gap smoothly.
                GgrsEvent::WaitRecommendation { .. } => {}
            }
        }
    }

    fn report(&mut self, address: Addr, event: impl Fn(u8) -> SessionEvent) {
        let mut handles = self.ggrs.handles_by_address(address);
        handles.sort_unstable();
        for event in handles.into_iter().flat_map(u8::try_from).map(event) {
            match event {
                SessionEvent::Interrupted { player } => self.peers.set_interrupted(player, true),
                SessionEvent::Resumed { player } => self.peers.set_interrupted(player, false),
                _ => {}
            }
            self.events.push(event);
        }
    }

    fn discard_predictions(&self, app: &mut App) -> Result<(), SessionError> {
        if time(app).tick() != self.confirmed_tick() {
            self.timeline.load(app, self.confirmed_tick())?;
            app.forget_future();
        }
        Ok(())
    }

    /// The app's tick when GGRS is about to run this frame.
    fn tick_at(&self, frame: ggrs::Frame) -> u64 {
        self.timeline.first_tick() + u64::try_from(frame - FIRST_FRAME).unwrap_or(0)
    }
}

impl<A: Action, Addr: Address> fmt::Debug for Session<A, Addr> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session")
            .field("started", &self.started)
            .field("confirmed_tick", &self.confirmed_tick())
            .field("end", &self.end)
            .finish_non_exhaustive()
    }
}
