//! Explains a desync.
//!
//! Checksums are compared on every tenth tick, a *check*. Two machines that differ find the last
//! check on which they agreed. Each runs the ten ticks after it again, with a checksum after every
//! system, and they look for the first *step* that leaves them different. They then compare the
//! values at that moment, and the fields of the first value that differs.
//!
//! Each of the two asks for itself, through the host. `question.rs` has the messages, `evidence.rs`
//! makes the answers, and `search.rs` draws the conclusions.

mod evidence;
mod question;
mod report;
mod search;

use std::time::Duration;

use serde::{Deserialize, Serialize};

use self::evidence::Evidence;
use self::question::{Answer, Question};
pub use self::report::DesyncReport;
use self::search::{Progress, Search, Sources};
use super::feed::Feed;
use super::simulation::Simulation;
use crate::app::App;
use crate::netplay::SessionEvent;
use crate::netplay::link::encode;
use crate::netplay::protocol::ToHost;
use crate::netplay::protocol::log::MachineId;

/// How long the evidence is kept. The host ends every search before that.
const EVIDENCE_LIFETIME: Duration = Duration::from_secs(30);

#[derive(Serialize, Deserialize)]
enum Message {
    Question(Question),
    Answer(Box<Answer>),
}

impl Message {
    fn to(&self, to: MachineId) -> ToHost {
        ToHost::Relay { to, bytes: encode(self) }
    }
}

#[derive(Default)]
pub(crate) struct Explainer {
    /// With its age.
    evidence: Option<(Evidence, Duration)>,
    /// With the machine that is being asked.
    search: Option<(MachineId, Search)>,
    /// What has come in this frame. A machine has one question open, so its others are dropped.
    questions: Vec<(MachineId, Question)>,
    answer: Option<Box<Answer>>,
    pub(crate) report: Option<DesyncReport>,
}

impl Explainer {
    /// Secures the recent ticks, and starts to ask the machine of `player`, if there is one to ask.
    pub(super) fn begin(
        &mut self,
        other: Option<MachineId>,
        player: u8,
        simulation: &Simulation,
        outbox: &mut Vec<ToHost>,
    ) {
        self.evidence = Some((Evidence::secure(simulation), Duration::ZERO));
        (self.search, self.answer) = (other.map(|other| (other, Search::new(player))), None);
        outbox.push(match &self.search {
            Some((other, search)) => Message::Question(search.question.clone()).to(*other),
            None => ToHost::Explained,
        });
    }

    pub(super) fn stop(&mut self) {
        *self = Self { report: self.report.take(), ..Self::default() };
    }

    pub(super) fn receive(&mut self, from: MachineId, bytes: &[u8]) {
        match postcard::from_bytes(bytes) {
            Ok(Message::Question(question)) => {
                self.questions.retain(|(asker, _)| *asker != from);
                self.questions.push((from, question));
            }
            Ok(Message::Answer(answer)) if self.search.as_ref().is_some_and(|it| it.0 == from) => {
                self.answer = Some(answer);
            }
            _ => {}
        }
    }

    pub(super) fn run(
        &mut self,
        app: &mut App,
        feed: &Feed,
        delta: Duration,
        outbox: &mut Vec<ToHost>,
        events: &mut Vec<SessionEvent>,
    ) {
        let Some((evidence, age)) = self.evidence.as_mut().filter(|it| it.1 < EVIDENCE_LIFETIME)
        else {
            return self.stop();
        };
        *age += delta;
        let own = &mut Sources { evidence, app, feed };
        for (asker, question) in self.questions.drain(..) {
            let mut answer = question.answer(own.list(&question.list));
            answer.is_faithful = own.evidence.is_faithful;
            outbox.push(Message::Answer(Box::new(answer)).to(asker));
        }
        let Some(((other, search), answer)) = self.search.as_mut().zip(self.answer.take()) else {
            return;
        };
        match search.advance(&answer, own) {
            Progress::Ask => {
                return outbox.push(Message::Question(search.question.clone()).to(*other));
            }
            Progress::Found(report) => {
                self.report = Some(report);
                events.push(SessionEvent::DesyncExplained);
            }
            Progress::Failed => {}
        }
        self.search = None;
        outbox.push(ToHost::Explained);
    }
}
