//! What the page shows whatever is selected: the clock, the recording, and the schedule with its times.

use serde_json::{Value as Json, json};

use super::frames::FrameLog;
use super::past::{Past, Source};
use super::target::without_crate;
use crate::app::App;
use crate::order::{NodeRef, Phase};
use crate::replay::Recording;
use crate::schedule::Outline;

/// What the inspector knows of the game, beside what the app itself tells.
pub(super) struct Status<'a> {
    pub(super) source: &'a Source,
    pub(super) frames: &'a FrameLog,
    pub(super) is_in_session: bool,
    /// That of the asking tab.
    pub(super) past: &'a Past,
}

impl Status<'_> {
    pub(super) fn to_json(&self, app: &App, since: u64) -> Json {
        let (world, recording) = (app.world(), self.source.recording(app).ok());
        let (present, is_file) = (self.source.present(app), matches!(self.source, Source::File(_)));
        let timings =
            app.executor.timings.iter().flat_map(|timings| timings.lifetime.iter().flatten());
        let timings = timings.map(|(&system, timing)| {
            (timing_key(system), json!([timing.runs(), timing.total().as_secs_f64() * 1e6]))
        });
        json!({
            "tick": present,
            "hz": world.fixed_config().hz(),
            "paused": is_file || world.time().is_paused(),
            "is_file": is_file,
            "in_session": self.is_in_session,
            // After a rewind the recording holds the later ticks until the next one runs.
            "recorded": recording.map(|it| [it.first_tick(), it.last_tick().min(present)]),
            "recorded_bytes": recording.map(|it| it.growing_bytes().len()),
            "recording_error": app.recording_error().map(ToString::to_string),
            "crashed_in": recording.and_then(Recording::unfinished_tick),
            "diverged": self.past.diverged(),
            "frame_count": self.frames.count,
            "frames": self.frames.since(since),
            "timings": timings.collect::<serde_json::Map<_, _>>(),
        })
    }
}

pub(super) fn schedule(app: &App) -> Json {
    app.schedule().outline().iter().map(outline).collect()
}

/// A phase, a group or a system. Among its steps, `null` stands for a point where commands apply.
fn outline(item: &Outline) -> Json {
    let names = |types: &[String]| -> Json { types.iter().map(|it| without_crate(it)).collect() };
    let steps = |steps: &Vec<Option<Outline>>| -> Json {
        steps.iter().map(|step| step.as_ref().map(outline)).collect()
    };
    json!({
        "name": item.name,
        "key": timing_key(item.node),
        "location": item.location,
        "is_tick": item.node.phase().is_some_and(Phase::is_tick),
        "every": item.node.rhythm().every,
        "reads": names(&item.reads),
        "writes": names(&item.writes),
        "takes_world": item.takes_world,
        "issues_commands": item.issues_commands,
        "steps": item.steps.as_ref().map(steps),
    })
}

fn timing_key(system: NodeRef) -> String {
    format!("{}::{}", system.module(), system.name())
}
