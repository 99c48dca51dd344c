//! A match over a GGRS socket, as `SessionBuilder::start` makes it: one GGRS session from start to
//! end, whose players never change.

mod filter;
mod peers;

use std::time::Duration;

use ggrs::{GgrsEvent, NonBlockingSocket};

use self::filter::{Filter, seal};
use self::peers::Peers;
use super::engine::message::{Body, Message};
use super::engine::{Engine, PeerIndex, Request};
use super::settings::Settings;
use super::stats::Traffic;
use super::timeline::{Timeline, input, time};
use super::wire::{FrameInput, Handshake, INTERRUPTION, MAX_FRAME_TIME};
use super::{Address, SessionError, SessionEvent};
use crate::app::App;
use crate::game::input::Action;
use crate::time::FixedConfig;

pub(super) struct SocketMatch<A: Action, Addr: Address> {
    socket: Box<dyn NonBlockingSocket<Addr>>,
    /// The other machines, by their index in the engine.
    machines: Vec<(Addr, Filter)>,
    pub(super) engine: Engine<A>,
    pub(super) timeline: Timeline<A>,
    peers: Peers,
    timeout: Duration,
    started: bool,
    pub(super) traffic: Traffic,
}

impl<A: Action, Addr: Address> SocketMatch<A, Addr> {
    pub(super) fn new(
        settings: &Settings<Addr>,
        app: &mut App,
        socket: Box<dyn NonBlockingSocket<Addr>>,
    ) -> Result<Self, SessionError> {
        let Settings { players, latency, timeout, .. } = settings;
        let timeline = Timeline::new(app, players.len(), latency.max_prediction)?;
        let handshake = Handshake::new::<A>(app, &settings.version)?;
        let are_local = players.iter().map(|(_, address)| address.is_none());
        let peers = Peers::new(are_local, handshake, *timeout);

        let addresses = settings.addresses();
        let index_of = |address| addresses.iter().position(|known| known == address);
        let seats = players.iter().map(|(_, address)| address.as_ref().and_then(index_of));
        let hz = app.world().singleton::<FixedConfig>().hz();
        let engine = Engine::new(seats.collect(), *latency, hz, time(app).tick());
        let machines = addresses.into_iter().map(|address| (address, Filter::default())).collect();
        Ok(Self {
            socket,
            machines,
            engine,
            timeline,
            peers,
            timeout: *timeout,
            started: false,
            traffic: Traffic::default(),
        })
    }

    /// The ticks of a frame that lasted `delta`, of which `due` are due.
    pub(super) fn play(
        &mut self,
        app: &mut App,
        delta: Duration,
        due: u32,
        events: &mut Vec<SessionEvent>,
    ) -> Result<(), SessionError> {
        let (expected, found) = (self.engine.tick(), time(app).tick());
        if found != expected {
            return Err(SessionError::OutOfStep { expected, found });
        }
        self.peers.advance_timers(delta);
        let outcome = self.receive(events).and_then(|()| self.run_ticks(app, due, events));
        self.send(delta);
        outcome?;
        if !self.started {
            // As in a pause, the first tick gets only what is still held.
            for player in self.peers.local() {
                input::<A>(app).player_mut(player).take_pending();
            }
        }
        self.collect_events(events);
        self.check_timeouts().or_else(|gone| {
            self.timeline.discard_predictions(app)?;
            Err(gone)
        })
    }

    /// Exchanges messages, and runs no tick.
    pub(super) fn keep_answering(&mut self, delta: Duration) {
        _ = self.receive(&mut Vec::new());
        self.send(delta);
    }

    fn receive(&mut self, events: &mut Vec<SessionEvent>) -> Result<(), SessionError> {
        let mut outcome = Ok(());
        for (address, message) in self.socket.receive_all_messages() {
            let Some(peer) = self.machines.iter().position(|(known, _)| *known == address) else {
                continue;
            };
            let message = Message::from_ggrs(&message);
            let magic = message.magic;
            self.traffic.received += message.size();
            match self.machines[peer].1.check(message, self.peers.len()) {
                Ok(Some(body @ Body::SyncReply(_))) => {
                    // Only GGRS knows whether it asked for this reply, and it tells by an event.
                    self.engine.receive(peer, body);
                    self.engine.poll();
                    if let Some(is_last) = self.collect_events(events) {
                        self.machines[peer].1.record_reply(magic, is_last);
                    }
                }
                Ok(Some(body)) => self.engine.receive(peer, body),
                Err(mismatch) if !self.started => {
                    outcome = Err(SessionError::Refused { player: self.first_at(peer), mismatch });
                }
                Ok(None) | Err(_) => self.traffic.rejected += 1,
            }
        }
        self.engine.poll();
        outcome
    }

