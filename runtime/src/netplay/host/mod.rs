//! The host of a match: it keeps the clock, and turns what the machines send into one log.
//!
//! It has no game code, and reads no socket and no clock. It runs inside a player's session, inside a
//! referee's, or by itself as a [`Host`]. In each frame, call [`advance`](MatchHost::advance), give it
//! the packets that have arrived, and then call [`update`](MatchHost::update) and
//! [`flush`](MatchHost::flush).
//!
//! | File | Job |
//! |---|---|
//! | `member`, `links` | The link to each machine, and the packets that make and end one |
//! | `admission` | Who may play or watch, and as whom |
//! | `seats`, `quorum` | Starting, joining and leaving, and whether enough machines remain |
//! | `ticks` | Giving each act a tick, and closing ticks on time |
//! | `saves` | Fetching a save for those who come late |
//! | `checks` | Comparing checksums, and deciding who is wrong |

mod admission;
mod checks;
mod dedicated;
mod links;
mod member;
mod quorum;
mod saves;
mod seats;
mod ticks;

use std::collections::BTreeMap;
use std::time::Duration;

use self::checks::Checks;
pub use self::dedicated::{Host, HostLimits, HostPhase};
use self::member::{Member, Stage};
pub(super) use self::quorum::Electorate;
use self::quorum::Quorum;
use self::saves::Fetch;
use self::seats::Departure;
use self::ticks::Clock;
use super::Ticket;
use super::link::{Key, Lane, MAX_FRAME_TIME, Malformed, encode};
use super::protocol::{
    Ending, FromHost, HostId, INTERRUPTION, Introduction, Log, MachineId, Roster, ToHost, Transfer,
};
use super::transport::socket::Peer;

/// How often the machines are told each other's round trips.
const REPORT_PERIOD: Duration = Duration::from_secs(1);

/// Who decides which player a machine is.
#[derive(Default)]
pub(super) enum Seating {
    /// Among peers: the builder, which has listed each player's address.
    Listed(Vec<(u8, Peer)>),
    /// The host, which is no player's machine.
    #[default]
    Dedicated,
}

#[derive(Default)]
enum Phase {
    /// For the players who start the match.
    #[default]
    Waiting,
    /// For the machines of a match whose host was lost.
    Gathering,
    Playing,
    Over(Ending),
}

/// What a machine knows of a match whose host it has lost.
#[derive(Clone)]
pub(super) struct Succession {
    pub(super) lost: HostId,
    pub(super) founder: HostId,
    pub(super) first_tick: u64,
    /// The lost host's own machine, and the machines that can choose another.
    pub(super) machine: MachineId,
    pub(super) electorate: Electorate,
}

#[derive(Default)]
pub(super) struct MatchHost {
    id: HostId,
    key: Key,
    limits: HostLimits,
    seating: Seating,
    /// What every machine is compared with: the introduction of the host's own machine, or else of the
    /// first player to come.
    terms: Option<Introduction>,
    /// Whether it runs in a session, whose machine is then a member too.
    is_in_session: bool,
    phase: Phase,
    /// The time since the host was made, or since it took the match over.
    age: Duration,
    /// For a host that takes over: the match, and the last tick of the lost host's log.
    succession: Option<(Succession, u64)>,
    members: Vec<Member>,
    links_made: u32,

    log: Log,
    clock: Clock,
    /// Who plays after the latest change, and that change's tick. No later one may come before it.
    roster: Roster,
    roster_tick: u64,
    /// The ticket that takes each seat back.
    owners: BTreeMap<u8, Ticket>,
    quorum: Option<Quorum>,
    fetch: Option<Fetch>,
    last_transfer: Transfer,
    checks: Checks,

    /// The interrupted players, as the machines were last told, and when their round trips are due.
    silent: Vec<u8>,
    next_report: Duration,
}

impl MatchHost {
    /// `own` introduces the machine that the host runs on, if it runs in a session.
    pub(super) fn new(
        key: Key,
        limits: HostLimits,
        seating: Seating,
        own: Option<&Introduction>,
    ) -> Self {
        let (terms, is_in_session) = (own.cloned(), own.is_some());
        Self { id: HostId::random(), key, limits, seating, terms, is_in_session, ..Self::default() }
    }

    /// Makes a new host go on with a match, of which its own machine has this log.
    pub(super) fn succeeding(mut self, succession: Succession, log: Log) -> Self {
        (self.phase, self.roster) = (Phase::Gathering, log.roster().clone());
        self.quorum = Some(Quorum::new(succession.electorate.clone()));
        (self.succession, self.log) = (Some((succession, log.closed())), log);
        self
    }

    pub(super) fn is_over(&self) -> bool {
        matches!(self.phase, Phase::Over(_))
    }

