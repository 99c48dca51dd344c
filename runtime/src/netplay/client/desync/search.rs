//! One machine's part in a search: from a check to a step, to a value, and to a field.

use std::ops::ControlFlow::{self, Break, Continue};

use serde::{Deserialize, Serialize};

use super::DesyncReport;
use super::bisection::{Bisection, Digest, decode, hash};
use crate::app::App;
use crate::diagnose::inspect::{Origin, PlaceKind, StepSums};
use crate::ecs::{Checksums, Difference, Entity, World};
use crate::netplay::client::timeline::{Kept, to_world};
use crate::netplay::client::{Client, Feed};
use crate::netplay::protocol::{CHECK_PERIOD, Inquiry, Log};

/// The most bytes of a value's text that are sent. It is more than a report prints.
const MAX_TEXT: usize = 256;

/// A digest, and whether its sender's search is exact.
type Round = (Digest, bool);

/// A search ends with a difference, or with `None` if the lists have none.
type Progress = ControlFlow<Option<Difference>>;

/// A step that has changed something, and the number of all steps before it.
type Step = (Origin, usize);

/// Lists of values are in this type's order.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
struct ValueKey {
    /// False for an entity's existence, which comes first since it explains its components'.
    is_data: bool,
    name: String,
    entity: Option<Entity>,
}

/// A path and a text.
type Field = (String, String);

/// The list that is being compared.
enum Subject {
    Steps,
    /// Of the state right after the culprit in a rerun, or else of the check's.
    Values {
        world: Box<World>,
        is_rerun: bool,
    },
    /// The value as a whole, its fields, and the whole again. Empty if there is no such value.
    Fields(ValueKey),
}

pub(crate) struct Search {
    pub(super) inquiry: Inquiry,
    /// The last check that agrees, the first that differs, and the log. The session would soon forget them.
    checks: [Kept; 2],
    log: Log,
    subject: Subject,
    bisection: Bisection,
    culprit: Option<Origin>,
    /// Whether the reruns have ended on the checksums that the first runs did, and have shown a culprit.
    is_exact: bool,
}

impl Search {
    /// `None` if the client no longer has the ticks in question.
    pub(super) fn new(app: &mut App, client: &Client, inquiry: Inquiry) -> Option<Self> {
        let check = |tick| client.timeline.checks().find(|check| check.tick == tick).cloned();
        let checks = [check(inquiry.tick.checked_sub(CHECK_PERIOD)?)?, check(inquiry.tick)?];
        let (log, subject, bisection) = (client.log.clone(), Subject::Steps, Bisection::default());
        let mut search =
            Self { inquiry, checks, log, subject, bisection, culprit: None, is_exact: true };
        let steps = search.rerun(app, &client.feed, None).steps.into_iter().enumerate();
        let changes = steps.filter(|(_, step)| step.has_changed);
        search.bisection = Bisection::new(
            changes.map(|(index, it)| ((it.origin(), index), hash(&(it.origin(), it.sum)))),
        );
        Some(search)
    }

    /// Runs the ticks between the two checks again, and keeps the state after this many changes.
    fn rerun(&mut self, app: &mut App, feed: &Feed, capture_after: Option<usize>) -> StepSums {
        let [first, last] = &self.checks;
        let run_again = |app: &mut App| {
            for tick in first.tick + 1..=last.tick {
                feed.give(app.world_mut(), self.log.at(tick).iter());
                app.tick_once();
            }
        };
        let sums = StepSums::starting_at(first.checksum.unwrap_or_default(), capture_after);
        let (sums, _) = app.observed(sums, |app| app.rerun(&first.snapshot.get(), run_again));
        self.is_exact &= sums.sum == last.checksum;
        sums
    }

    pub(super) fn round(&self) -> Round {
        (self.bisection.digest(), self.is_exact)
    }

