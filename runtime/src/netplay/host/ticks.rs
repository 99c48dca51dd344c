//! The host's clock, and the writing of the log.

use std::time::Duration;

use super::member::{Member, Stage};
use super::{MatchHost, Phase};
use crate::netplay::link::{Lane, MAX_FRAME_TIME, Malformed, whole};
use crate::netplay::orders::MAX_UNCONFIRMED;
use crate::netplay::protocol::{CHECK_PERIOD, Ending, Entry, FromHost, MAX_TICK, Rate};
use crate::netplay::transport::socket::Peer;

/// How far beyond the closed tick an entry can be placed.
const HORIZON: u64 = 1_024;
/// The most checks that are kept for a machine that is behind.
const MAX_CHECKS: usize = 4_096;

#[derive(Default)]
pub(super) struct Clock {
    pub(super) rate: Rate,
    /// The rate when every machine last had its say.
    agreed: Rate,
    /// The ticks that have passed and are not closed yet. A tick closes when half of it has passed, so that
    /// frames which last one step each close one tick.
    due: f64,
}

impl Clock {
    /// Returns how many ticks have ended. While the host hung, its machines stalled, so that time is dropped.
    fn advance(&mut self, delta: Duration) -> u64 {
        self.due += self.rate.ticks_in(delta).min(self.rate.ticks_in(MAX_FRAME_TIME).max(4.0));
        let ticks = (self.due + 0.5).floor();
        self.due -= ticks;
        whole(ticks)
    }

    /// The time until the next tick ends. `None` while the clock stands still.
    pub(super) fn until_tick(&self) -> Option<Duration> {
        Duration::try_from_secs_f64((0.5 - self.due) / self.rate.per_second()).ok()
    }
}

impl Member {
    /// Counts an entry towards what it has in open ticks. An honest session stays far below these limits,
    /// without which the log could outgrow its own, or hold an entry that is too long to pass on.
    fn charge(&mut self, tick: u64, open: u64, cost: usize) -> Result<(), Malformed> {
        let (first_tick, sum) = Some(self.unclosed).filter(|it| it.0 >= open).unwrap_or((tick, 0));
        self.unclosed = (first_tick, sum + cost);
        let fits =
            cost <= MAX_UNCONFIRMED + 1_024 && sum <= 4 * MAX_UNCONFIRMED * self.players.len();
        if fits { Ok(()) } else { Err(Malformed) }
    }
}

impl MatchHost {
    /// Gives an entry the tick that it asks for, or the first one after that which is open. A machine's
    /// entries keep their order, and two presses of one action get a tick each, since a tick shows only one.
    pub(super) fn place(&mut self, at: usize, tick: u64, entry: Entry) -> Result<(), Malformed> {
        let (member, open) = (&mut self.members[at], self.log.closed + 1);
        if !entry.player().is_some_and(|it| self.roster.players_at(member.id).contains(&it)) {
            return Err(Malformed);
        }
        let (device, pressed) = match &entry {
            Entry::Input { player, kind, input } => ((*player, *kind), input.pressed()),
            _ => Default::default(),
        };
        let is_repeated = member.presses.get(&device).is_some_and(|earlier| earlier & pressed != 0);
        let first = member.last_tick + u64::from(is_repeated);
        let tick = tick.max(first).clamp(open, open + HORIZON);
        if std::mem::replace(&mut member.last_tick, tick) != tick {
            member.presses.clear();
        }
        if pressed != 0 {
            *member.presses.entry(device).or_default() |= pressed;
        }
        member.charge(tick, open, entry.cost())?;
        self.add_to_log(tick, entry);
        Ok(())
    }

    pub(super) fn add_to_log(&mut self, tick: u64, entry: Entry) {
        // With all machines told of the same closed tick, one encoding serves them all.
        let closed = self.log.closed;
        let behind = self.members.iter_mut().filter(|it| it.told.is_some_and(|it| it.0 != closed));
        behind.for_each(|member| member.announce(closed, closed));
        let message = FromHost::Entry { ahead: tick - closed, entry: entry.clone() };
        self.broadcast(Lane::Live, &message, |member| member.told.is_some());
        self.log.add(tick, entry);
    }

    /// Sends each member that is ready the log after the tick that it has, and all that is added from now on.
    pub(super) fn send_log_to_the_ready(&mut self) {
        if self.phase != Phase::Playing {
            return;
        }
        for at in self.in_stage(Stage::Ready) {
            let member = &mut self.members[at];
            let first = member.confirmed;
            if !(self.log.start..=self.log.closed).contains(&first) {
                self.dismiss(at, &Ending::Removed);
                continue;
            }
            member.enter(Stage::Following);
            member.told = Some((first, first));
            member.send(&FromHost::Begin(self.log.roster_at(first).clone()));
            for (tick, entry) in self.log.since(first) {
                member.send(&FromHost::Entry { ahead: tick - first, entry });
            }
            member.announce(self.log.closed, self.log.closed);
            member.send(&FromHost::Resume);
        }
    }

    /// The rate changes only when most of the machines that are playing want that. So a shared slow motion
    /// slows the match, and one machine's pause or time scale does not.
    pub(super) fn close_ticks(&mut self, delta: Duration) {
        let playing = self.seated().filter(|it| self.is_heard(it.id) && !it.rate.is_stopped());
        let mut rates: Vec<_> = playing.map(|member| member.rate.per_second()).collect();
        rates.sort_by(f64::total_cmp);
        // Without a quorum the others may be closing these ticks under another host.
        let last = rates.len().checked_sub(1).filter(|_| self.has_quorum(|it| self.is_heard(it)));
        let clock = &mut self.clock;
        let median =
            |last| clock.agreed.per_second().clamp(rates[last / 2], rates[rates.len() / 2]);
        clock.rate = Rate(last.map_or(0.0, median));
        if rates.len() == self.roster.seats.len() {
            clock.agreed = clock.rate;
        }
        self.log.closed = (self.log.closed + clock.advance(delta)).min(MAX_TICK);
    }

    /// Tells machines of the closed tick, and of how far the input of all the others is known.
    pub(super) fn announce_ticks(&mut self, wanted: fn(&Peer) -> bool) {
        let closed = self.log.closed;
        let mut known: Vec<_> = self.seated().map(|member| (member.through, member.id)).collect();
        known.sort_by_key(|(through, _)| *through);
        for member in self.members.iter_mut().filter(|member| wanted(&member.peer)) {
            let slowest = known.iter().find(|(_, machine)| *machine != member.id);
            let heard = slowest.map_or(closed, |(through, _)| *through);
            member.announce(closed, heard.clamp(closed, closed + HORIZON));
        }
    }

    /// The log is kept from each machine's latest check, which it may be asked to save, and
    /// for machines that have yet to come from a lost host.
    pub(super) fn forget_what_all_have_confirmed(&mut self) {
        let is_anyone_absent = self.seated().count() < self.roster.seats.len();
        let confirmed = self.present().map(|member| member.confirmed).min();
        let needed =
            confirmed.filter(|_| !is_anyone_absent).unwrap_or(0).saturating_sub(CHECK_PERIOD);
        self.log.trim(needed, self.limits.backlog);
        while self.checks.len() > MAX_CHECKS || self.checks.range(..needed).next().is_some() {
            self.checks.pop_first();
        }
        if !is_anyone_absent && self.seated().all(|member| member.confirmed >= self.roster_tick) {
            self.settle_electorate();
        }
    }
}
