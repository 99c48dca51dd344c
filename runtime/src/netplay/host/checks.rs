//! Compares the machines' checksums, and decides who is wrong in a desync.
//!
//! The right checksum is the referee's, or else that of most of the players' machines. If there is no
//! such one, all are wrong. Each wrong machine gets a *witness*, with which it searches for the cause.

use std::time::Duration;

use super::MatchHost;
use super::member::{Member, Stage};
use crate::netplay::link::{Lane, Malformed};
use crate::netplay::protocol::{CHECK_PERIOD, Ending, FromHost, Inquiry, MachineId, Purpose};

/// How long machines may search for the cause.
const SEARCH_TIME: Duration = Duration::from_secs(20);

#[derive(Default)]
pub(super) struct Check {
    right: Option<u64>,
    /// The checksums that have not been judged yet.
    votes: Vec<(MachineId, u64)>,
}

fn is_referee(member: &Member) -> bool {
    member.introduction.purpose == Purpose::Referee
}

impl MatchHost {
    pub(super) fn check(&mut self, at: usize, tick: u64, sum: u64) -> Result<(), Malformed> {
        let member = &mut self.members[at];
        // After a takeover, a machine may have ticks left to confirm that it had before it came.
        if tick <= member.confirmed {
            return Ok(());
        } else if tick > self.log.closed || tick % CHECK_PERIOD != self.origin.tick % CHECK_PERIOD {
            return Err(Malformed);
        }
        member.confirmed = tick;
        self.checks.entry(tick).or_default().votes.push((member.id, sum));
        self.judge(tick);
        Ok(())
    }

    fn following(&self) -> impl Iterator<Item = &Member> {
        self.members.iter().filter(|member| member.stage == Stage::Following)
    }

    /// The checksum of each machine whose word counts, or `None` for one that has yet to give it.
    fn voters(&self, tick: u64) -> Vec<Option<u64>> {
        let sum_of =
            |member: &Member| Some(self.checks[&tick].votes.iter().find(|it| it.0 == member.id)?.1);
        if let Some(referee) = self.following().find(|member| is_referee(member)) {
            return vec![sum_of(referee)];
        }
        // A machine that is paused, or that began from a later save, is not waited for.
        let counts =
            |it: &&Member| sum_of(it).is_some() || (it.confirmed < tick && !it.rate.is_stopped());
        self.following().filter(|it| self.roster.has(it.id)).filter(counts).map(sum_of).collect()
    }

    fn judge(&mut self, tick: u64) {
        let voters =
            if self.checks[&tick].right.is_none() { self.voters(tick) } else { Vec::new() };
        let count = |sum| voters.iter().filter(|&&it| it == Some(sum)).count();
        let majority = voters.iter().flatten().copied().find(|&sum| 2 * count(sum) > voters.len());
        let check = self.checks.entry(tick).or_default();
        check.right = check.right.or(majority);
        if check.right.is_none() && (voters.is_empty() || voters.contains(&None)) {
            return;
        }
        let (right, mut wrong) = (check.right, std::mem::take(&mut check.votes));
        wrong.retain(|(_, sum)| Some(*sum) != right);
        for &(machine, sum) in &wrong {
            let is_sound =
                |it: &&Member| it.confirmed >= tick && wrong.iter().all(|w| w.0 != it.id);
            let sound = self.following().filter(is_sound);
            let sound = sound.min_by_key(|it| (!is_referee(it), !self.roster.has(it.id)));
            let other = wrong.iter().find(|it| it.1 != sum).map(|it| it.0);
            let witness = if right.is_some() { sound.map(|it| it.id) } else { other };
            self.accuse(tick, machine, witness);
        }
    }

    fn accuse(&mut self, tick: u64, wrong: MachineId, witness: Option<MachineId>) {
        let is_following = |&at: &usize| self.members[at].stage == Stage::Following;
        let Some(at) = self.position(wrong).filter(is_following) else { return };
        // A referee has no player, so a machine that differs from it is named by its own.
        let own = self.roster.first_at(wrong);
        let player = witness.and_then(|it| self.roster.first_at(it)).or(own).unwrap_or(0);
        self.members[at].enter(Stage::Differing);
        self.members[at].witness = witness;
        self.members[at].send(&FromHost::Desync { tick, player, is_receiver_wrong: true });
        if let Some(player) = own.filter(|_| self.checks[&tick].right.is_some()) {
            let message = FromHost::Desync { tick, player, is_receiver_wrong: false };
            self.broadcast(Lane::Live, &message, |member| member.stage == Stage::Following);
        }
        // Two machines that are each other's witness search only once.
        if let Some(other) = witness.and_then(|it| self.position(it))
            && self.members[other].witness != Some(wrong)
        {
            let inquiry = Inquiry { with: self.members[other].id, tick, player: Some(player) };
            self.members[at].send(&FromHost::Search(inquiry));
            self.members[other].send(&FromHost::Search(Inquiry { with: wrong, tick, player: own }));
        }
    }

    /// Only a wrong machine and its witness can reach each other.
    pub(super) fn relay(&mut self, at: usize, to: MachineId, bytes: Vec<u8>) {
        let Member { id: from, witness, .. } = self.members[at];
        if let Some(at) = self.position(to)
            && (witness == Some(to) || self.members[at].witness == Some(from))
        {
            self.members[at].send(&FromHost::Relay { from, bytes });
        }
    }

    /// Dismisses the wrong machines once none of them is searching.
    pub(super) fn end_desyncs(&mut self) {
        let is_searching = |member: &Member| {
            member.waited < SEARCH_TIME && member.witness.and_then(|it| self.position(it)).is_some()
        };
        if !self.present().any(is_searching) {
            // All hear of the desync before the first to leave can end the match for lack of players.
            let wrong = self.in_stage(Stage::Differing);
            for &at in &wrong {
                self.members[at].end(self.log.closed, Ending::Desync);
            }
            for at in wrong {
                self.unseat(at, &Ending::Desync);
            }
        }
    }
}
