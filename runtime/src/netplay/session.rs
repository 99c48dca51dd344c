//! A frame of a networked game: GGRS says what to save, load and run, and the app does it.

use std::fmt;
use std::net::SocketAddr;
use std::time::Duration;

use ggrs::{GgrsEvent, GgrsRequest, P2PSession, SessionState};

use super::peers::Peers;
use super::timeline::{Timeline, input, time};
use super::wire::{FIRST_FRAME, Protocol, Slack, Word};
use super::{Address, SessionBuilder, SessionError, SessionEvent};
use crate::app::App;
use crate::input::Action;
use crate::time::{Delta, Frame};
use crate::world::Checksums;

/// How much slower a machine runs for each tick that it is ahead. GGRS's estimate of the lead lags
/// by about half a second, so a harder brake would overshoot.
const BRAKE: f64 = 0.02;
const MOST_BRAKES: i32 = 5;

/// One machine's part in a match, whose players act through [`Input<A>`](crate::Input).
///
/// Call its [`tick_fixed`](Self::tick_fixed) in place of the app's; see the [module](super).
pub struct Session<A: Action, Addr: Address = SocketAddr> {
    ggrs: P2PSession<Protocol<A, Addr>>,
    peers: Peers,
    timeline: Timeline<A>,
    slack: Slack,
    started: bool,
    events: Vec<SessionEvent>,
    end: Option<SessionError>,
}

impl<A: Action, Addr: Address> Session<A, Addr> {
    /// Starts on a session.
    pub fn builder() -> SessionBuilder<A, Addr> {
        SessionBuilder::new()
    }

    pub(super) fn new(
        ggrs: P2PSession<Protocol<A, Addr>>,
        peers: Peers,
        timeline: Timeline<A>,
        slack: Slack,
    ) -> Self {
        Self { ggrs, peers, timeline, slack, started: false, events: Vec::new(), end: None }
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
        time(app).throttle(1.0 - BRAKE * f64::from(self.ggrs.frames_ahead().clamp(0, MOST_BRAKES)));
        let due = app.begin_frame(delta);
        match self.end {
            None => self.end = self.play(app, delta.into(), due).err(),
            // The others may still need our greeting, to see the difference for themselves.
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
        self.peers.pass(delta);
        self.ggrs.poll_remote_clients();
        if self.ggrs.current_state() == SessionState::Running {
            if self.ggrs.current_frame() == 0 {
                self.greet(app)?;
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
        self.listen();
        self.peers.check_timeouts().or_else(|gone| self.drop_guesses(app).and(Err(gone)))
    }

    /// Runs the frames before the first tick.
    fn greet(&mut self, app: &mut App) -> Result<(), SessionError> {
        self.advance(app)?;
        // Only now: if the first input sent is not that of frame 0, GGRS can decode no other until
        // that one is acknowledged, and the loss of one packet can leave both sides waiting.
        for player in self.peers.local() {
            let delay = self.slack.input_delay as usize;
            self.ggrs.set_input_delay(player.into(), delay).expect("the player is local");
        }
        (1..FIRST_FRAME).try_for_each(|_| self.advance(app))
    }

    /// Whether a greeting is missing, or the next tick would be one guess too many.
    fn must_wait(&self) -> bool {
        let needed = self.ggrs.current_frame().saturating_sub_unsigned(self.slack.max_prediction);
        self.ggrs.confirmed_frame() < needed.max(FIRST_FRAME - 1)
    }

    /// Corrects any wrong guess, and then runs one new frame.
    fn advance(&mut self, app: &mut App) -> Result<(), SessionError> {
        let present = self.ggrs.current_frame();
        self.give_input(app, present);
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
                    let words = inputs.iter().map(|(word, _)| word);
                    if at < FIRST_FRAME {
                        self.peers.hear(words.map(Word::greeting));
                    } else {
                        Timeline::step(app, words.map(Word::input), at < present);
                    }
                    at += 1;
                }
            }
        }
        self.timeline.confirm(self.tick_at(self.ggrs.confirmed_frame() + 1));
        Ok(())
    }

    fn give_input(&mut self, app: &mut App, frame: ggrs::Frame) {
        for player in self.peers.local() {
            let word = match frame {
                0 => Word::Greeting(self.peers.greeting_by(player)),
                FIRST_FRAME.. => Word::Input(input(app).player_mut(player).take_pending()),
                _ => Word::Nothing,
            };
            self.ggrs.add_local_input(player.into(), word).expect("the player is local");
        }
    }

    fn save(&mut self, app: &mut App, frame: ggrs::Frame) -> Result<Option<u64>, SessionError> {
        if frame < FIRST_FRAME {
            // GGRS goes on to its next check only when it has had a checksum for the last.
            return Ok(Some(0));
        }
        if !self.started {
            self.peers.check_greetings()?;
            self.started = true;
            self.events.push(SessionEvent::Started);
        }
        Ok(self.timeline.save(app)?)
    }

    /// Turns what GGRS says of machines into events about their players.
    fn listen(&mut self) {
        for event in self.ggrs.events().collect::<Vec<_>>() {
            match event {
                GgrsEvent::Synchronizing { addr, count: done, total } => {
                    self.tell(addr, |player| SessionEvent::Synchronizing { player, done, total });
                }
                GgrsEvent::Synchronized { addr } => {
                    self.tell(addr, |player| SessionEvent::Synchronized { player });
                }
                GgrsEvent::NetworkInterrupted { addr, .. } | GgrsEvent::Disconnected { addr } => {
                    self.tell(addr, |player| SessionEvent::Interrupted { player });
                }
                GgrsEvent::NetworkResumed { addr } => {
                    self.tell(addr, |player| SessionEvent::Resumed { player });
                }
                GgrsEvent::DesyncDetected { addr, frame, .. } => {
                    let tick = self.tick_at(frame);
                    self.tell(addr, |player| SessionEvent::Desync { player, tick });
                }
                // Skipping ticks would show; the throttle closes the same gap smoothly.
                GgrsEvent::WaitRecommendation { .. } => {}
            }
        }
    }

    fn tell(&mut self, address: Addr, event: impl Fn(u8) -> SessionEvent) {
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

    fn drop_guesses(&self, app: &mut App) -> Result<(), SessionError> {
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
