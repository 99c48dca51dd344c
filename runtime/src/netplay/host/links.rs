//! Making, moving and dropping a host's links.

use std::time::Duration;

use super::member::{Member, Stage};
use super::{MatchHost, Phase};
use crate::netplay::link::{Key, Lane};
use crate::netplay::protocol::{Ending, GOODBYES, Hello, INTERRUPTION, Purpose, Token};
use crate::netplay::transport::socket::{Peer, Sink};

/// How long a link is kept for a machine that does not apply, or after its last message.
const PATIENCE: Duration = Duration::from_secs(10);

impl MatchHost {
    /// Takes a packet's content if it belongs to one of the links. Returns whether it does.
    pub(crate) fn receive(&mut self, from: &Peer, key: Key, content: &[u8]) -> bool {
        self.members
            .iter_mut()
            .any(|it| it.peer == *from && it.link.receive(key, content).is_some())
    }

    /// Acts on a hello, and returns the answer if it needs one.
    pub(crate) fn greet(&mut self, from: &Peer, token: Token, hello: Hello) -> Option<Hello> {
        // A host that has refused one machine goes on telling the others why.
        let is_founding =
            matches!(self.phase, Phase::Waiting | Phase::Over(Ending::Refused { .. }));
        let at = match (hello, self.members.iter().position(|member| member.token == token)) {
            (Hello::Foreign, _) => return Some(Hello::OTHER_RELEASE),
            (Hello::Continue(host), _) if host != self.id => {
                return Some(Hello::Ended(Ending::Left));
            }
            (Hello::Continue(_), None) => return Some(Hello::Ended(Ending::Removed)),
            (Hello::Continue(_) | Hello::Connect { .. }, Some(at)) => at,
            (Hello::Connect { introduction, .. }, None) if introduction.is_valid() => {
                // Among peers it is for a rematch, which a later session at this address will host.
                if introduction.purpose == Purpose::Found
                    && self.own_machine().is_some()
                    && !is_founding
                {
                    return None;
                } else if self.members.len() >= self.limits.machines {
                    let reason =
                        "its host has no room for so many machines; raise the host's limit";
                    return Some(Hello::Ended(Ending::Denied(reason.to_owned())));
                }
                self.members.push(Member::new(*introduction, token, self.id));
                self.members.len() - 1
            }
            (Hello::Leave, Some(at)) => {
                self.drop_member(at, &Ending::Left);
                return None;
            }
            _ => return None,
        };
        self.members[at].peer = from.clone();
        Some(Hello::Accepted { host: self.id, closed: self.log.closed })
    }

    /// Sends what is due to the machines whose address is `wanted`.
    pub(crate) fn flush(&mut self, wanted: fn(&Peer) -> bool, send: Sink<'_>) {
        self.announce_ticks(wanted);
        for Member { peer, link, .. } in self.members.iter_mut().filter(|it| wanted(&it.peer)) {
            link.flush(|packet| send(peer, packet));
        }
    }

    /// Tells each machine that this host has gone.
    pub(crate) fn say_goodbye(mut self, send: Sink<'_>) {
        self.flush(|_| true, send);
        for member in &self.members {
            let packet = Hello::Ended(Ending::Left).packet(self.key, member.token);
            (0..GOODBYES).for_each(|_| send(&member.peer, &packet));
        }
    }

    /// Sends a machine its last message, and takes it out of the match.
    pub(super) fn dismiss(&mut self, at: usize, ending: &Ending) {
        let was_present = self.members[at].is_present();
        self.members[at].end(self.log.closed, ending.clone());
        if was_present {
            self.unseat(at, ending);
        }
    }

    /// Ends the match for every machine, unless it has ended already.
    pub(crate) fn end_match(&mut self, ending: Ending) {
        if !self.is_over() {
            self.members.iter_mut().for_each(|member| member.end(self.log.closed, ending.clone()));
            self.phase = Phase::Over(ending);
        }
    }

    pub(super) fn drop_member(&mut self, at: usize, ending: &Ending) {
        self.dismiss(at, ending);
        self.members.remove(at);
    }

    /// Drops the links that are of no more use. A player's is dropped only with their seat.
    pub(super) fn drop_idle_links(&mut self) {
        for at in (0..self.members.len()).rev() {
            let member = &self.members[at];
            let (backlog, silence) = (member.link.backlog(Lane::Live), member.link.silence);
            let is_seated = self.phase != Phase::Waiting && self.roster.has(member.id);
            let is_idle = match member.stage {
                Stage::Connecting => member.waited > PATIENCE || silence > 4 * INTERRUPTION,
                Stage::Applying => silence > PATIENCE,
                Stage::Dismissed => backlog == 0 || member.waited > PATIENCE,
                _ if backlog > self.limits.backlog => true,
                _ => !is_seated && silence > self.terms.rules.silence_limit(),
            };
            if is_idle {
                self.drop_member(at, &Ending::Removed);
            }
        }
    }
}
