//! One GGRS session, kept apart from the network and from the app.
//!
//! GGRS predicts input and decides when to roll back. Its socket is a queue in memory, so that each
//! message can be checked on its way in. Its requests are translated from frames to ticks.
//!
//! The first GGRS frames, the *preamble*, run no tick. They carry the handshake, and they let the
//! input delay build up before the first tick.

mod endpoint;
pub(super) mod message;

use std::marker::PhantomData;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use ggrs::{
    DesyncDetection, Frame, GameStateCell, GgrsError, GgrsEvent, GgrsRequest, NonBlockingSocket,
    P2PSession, PlayerType, SessionState,
};

use self::endpoint::Endpoint;
use self::message::{Body, Message};
use super::wire::{
    CHECK_PERIOD, FrameInput, INTERRUPTION, Latency, MAX_INPUT_DELAY, MAX_PREDICTION,
};
use crate::game::input::Action;

/// The fewest frames in a preamble.
const PREAMBLE: Frame = 20;
/// GGRS's own limit of prediction, which is never reached, since `must_wait` stalls sooner.
///
/// GGRS cannot decode a packet that starts more than two windows back, and a peer's packets start
/// as far back as both machines' delay and prediction together. A tight window would starve.
const WINDOW: usize = (MAX_INPUT_DELAY + MAX_PREDICTION + 1) as usize;
/// GGRS's own timeout. GGRS 0.13 can panic once it drops a player, so it must never do that.
const NEVER: Duration = Duration::from_hours(24 * 365);
/// The magic number that GGRS is shown on every message. Stale ones are dropped before they get here.
const MAGIC: u16 = 1;

// GGRS fills the input delay by repeating frame 0, which must end before the first tick. And its
// checksum comparisons, which count from frame 0, must fall on every tenth tick of the session.
const _: () = assert!(MAX_INPUT_DELAY < PREAMBLE.unsigned_abs());
const _: () = assert!(PREAMBLE.unsigned_abs().is_multiple_of(CHECK_PERIOD));

/// Another machine, numbered from 0.
pub(super) type PeerIndex = usize;

pub(super) struct Config<A>(PhantomData<A>);

impl<A: Action> ggrs::Config for Config<A> {
    type Input = FrameInput<A>;
    type InputPredictor = Self;
    /// The snapshots stay with us, so that their buffers are reused.
    type State = ();
    type Address = PeerIndex;
}

impl<A: Action> ggrs::InputPredictor<FrameInput<A>> for Config<A> {
    fn predict(previous: FrameInput<A>) -> FrameInput<A> {
        FrameInput::Input(previous.input().continued())
    }
}

#[derive(Default)]
struct Queues {
    incoming: Vec<(PeerIndex, ggrs::Message)>,
    outgoing: Vec<(PeerIndex, Message)>,
}

/// Not an `Rc`, because with its feature `sync-send` GGRS wants a socket that is `Send`.
#[derive(Clone, Default)]
struct MemorySocket(Arc<Mutex<Queues>>);

impl MemorySocket {
    fn queues(&self) -> MutexGuard<'_, Queues> {
        self.0.lock().expect("nothing panics while it holds the lock")
    }
}

impl NonBlockingSocket<PeerIndex> for MemorySocket {
    fn send_to(&mut self, message: &ggrs::Message, &peer: &PeerIndex) {
        self.queues().outgoing.push((peer, Message::from_ggrs(message)));
    }

    fn receive_all_messages(&mut self) -> Vec<(PeerIndex, ggrs::Message)> {
        std::mem::take(&mut self.queues().incoming)
    }
}

/// What GGRS wants done. The caller carries these out in order.
pub(super) enum Request<A: Action> {
    /// Keep the present state, and answer with its checksum if peers compare it.
    Save(ChecksumSlot),
    /// Go back to the state after this tick.
    Load(u64),
    /// A frame of the preamble, with each player's input.
    Preamble(Vec<FrameInput<A>>),
    /// Run the next tick with each player's input.
    Tick { inputs: Vec<FrameInput<A>>, is_replay: bool },
}

/// Where GGRS looks for the checksum of a frame. It must be filled before the next `advance`.
pub(super) struct ChecksumSlot(GameStateCell<()>, Frame);

impl ChecksumSlot {
    pub(super) fn fill(self, checksum: Option<u64>) {
        self.0.save(self.1, None, checksum.map(u128::from));
    }
}

