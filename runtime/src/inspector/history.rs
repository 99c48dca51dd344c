//! The past of one field: each value that it had, and who wrote it.

use std::time::Instant;

use serde_json::{Value as Json, json};

use super::answer::{Answer, NoAnswer, refused};
use super::json::brief;
use super::past::{Cursor, check_recorded};
use super::target::{Target, has_history};
use crate::app::App;
use crate::diagnose::inspect::{Follower, Place};
use crate::ecs::{Value, World};

/// The most ticks in one request.
const MAX_TICKS: u64 = 3600;
/// The most changes that are kept. Beyond that the oldest are dropped.
const MAX_CHANGES: usize = 8192;

/// The changes to one field over a range of ticks, each as a [`sample`] of the new value.
struct Samples {
    /// The tick that the changes come after, and the field at its end.
    start: (u64, Json),
    follower: Follower<Json>,
}

/// `[text, number]`, or `null` if the field is gone.
fn sample(value: Option<&Value>) -> Json {
    value.map_or(Json::Null, |value| {
        let number = if let Value::Bool(on) = *value { Some(on.into()) } else { value.as_f64() };
        json!([brief(value), number])
    })
}

impl Samples {
    fn start(place: Place, field: &str, world: &World) -> Self {
        let follower =
            Follower::start(place, Some(field.to_owned()), |[_, after]| sample(after), world);
        Self { start: (world.time().tick(), sample(follower.value())), follower }
    }

    /// Drops the changes up to the end of `tick`, and the oldest of those beyond [`MAX_CHANGES`].
    fn drop_until(&mut self, tick: u64) {
        let changes = &mut self.follower.found;
        let old = changes.iter().take_while(|change| change.tick() <= tick).count();
        let dropped = old.max(changes.len().saturating_sub(MAX_CHANGES));
        if let Some(last) = changes.drain(..dropped).next_back() {
            self.start = (last.tick(), last.what);
        }
    }
}

/// Answers the page's requests for the past of a field. It keeps what it has found for the latest
/// field, so as the game goes on, only the new ticks are run.
#[derive(Default)]
pub(super) struct FieldHistory {
    cursor: Cursor,
    /// The field, the first tick that was asked for, and what has been found since that tick.
    watched: Option<(Target, u64, Samples)>,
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
        let reusable = self
            .watched
            .take()
            .filter(|(old, first, _)| *old == target && *first <= from && reached >= Some(from));
        // `None` until the cursor has reached `from`.
        let mut samples = reusable.map(|(.., samples)| samples);
        if (samples.is_none() || reached < Some(to)) && Instant::now() < deadline {
            self.cursor.run(app, deadline, |player, app, recording| {
                if let Some(Samples { start, follower }) = samples.take() {
                    let next = app.world().time().tick() + 1;
                    let (follower, played) =
                        app.observed(follower, |app| player.play(app, recording, next));
                    played?;
                    samples = Some(Samples { start, follower });
                } else if player.approach(app, recording, from)? {
                    samples = Some(Samples::start(place, &target.field, app.world()));
                }
                Ok(samples.is_some() && app.world().time().tick() >= to)
            })?;
        }
        let mut samples = samples.ok_or(NoAnswer::Pending)?;
        samples.drop_until(from);

        let reached = self.cursor.tick(app.live_recording()?).unwrap_or(from).min(to);
        let changes = samples.follower.found.iter().take_while(|change| change.tick() <= to);
        let changes =
            changes.map(|it| json!([it.tick(), it.system(), it.is_by_command(), it.what]));
        let answer = json!({
            "from": from.max(samples.start.0),
            "to": reached,
            "start": samples.start.1,
            "changes": changes.collect::<Json>(),
            "diverged": self.cursor.diverged_at().filter(|&tick| tick <= reached),
        });
        self.watched = Some((target, from, samples));
        Ok(answer)
    }
}
