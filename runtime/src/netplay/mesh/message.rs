//! What machines tell each other over the reliable stream.

use serde::{Deserialize, Serialize};

use super::desync::question::{Answer, Question};
use super::history::TickRecord;
use super::roster::{Roster, Seats};
use crate::game::input::Action;
use crate::netplay::engine::message::Body;
use crate::netplay::orders::Order;

#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub(super) enum Message<A: Action> {
    Report(Report),
    /// One player's orders for one tick.
    Orders {
        tick: u64,
        player: u8,
        orders: Vec<Order>,
    },
    /// A confirmed tick, for a spectator or for a member that is behind.
    Tick(u64, TickRecord<A>),
    /// The sender plays, so it can be watched.
    Playing,
    /// Asks for the state of the match, and then for each confirmed tick.
    Watch,
    /// The answer to `Watch`, or why there is none.
    State(Result<State, String>),
    /// A joiner has caught up, and asks to be admitted.
    Admit,
    /// Input that does not fit in a packet.
    Ggrs {
        view: usize,
        body: Body,
    },
    /// About a desync. A member has at most one question open.
    Question(Question),
    Answer(Box<Answer>),
}

/// A member says that it has stopped at a change of the roster.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Report {
    pub(super) roster: Roster,
    /// Its last confirmed tick. It confirms no later one until all members have this roster.
    pub(super) tick: u64,
}

/// The match at a confirmed tick.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct State {
    pub(super) save: Vec<u8>,
    pub(super) checksum: u64,
    pub(super) seats: Seats,
    /// How many ticks ago the machines last compared checksums.
    pub(super) ticks_since_check: u8,
}
