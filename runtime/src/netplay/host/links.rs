//! Making, moving and dropping a host's links.

use std::time::Duration;

use super::member::{Member, Stage};
use super::seats::Departure;
use super::{MatchHost, Phase};
use crate::netplay::Mismatch;
use crate::netplay::link::{Key, Lane};
use crate::netplay::protocol::{
    Ending, FromHost, GOODBYES, HostId, INTERRUPTION, Reply, Request, Token,
};
use crate::netplay::transport::socket::Peer;

/// How long a link is kept without an introduction, or after its last message.
const PATIENCE: Duration = Duration::from_secs(10);

impl MatchHost {
    /// Takes a packet's content if it belongs to one of the links. Returns whether it does.
    pub(crate) fn receive(&mut self, from: &Peer, key: Key, content: &[u8]) -> bool {
        let member = self.members.iter_mut().find(|it| it.key == key && it.peer == *from);
        member.is_some_and(|member| member.link.receive(content).is_ok())
    }

    /// Acts on a hello, and returns the answer if it needs one.
    pub(crate) fn greet(&mut self, from: &Peer, token: Token, request: Request) -> Option<Reply> {
        let known = self.members.iter().position(|member| member.token == token);
        let at = match (request, known) {
            (Request::Announce, _) | (Request::Leave, None) => return None,
            (Request::Leave, Some(at)) => {
                self.drop_member(at, Departure::Goodbye);
                return None;
            }
            (Request::Continue(link), _) if HostId::of(link) != self.id => {
                return Some(Reply::Left);
            }
            (Request::Continue(_), None) => return Some(Reply::Dropped),
            (_, Some(at)) => at,
            // It is for a rematch, which a later session at this address will host.
            (Request::Found, None) if !self.is_founding() => return None,
            (_, None) if self.members.len() >= self.limits.machines => return Some(Reply::Full),
            (_, None) => {
                self.links_made = self.links_made.wrapping_add(1);
                self.members.push(Member::new(
                    self.id.machine(self.links_made),
                    token,
                    from.clone(),
                ));
                self.members.len() - 1
            }
        };
        let member = &mut self.members[at];
        member.peer = from.clone();
        Some(Reply::Accepted { machine: member.link_id, closed: self.log.closed() })
    }

    /// A host that has refused one machine goes on telling the others why.
    fn is_founding(&self) -> bool {
        matches!(self.phase, Phase::Waiting | Phase::Over(Ending::Refused { .. }))
    }

    /// Gives `send` the packets that tell each machine that this host has gone.
    pub(crate) fn say_goodbye(&mut self, mut send: impl FnMut(&Peer, &[u8])) {
        self.flush(|_| true, &mut send);
        for member in &self.members {
            let packet = Reply::Left.packet(self.key, member.token);
            (0..GOODBYES).for_each(|_| send(&member.peer, &packet));
        }
    }

    /// Sends a machine its last message, and takes it out of the match.
    pub(super) fn dismiss(&mut self, at: usize, ending: Ending, departure: Departure) {
        if self.members[at].stage != Stage::Dismissed {
            self.send_ending(at, ending);
            self.unseat(at, departure);
        }
    }

    /// Before the start: a player's game differs, as only this host's own machine has heard.
    pub(crate) fn refuse_all(&mut self, player: u8, mismatch: Mismatch) {
        if matches!(self.phase, Phase::Waiting) {
            self.end_match(Ending::Refused { player, mismatch });
        }
    }

    /// Ends the match for every machine.
    pub(super) fn end_match(&mut self, ending: Ending) {
        for at in 0..self.members.len() {
            if self.members[at].stage != Stage::Dismissed {
                self.send_ending(at, ending.clone());
            }
        }
        self.phase = Phase::Over(ending);
    }

    pub(super) fn send_ending(&mut self, at: usize, ending: Ending) {
        let member = &mut self.members[at];
        member.announce(self.log.closed(), self.log.closed());
        member.send(&FromHost::End(ending));
        member.enter(Stage::Dismissed);
        member.told = None;
    }

    pub(super) fn drop_member(&mut self, at: usize, departure: Departure) {
        self.dismiss(at, Ending::Removed, departure);
        self.members.remove(at);
    }

    /// Drops the links that are of no more use. A player's is dropped only with their seat.
    pub(super) fn drop_idle_links(&mut self) {
        let limit = self.terms.as_ref().map_or(PATIENCE, |terms| terms.rules.silence_limit());
        for at in (0..self.members.len()).rev() {
            let member = &self.members[at];
            let (backlog, silence) = (member.link.backlog(Lane::Live), member.link.silence);
            let is_idle = match member.stage {
                Stage::Dismissed => backlog == 0 || member.waited > PATIENCE,
                Stage::Applying if member.introduction.is_none() => {
                    member.waited > PATIENCE || silence > 4 * INTERRUPTION
                }
                _ => {
                    backlog > self.limits.backlog
                        || (silence > limit && !self.roster.has(member.id))
                }
            };
            if is_idle {
                self.drop_member(at, Departure::Lost);
            }
        }
    }
}