pub(super) struct Engine<A: Action> {
    ggrs: P2PSession<Config<A>>,
    socket: MemorySocket,
    endpoints: Vec<Endpoint>,
    /// The machine of each of GGRS's players; `None` for this one.
    machines: Vec<Option<PeerIndex>>,
    latency: Latency,
    /// The app's tick during the preamble, and the frame that runs the tick after it.
    start_tick: u64,
    first_frame: Frame,
}

impl<A: Action> Engine<A> {
    /// A session that will run the ticks after `start_tick`, at about `hz` ticks a second.
    pub(super) fn new(
        machines: Vec<Option<PeerIndex>>,
        latency: Latency,
        hz: f32,
        start_tick: u64,
    ) -> Self {
        let socket = MemorySocket::default();
        let ggrs = start_ggrs(&machines, hz, socket.clone()).expect("the settings were checked");
        let peers = machines.iter().flatten().max().map_or(0, |last| last + 1);
        let endpoints = (0..peers).map(|_| Endpoint::new()).collect();
        Self { ggrs, socket, endpoints, machines, latency, start_tick, first_frame: PREAMBLE }
    }

    /// Answers GGRS's handshake on the peers' behalf, for a caller that has made its own. That saves
    /// five round trips.
    pub(super) fn skip_handshake(&mut self) {
        while !self.is_running() {
            self.poll();
            for peer in 0..self.endpoints.len() {
                for message in self.outgoing(peer, Duration::ZERO) {
                    if let Body::SyncRequest(random) = message.body {
                        self.receive(peer, Body::SyncReply(random));
                    }
                }
            }
        }
        self.endpoints.iter_mut().for_each(Endpoint::expect_acknowledgements);
    }

    /// Lengthens the preamble so that checksums are compared on the same ticks as in an earlier
    /// session, which last compared them this many ticks before our start.
    pub(super) fn align_checks(&mut self, ticks_since_check: u8) {
        self.first_frame = PREAMBLE + Frame::from(ticks_since_check);
    }

    /// Queues a peer's message for the next `poll`, unless it is one that GGRS must not see.
    pub(super) fn receive(&mut self, peer: PeerIndex, body: Body) {
        if let Some(body) = self.endpoints[peer].check_incoming(body, self.machines.len()) {
            self.socket.queues().incoming.push((peer, Message { magic: MAGIC, body }.to_ggrs()));
        }
    }

    /// Lets GGRS read its messages and answer them.
    pub(super) fn poll(&mut self) {
        self.ggrs.poll_remote_clients();
        self.collect_outgoing();
    }

    fn collect_outgoing(&mut self) {
        for (peer, message) in self.socket.queues().outgoing.drain(..) {
            self.endpoints[peer].queue(message);
        }
    }

    /// What to send to a peer at the end of a frame that lasted `elapsed`.
    pub(super) fn outgoing(&mut self, peer: PeerIndex, elapsed: Duration) -> Vec<Message> {
        self.endpoints[peer].outgoing(elapsed)
    }

    /// The peers that have acknowledged none of our waiting input for this long.
    pub(super) fn unresponsive(&self, limit: Duration) -> impl Iterator<Item = PeerIndex> {
        (0..self.endpoints.len()).filter(move |&peer| self.endpoints[peer].waited() >= limit)
    }

    pub(super) fn events(&mut self) -> Vec<GgrsEvent<Config<A>>> {
        self.ggrs.events().collect()
    }

    /// Whether GGRS's handshake with every peer is over.
    pub(super) fn is_running(&self) -> bool {
        self.ggrs.current_state() == SessionState::Running
    }

    pub(super) fn in_preamble(&self) -> bool {
        self.ggrs.current_frame() < self.first_frame
    }

    /// Whether a peer's preamble is missing, or the next tick would exceed `max_prediction`.
    pub(super) fn must_wait(&self) -> bool {
        let needed = self.ggrs.current_frame().saturating_sub_unsigned(self.latency.max_prediction);
        self.ggrs.confirmed_frame() < needed.max(self.first_frame - 1)
            || self.endpoints.iter().any(Endpoint::is_congested)
    }

