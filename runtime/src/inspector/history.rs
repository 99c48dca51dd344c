//! The past of one field: each value that it had, and who wrote it.

use std::collections::VecDeque;
use std::mem;
use std::time::Instant;

use serde_json::{Value as Json, json};

use super::answer::{Answer, NoAnswer, refused};
use super::json::brief;
use super::past::{Cursor, check_recorded};
use super::target::{Target, has_history};
use crate::app::App;
use crate::ecs::data::Value;
use crate::ecs::world::World;
use crate::replay::Place;
use crate::schedule::{Observer, Writer};

/// The most ticks in one request.
const MAX_TICKS: u64 = 3600;
/// The most changes that are kept. Beyond that the oldest are dropped.
const MAX_CHANGES: usize = 8192;

struct Change {
    tick: u64,
    writer: Writer,
    /// `[text, number]`, or `null` if the field is gone.
    value: Json,
}

struct Watcher {
    place: Place,
    field: String,
    last: Option<Value>,
    /// The tick that the changes come after, and the field at its end. `None` until that is reached.
    start: Option<(u64, Json)>,
    changes: VecDeque<Change>,
}

fn sample(value: Option<&Value>) -> Json {
    value.map_or(Json::Null, |value| {
        let number = if let Value::Bool(on) = *value { Some(on.into()) } else { value.as_f64() };
        json!([brief(value), number])
    })
}

impl Watcher {
    fn read(&self, world: &World) -> Option<Value> {
        self.place.read(world)?.0.get(&self.field).cloned()
    }

    fn drop_oldest_while(&mut self, is_old: impl Fn(&Change, usize) -> bool) {
        while self.changes.front().is_some_and(|oldest| is_old(oldest, self.changes.len())) {
            self.start = self.changes.pop_front().map(|change| (change.tick, change.value));
        }
    }
}

impl Observer for Watcher {
    fn after(&mut self, writer: Writer, world: &World) {
        let now = self.read(world);
        if now != self.last {
            self.changes.push_back(Change {
                tick: writer.tick(world),
                writer,
                value: sample(now.as_ref()),
            });
            self.last = now;
        }
    }
}

/// It follows one field at a time. As the game goes on, only the new ticks are run.
#[derive(Default)]
pub(super) struct FieldHistory {
    cursor: Cursor,
    /// With the first tick that was asked for.
    watched: Option<(Target, u64, Watcher)>,
}

impl FieldHistory {
    pub(super) fn answer(
        &mut self,
        app: &mut App,
        target: Target,
        (from, to): (u64, u64),
        deadline: Instant,
    ) -> Answer {
        let (place, data) = target.resolve(app.world())?;
        let entity = if let Place::Component(entity, _) = place { Some(entity) } else { None };
        if !has_history(app.world(), &data, entity) {
            return refused(
                "this value is no part of the simulation, so the recording does not hold it",
            );
        }
        let recording = app.live_recording()?;
        check_recorded(recording, to)?;
        // A load may have skipped ticks, so the history starts no earlier than the last such jump.
        let from = from.max(to.saturating_sub(MAX_TICKS)).max(recording.unbroken_since(to)).min(to);

        let reached = self.cursor.tick(recording);
        let mut watcher = match mem::take(&mut self.watched) {
            Some((old, first, watcher))
                if old == target && first <= from && reached >= Some(from) =>
            {
                watcher
            }
            _ => Watcher {
                place,
                field: target.field.clone(),
                last: None,
                start: None,
                changes: VecDeque::new(),
            },
        };
        let is_behind = |watcher: &Watcher, tick| watcher.start.is_none() || tick < Some(to);
        if is_behind(&watcher, reached) && Instant::now() < deadline {
            let mut lent = Some(watcher);
            self.cursor.run(app, deadline, |player, app, recording| {
                let mut watcher = lent.take().expect("it is put back below");
                if watcher.start.is_some() {
                    let next = app.world().time().tick() + 1;
                    let played;
                    (watcher, played) =
                        app.observed(watcher, |app| player.play(app, recording, next));
                    played?;
                } else if player.approach(app, recording, from)? {
                    watcher.last = watcher.read(app.world());
                    watcher.start = Some((from, sample(watcher.last.as_ref())));
                }
                let is_done = !is_behind(&watcher, Some(app.world().time().tick()));
                lent = Some(watcher);
                Ok(is_done)
            })?;
            watcher = lent.expect("the last step has put it back");
        }
        watcher.drop_oldest_while(|oldest, len| oldest.tick <= from || len > MAX_CHANGES);

        let reached = self.cursor.tick(app.live_recording()?).unwrap_or(from).min(to);
        let changes = watcher.changes.iter().take_while(|change| change.tick <= to);
        let changes =
            changes.map(|it| json!([it.tick, it.writer.name, it.writer.by_command, it.value]));
        let answer = watcher.start.as_ref().map(|(start, value)| {
            json!({
                "from": from.max(*start),
                "to": reached,
                "start": value,
                "changes": changes.collect::<Json>(),
                "diverged": self.cursor.diverged_at().filter(|&tick| tick <= reached),
            })
        });
        self.watched = Some((target, from, watcher));
        answer.ok_or(NoAnswer::Pending)
    }
}
