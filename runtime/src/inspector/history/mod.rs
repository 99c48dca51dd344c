//! Questions about one thing over many ticks: who wrote a field, an entity's life, and its trail.

mod subject;
mod track;

use std::ops::RangeInclusive;

use serde::Deserialize;
use serde_json::{Value as Json, json};

use self::subject::{Change, Reading, State, Subject};
use self::track::Stretch;
pub(super) use self::track::{Track, follow};
use super::answer::{Answer, Reply, refused};
use super::past::Turn;
use super::target::{Target, has_history};
use super::values::brief;
use crate::diagnose::inspect::Place;
use crate::ecs::{ComponentId, Entity, Value, World};
use crate::replay::Recording;

/// The most ticks in one plot or one trail.
const MAX_TICKS: u64 = 3600;
/// The most events of a life in one answer, besides its first.
const MAX_EVENTS: usize = 200;

const NOT_RECORDED: &str =
    "it is no part of the simulation, so the recording does not hold its past";

/// Whether earlier ticks may be replayed for an answer. That makes frames longer, so the page allows
/// it unasked only while nobody is playing.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Replaying {
    Allowed,
    Avoided,
}

/// What one tab follows.
#[derive(Default)]
pub(super) struct Tracks {
    field: Option<Track>,
    life: Option<Track>,
    trail: Option<Track>,
}

impl Tracks {
    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = &mut Track> {
        [&mut self.field, &mut self.life, &mut self.trail].into_iter().flatten()
    }

    pub(super) fn history(
        &mut self,
        turn: &mut Turn<'_>,
        target: &Target,
        ticks: RangeInclusive<u64>,
    ) -> Answer {
        let (place, data) = target.resolve(turn.app.world())?;
        let entity = if let Place::Component(entity, _) = place { Some(entity) } else { None };
        if !has_history(turn.app.world(), &data, entity) {
            return refused(NOT_RECORDED);
        }
        let track = Track::of(&mut self.field, Subject::Field(place, target.field.clone()), turn);
        let ticks = bounded(turn, &ticks);
        track.fill(turn, &ticks)?;
        let (is_replaying, stretches) = (track.has_gap(turn, &ticks), track.within(&ticks));
        let diverged = track.diverged.filter(|tick| tick <= ticks.end());
        Ok(Reply::deferred(move || {
            let stretches = stretches.iter().map(|Stretch { from, to, start, changes }| {
                let changes = changes.iter().map(|Change { tick, writer, after }| {
                    json!([tick, writer.name, writer.by_command, sample(after)])
                });
                let changes: Json = changes.collect();
                json!({ "from": from, "to": to, "start": sample(start), "changes": changes })
            });
            let stretches: Json = stretches.collect();
            json!({ "stretches": stretches, "is_replaying": is_replaying, "diverged": diverged })
        }))
    }

    /// A display entity has no recorded past, so its trail is empty.
    pub(super) fn trail(
        &mut self,
        turn: &mut Turn<'_>,
        entity: Entity,
        ticks: RangeInclusive<u64>,
        replays: Replaying,
    ) -> Answer {
        if entity.is_display() {
            return Ok(json!({ "points": [], "is_replaying": false }).into());
        }
        let track = Track::of(&mut self.trail, Subject::Position(entity), turn);
        let ticks = bounded(turn, &ticks);
        if replays == Replaying::Allowed {
            track.fill(turn, &ticks)?;
        }
        let is_replaying = replays == Replaying::Allowed && track.has_gap(turn, &ticks);
        let stretch = track.within(&ticks).pop().filter(|it| it.to == *ticks.end());
        Ok(Reply::deferred(move || {
            let states =
                stretch.iter().flat_map(|it| (it.from..=it.to).map(|tick| it.state_at(tick)));
            let points = states.filter_map(|state| match state.as_deref()? {
                Reading::Position(position) => Some(json!(position.to_array())),
                _ => None,
            });
            json!({ "points": points.collect::<Json>(), "is_replaying": is_replaying })
        }))
    }