    /// Takes the other machine's round.
    pub(super) fn advance(&mut self, app: &mut App, feed: &Feed, theirs: Round) -> Progress {
        let (digest, is_exact) = theirs;
        self.is_exact &= is_exact;
        if matches!(self.subject, Subject::Values { is_rerun: true, .. }) && !self.is_exact {
            // A second rerun has gone otherwise, although the first did not.
            return self.compare_values(None);
        }
        let Some(items) = self.bisection.narrow(digest) else { return Continue(()) };
        match &self.subject {
            Subject::Steps => {
                let steps = items.map(|side| decode::<Step>(&side));
                self.culprit = earlier(&steps);
                self.is_exact &= self.culprit.is_some();
                // Where the culprit changed nothing, the state after it is the one that both agreed on.
                let is_ours = steps[0].first().map(|it| &it.0) == self.culprit.as_ref();
                let state = match self.bisection.agreed + usize::from(is_ours) {
                    _ if !self.is_exact => None,
                    0 => to_world(&self.checks[0].snapshot.get()),
                    n => self.rerun(app, feed, Some(n)).captured.as_ref().and_then(to_world),
                };
                self.compare_values(state)
            }
            Subject::Values { world, .. } => {
                // Of two keys at one position, the lesser is the one that the other list lacks.
                let keys = items.iter().filter_map(|side| decode(side).into_iter().next());
                let Some(key) = keys.min() else { return Break(None) };
                self.bisection = Bisection::new(fields(world, &key).unwrap_or_default());
                self.subject = Subject::Fields(key);
                Continue(())
            }
            Subject::Fields(key) => Break(Some(self.difference(key, &items.map(|it| decode(&it))))),
        }
    }

    /// Goes on to the values of a state from a rerun, or else to those of the check.
    fn compare_values(&mut self, rerun: Option<World>) -> Progress {
        let is_rerun = rerun.is_some();
        let world = rerun.or_else(|| to_world(&self.checks[1].snapshot.get())).unwrap_or_default();
        let checksums = world.checksums();
        let keyed = checksums.iter().flat_map(Checksums::values).map(|(name, entity, sum)| {
            let is_data = PlaceKind::of(name, entity) != PlaceKind::Entity;
            (ValueKey { is_data, name: name.to_owned(), entity }, sum)
        });
        let mut values: Vec<_> = keyed.collect();
        values.sort_unstable();
        self.bisection = Bisection::new(values.iter().map(|value| (&value.0, hash(value))));
        self.subject = Subject::Values { world: Box::new(world), is_rerun };
        Continue(())
    }

    fn difference(&self, key: &ValueKey, rest: &[Vec<Field>; 2]) -> Difference {
        let fields = rest.each_ref().map(|side| side.first());
        let is_ours =
            |path: &str| decode::<Field>(&self.bisection.items).iter().any(|it| it.0 == path);
        // Of two paths at one position, one is a field that only its machine has.
        let path = match fields {
            [Some((ours, _)), Some((theirs, _))] if is_ours(theirs) || ours.starts_with(theirs) => {
                ours
            }
            [ours, theirs] => theirs.or(ours).map_or("", |(path, _)| path),
        };
        let values = match fields {
            // The value has neither fields nor a text that shows the difference.
            [None, None] => [(); 2].map(|()| Some("?".to_owned())),
            _ => fields.map(|field| field.filter(|it| it.0 == path).map(|it| it.1.clone())),
        };
        Difference::in_field(&key.name, key.entity, (path.to_owned(), values))
    }

    pub(super) fn report(self, difference: Difference) -> Option<DesyncReport> {
        let Self { inquiry, culprit, is_exact, .. } = self;
        let tick = culprit.as_ref().filter(|_| is_exact).map_or(inquiry.tick, |step| step.tick);
        Some(DesyncReport { player: inquiry.player?, tick, is_exact, culprit, difference })
    }
}

/// Of the steps with which two runs go on differently, the one that ran first. It is the culprit. A step
/// that the other run makes later is only displaced. Since a step may be missing from one run, the indices
/// are the last resort.
fn earlier([ours, theirs]: &[Vec<Step>; 2]) -> Option<Origin> {
    let candidates = [(ours, theirs), (theirs, ours)].into_iter().filter_map(|(own, other)| {
        let (step, index) = own.first()?;
        Some((other.iter().skip(1).any(|later| later.0 == *step), step, index))
    });
    let first = candidates
        .min_by_key(|&(is_displaced, it, index)| (is_displaced, it.tick, index, hash(it)));
    first.map(|(_, step, _)| step.clone())
}

/// The first item differs if one machine lacks the value, and the last if they differ in nothing that has
/// a name.
fn fields(world: &World, key: &ValueKey) -> Option<Vec<(Field, u64)>> {
    let value = world.value_of(&key.name, key.entity)?;
    let field = |path: &str, text: &str| {
        let shown = text[..text.floor_char_boundary(MAX_TEXT)].to_owned();
        ((path.to_owned(), shown), hash(&(path, text)))
    };
    let whole = field("", &value.to_string());
    let mut fields = vec![(whole.0.clone(), 0)];
    value.for_each_leaf(&mut String::new(), &mut |path, leaf| {
        fields.push(field(path, &leaf.to_string()));
    });
    fields.push(whole);
    Some(fields)
}
