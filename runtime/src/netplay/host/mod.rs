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
//! | `seats` | Starting, joining and leaving, and whether enough machines remain |
//! | `ticks` | Giving input and orders their ticks, and closing ticks on time |
//! | `saves` | Fetching a save for those who come late |
//! | `checks` | Comparing checksums, and deciding who is wrong |

mod admission;
mod checks;
mod dedicated;
mod links;
mod member;
mod saves;
mod seats;
mod ticks;

use std::collections::BTreeMap;
use std::time::Duration;

use self::checks::Check;
pub use self::dedicated::{Host, HostLimits, HostPhase};
use self::member::{Member, Stage};
use self::saves::Fetch;
use self::ticks::Clock;
use super::link::{Key, Lane, MAX_FRAME_TIME, Malformed, encode};
use super::protocol::{
    Ending, FromHost, HostId, INTERRUPTION, Introduction, Log, MachineId, Origin, Purpose, Roster,
    Status, ToHost, random,
};
use super::settings::Addresses;

/// How often the machines are told each other's round trips.
const REPORT_PERIOD: Duration = Duration::from_secs(1);

#[derive(Default, PartialEq)]
enum Phase {
    /// For the players who start the match.
    #[default]
    Waiting,
    /// For the machines of a match whose host, at this machine, was lost.
    Gathering(MachineId),
    Playing,
    Over(Ending),
}

#[derive(Default)]
pub(super) struct MatchHost {
    id: HostId,
    key: Key,
    limits: HostLimits,
    /// Among peers: each player's address. A dedicated host has none, and gives out the seats itself.
    listed: Addresses,
    /// What every machine is compared with: the introduction of the host's own machine, or else of the
    /// first player to come. The host's own part of the log begins after its `tick`.
    terms: Introduction,
    origin: Origin,
    phase: Phase,
    /// The time since the host was made, or since it took the match over.
    age: Duration,
    members: Vec<Member>,

    log: Log,
    clock: Clock,
    /// Who plays after the latest change, and that change's tick. No later one may come before it.
    roster: Roster,
    roster_tick: u64,
    /// The machines of the last roster that all have confirmed, from the one that had the host.
    electorate: Vec<MachineId>,
    fetch: Option<Fetch>,
    checks: BTreeMap<u64, Check>,

    /// What the machines were last told, and when their round trips are due.
    status: Status,
    next_report: Duration,
}

impl MatchHost {
    /// `terms` introduce the machine that the host runs on, if it runs in a session.
    pub(super) fn new(key: Key, listed: Addresses, terms: Introduction) -> Self {
        let origin = Origin { host: HostId(random()), tick: terms.tick };
        Self { id: origin.host, key, listed, terms, origin, ..Self::default() }
    }

    pub(super) fn is_over(&self) -> bool {
        matches!(self.phase, Phase::Over(_))
    }

    /// Among peers: the machine that the host runs on.
    fn own_machine(&self) -> Option<MachineId> {
        (!self.listed.0.is_empty()).then_some(self.terms.machine)
    }

    /// Whether it runs in a session, whose machine is then a member too.
    fn is_in_session(&self) -> bool {
        self.own_machine().is_some() || self.terms.purpose == Purpose::Referee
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
        self.drop_idle_links();
        if self.phase == Phase::Waiting {
            self.start_if_all_have_come();
        } else if let Phase::Gathering(lost) = self.phase {
            self.take_over_if_enough_have_come(lost);
        }
        if self.phase == Phase::Playing {
            self.remove_silent();
            self.seat_joiners();
            self.end_desyncs();
            self.close_ticks(delta);
            self.forget_what_all_have_confirmed();
        }
        self.report();
        self.send_log_to_the_ready();
        self.fetch_save(delta);
    }

    pub(super) fn read_messages(&mut self) {
        // Nothing in here removes a member, so the indices hold.
        for at in 0..self.members.len() {
            if self.read_from(at).is_err() {
                self.dismiss(at, &Ending::Removed);
            }
        }
    }

