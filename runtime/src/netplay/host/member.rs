//! What a host keeps of one machine.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::netplay::link::{Lane, Link, MAX_FRAME_TIME, Malformed, fractional};
use crate::netplay::protocol::{
    Ending, Entry, FromHost, HostId, Introduction, MachineId, Rate, ToHost, Token,
};
use crate::netplay::transport::socket::Peer;

/// The bytes of messages that a machine may send at once, and then each second for each of its players.
/// What it sends beyond that waits in its link, and holds up nobody else.
const BURST: f64 = 524_288.0;
const BYTES_PER_SECOND: f64 = 65_536.0;
/// What a message counts beyond its bytes, so that the number of tiny ones is bounded too.
const OVERHEAD: f64 = 24.0;

/// A member goes through these in order, but may skip some.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd)]
pub(super) enum Stage {
    /// It has only said hello.
    #[default]
    Connecting,
    /// The host has not decided on it yet.
    Applying,
    WantsSave,
    /// It is passed a save's parts as they come, and then it has been passed all.
    Receiving,
    Loading,
    /// It has the state, and waits for the log.
    Ready,
    /// It runs the log. It plays if it is in the roster.
    Following,
    /// Its checksum is wrong. It stays until it has found out why.
    Differing,
    /// It has been sent its last message.
    Dismissed,
}

#[derive(Default)]
pub(super) struct Member {
    pub(super) id: MachineId,
    pub(super) introduction: Introduction,
    pub(super) token: Token,
    pub(super) peer: Peer,
    pub(super) link: Link,
    /// The bytes of its messages that its rate has not paid for yet.
    debt: f64,

    pub(super) stage: Stage,
    /// The time that it has spent in this stage.
    pub(super) waited: Duration,
    /// For a new host: the lost host's entries, which it has sent before it applies.
    pub(super) recalled: Vec<(u64, Entry)>,
    /// The players that it was admitted as.
    pub(super) players: Vec<u8>,

    /// The closed tick and the heard one, as it was last told. `None` if it is not sent the log.
    pub(super) told: Option<(u64, u64)>,
    pub(super) through: u64,
    pub(super) rate: Rate,
    /// Its latest check, or the tick that it began from.
    pub(super) confirmed: u64,
    /// The tick of its latest entry, and what that tick has had pressed, by player and type of action.
    pub(super) last_tick: u64,
    pub(super) presses: BTreeMap<(u8, u8), u64>,
    /// The tick of one of its entries, and the cost of all from that one on, while the tick is open.
    pub(super) unclosed: (u64, usize),

    /// How often it has failed to send a save.
    pub(super) failed_saves: u32,
    /// While it searches for the cause of its desync: the machine that it compares with.
    pub(super) witness: Option<MachineId>,
}

impl Member {
    pub(super) fn new(introduction: Introduction, token: Token, host: HostId) -> Self {
        let [to_host, from_host] = token.keys(host);
        let (id, link) = (introduction.machine, Link::new([from_host, to_host]));
        Self { id, introduction, token, link, ..Self::default() }
    }

    pub(super) fn advance(&mut self, delta: Duration) {
        self.link.advance(delta);
        self.waited += delta.min(MAX_FRAME_TIME);
        let rate = BYTES_PER_SECOND * fractional(self.players.len().max(1) as u64);
        self.debt = (self.debt - rate * delta.as_secs_f64()).max(0.0);
    }

    pub(super) fn enter(&mut self, stage: Stage) {
        (self.stage, self.waited) = (stage, Duration::ZERO);
    }

    /// Whether it has been admitted, and not dismissed. Only then is its id known to be its own.
    pub(super) fn is_present(&self) -> bool {
        (Stage::WantsSave..Stage::Dismissed).contains(&self.stage)
    }

    pub(super) fn has_any_of(&self, players: &[u8]) -> bool {
        self.is_present() && self.players.iter().any(|player| players.contains(player))
    }

    /// Its next message, if it is within its rate. A save that the host has asked for is free.
    pub(super) fn read(&mut self) -> Result<Option<ToHost>, Malformed> {
        if self.stage == Stage::Dismissed || self.debt >= BURST {
            return Ok(None);
        }
        let Some((message, len)) = self.link.read()? else { return Ok(None) };
        if !matches!(message, ToHost::Save(_)) {
            self.debt += fractional(len as u64) + OVERHEAD;
        }
        Ok(Some(message))
    }

    pub(super) fn send(&mut self, message: &FromHost) {
        self.link.send(Lane::Live, message);
    }

    /// Tells it what has been closed or heard since it was last told.
    pub(super) fn announce(&mut self, closed: u64, heard: u64) {
        if let Some((told, _)) = self.told.filter(|&told| told != (closed, heard)) {
            self.send(&FromHost::Close { ticks: closed - told, heard: heard - closed });
            self.told = Some((closed, heard));
        }
    }

    /// Sends it the last closed tick, and its last message.
    pub(super) fn end(&mut self, closed: u64, ending: Ending) {
        if self.stage != Stage::Dismissed {
            self.announce(closed, closed);
            self.send(&FromHost::End(ending));
            self.enter(Stage::Dismissed);
            self.told = None;
        }
    }
}