    /// Runs one new frame, on what `input_of` gives for each local player's index.
    ///
    /// If a prediction has proved wrong, the requests start with a load of the last correct state,
    /// and run each tick since then again.
    pub(super) fn advance(
        &mut self,
        mut input_of: impl FnMut(usize) -> FrameInput<A>,
    ) -> Vec<Request<A>> {
        let present = self.ggrs.current_frame();
        let local: Vec<_> = self.players_at(None).collect();
        for &player in &local {
            self.ggrs.add_local_input(player, input_of(player)).expect("the player is local");
        }
        let requests = self.ggrs.advance_frame().expect("it is running, and has its input");
        debug_assert_eq!(self.ggrs.current_frame(), present + 1, "a stall would lose that input");
        // The input delay is set only after frame 0. If the first input sent is for a later frame,
        // GGRS can decode no other until that one is acknowledged, and the loss of one packet can
        // leave both sides waiting.
        for &player in local.iter().filter(|_| present == 0) {
            let delay = self.latency.input_delay as usize;
            self.ggrs.set_input_delay(player, delay).expect("the player is local");
        }
        let sent = present.saturating_add_unsigned(self.latency.input_delay);
        self.endpoints.iter_mut().for_each(|endpoint| endpoint.set_sent(sent));
        self.collect_outgoing();
        self.translate(requests, present)
    }

    fn translate(&self, requests: Vec<GgrsRequest<Config<A>>>, present: Frame) -> Vec<Request<A>> {
        let mut at = present;
        let translate = |request| match request {
            GgrsRequest::SaveGameState { cell, frame } if frame < self.first_frame => {
                // GGRS goes on to its next check only when it has had a checksum for the last.
                ChecksumSlot(cell, frame).fill(Some(0));
                None
            }
            GgrsRequest::SaveGameState { cell, frame } => {
                Some(Request::Save(ChecksumSlot(cell, frame)))
            }
            GgrsRequest::LoadGameState { frame, .. } => {
                at = frame;
                (frame >= self.first_frame).then(|| Request::Load(self.tick_at(frame)))
            }
            GgrsRequest::AdvanceFrame { inputs } => {
                let inputs = inputs.into_iter().map(|(input, _)| input).collect();
                at += 1;
                Some(if at <= self.first_frame {
                    Request::Preamble(inputs)
                } else {
                    Request::Tick { inputs, is_replay: at <= present }
                })
            }
        };
        requests.into_iter().filter_map(translate).collect()
    }

    /// The indices of the players at a peer, or at this machine.
    pub(super) fn players_at(&self, machine: Option<PeerIndex>) -> impl Iterator<Item = usize> {
        (0..self.machines.len()).filter(move |&player| self.machines[player] == machine)
    }

    /// The app's tick when GGRS is about to run this frame.
    pub(super) fn tick_at(&self, frame: Frame) -> u64 {
        self.start_tick + u64::try_from(frame - self.first_frame).unwrap_or(0)
    }

    /// The tick at which the requests so far leave the app.
    pub(super) fn tick(&self) -> u64 {
        self.tick_at(self.ggrs.current_frame())
    }

    /// The tick that will get the input of the next `advance`; `None` for a frame of the preamble.
    pub(super) fn input_tick(&self) -> Option<u64> {
        let frame = self.ggrs.current_frame().saturating_add_unsigned(self.latency.input_delay);
        (frame >= self.first_frame).then(|| self.tick_at(frame) + 1)
    }

    /// The last tick for which everyone's input has arrived. It may not have run yet.
    pub(super) fn complete_tick(&self) -> u64 {
        self.tick_at(self.ggrs.confirmed_frame() + 1)
    }

    /// By how many ticks this machine is ahead of the one that is furthest behind.
    pub(super) fn lead(&self) -> i32 {
        self.ggrs.frames_ahead()
    }

    pub(super) fn round_trip(&self, player: usize) -> Option<Duration> {
        let stats = self.ggrs.network_stats(player).ok()?;
        stats.ping.try_into().ok().map(Duration::from_millis)
    }
}

fn start_ggrs<A: Action>(
    machines: &[Option<PeerIndex>],
    hz: f32,
    socket: MemorySocket,
) -> Result<P2PSession<Config<A>>, GgrsError> {
    #[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "1 to 1,000")]
    let rate = hz.round().max(1.0) as usize;
    let mut builder = ggrs::SessionBuilder::new()
        .with_num_players(machines.len())?
        .with_fps(rate)?
        .with_max_prediction_window(WINDOW)
        .with_desync_detection_mode(DesyncDetection::On { interval: CHECK_PERIOD })
        .with_disconnect_notify_delay(INTERRUPTION)
        .with_disconnect_timeout(NEVER);
    for (player, machine) in machines.iter().enumerate() {
        builder =
            builder.add_player(machine.map_or(PlayerType::Local, PlayerType::Remote), player)?;
    }
    builder.start_p2p_session(socket)
}
