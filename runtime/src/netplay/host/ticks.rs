//! The host's clock, and the writing of the log.

use std::time::Duration;

use super::MatchHost;
use super::member::{Member, Stage};
use super::quorum::Quorum;
use crate::netplay::link::{MAX_FRAME_TIME, Malformed};
use crate::netplay::orders::MAX_UNCONFIRMED;
use crate::netplay::protocol::{
    Act, Entry, FromHost, INTERRUPTION, MAX_TICK, Rate, fractional, whole,
};
use crate::netplay::transport::socket::Peer;

/// How far beyond the closed tick an act can be placed.
const HORIZON: u64 = 1_024;

pub(super) struct Clock {
    pub(super) rate: Rate,
    /// The rate when every machine last had its say.
    agreed: Rate,
    /// How much of the open tick has passed.
    fraction: f64,
}

impl Default for Clock {
    /// From the middle of a tick, so that frames which last one step each close one tick.
    fn default() -> Self {
        Self { rate: Rate::STOPPED, agreed: Rate::STOPPED, fraction: 0.5 }
    }
}

impl Clock {
    /// Returns how many ticks have ended. While the host hung, its machines stalled, so that time is dropped.
    fn advance(&mut self, delta: Duration) -> u64 {
        self.fraction += self.rate.ticks_in(delta).min(self.rate.ticks_in(MAX_FRAME_TIME).max(4.0));
        let ticks = whole(self.fraction);
        self.fraction -= fractional(ticks);
        ticks
    }
}

impl Member {
    /// Counts an act towards what it has in open ticks. An honest session stays far below these limits,
    /// without which the log could outgrow its own, or hold an entry that is too long to pass on.
    fn charge(&mut self, tick: u64, open: u64, cost: usize) -> Result<(), Malformed> {
        let (first_tick, sum) = Some(self.unclosed).filter(|it| it.0 >= open).unwrap_or((tick, 0));
        self.unclosed = (first_tick, sum + cost);
        let fits =
            cost <= MAX_UNCONFIRMED + 1_024 && sum <= 4 * MAX_UNCONFIRMED * self.players.len();
        if fits { Ok(()) } else { Err(Malformed) }
    }

    /// Tells it what has been closed or heard since it was last told.
    pub(super) fn announce(&mut self, closed: u64, heard: u64) {
        if let Some((told, _)) = self.told.filter(|&told| told != (closed, heard)) {
            self.send(&FromHost::Close { ticks: closed - told, heard: heard - closed });
            self.told = Some((closed, heard));
        }
    }

    fn send_entry(&mut self, tick: u64, entry: Entry) {
        if let Some((closed, _)) = self.told {
            self.send(&FromHost::Entry { ahead: tick - closed, entry });
        }
    }
}

impl MatchHost {
    /// Gives an act the tick that it asks for, or the first one after that which is open. A machine's acts
    /// keep their order, and two presses of one action get a tick each, since a tick can show only one.
    pub(super) fn place(
        &mut self,
        at: usize,
        tick: u64,
        player: u8,
        act: Act,
    ) -> Result<(), Malformed> {
        let (member, open) = (&mut self.members[at], self.log.closed() + 1);
        if member.stage == Stage::Differing {
            return Ok(());
        }
        if member.stage != Stage::Following || !self.roster.players_at(member.id).contains(&player)
        {
            return Err(Malformed);
        }
        let mut tick = tick.clamp(open, open + HORIZON).max(member.last_tick);
        let presses = match &act {
            Act::Input { kind, input } => Some(((player, *kind), input.pressed())),
            Act::Order(_) => None,
        };
        let is_repeated = presses
            .is_some_and(|(key, new)| member.presses.get(&key).is_some_and(|old| old & new != 0));
        if is_repeated && tick == member.last_tick && tick < open + HORIZON {
            tick += 1;
        }
        if std::mem::replace(&mut member.last_tick, tick) != tick {
            member.presses.clear();
        }
        if let Some((key, new)) = presses.filter(|(_, new)| *new != 0) {
            *member.presses.entry(key).or_default() |= new;
        }
        let entry = Entry::Act { player, act };
        member.charge(tick, open, entry.cost())?;
        self.add_to_log(tick, entry);
        Ok(())
    }