    /// Begins a frame that lasted `delta`.
    pub(super) fn advance(&mut self, delta: Duration) {
        self.age += delta.min(MAX_FRAME_TIME);
        self.members.iter_mut().for_each(|member| member.advance(delta));
    }

    /// Acts on the messages that have arrived, and closes the ticks that `delta` has made due.
    pub(super) fn update(&mut self, delta: Duration) {
        self.read_messages();
        self.admit_applicants();
        self.remove_silent();
        match self.phase {
            Phase::Waiting => self.start_if_all_have_come(),
            Phase::Gathering => self.take_over_if_enough_have_come(),
            Phase::Playing => {
                self.seat_joiners();
                self.end_desyncs();
                self.close_ticks(delta);
                self.report();
                self.forget_what_all_have_confirmed();
            }
            Phase::Over(_) => return,
        }
        self.fetch_save(delta);
    }

    pub(super) fn read_messages(&mut self) {
        // Nothing in here removes a member, so the indices hold.
        for at in 0..self.members.len() {
            if self.read_from(at).is_err() {
                self.dismiss(at, Ending::Removed, Departure::Lost);
            }
        }
    }

    fn read_from(&mut self, at: usize) -> Result<(), Malformed> {
        for lane in [Lane::Live, Lane::Bulk] {
            while let Some(message) = self.members[at].read(lane)? {
                let member = &mut self.members[at];
                match message {
                    ToHost::Recall { tick, entry } => self.recall(at, tick, entry)?,
                    ToHost::Introduce(introduction) => member.introduce(introduction)?,
                    ToHost::Act { tick, player, act } => self.place(at, tick, player, act)?,
                    ToHost::Through(tick) => member.through = tick,
                    ToHost::Rate(rate) => member.rate = rate,
                    ToHost::Check { tick, sum } => self.check(at, tick, sum)?,
                    ToHost::SaveHead(transfer, head) => self.pass_on_head(at, transfer, head),
                    ToHost::SavePart(transfer, bytes) => self.pass_on_part(at, transfer, bytes)?,
                    ToHost::Loaded => self.note_loaded(at),
                    ToHost::Relay { to, bytes } => self.relay(at, to, bytes),
                    ToHost::Explained => member.is_searching = false,
                }
            }
        }
        Ok(())
    }

    /// Gives `send` the packets for the machines whose address is `wanted`.
    pub(super) fn flush(
        &mut self,
        wanted: impl Fn(&Peer) -> bool,
        mut send: impl FnMut(&Peer, &[u8]),
    ) {
        self.announce_ticks(&wanted);
        for Member { peer, link, .. } in self.members.iter_mut().filter(|it| wanted(&it.peer)) {
            link.flush(|packet| send(peer, packet));
        }
    }

    /// The members that have not been dismissed.
    fn present(&self) -> impl Iterator<Item = &Member> + Clone {
        self.members.iter().filter(|member| member.stage != Stage::Dismissed)
    }

    fn position(&self, machine: MachineId) -> Option<usize> {
        self.members.iter().position(|it| it.id == machine && it.stage != Stage::Dismissed)
    }

    /// How long a machine of the roster has been silent. One that has restarted is heard through the
    /// session that will replace it.
    fn silence_of(&self, machine: MachineId) -> Duration {
        let mut members = self.present();
        let member = members.find(|it| it.id == machine || it.replaces.contains(&machine));
        member.map_or(self.age, |member| member.link.silence)
    }

    /// Sends a message to each machine that follows the log.
    fn broadcast(&mut self, message: &FromHost) {
        let bytes = encode(message);
        for member in self.members.iter_mut().filter(|member| member.told.is_some()) {
            member.link.send_encoded(Lane::Live, &bytes);
        }
    }

    /// Tells the machines about each other's lines.
    fn report(&mut self) {
        let silent = self.roster.0.iter().filter(|(id, _)| self.silence_of(*id) >= INTERRUPTION);
        let silent: Vec<_> = silent.flat_map(|(_, players)| players).copied().collect();
        if silent != self.silent {
            self.broadcast(&FromHost::Silent(silent.clone()));
            self.silent = silent;
        }
        if self.age >= self.next_report {
            self.next_report = self.age + REPORT_PERIOD;
            let times = self.present().flat_map(|member| {
                let is_remote = !member.peer.is_local();
                let time = member.link.round_trip.mean.filter(|_| is_remote).unwrap_or_default();
                let millis = time.as_millis().try_into().unwrap_or(u16::MAX);
                self.roster.players_at(member.id).iter().map(move |&player| (player, millis))
            });
            self.broadcast(&FromHost::RoundTrips(times.collect()));
        }
    }

    /// The shortest round trip to another player's machine.
    pub(super) fn nearest_round_trip(&self) -> Duration {
        let remote = self.present().filter(|it| !it.peer.is_local() && self.roster.has(it.id));
        remote.filter_map(|member| member.link.round_trip.mean).min().unwrap_or_default()
    }
}
