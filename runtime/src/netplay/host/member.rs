//! What a host keeps of one machine.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::netplay::link::{Key, Lane, Link, MAX_FRAME_TIME, Malformed};
use crate::netplay::protocol::{
    Entry, FromHost, Introduction, MachineId, Purpose, Rate, ToHost, Token, Transfer,
};
use crate::netplay::transport::socket::Peer;

/// The bytes of messages that a machine may send at once, and then each second for each of its players.
/// What it sends beyond that waits in its link, and holds up nobody else.
const BURST: f64 = 524_288.0;
const BYTES_PER_SECOND: f64 = 65_536.0;
/// What a message counts beyond its bytes, so that the number of tiny ones is bounded too.
const OVERHEAD: f64 = 24.0;

/// A member goes through these in order, but may skip some.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stage {
    /// The host has not decided on it yet.
    Applying,
    WantsSave,
    Loading(Transfer),
    /// It has the state, and waits for the match to start or to be taken over.
    Ready,
    /// It runs the log. It plays if it is in the roster.
    Following,
    /// Its checksum is wrong. It stays until it has found out why.
    Differing,
    /// It has been sent its last message.
    Dismissed,
}

pub(super) struct Member {
    /// Its id in the match. That is the id of its link, unless an earlier host gave it one.
    pub(super) id: MachineId,
    pub(super) link_id: MachineId,
    pub(super) token: Token,
    pub(super) peer: Peer,
    /// The key of its packets.
    pub(super) key: Key,
    pub(super) link: Link,
    budget: f64,

    pub(super) stage: Stage,
    /// The time that it has spent in this stage.
    pub(super) waited: Duration,
    pub(super) introduction: Option<Box<Introduction>>,
    /// For a new host: the entries that it has sent ahead of its introduction.
    pub(super) recalled: Vec<(u64, Entry)>,
    /// The players that it was admitted as, and the machines that have them until it has caught up.
    pub(super) players: Vec<u8>,
    pub(super) replaces: Vec<MachineId>,

    /// The closed tick and the heard one, as it was last told. `None` if it is not sent the log.
    pub(super) told: Option<(u64, u64)>,
    pub(super) through: u64,
    pub(super) rate: Rate,
    /// Its latest check, or the tick that it began from.
    pub(super) confirmed: u64,
    /// The tick of its latest act, and what that tick has had pressed, by player and type of action.
    pub(super) last_tick: u64,
    pub(super) presses: BTreeMap<(u8, u8), u64>,
    /// The tick of one of its acts, and the cost of all from that one on, for as long as the tick is open.
    pub(super) unclosed: (u64, usize),

    /// How often it has failed to send a save.
    pub(super) failed_saves: u32,
    /// Whether it is asking another machine about a desync.
    pub(super) is_searching: bool,
}

impl Member {
    pub(super) fn new(id: MachineId, token: Token, peer: Peer) -> Self {
        let [to_host, from_host] = token.keys(id);
        Self {
            id,
            link_id: id,
            token,
            peer,
            key: to_host,
            link: Link::new(from_host),
            budget: BURST,
            stage: Stage::Applying,
            waited: Duration::ZERO,
            introduction: None,
            recalled: Vec::new(),
            players: Vec::new(),
            replaces: Vec::new(),
            told: None,
            through: 0,
            rate: Rate::STOPPED,
            confirmed: 0,
            last_tick: 0,
            presses: BTreeMap::new(),
            unclosed: (0, 0),
            failed_saves: 0,
            is_searching: false,
        }
    }

    pub(super) fn advance(&mut self, delta: Duration) {
        self.link.advance(delta);
        self.waited += delta.min(MAX_FRAME_TIME);
        let players = u32::try_from(self.players.len().max(1)).unwrap_or(1);
        let earned = delta.as_secs_f64() * BYTES_PER_SECOND * f64::from(players);
        self.budget = (self.budget + earned).min(BURST);
    }

    pub(super) fn enter(&mut self, stage: Stage) {
        (self.stage, self.waited) = (stage, Duration::ZERO);
    }

    /// Its next message, if it is within its budget. A save that the host has asked for is free.
    pub(super) fn read(&mut self, lane: Lane) -> Result<Option<ToHost>, Malformed> {
        if self.stage == Stage::Dismissed || self.budget <= 0.0 {
            return Ok(None);
        }
        let Some((message, len)) = self.link.read(lane)? else { return Ok(None) };
        if !matches!(message, ToHost::SavePart(..)) {
            self.budget -= f64::from(u32::try_from(len).unwrap_or(u32::MAX)) + OVERHEAD;
        }
        Ok(Some(message))
    }

    pub(super) fn send(&mut self, message: &FromHost) {
        self.link.send(Lane::Live, message);
    }

    pub(super) fn introduce(&mut self, introduction: Box<Introduction>) -> Result<(), Malformed> {
        if self.introduction.is_some() || !introduction.is_valid() {
            return Err(Malformed);
        }
        self.introduction = Some(introduction);
        Ok(())
    }

    pub(super) fn purpose(&self) -> Option<Purpose> {
        Some(self.introduction.as_ref()?.purpose)
    }

    pub(super) fn is_referee(&self) -> bool {
        self.stage != Stage::Applying && matches!(self.purpose(), Some(Purpose::Referee(_)))
    }
}
