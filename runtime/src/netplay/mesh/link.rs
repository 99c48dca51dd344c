//! The connection with one other machine, and what that machine has told us.

use std::collections::BTreeMap;
use std::time::Duration;

use super::desync::question::{Answer, Question};
use super::history::TickRecord;
use super::message::{Message, Report, State};
use super::packet::{Identity, MAX_CONTENT, Part, Role, encode};
use super::roster::MachineId;
use super::stream::{Malformed, Stream};
use crate::game::input::Action;
use crate::netplay::engine::message::Body;
use crate::netplay::orders::{MAX_UNCONFIRMED, Order};
use crate::netplay::wire::{INTERRUPTION, RESEND_INTERVAL};

/// How long the input of a machine that has said goodbye is still used.
const LINGER: Duration = Duration::from_millis(250);
/// The most GGRS messages that may wait for the reliable stream. Any more are sent again anyway.
const MAX_HELD: usize = 256;
/// Input that is too large for a packet goes by the stream, unless this much is waiting there.
const MAX_INPUT_BACKLOG: usize = 16 * 1024;
/// The longest message from a spectator; from a machine that is not a member yet, which is a full
/// roster; and from a member, which is a tick with 256 players' orders.
const MAX_SPECTATOR_MESSAGE: usize = 16;
const MAX_GUEST_MESSAGE: usize = 2 << 20;
pub(super) const MAX_PLAYER_MESSAGE: usize = 257 * MAX_UNCONFIRMED;
/// The most ticks for which one player's orders may wait. An honest peer leads by far fewer.
const MAX_ORDER_TICKS: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Status {
    /// We have heard its hello, and it may not have heard ours.
    Connecting,
    Connected,
    /// It has said goodbye.
    Leaving,
    /// It has dropped its link with us.
    DroppedUs,
    /// It has broken the protocol, or cannot keep up with what we send.
    Broken,
}

/// What a peer has said, until the part of the session that it concerns takes it.
pub(super) struct Inbox<A: Action> {
    pub(super) report: Option<Report>,
    /// By tick and player.
    pub(super) orders: BTreeMap<(u64, u8), Vec<Order>>,
    pub(super) ticks: Vec<(u64, TickRecord<A>)>,
    pub(super) state: Option<Result<State, String>>,
    pub(super) question: Option<Question>,
    pub(super) answer: Option<Box<Answer>>,
    pub(super) is_playing: bool,
    pub(super) wants_to_watch: bool,
    pub(super) wants_to_play: bool,
}

pub(super) struct Link<A: Action, Addr> {
    pub(super) address: Addr,
    pub(super) id: MachineId,
    pub(super) identity: Identity,
    pub(super) status: Status,
    pub(super) inbox: Inbox<A>,
    /// The longest message that it may send.
    pub(super) message_limit: usize,
    stream: Stream,
    /// GGRS messages with their view, and the number of reliable messages that each waits for.
    held: Vec<(usize, u64, Body)>,
    /// Encoded parts for the end of this frame.
    parts: Vec<Vec<u8>>,
    /// The time since a packet came from it, and since one went to it.
    silence: Duration,
    idle: Duration,
}

impl<A: Action, Addr> Link<A, Addr> {
    pub(super) fn new(address: Addr, id: MachineId, identity: Identity) -> Self {
        let is_spectator = identity.role == Role::Spectator;
        Self {
            address,
            id,
            identity,
            status: Status::Connecting,
            inbox: Inbox {
                report: None,
                orders: BTreeMap::new(),
                ticks: Vec::new(),
                state: None,
                question: None,
                answer: None,
                is_playing: false,
                wants_to_watch: false,
                wants_to_play: false,
            },
            message_limit: if is_spectator { MAX_SPECTATOR_MESSAGE } else { MAX_GUEST_MESSAGE },
            stream: Stream::new(),
            held: Vec::new(),
            parts: Vec::new(),
            silence: Duration::ZERO,
            idle: RESEND_INTERVAL,
        }
    }

    /// The player by whom events and errors name this machine.
    pub(super) fn first_player(&self) -> u8 {
        self.identity.players.first().copied().unwrap_or_default()
    }

    pub(super) fn is_interrupted(&self) -> bool {
        self.silence >= INTERRUPTION
    }

    /// Whether there is no use in waiting for it, if silence may last for `limit`.
    pub(super) fn is_lost(&self, limit: Duration) -> bool {
        match self.status {
            Status::Connecting | Status::Connected => self.silence >= limit,
            Status::Leaving => self.silence >= LINGER,
            Status::DroppedUs | Status::Broken => true,
        }
    }

    /// The bytes of reliable messages that it has not acknowledged.
    pub(super) fn backlog(&self) -> usize {
        self.stream.backlog()
    }

