//! One machine's part in a search: from a check to a step, to a value, and to a field.

use super::DesyncReport;
use super::bisection::{Bisection, Digest, Item, ValueKey, hash};
use crate::app::App;
use crate::diagnose::inspect::{Origin, PlaceKind, StepSums};
use crate::ecs::{Checksums, Difference, World};
use crate::netplay::client::timeline::{Kept, Shared};
use crate::netplay::client::{Client, Feed};
use crate::netplay::protocol::{CHECK_PERIOD, Log, MachineId};

/// The most bytes of a value's text that are sent. It is more than a report prints.
const MAX_TEXT: usize = 256;

/// A digest, and whether its sender's search is exact.
type Round = (Digest, bool);

pub(super) enum Progress {
    NextRound,
    Found(Difference),
    /// The lists do not differ.
    Failed,
}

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
    pub(super) other: MachineId,
    player: Option<u8>,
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
    pub(super) fn new(
        app: &mut App,
        client: &Client,
        other: MachineId,
        tick: u64,
        player: Option<u8>,
    ) -> Option<Self> {
        let check = |tick| client.timeline.checks().find(|check| check.tick == tick).cloned();
        let (checks, log) =
            ([check(tick.checked_sub(CHECK_PERIOD)?)?, check(tick)?], client.log.clone());
        let (subject, bisection, culprit) = (Subject::Steps, Bisection::default(), None);
        let mut search =
            Self { other, player, checks, log, subject, bisection, culprit, is_exact: true };
        let steps = search.rerun(app, &client.feed, None).steps.into_iter().enumerate();
        let changes = steps.filter(|(_, step)| step.has_changed).map(|(index, step)| {
            (Item::Step { step: step.origin(), index }, hash(&(step.origin(), step.sum)))
        });
        search.bisection = Bisection::new(changes.collect());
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
    pub(super) fn advance(
        &mut self,
        app: &mut App,
        feed: &Feed,
        (digest, is_exact): Round,
    ) -> Progress {
        self.is_exact &= is_exact;
        if matches!(self.subject, Subject::Values { is_rerun: true, .. }) && !self.is_exact {
            // A second rerun has gone otherwise, although the first did not.
            return self.compare_values(None);
        }
        let Some(items) = self.bisection.narrow(digest) else { return Progress::NextRound };
        match &self.subject {
            Subject::Steps => {
                self.culprit = earlier(&items);
                self.is_exact &= self.culprit.is_some();
                // Where the culprit changed nothing, the state after it is the one that both agreed on.
                let is_ours = steps(&items[0]).next().map(|it| it.0) == self.culprit.as_ref();
                let state = match self.bisection.agreed + usize::from(is_ours) {
                    _ if !self.is_exact => None,
                    0 => Some(self.checks[0].snapshot.clone()),
                    changes => Some(
                        self.rerun(app, feed, Some(changes)).captured.unwrap_or_default().into(),
                    ),
                };
                self.compare_values(state.as_ref())
            }
            Subject::Values { world, .. } => {
                // Of two keys at one position, the lesser is the one that the other list lacks.
                let keys = items.iter().filter_map(|side| match side.first()? {
                    Item::Value(key) => Some(key),
                    _ => None,
                });
                let Some(key) = keys.min() else { return Progress::Failed };
                self.bisection = Bisection::new(fields(world, key).unwrap_or_default());
                self.subject = Subject::Fields(key.clone());
                Progress::NextRound
            }
            Subject::Fields(key) => Progress::Found(self.difference(key, &items)),
        }
    }

    /// Goes on to the values of a state from a rerun, or else to those of the check.
    fn compare_values(&mut self, rerun: Option<&Shared>) -> Progress {
        let world = rerun.unwrap_or(&self.checks[1].snapshot).to_world().unwrap_or_default();
        let checksums = world.checksums();
        let keyed = checksums.iter().flat_map(Checksums::values).map(|(name, entity, sum)| {
            let is_data = PlaceKind::of(name, entity) != PlaceKind::Entity;
            (ValueKey { is_data, name: name.to_owned(), entity }, sum)
        });
        let mut values: Vec<_> = keyed.collect();
        values.sort_unstable();
        let items = values.into_iter().map(|value| (Item::Value(value.0.clone()), hash(&value)));
        self.bisection = Bisection::new(items.collect());
        self.subject = Subject::Values { world: Box::new(world), is_rerun: rerun.is_some() };
        Progress::NextRound
    }

    fn difference(&self, key: &ValueKey, items: &[Vec<Item>; 2]) -> Difference {
        let fields = items.each_ref().map(|side| side.first()?.field());
        let is_ours =
            |path| self.bisection.list.iter().any(|it| it.0.field().is_some_and(|it| it.0 == path));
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
            _ => fields.map(|field| field.filter(|it| it.0 == path).map(|it| it.1.to_owned())),
        };
        Difference::in_field(&key.name, key.entity, (path.to_owned(), values))
    }

    pub(super) fn report(self, difference: Difference) -> Option<DesyncReport> {
        let Self { player, checks: [_, check], culprit, is_exact, .. } = self;
        let tick = culprit.as_ref().filter(|_| is_exact).map_or(check.tick, |step| step.tick);
        Some(DesyncReport { player: player?, tick, is_exact, culprit, difference })
    }
}

fn steps(items: &[Item]) -> impl Iterator<Item = (&Origin, usize)> {
    items.iter().filter_map(|item| match item {
        Item::Step { step, index } => Some((step, *index)),
        _ => None,
    })
}

/// Of the steps with which two runs go on differently, the one that ran first. It is the culprit. A step
/// that the other run makes later is only displaced. Since a step may be missing from one run, the indices
/// are the last resort.
fn earlier([ours, theirs]: &[Vec<Item>; 2]) -> Option<Origin> {
    let candidates = [(ours, theirs), (theirs, ours)].into_iter().filter_map(|(own, other)| {
        let (step, index) = steps(own).next()?;
        Some((steps(other).skip(1).any(|later| later.0 == step), step, index))
    });
    let first = candidates
        .min_by_key(|&(is_displaced, it, index)| (is_displaced, it.tick, index, hash(it)));
    first.map(|(_, step, _)| step.clone())
}

/// The first item differs if one machine lacks the value, and the last if they differ in nothing that has
/// a name.
fn fields(world: &World, key: &ValueKey) -> Option<Vec<(Item, u64)>> {
    let value = world.value_of(&key.name, key.entity)?;
    let field = |path: &str, text: &str| {
        let shown = text[..text.floor_char_boundary(MAX_TEXT)].to_owned();
        (Item::Field { path: path.to_owned(), text: shown }, hash(&(path, text)))
    };
    let whole = field("", &value.to_string());
    let mut fields = vec![(whole.0.clone(), 0)];
    value.for_each_leaf(&mut String::new(), &mut |path, leaf| {
        fields.push(field(path, &leaf.to_string()))
    });
    fields.push(whole);
    Some(fields)
}
