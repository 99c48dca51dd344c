//! Explains a desync.
//!
//! Checksums are compared on every tenth tick, a *check*. The host tells two machines at which
//! check they first differ. Each runs the ten ticks before it again, with a checksum after every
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
use self::question::{Answer, List, Question};
pub use self::report::DesyncReport;
use self::search::{Progress, Search, Sources};
use super::feed::Feed;
use super::simulation::Simulation;
use crate::app::App;
use crate::netplay::SessionEvent;
use crate::netplay::link::encode;
use crate::netplay::protocol::{CHECK_PERIOD, MachineId, ToHost};

/// How long the evidence is kept. The host ends every search before that.
const EVIDENCE_LIFETIME: Duration = Duration::from_secs(30);

#[derive(Serialize, Deserialize)]
enum Message {
    Question(Question),
    /// `None` if the machine no longer has the ticks in question.
    Answer(Option<Box<Answer>>),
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
    answers: Vec<Option<Box<Answer>>>,
    pub(crate) report: Option<DesyncReport>,
}

impl Explainer {
    /// Secures the recent ticks for another machine's questions, unless a search needs older ones.
    pub(super) fn keep_evidence(&mut self, simulation: &Simulation) {
        if self.search.is_none() {
            self.evidence = Some((Evidence::secure(simulation), Duration::ZERO));
        }
    }

    /// Secures the recent ticks, and starts to ask `other`, the machine of `player`, about a check.
    pub(super) fn begin(
        &mut self,
        app: &mut App,
        simulation: &Simulation,
        (other, player, check): (MachineId, u8, u64),
    ) -> ToHost {
        let (evidence, _) = self.evidence.insert((Evidence::secure(simulation), Duration::ZERO));
        self.answers.clear();
        self.search = evidence.covers(check.saturating_sub(CHECK_PERIOD)).then(|| {
            (
                other,
                Search::new(player, check, &mut Sources { evidence, app, feed: &simulation.feed }),
            )
        });
        self.next_message()
    }

    fn next_message(&self) -> ToHost {
        let ask =
            |(other, search): &(_, Search)| Message::Question(search.question.clone()).to(*other);
        self.search.as_ref().map_or(ToHost::Explained, ask)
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
                self.answers = vec![answer];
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
            let is_kept =
                !matches!(question.list, List::Steps { start } if !own.evidence.covers(start));
            let answer = is_kept.then(|| question.answer(own.list(&question.list)));
            let is_faithful = own.evidence.is_faithful;
            let answer = answer.map(|answer| Box::new(Answer { is_faithful, ..answer }));
            outbox.push(Message::Answer(answer).to(asker));
        }
        let Some(((_, search), answer)) = self.search.as_mut().zip(self.answers.pop()) else {
            return;
        };
        match answer.map_or(Progress::Failed, |answer| search.advance(&answer, own)) {
            Progress::Ask => {}
            Progress::Found(report) => {
                (self.search, self.report) = (None, Some(report));
                events.push(SessionEvent::DesyncExplained);
            }
            Progress::Failed => self.search = None,
        }
        outbox.push(self.next_message());
    }
}