    /// The search for the entity's spawn and its despawn spreads out from the tick that is `shown`.
    pub(super) fn life(
        &mut self,
        turn: &mut Turn<'_>,
        entity: Entity,
        shown: u64,
        replays: Replaying,
    ) -> Answer {
        if entity.is_display() {
            return refused(NOT_RECORDED);
        }
        let track = Track::of(&mut self.life, Subject::Components(entity), turn);
        let unknown = |track: &Track, turn: &Turn<'_>| {
            let ticks = rest_of_life(
                track.stretch_at(shown),
                shown,
                turn.recording().ok()?,
                turn.present(),
            );
            ticks.into_iter().flatten().find(|ticks| track.has_gap(turn, ticks))
        };
        if let Some(ticks) = unknown(track, turn).filter(|_| replays == Replaying::Allowed) {
            track.fill(turn, &ticks)?;
        }
        let mut json = track.stretch_at(shown).map_or_else(
            || json!({ "from": shown, "to": shown, "existed": false, "events": [], "omitted": 0 }),
            |stretch| events(stretch, turn.app.world()),
        );
        json["is_whole"] = json!(unknown(track, turn).is_none());
        json["diverged"] = json!(track.diverged);
        Ok(json.into())
    }
}

/// The last of these ticks, up to the present and since the game last jumped over some.
fn bounded(turn: &Turn<'_>, ticks: &RangeInclusive<u64>) -> RangeInclusive<u64> {
    let to = turn.present().min(*ticks.end());
    let unbroken = turn.recording().map_or(0, |it| it.unbroken_since(to.min(it.last_tick())));
    to.saturating_sub(MAX_TICKS).max(*ticks.start()).max(unbroken).min(to)..=to
}

/// `[text, number]`, or `null` if the field is gone.
fn sample(state: &State) -> Json {
    let Some(Reading::Field(value)) = state.as_deref() else { return Json::Null };
    let number = if let Value::Bool(on) = *value { Some(on.into()) } else { value.as_f64() };
    json!([brief(value), number])
}

/// The ticks before and the ticks after those that are `known`, if the entity may have lived in them.
/// It goes back by one save at a time, since a replay can begin only there.
fn rest_of_life(
    known: Option<&Stretch>,
    shown: u64,
    recording: &Recording,
    present: u64,
) -> [Option<RangeInclusive<u64>>; 2] {
    let Some(known) = known else { return [Some(shown..=shown), None] };
    let is_unseen = known.start.is_none() && known.changes.is_empty();
    let save = known.from.checked_sub(1).and_then(|tick| recording.save_before(tick).ok());
    let earlier = save.filter(|_| known.start.is_some() || is_unseen);
    let lives_on = known.state_at(known.to).is_some() || is_unseen;
    [earlier.map(|save| save.tick..=known.from), lives_on.then_some(known.to..=present)]
}

/// The first event of a life, and its latest.
fn events(stretch: &Stretch, world: &World) -> Json {
    fn components(state: &State) -> &[ComponentId] {
        if let Some(Reading::Components(ids)) = state.as_deref() { ids } else { &[] }
    }
    let only_in = |one: &State, other: &State| -> Json {
        let ids = components(one).iter().filter(|id| !components(other).contains(id));
        ids.map(|&id| world.storage().types[id].data.info.shown_name()).collect()
    };
    let Stretch { from, to, start, changes } = stretch;
    let omitted = changes.len().saturating_sub(MAX_EVENTS + 1);
    let events = (0..changes.len().min(1)).chain(omitted + 1..changes.len()).map(|at| {
        let Change { tick, writer, after } = &changes[at];
        let before = at.checked_sub(1).map_or(start, |earlier| &changes[earlier].after);
        let kind = match (before, after) {
            (None, _) => "spawned",
            (_, None) => "despawned",
            _ => "changed",
        };
        json!({
            "tick": tick,
            "system": writer.name,
            "by_command": writer.by_command,
            "kind": kind,
            "added": only_in(after, before),
            "removed": only_in(before, after),
        })
    });
    let events: Json = events.collect();
    json!({ "from": from, "to": to, "existed": start.is_some(), "events": events, "omitted": omitted })
}