    pub(super) fn add_to_log(&mut self, tick: u64, entry: Entry) {
        // With all machines told of the same closed tick, one encoding serves them all.
        let closed = self.log.closed();
        for member in self.members.iter_mut().filter(|it| it.told.is_some_and(|it| it.0 != closed))
        {
            member.announce(closed, closed);
        }
        self.broadcast(&FromHost::Entry { ahead: tick - closed, entry: entry.clone() });
        self.log.add(tick, entry);
    }

    /// Sends a member the log after the tick that it has confirmed, and all that is added from now on.
    pub(super) fn send_log(&mut self, at: usize) {
        let own = self.own_machine();
        let member = &mut self.members[at];
        own.inspect(|&machine| member.send(&FromHost::Host(machine)));
        member.told = Some((member.confirmed, member.confirmed));
        for (tick, entry) in self.log.since(member.confirmed) {
            member.send_entry(tick, entry.clone());
        }
        member.announce(self.log.closed(), self.log.closed());
        member.send(&FromHost::Rate(self.clock.rate));
        member.send(&FromHost::Silent(self.silent.clone()));
    }

    fn seated(&self) -> impl Iterator<Item = &Member> {
        self.present().filter(|member| self.roster.has(member.id))
    }

    /// The rate changes only when most of the machines that are playing want that. So a shared slow motion
    /// slows the match, and one machine's pause or time scale does not.
    fn wanted_rate(&mut self) -> Rate {
        let is_heard = |machine| self.silence_of(machine) < INTERRUPTION;
        let playing = self.seated().filter(|it| is_heard(it.id) && !it.rate.is_stopped());
        let mut rates: Vec<_> = playing.map(|member| member.rate.per_second()).collect();
        rates.sort_by(f64::total_cmp);
        // Without a quorum the others may be closing these ticks under another host.
        let Some(last) = rates.len().checked_sub(1).filter(|_| self.has_quorum(is_heard)) else {
            return Rate::STOPPED;
        };
        let rate = Rate::new(
            self.clock.agreed.per_second().clamp(rates[last / 2], rates[rates.len() / 2]),
        );
        if rates.len() == self.roster.0.len() {
            self.clock.agreed = rate;
        }
        rate
    }

    pub(super) fn close_ticks(&mut self, delta: Duration) {
        let rate = self.wanted_rate();
        if std::mem::replace(&mut self.clock.rate, rate) != rate {
            self.broadcast(&FromHost::Rate(rate));
        }
        self.log.close((self.log.closed() + self.clock.advance(delta)).min(MAX_TICK));
    }

    /// Tells machines of the closed tick, and of how far the input of all the others is known.
    pub(super) fn announce_ticks(&mut self, wanted: impl Fn(&Peer) -> bool) {
        let closed = self.log.closed();
        let mut known: Vec<_> = self.seated().map(|member| (member.through, member.id)).collect();
        known.sort_by_key(|(through, _)| *through);
        for member in self.members.iter_mut().filter(|member| wanted(&member.peer)) {
            let slowest = known.iter().find(|(_, machine)| *machine != member.id);
            let heard = slowest.map_or(closed, |(through, _)| *through);
            member.announce(closed, heard.clamp(closed, closed + HORIZON));
        }
    }

    /// The log is kept for saves of earlier ticks, and for machines that have yet to come from a lost host.
    pub(super) fn forget_what_all_have_confirmed(&mut self) {
        let running = self.present().filter(|member| member.told.is_some());
        let confirmed = running.map(|member| member.confirmed).min().unwrap_or(0);
        let is_anyone_absent = self.seated().count() < self.roster.0.len();
        let needed = if is_anyone_absent || self.fetch.is_some() { 0 } else { confirmed };
        self.log.trim(needed, self.limits.backlog);
        self.checks.forget(needed);
        if !is_anyone_absent && self.seated().all(|member| member.confirmed >= self.roster_tick) {
            self.quorum.iter_mut().for_each(Quorum::settle);
        }
    }
}
