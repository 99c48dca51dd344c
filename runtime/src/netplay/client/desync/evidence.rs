//! What one machine knows of the ticks around a desync, as the lists that questions are about.

use super::question::{Item, List, Moment, ValueKey, hash};
use crate::app::App;
use crate::diagnose::inspect::{PlaceKind, StepSums};
use crate::ecs::World;
use crate::netplay::client::feed::Feed;
use crate::netplay::client::simulation::Simulation;
use crate::netplay::client::timeline::{Kept, Shared};
use crate::netplay::protocol::{CHECK_PERIOD, Log};

/// How many lists, and how many states from reruns, are kept for further questions.
const KEPT: usize = 6;
/// The most bytes of a value's text that are sent. It is more than a report prints.
const MAX_TEXT: usize = 256;

pub(super) struct Evidence {
    checks: Vec<Kept>,
    log: Log,
    lists: Vec<(List, Vec<Item>)>,
    states: Vec<(Moment, Shared)>,
    /// Whether every rerun so far has ended on the checksum that the first run did.
    pub(super) is_faithful: bool,
}

/// Puts an entry first in a cache, drops the oldest if it is full, and returns the new one's index.
fn keep<K, V>(cache: &mut Vec<(K, V)>, key: K, value: V) -> usize {
    cache.truncate(KEPT - 1);
    cache.insert(0, (key, value));
    0
}

impl Evidence {
    /// Secures the recent confirmed ticks, which the session would soon forget.
    pub(super) fn secure(simulation: &Simulation) -> Self {
        let (checks, log) =
            (simulation.timeline.checks().cloned().collect(), simulation.log.clone());
        Self { checks, log, lists: Vec::new(), states: Vec::new(), is_faithful: true }
    }

    fn check(&self, tick: u64) -> Option<&Kept> {
        self.checks.iter().find(|check| check.tick == tick)
    }

    /// Whether it has the checks before and after the ticks that follow `start`.
    pub(super) fn covers(&self, start: u64) -> bool {
        self.check(start).is_some() && self.check(start.saturating_add(CHECK_PERIOD)).is_some()
    }

    /// A list is empty if it is about a tick that is not kept.
    pub(super) fn list(&mut self, list: &List, app: &mut App, feed: &Feed) -> &[Item] {
        let at = self.lists.iter().position(|(known, _)| known == list).unwrap_or_else(|| {
            let items = self.make_list(list, app, feed).unwrap_or_default();
            keep(&mut self.lists, list.clone(), items)
        });
        &self.lists[at].1
    }

    fn make_list(&mut self, list: &List, app: &mut App, feed: &Feed) -> Option<Vec<Item>> {
        Some(match list {
            &List::Steps { start } => {
                let log = self.rerun(start, None, app, feed)?;
                let steps: Vec<_> = log.steps.iter().map(|it| (it.origin(), it)).collect();
                let ticks = steps.chunk_by(|a, b| a.0.tick == b.0.tick);
                let steps = ticks.flat_map(|steps| steps.iter().enumerate());
                let items =
                    steps.filter(|(_, (_, it))| it.has_changed).map(|(index, (step, it))| {
                        Item::Step { step: step.clone(), index, sum: it.sum.unwrap_or_default() }
                    });
                items.collect()
            }
            &List::Values(moment) => {
                let checksums = self.world_at(moment, app, feed)?.checksums().ok()?;
                let keyed = checksums.values().map(|(name, entity, sum)| {
                    let is_data = PlaceKind::of(name, entity) != PlaceKind::Entity;
                    (ValueKey { is_data, name: name.to_owned(), entity }, sum)
                });
                let mut values: Vec<_> = keyed.collect();
                values.sort_unstable();
                values.into_iter().map(|(key, sum)| Item::Value { key, sum }).collect()
            }
            List::Fields(moment, key) => {
                let value = self.world_at(*moment, app, feed)?.value_of(&key.name, key.entity)?;
                let field = |path: &str, text: &str, sum| {
                    let text = text[..text.floor_char_boundary(MAX_TEXT)].to_owned();
                    Item::Field { path: path.to_owned(), text, sum }
                };
                // The first item differs if one machine lacks the value, and the last if they
                // differ in nothing that has a name.
                let whole = value.to_string();
                let mut fields = vec![field("", &whole, 0)];
                value.for_each_leaf(&mut String::new(), &mut |path, leaf| {
                    let text = leaf.to_string();
                    fields.push(field(path, &text, hash(&text)));
                });
                fields.push(field("", &whole, hash(&whole)));
                fields
            }
        })
    }

    fn world_at(&mut self, moment: Moment, app: &mut App, feed: &Feed) -> Option<World> {
        let snapshot = match moment {
            Moment::Check(tick) | Moment::Rerun { start: tick, changes: 0 } => {
                &self.check(tick)?.snapshot
            }
            Moment::Rerun { start, changes } => {
                let known = self.states.iter().position(|(known, _)| *known == moment);
                let at = known.or_else(|| {
                    let log = self.rerun(start, Some(changes), app, feed)?;
                    Some(keep(&mut self.states, moment, log.captured?.into()))
                })?;
                &self.states[at].1
            }
        };
        snapshot.to_world()
    }

    /// Runs the ticks from the check at `start` to the next one again.
    pub(super) fn rerun(
        &mut self,
        start: u64,
        capture_after: Option<usize>,
        app: &mut App,
        feed: &Feed,
    ) -> Option<StepSums> {
        let end = start.checked_add(CHECK_PERIOD)?;
        let (from, expected) = (self.check(start)?.clone(), self.check(end)?.checksum);
        let run_again = |app: &mut App| {
            for tick in start + 1..=end {
                feed.give(app.world_mut(), self.log.at(tick).iter());
                app.tick_once();
            }
        };
        let steps = StepSums::starting_at(from.checksum?, capture_after);
        let (log, outcome) = app.observed(steps, |app| app.rerun(&from.snapshot.get(), run_again));
        self.is_faithful &= log.sum == expected;
        outcome.ok().map(|()| log)
    }
}
