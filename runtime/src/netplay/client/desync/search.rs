//! The asking machine's part: from a check to a step, to a value, and to a field.

use super::evidence::Evidence;
use super::question::{Answer, FAN_OUT, Item, List, Moment, Question, ValueKey};
use crate::app::App;
use crate::diagnose::inspect::Origin;
use crate::ecs::Difference;
use crate::netplay::DesyncReport;
use crate::netplay::client::feed::Feed;
use crate::netplay::protocol::CHECK_PERIOD;

/// What a search works on.
pub(super) struct Sources<'a> {
    pub(super) evidence: &'a mut Evidence,
    pub(super) app: &'a mut App,
    pub(super) feed: &'a Feed,
}

impl Sources<'_> {
    pub(super) fn list(&mut self, list: &List) -> &[Item] {
        self.evidence.list(list, self.app, self.feed)
    }
}

pub(super) enum Progress {
    /// Send the search's new question.
    Ask,
    Found(DesyncReport),
    /// An answer makes no sense.
    Failed,
}

pub(super) struct Search {
    player: u8,
    /// The question that awaits its answer.
    pub(super) question: Question,
    /// Our list, to compare with the one that is asked for. It may be of another moment.
    ours: List,
    /// The first check that differs.
    check: u64,
    culprit: Option<Origin>,
}

impl Search {
    /// `check` is the first that differs.
    pub(super) fn new(player: u8, check: u64, own: &mut Sources<'_>) -> Self {
        let ours = List::Steps { start: check.saturating_sub(CHECK_PERIOD) };
        let question = Question::about(ours.clone(), own.list(&ours).len());
        Self { player, question, ours, check, culprit: None }
    }

    pub(super) fn advance(&mut self, answer: &Answer, own: &mut Sources<'_>) -> Progress {
        let is_faithful = answer.is_faithful && own.evidence.is_faithful;
        let is_rerun = matches!(
            self.ours,
            List::Values(Moment::Rerun { .. }) | List::Fields(Moment::Rerun { .. }, _)
        );
        if is_rerun && !is_faithful {
            return self.compare_values([Moment::Check(self.check); 2], own);
        }

        let ours = self.question.answer(own.list(&self.ours));
        let stretch = (0..FAN_OUT).find(|&at| ours.hashes[at] != answer.hashes[at]);
        if let Some(stretch) = stretch {
            self.question.from += stretch * self.question.stride;
            if self.question.stride > 1 {
                self.question.stride /= FAN_OUT;
                return Progress::Ask;
            }
        }
        let items = [&ours, answer].map(|side| side.items.get(stretch?));
        match (self.ours.clone(), self.question.list.clone()) {
            (List::Steps { start }, _) => self.blame(start, items, is_faithful, own),
            (List::Values(ours), List::Values(theirs)) => {
                // Of two keys at one position, the lesser is the one that the other list lacks.
                let keys = items.into_iter().filter_map(|item| match item? {
                    Item::Value { key, .. } => Some(key),
                    _ => None,
                });
                let Some(key) = keys.min() else { return Progress::Failed };
                self.compare([ours, theirs].map(|moment| List::Fields(moment, key.clone())), own)
            }
            (List::Fields(_, key), _) => Progress::Found(self.report(key, items, is_rerun, own)),
            _ => Progress::Failed,
        }
    }

    /// Starts on a pair of lists: ours, and theirs.
    fn compare(&mut self, [ours, theirs]: [List; 2], own: &mut Sources<'_>) -> Progress {
        self.question = Question::about(theirs, own.list(&ours).len());
        self.ours = ours;
        Progress::Ask
    }

    fn compare_values(&mut self, at: [Moment; 2], own: &mut Sources<'_>) -> Progress {
        self.compare(at.map(List::Values), own)
    }

    /// `items` are the first changes in which the reruns differ, on each machine that has one.
    fn blame(
        &mut self,
        start: u64,
        items: [Option<&Item>; 2],
        is_faithful: bool,
        own: &mut Sources<'_>,
    ) -> Progress {
        let agreed = self.question.from;
        let steps = items.map(|item| match item? {
            Item::Step { step, index, .. } => Some((step, *index)),
            _ => None,
        });
        let culprit = match steps {
            [Some(ours), Some(theirs)] if ours.0 != theirs.0 => {
                Some(earlier(ours, theirs, start, agreed, own))
            }
            [ours, theirs] => ours.or(theirs).map(|(step, _)| step),
        };
        self.culprit = culprit.cloned();
        if culprit.is_none() || !is_faithful {
            return self.compare_values([Moment::Check(self.check); 2], own);
        }
        // Where the culprit changed nothing, the state after it is the one that both agreed on.
        let changes = steps.map(|step| agreed + usize::from(step.map(|it| it.0) == culprit));
        self.compare_values(changes.map(|changes| Moment::Rerun { start, changes }), own)
    }

    fn report(
        &self,
        ValueKey { name, entity, .. }: ValueKey,
        items: [Option<&Item>; 2],
        is_exact: bool,
        own: &mut Sources<'_>,
    ) -> DesyncReport {
        let fields = items.map(|item| match item? {
            Item::Field { path, text, .. } => Some((path, text)),
            _ => None,
        });
        let list = own.list(&self.ours);
        let is_ours =
            |wanted| list.iter().any(|it| matches!(it, Item::Field { path, .. } if path == wanted));
        // Of two paths at one position, one is a field that only its machine has.
        let field = match fields {
            [Some((ours, _)), Some((theirs, _))] if is_ours(theirs) || ours.starts_with(theirs) => {
                ours.clone()
            }
            [ours, theirs] => theirs.or(ours).map(|(path, _)| path.clone()).unwrap_or_default(),
        };
        let values = match fields {
            // The value has neither fields nor a text that shows the difference.
            [None, None] => [(); 2].map(|()| Some("?".to_owned())),
            _ => fields.map(|it| it.filter(|it| *it.0 == field).map(|it| it.1.clone())),
        };
        let culprit = self.culprit.as_ref();
        DesyncReport {
            player: self.player,
            tick: culprit.filter(|_| is_exact).map_or(self.check, |step| step.tick),
            is_exact,
            culprit: self.culprit.clone(),
            difference: Difference::in_field(&name, entity, (field, values)),
        }
    }
}

/// Both machines agree on the first `agreed` changes, and then each has another step as its next
/// change. Returns the step that ran first. It is the culprit, since it changed something on one
/// machine only. Each step comes with its index in its tick.
fn earlier<'a>(
    (ours, our_index): (&'a Origin, usize),
    (theirs, their_index): (&'a Origin, usize),
    start: u64,
    agreed: usize,
    own: &mut Sources<'_>,
) -> &'a Origin {
    // A step may be missing from one machine's run, so the indices are only the last resort.
    let log = own.evidence.rerun(start, None, own.app, own.feed).unwrap_or_default();
    let mut rest = log.steps.iter();
    rest.by_ref().filter(|it| it.has_changed).take(agreed).for_each(drop);
    let is_ours_first = if rest.clone().any(|it| it.origin() == *theirs) {
        let next = rest.find(|it| it.has_changed || it.origin() == *theirs);
        next.is_some_and(|it| it.origin() != *theirs)
    } else {
        (ours.tick, our_index) < (theirs.tick, their_index)
    };
    if is_ours_first { ours } else { theirs }
}
