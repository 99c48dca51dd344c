//! Explains a desync, while the match goes on.
//!
//! Checksums are compared on every tenth tick, a *check*. Two machines that differ find the last
//! check on which they agreed. Each runs the ten ticks after it again, with a checksum after every
//! system, and they look for the first *step* that leaves them different. They then compare the
//! values at that moment, and the fields of the first value that differs.
//!
//! Each member asks for itself, and answers any other's questions. `question.rs` has the messages,
//! `evidence.rs` makes the answers, and `search.rs` draws the conclusions.

mod evidence;
pub(super) mod question;
mod search;

use std::time::Duration;

use self::evidence::Evidence;
use self::question::List;
use self::search::{Progress, Search, Sources};
use super::message::Message;
use super::network::Network;
use super::roster::{MachineId, Roster};
use super::simulation::Simulation;
use crate::app::App;
use crate::game::input::Action;
use crate::netplay::{Address, DesyncReport, SessionEvent};

/// How long the evidence is kept after its last use.
const EVIDENCE_LIFETIME: Duration = Duration::from_secs(10);

pub(super) struct Explainer<A: Action> {
    evidence: Option<Evidence<A>>,
    /// With the machine that is being asked.
    search: Option<(MachineId, Search)>,
    pub(super) report: Option<DesyncReport>,
}

impl<A: Action> Default for Explainer<A> {
    fn default() -> Self {
        Self { evidence: None, search: None, report: None }
    }
}

impl<A: Action> Explainer<A> {
    /// Starts a search if `events` has a desync, and deals with the members' questions and answers.
    pub(super) fn run<Addr: Address>(
        &mut self,
        app: &mut App,
        network: &mut Network<A, Addr>,
        simulation: &mut Simulation<A>,
        roster: &Roster,
        elapsed: Duration,
        events: &mut Vec<SessionEvent>,
    ) {
        self.search.take_if(|(peer, _)| !roster.is_member(*peer));
        if let Some(evidence) = &mut self.evidence {
            evidence.age += elapsed;
            if evidence.age > EVIDENCE_LIFETIME && self.search.is_none() {
                self.evidence = None;
                simulation.timeline.unpin_checks();
            }
        }
        for link in network.links.iter_mut().filter(|link| roster.is_member(link.id)) {
            let (question, answer) = (link.inbox.question.take(), link.inbox.answer.take());
            let player = link.first_player();
            let begins = self.search.is_none()
                && self.report.is_none()
                && events.iter().any(|it| matches!(*it, SessionEvent::Desync { player: differing, .. } if differing == player));
            let search = self.search.as_mut().filter(|(peer, _)| *peer == link.id).zip(answer);
            if question.is_none() && search.is_none() && !begins {
                continue;
            }

            let evidence = self.evidence.get_or_insert_with(|| Evidence::secure(simulation));
            let own = &mut Sources { evidence, app, simulation };
            if let Some(question) = question {
                // A machine that finds nothing in these checks asks again, and needs newer ones.
                if question.list != List::Checks {
                    own.evidence.age = Duration::ZERO;
                }
                let mut answer = question.answer(own.list(&question.list));
                answer.is_faithful = own.evidence.is_faithful;
                link.send(&Message::Answer(Box::new(answer)));
            }
            if let Some(((_, search), answer)) = search {
                match search.advance(&answer, own) {
                    Progress::Ask => link.send(&Message::Question(search.question.clone())),
                    Progress::Found(report) => {
                        (self.search, self.report) = (None, Some(report));
                        events.push(SessionEvent::DesyncExplained);
                    }
                    // The next check that fails starts another.
                    Progress::Failed => self.search = None,
                }
            } else if begins {
                let search = Search::new(player);
                link.send(&Message::Question(search.question.clone()));
                self.search = Some((link.id, search));
            }
        }
    }
}