    fn send(&mut self, delta: Duration) {
        for (peer, (address, _)) in self.machines.iter().enumerate() {
            for message in self.engine.outgoing(peer, delta.min(MAX_FRAME_TIME)) {
                let message = seal(message);
                self.traffic.sent += message.size();
                self.socket.send_to(&message.to_ggrs(), address);
            }
        }
    }

    fn run_ticks(
        &mut self,
        app: &mut App,
        due: u32,
        events: &mut Vec<SessionEvent>,
    ) -> Result<(), SessionError> {
        if !self.engine.is_running() {
            return Ok(());
        }
        let mut is_first = true;
        while self.engine.in_preamble() {
            let requests = self.engine.advance(|index| {
                let handshake = self.peers.handshake_of(number(index));
                if is_first { FrameInput::Handshake(handshake) } else { FrameInput::Empty }
            });
            self.carry_out(requests, app, events)?;
            is_first = false;
        }
        for _ in 0..due {
            if self.engine.must_wait() || time(app).is_paused() {
                break;
            }
            let requests = self.engine.advance(|index| {
                FrameInput::Input(input(app).player_mut(number(index)).take_pending())
            });
            self.carry_out(requests, app, events)?;
        }
        Ok(())
    }

    fn carry_out(
        &mut self,
        requests: Vec<Request<A>>,
        app: &mut App,
        events: &mut Vec<SessionEvent>,
    ) -> Result<(), SessionError> {
        for request in requests {
            match request {
                Request::Preamble(inputs) => {
                    self.peers.record_handshakes(inputs.iter().map(FrameInput::handshake));
                }
                Request::Save(slot) => {
                    if !self.started {
                        self.peers.check_handshakes()?;
                        self.started = true;
                        events.push(SessionEvent::Started);
                    }
                    slot.fill(self.timeline.save(app)?);
                }
                Request::Load(tick) => events.push(self.timeline.roll_back(app, tick)?),
                Request::Tick { inputs, is_replay } => {
                    Timeline::step(app, inputs.iter().map(FrameInput::input), is_replay);
                }
            }
        }
        self.timeline.confirm(self.engine.complete_tick());
        Ok(())
    }

    /// Turns what GGRS says of machines into events about their players. If a handshake has gone a
    /// step further, it returns whether that was the last.
    fn collect_events(&mut self, events: &mut Vec<SessionEvent>) -> Option<bool> {
        let mut handshake_step = None;
        for event in self.engine.events() {
            let mut report = |peer, event: &dyn Fn(u8) -> SessionEvent| {
                for player in self.engine.players_at(Some(peer)).map(number) {
                    self.peers.observe(event(player));
                    events.push(event(player));
                }
            };
            match event {
                GgrsEvent::Synchronizing { addr, count: done, total } => {
                    handshake_step = Some(false);
                    report(addr, &|player| SessionEvent::Synchronizing { player, done, total });
                }
                GgrsEvent::Synchronized { addr } => {
                    handshake_step = Some(true);
                    report(addr, &|player| SessionEvent::Synchronized { player });
                }
                GgrsEvent::NetworkInterrupted { addr, .. } | GgrsEvent::Disconnected { addr } => {
                    report(addr, &|player| SessionEvent::Interrupted { player });
                }
                GgrsEvent::NetworkResumed { addr } => {
                    report(addr, &|player| SessionEvent::Resumed { player });
                }
                GgrsEvent::DesyncDetected { addr, frame, .. } => {
                    let tick = self.engine.tick_at(frame);
                    report(addr, &|player| SessionEvent::Desync { player, tick });
                }
                // Skipping ticks would show; the throttle closes the same gap smoothly.
                GgrsEvent::WaitRecommendation { .. } => {}
            }
        }
        handshake_step
    }

    /// Fails if a peer has been silent, or has taken none of our input, for too long.
    fn check_timeouts(&self) -> Result<(), SessionError> {
        self.peers.check_timeouts()?;
        match self.engine.unresponsive(INTERRUPTION.saturating_add(self.timeout)).next() {
            Some(peer) => Err(SessionError::Disconnected { player: self.first_at(peer) }),
            None => Ok(()),
        }
    }

    pub(super) fn players(&self) -> Vec<u8> {
        (0..self.peers.len()).filter(|_| self.started).map(number).collect()
    }

    fn first_at(&self, peer: PeerIndex) -> u8 {
        self.engine.players_at(Some(peer)).next().map(number).expect("a machine has a player")
    }
}

/// Here a player's index in the engine is their number.
fn number(index: usize) -> u8 {
    index.try_into().expect("players are numbered by a `u8`")
}
