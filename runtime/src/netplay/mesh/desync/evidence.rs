//! What one machine knows of the ticks around a desync, as the lists that questions are about.

use std::time::Duration;

use super::question::{Item, List, Moment, ValueKey, hash};
use crate::app::App;
use crate::diagnose::inspect::{PlaceKind, StepSums};
use crate::ecs::{Snapshot, World};
use crate::game::input::Action;
use crate::netplay::mesh::history::TickRecord;
use crate::netplay::mesh::simulation::Simulation;
use crate::netplay::wire::CHECK_PERIOD;

/// How many lists, and how many states from reruns, are kept for further questions.
const KEPT: usize = 6;
/// The most bytes of a value's text that are sent. It is more than a report prints.
const MAX_TEXT: usize = 256;

pub(super) struct Evidence<A: Action> {
    /// The checks whose snapshots the timeline holds for us, each with its checksum.
    checks: Vec<(u64, u64)>,
    records: Vec<(u64, TickRecord<A>)>,
    lists: Vec<(List, Vec<Item>)>,
    states: Vec<(Moment, Snapshot)>,
    /// Whether every rerun so far has ended on the checksum that the first run did.
    pub(super) is_faithful: bool,
    /// The time since the evidence was last used.
    pub(super) age: Duration,
}

/// Puts an entry first in a cache, drops the oldest if it is full, and returns the new one's index.
fn keep<K, V>(cache: &mut Vec<(K, V)>, key: K, value: V) -> usize {
    cache.truncate(KEPT - 1);
    cache.insert(0, (key, value));
    0
}

impl<A: Action> Evidence<A> {
    /// Secures the recent confirmed ticks, which the session would soon forget.
    pub(super) fn secure(simulation: &mut Simulation<A>) -> Self {
        let checks = simulation.timeline.pin_checks();
        let first = checks.first().map_or(u64::MAX, |&(tick, _)| tick);
        let records = simulation.history.since(first).map(|(tick, it)| (tick, it.clone()));
        let (records, lists, states) = (records.collect(), Vec::new(), Vec::new());
        Self { checks, records, lists, states, is_faithful: true, age: Duration::ZERO }
    }

    /// A list is empty if it is about a tick that is not kept.
    pub(super) fn list(
        &mut self,
        list: &List,
        app: &mut App,
        simulation: &Simulation<A>,
    ) -> &[Item] {
        let at = self.lists.iter().position(|(known, _)| known == list).unwrap_or_else(|| {
            let items = self.make_list(list, app, simulation).unwrap_or_default();
            keep(&mut self.lists, list.clone(), items)
        });
        &self.lists[at].1
    }

    fn make_list(
        &mut self,
        list: &List,
        app: &mut App,
        simulation: &Simulation<A>,
    ) -> Option<Vec<Item>> {
        Some(match list {
            List::Checks => {
                self.checks.iter().map(|&(tick, sum)| Item::Check { tick, sum }).collect()
            }
            &List::Steps { start } => {
                let log = self.rerun(start, None, app, simulation)?;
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
                let checksums = self.world_at(moment, app, simulation)?.checksums().ok()?;
                let keyed = checksums.values().map(|(name, entity, sum)| {
                    let is_data = PlaceKind::of(name, entity) != PlaceKind::Entity;
                    (ValueKey { is_data, name: name.to_owned(), entity }, sum)
                });
                let mut values: Vec<_> = keyed.collect();
                values.sort_unstable();
                values.into_iter().map(|(key, sum)| Item::Value { key, sum }).collect()
            }
            List::Fields(moment, key) => {
                let value =
                    self.world_at(*moment, app, simulation)?.value_of(&key.name, key.entity)?;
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

    fn world_at(
        &mut self,
        moment: Moment,
        app: &mut App,
        simulation: &Simulation<A>,
    ) -> Option<World> {
        let kept;
        let snapshot = match moment {
            Moment::Check(tick) | Moment::Rerun { start: tick, changes: 0 } => {
                kept = simulation.timeline.snapshot(tick)?;
                &*kept
            }
            Moment::Rerun { start, changes } => {
                let known = self.states.iter().position(|(known, _)| *known == moment);
                let at = known.or_else(|| {
                    let log = self.rerun(start, Some(changes), app, simulation)?;
                    Some(keep(&mut self.states, moment, log.captured?))
                })?;
                &self.states[at].1
            }
        };
        let mut world = World::default();
        world.restore(snapshot).ok().map(|()| world)
    }

    /// Runs the ticks from the check at `start` to the next one again.
    pub(super) fn rerun(
        &mut self,
        start: u64,
        capture_after: Option<usize>,
        app: &mut App,
        simulation: &Simulation<A>,
    ) -> Option<StepSums> {
        let sum_at = |tick| self.checks.iter().find(|check| check.0 == tick).map(|check| check.1);
        let end = start.checked_add(CHECK_PERIOD.into())?;
        let (sum, expected, from) =
            (sum_at(start)?, sum_at(end)?, simulation.timeline.snapshot(start)?);
        let records = self.records.iter().filter(|(tick, _)| (start + 1..=end).contains(tick));
        let (log, outcome) = app.observed(StepSums::starting_at(sum, capture_after), |app| {
            app.rerun(&from, |app| records.for_each(|(_, record)| simulation.rerun(app, record)))
        });
        self.is_faithful &= log.sum == Some(expected);
        outcome.ok().map(|()| log)
    }
}