    /// Takes the content of a packet that has passed its check.
    pub(super) fn receive(&mut self, content: &[u8]) {
        self.silence = Duration::ZERO;
        if self.status == Status::Connecting {
            self.status = Status::Connected;
        }
        if self.status != Status::Broken && self.read_parts(content).is_err() {
            self.status = Status::Broken;
        }
    }

    fn read_parts(&mut self, mut content: &[u8]) -> Result<(), Malformed> {
        while !content.is_empty() {
            let (part, rest) = postcard::take_from_bytes(content).or(Err(Malformed))?;
            content = rest;
            match part {
                Part::Ggrs { view, after, body } => self.hold(view, after, body),
                Part::Reliable(packet) => self.stream.accept(&packet)?,
                Part::Goodbye => self.status = Status::Leaving,
                Part::Dropped => self.status = Status::DroppedUs,
            }
        }
        while let Some(bytes) = self.stream.receive(self.message_limit)? {
            self.read_message(postcard::from_bytes(&bytes).or(Err(Malformed))?)?;
        }
        Ok(())
    }

    fn read_message(&mut self, message: Message<A>) -> Result<(), Malformed> {
        let inbox = &mut self.inbox;
        match message {
            Message::Report(report) if report.roster.is_valid() => inbox.report = Some(report),
            // The stamp on an order comes from here: a link speaks only for its own players.
            Message::Orders { tick, player, orders }
                if self.identity.players.contains(&player)
                    && orders.iter().map(Order::cost).sum::<usize>() <= MAX_UNCONFIRMED
                    && inbox.orders.len() < MAX_ORDER_TICKS * self.identity.players.len() =>
            {
                inbox.orders.entry((tick, player)).or_insert(orders);
            }
            Message::Report(_) | Message::Orders { .. } => return Err(Malformed),
            Message::Tick(tick, record) => inbox.ticks.push((tick, record)),
            Message::Question(question) => inbox.question = Some(question),
            Message::Answer(answer) => inbox.answer = Some(answer),
            Message::Playing => inbox.is_playing = true,
            Message::Watch => inbox.wants_to_watch = true,
            Message::State(state) => inbox.state = Some(state),
            Message::Admit => inbox.wants_to_play = true,
            Message::Ggrs { view, body } => self.hold(view, 0, body),
        }
        Ok(())
    }

    fn hold(&mut self, view: usize, after: u64, body: Body) {
        if self.held.len() < MAX_HELD {
            self.held.push((view, after, body));
        }
    }

    /// The GGRS messages for this view that no longer wait for the stream. Other views' are dropped.
    pub(super) fn take_ggrs(&mut self, view: usize) -> impl Iterator<Item = Body> {
        self.held.retain(|(held_for, ..)| *held_for == view);
        let received = self.stream.received;
        self.held.extract_if(.., move |(_, after, _)| *after <= received).map(|(.., body)| body)
    }

    pub(super) fn send(&mut self, message: &Message<A>) {
        self.stream.send(&encode(message));
    }

    pub(super) fn send_ggrs(&mut self, view: usize, body: Body) {
        let after = if matches!(body, Body::Inputs(_)) { self.stream.sent } else { 0 };
        let part = encode(&Part::Ggrs { view, after, body: body.clone() });
        if part.len() <= MAX_CONTENT {
            self.parts.push(part);
        } else if self.backlog() < MAX_INPUT_BACKLOG {
            self.send(&Message::Ggrs { view, body });
        }
    }

    /// Counts a frame as silence, until a packet says otherwise.
    pub(super) fn advance_timers(&mut self, elapsed: Duration) {
        self.silence = self.silence.saturating_add(elapsed);
    }

    /// The content of the packets to send at the end of a frame that lasted `elapsed`. On an idle
    /// link that is now and then an empty one, to show that we are here.
    pub(super) fn outgoing(&mut self, elapsed: Duration) -> Vec<Vec<u8>> {
        let reliable = self.stream.packets(elapsed).into_iter();
        self.parts.extend(reliable.map(|packet| encode(&Part::Reliable(packet))));
        let mut packets = Vec::<Vec<u8>>::new();
        // Only a hostile peer can make an acknowledgement grow beyond a packet.
        for part in self.parts.drain(..).filter(|part| part.len() <= MAX_CONTENT) {
            match packets.last_mut() {
                Some(packet) if packet.len() + part.len() <= MAX_CONTENT => packet.extend(part),
                _ => packets.push(part),
            }
        }
        self.idle += elapsed;
        if packets.is_empty() && self.idle >= RESEND_INTERVAL {
            packets.push(Vec::new());
        }
        if !packets.is_empty() {
            self.idle = Duration::ZERO;
        }
        packets
    }
}
