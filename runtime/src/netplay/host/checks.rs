//! Compares the machines' checksums, and decides who is wrong in a desync.
//!
//! The right checksum is the referee's, or else that of most of the players' machines. If there is no
//! such one, all are wrong. Each wrong machine gets a *witness*, with which it looks for the cause.

use std::collections::BTreeMap;
use std::time::Duration;

use super::MatchHost;
use super::member::{Member, Stage};
use super::seats::Departure;
use crate::netplay::link::Malformed;
use crate::netplay::protocol::{CHECK_PERIOD, Ending, FromHost, MachineId, Part};

/// The most checks that are kept for a machine that is behind.
const MAX_KEPT: usize = 4_096;
/// How long machines may look for the cause.
const SEARCH_TIME: Duration = Duration::from_secs(20);

#[derive(Default)]
pub(super) struct Checks {
    /// Checks count from this tick.
    pub(super) first_tick: u64,
    by_tick: BTreeMap<u64, Check>,
    /// Each wrong machine and its witness.
    pairs: Vec<[MachineId; 2]>,
}

#[derive(Default)]
struct Check {
    right: Option<u64>,
    /// The checksums that have not been judged yet.
    votes: Vec<(MachineId, u64)>,
}

impl Checks {
    pub(super) fn forget(&mut self, confirmed: u64) {
        while self.by_tick.first_key_value().is_some_and(|(&tick, _)| tick < confirmed)
            || self.by_tick.len() > MAX_KEPT
        {
            self.by_tick.pop_first();
        }
    }
}

impl MatchHost {
    pub(super) fn check(&mut self, at: usize, tick: u64, sum: u64) -> Result<(), Malformed> {
        let member = &mut self.members[at];
        // After a takeover, a machine may have ticks left to confirm that it had before it came.
        if member.stage != Stage::Following || tick <= member.confirmed {
            return Ok(());
        }
        let since_start = tick.checked_sub(self.checks.first_tick).ok_or(Malformed)?;
        if tick > self.log.closed() || !since_start.is_multiple_of(CHECK_PERIOD) {
            return Err(Malformed);
        }
        member.confirmed = tick;
        let mut check = self.checks.by_tick.remove(&tick).unwrap_or_default();
        check.votes.push((member.id, sum));
        self.judge(tick, &mut check);
        self.checks.by_tick.insert(tick, check);
        Ok(())
    }

    /// The checksum of each machine whose word counts, or `None` for one that has yet to give it.
    fn voters(&self, tick: u64, check: &Check) -> Vec<Option<u64>> {
        let sum_of = |member: &Member| Some(check.votes.iter().find(|it| it.0 == member.id)?.1);
        let following = self.present().filter(|member| member.stage == Stage::Following);
        if let Some(referee) = following.clone().find(|member| member.is_referee()) {
            return vec![sum_of(referee)];
        }
        // A machine that is paused, or that began from a later save, is not waited for.
        let counts =
            |it: &&Member| sum_of(it).is_some() || (it.confirmed < tick && !it.rate.is_stopped());
        following.filter(|member| self.roster.has(member.id)).filter(counts).map(sum_of).collect()
    }

    fn judge(&mut self, tick: u64, check: &mut Check) {
        let voters = if check.right.is_none() { self.voters(tick, check) } else { Vec::new() };
        let count = |sum| voters.iter().filter(|&&it| it == Some(sum)).count();
        let majority = voters.iter().flatten().copied().find(|&sum| 2 * count(sum) > voters.len());
        check.right = check.right.or(majority);
        if check.right.is_none() && (voters.is_empty() || voters.contains(&None)) {
            return;
        }
        let mut wrong = std::mem::take(&mut check.votes);
        wrong.retain(|(_, sum)| Some(*sum) != check.right);
        for &(machine, sum) in &wrong {
            let has_right = |it: &&Member| {
                it.stage == Stage::Following
                    && it.confirmed >= tick
                    && !wrong.iter().any(|wrong| wrong.0 == it.id)
            };
            let sound = self.present().filter(has_right);
            let sound = sound.min_by_key(|it| (!it.is_referee(), !self.roster.has(it.id)));
            let other = wrong.iter().find(|it| it.1 != sum).map(|it| it.0);
            let witness = if check.right.is_some() { sound.map(|it| it.id) } else { other };
            self.accuse(tick, machine, witness, check.right.is_some());
        }
    }

    fn accuse(
        &mut self,
        tick: u64,
        wrong: MachineId,
        witness: Option<MachineId>,
        is_witness_sound: bool,
    ) {
        let Some(at) =
            self.position(wrong).filter(|&at| self.members[at].stage == Stage::Following)
        else {
            return;
        };
        let player_at = |machine| self.roster.players_at(machine).first().copied();
        let (theirs, ours) = (witness.and_then(player_at), player_at(wrong));
        self.checks.pairs.extend(witness.map(|witness| [wrong, witness]));
        let member = &mut self.members[at];
        member.enter(Stage::Differing);
        member.is_searching = true;
        // A referee has no player, so a machine that differs from it is named by its own.
        let player = theirs.or(ours).unwrap_or(0);
        member.send(&FromHost::Desync { tick, player, part: Part::Wrong(witness) });

        let Some(player) = ours.filter(|_| is_witness_sound) else {
            let consulted = witness.filter(|_| is_witness_sound).and_then(|it| self.position(it));
            consulted.inspect(|&at| self.members[at].send(&FromHost::KeepEvidence));
            return;
        };
        for member in self.members.iter_mut().filter(|member| member.stage == Stage::Following) {
            let is_witness = Some(member.id) == witness;
            member.is_searching |= is_witness;
            let part = if is_witness { Part::Witness(wrong) } else { Part::Bystander };
            member.send(&FromHost::Desync { tick, player, part });
        }
    }

    /// A question makes its receiver run ticks again, so only the machines of a pair can reach each other.
    pub(super) fn relay(&mut self, at: usize, to: MachineId, bytes: Vec<u8>) {
        let from = self.members[at].id;
        if self.checks.pairs.iter().any(|pair| *pair == [from, to] || *pair == [to, from])
            && let Some(at) = self.position(to)
        {
            self.members[at].send(&FromHost::Relay { from, bytes });
        }
    }

    /// Dismisses the wrong machines once nobody needs their answers.
    pub(super) fn end_desyncs(&mut self) {
        let wrong: Vec<_> = (0..self.members.len())
            .filter(|&at| self.members[at].stage == Stage::Differing)
            .collect();
        let is_searching = |&pair: &[MachineId; 2]| {
            let members = pair.map(|machine| Some(&self.members[self.position(machine)?]));
            matches!(members, [Some(wrong), Some(witness)]
                if wrong.waited < SEARCH_TIME && (wrong.is_searching || witness.is_searching))
        };
        if !self.checks.pairs.iter().any(is_searching) {
            self.checks.pairs.clear();
            // All hear of the desync before the first to leave can end the match for lack of players.
            for &at in &wrong {
                self.send_ending(at, Ending::Desync);
            }
            for at in wrong {
                self.unseat(at, Departure::Ended);
            }
        }
    }
}