    fn read_from(&mut self, at: usize) -> Result<(), Malformed> {
        while let Some(message) = self.members[at].read()? {
            let member = &mut self.members[at];
            match (message, member.stage) {
                (ToHost::Apply, Stage::Connecting) => member.enter(Stage::Applying),
                (ToHost::Entry { tick, entry }, Stage::Connecting)
                    if self.terms.purpose == Purpose::Follow =>
                {
                    member.recalled.push((tick, entry));
                }
                (ToHost::Entry { tick, entry }, Stage::Following) => self.place(at, tick, entry)?,
                (ToHost::Through(tick), _) => member.through = tick,
                (ToHost::Rate(rate), _) => member.rate = rate,
                (ToHost::Check { tick, sum }, Stage::Following) => self.check(at, tick, sum)?,
                (ToHost::Save(part), Stage::Ready | Stage::Following) => self.pass_on(at, part),
                (ToHost::Loaded, Stage::Loading) => member.enter(Stage::Ready),
                (ToHost::Relay { to, bytes }, Stage::Following | Stage::Differing) => {
                    self.relay(at, to, bytes);
                }
                (ToHost::Explained, _) => member.witness = None,
                // The machine sent it before it heard of its new stage.
                _ => {}
            }
        }
        Ok(())
    }

    fn present(&self) -> impl Iterator<Item = &Member> + Clone {
        self.members.iter().filter(|member| member.is_present())
    }

    /// The members that are in the roster.
    fn seated(&self) -> impl Iterator<Item = &Member> {
        self.present().filter(|member| self.roster.has(member.id))
    }

    fn position(&self, machine: MachineId) -> Option<usize> {
        self.members.iter().position(|member| member.id == machine && member.is_present())
    }

    fn in_stage(&self, stage: Stage) -> Vec<usize> {
        (0..self.members.len()).filter(|&at| self.members[at].stage == stage).collect()
    }

    /// How long a machine of the roster has been silent. One that has restarted is heard through the
    /// session that will replace it.
    fn silence_of(&self, machine: MachineId) -> Duration {
        let players = self.roster.players_at(machine);
        let member = self.members.iter().find(|member| member.has_any_of(players));
        member.map_or(self.age, |member| member.link.silence)
    }

    fn is_heard(&self, machine: MachineId) -> bool {
        self.silence_of(machine) < INTERRUPTION
    }

    fn broadcast(&mut self, lane: Lane, message: &FromHost, is_for: impl Fn(&Member) -> bool) {
        let bytes = encode(message);
        for member in self.members.iter_mut().filter(|member| is_for(member)) {
            member.link.send_encoded(lane, &bytes);
        }
    }

    /// Tells the machines the rate, who is there, and how their lines are doing.
    fn report(&mut self) {
        let silent = self.roster.seats.iter().filter(|(machine, _)| !self.is_heard(*machine));
        let silent = silent.flat_map(|(_, players)| players).copied().collect();
        let status = Status { rate: self.clock.rate, present: self.roster.players(), silent };
        if status != self.status {
            self.status = status.clone();
            self.broadcast(Lane::Live, &FromHost::Status(status), Member::is_present);
        }
        if self.age >= self.next_report && self.phase == Phase::Playing {
            self.next_report = self.age + REPORT_PERIOD;
            let times = self.seated().flat_map(|member| {
                let time = member.link.round_trip.mean.filter(|_| !member.peer.is_local());
                let millis = time.unwrap_or_default().as_millis().try_into().unwrap_or(u16::MAX);
                member.players.iter().map(move |&player| (player, millis))
            });
            self.broadcast(Lane::Live, &FromHost::RoundTrips(times.collect()), Member::is_present);
        }
    }

    /// The shortest round trip to another player's machine.
    pub(super) fn nearest_round_trip(&self) -> Duration {
        let remote = self.seated().filter(|member| !member.peer.is_local());
        remote.filter_map(|member| member.link.round_trip.mean).min().unwrap_or_default()
    }
}
