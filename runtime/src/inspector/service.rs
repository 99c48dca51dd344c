//! Answers the page's requests, on the game's thread and between its frames.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use serde_json::{Value as Json, json};

use super::answer::{Answer, NoAnswer, refused};
use super::edit::edit;
use super::frames::FrameLog;
use super::history::FieldHistory;
use super::json::{self, Entities};
use super::past::Past;
use super::protocol::Request;
use super::search::EntitySearch;
use super::server::Endpoint;
use super::target::parse_entity;
use crate::app::{App, Tool};
use crate::ecs::World;
use crate::time::Frame;

/// How long the requests of one frame may take. One that has begun is finished, but a seek, a history
/// or a search stops then, and goes on when it is asked for again.
const BUDGET: Duration = Duration::from_millis(3);
/// Nobody is playing a paused game, so its frames can be longer.
const PAUSED_BUDGET: Duration = Duration::from_millis(30);
/// The most rows of the list in one answer.
const MAX_ROWS: usize = 100;

pub(super) struct Service {
    pub(super) endpoint: Endpoint,
    frames: FrameLog,
    /// Whether netcode runs the present or the last frame, which it shows by confirming a tick.
    is_in_session: bool,
    past: Past,
    history: FieldHistory,
    search: EntitySearch,
}

impl Tool for Service {
    fn before_frame(&mut self, app: &mut App) {
        self.frames.begin();
        self.is_in_session = app.world.history.confirmed.is_some();
    }

    fn after_confirmation(&mut self, _: &mut App, _: u64) {
        self.is_in_session = true;
    }

    fn after_restore(&mut self, _: &mut App, ticks_back: u64) {
        self.frames.rolled_back += ticks_back;
    }

    fn after_frame(&mut self, app: &mut App, frame: Frame) {
        self.frames.end(frame, app.world().time().frame_duration().into());
        self.serve(app);
    }

    fn after_steps(&mut self, app: &mut App) {
        self.serve(app);
    }
}

impl Service {
    pub(super) fn new(endpoint: Endpoint, world: &World) -> Self {
        let (frames, past, history, search) = Default::default();
        let is_in_session = world.history.confirmed.is_some();
        Self { endpoint, frames, is_in_session, past, history, search }
    }

    /// Answers the waiting requests, until the frame's budget is spent.
    fn serve(&mut self, app: &mut App) {
        let is_idle = app.world().time().is_paused() && !self.is_in_session;
        let deadline = Instant::now() + if is_idle { PAUSED_BUDGET } else { BUDGET };
        while Instant::now() < deadline
            && let Ok(job) = self.endpoint.jobs.try_recv()
        {
            if let Some(request) = job.ticket.upgrade().and_then(|ticket| ticket.take()) {
                _ = job.reply.try_send(self.answer_despite_panic(app, request, deadline));
            }
        }
    }

    /// Looking must not end the game, whatever a `Debug` or a replayed tick does. A step is real play.
    fn answer_despite_panic(
        &mut self,
        app: &mut App,
        request: Request,
        deadline: Instant,
    ) -> Answer {
        if matches!(request, Request::Step) {
            return self.answer(app, request, deadline);
        }
        catch_unwind(AssertUnwindSafe(|| self.answer(app, request, deadline))).unwrap_or_else(|_| {
            (self.past, self.history, self.search) = Default::default();
            refused("the game's code panicked while this was worked out; its message is in the game's output")
        })
    }

    fn answer(&mut self, app: &mut App, request: Request, deadline: Instant) -> Answer {
        match request {
            Request::Status { since } => Ok(self.status(app, since)),
            Request::Schedule => Ok(app.schedule().outline().iter().map(json::outline).collect()),
            Request::Entities { at, search, offset, limit } => {
                let world = world_at(&mut self.past, app, at, deadline)?;
                let (found, is_complete) = self.search.find(world, (search, at), deadline)?;
                let (entities, page) =
                    (Entities::of(world), found.iter().skip(offset).take(limit.min(MAX_ROWS)));
                let rows: Json = page.map(|&entity| entities.row(entity)).collect();
                Ok(
                    json!({ "total": found.len(), "is_complete": is_complete, "offset": offset, "rows": rows }),
                )
            }
            Request::Singletons { at } => {
                Ok(json::singleton_rows(world_at(&mut self.past, app, at, deadline)?))
            }
            Request::Types { at } => Ok(json::types(world_at(&mut self.past, app, at, deadline)?)),
            Request::Details { at, entity, name } => {
                let world = world_at(&mut self.past, app, at, deadline)?;
                Ok(match entity {
                    Some(id) => Entities::of(world).details(parse_entity(&id)?, at.is_some()),
                    None => json::singleton_details(world, &name.unwrap_or_default()),
                })
            }
            Request::History { target, from, to } => {
                self.history.answer(app, target, (from, to), deadline)
            }
            _ if self.is_in_session => refused(
                "the game is in a session, where every machine must run the same ticks on the same state, \
                 so the inspector can only look",
            ),
            Request::Pause { paused } => {
                app.world_mut().time_mut().set_paused(paused);
                Ok(json!({}))
            }
            Request::Step => {
                app.step(1);
                app.world_mut().time_mut().set_paused(true);
                Ok(json!({}))
            }
            Request::Edit { target, text } => {
                edit(app.world_mut(), &target, &text).map(|()| json!({}))
            }
            Request::Rewind { tick } => {
                self.past.world_at(app, tick, deadline)?;
                // The snapshot was taken in silent mode, so its lineage is that of the present. After
                // a restore of it the frame phases would keep too much, so the game goes back by a load.
                let save = app.with_own_recording(|app, _| {
                    app.restore(&self.past.cursor.snapshot)?;
                    Ok(app.save()?)
                })?;
                app.load(&save)?;
                app.world_mut().copy_prev_now();
                Ok(json!({}))
            }
        }
    }

    fn status(&self, app: &App, since: u64) -> Json {
        let (world, recording) = (app.world(), app.live_recording().ok());
        let timings =
            app.executor.timings.iter().flat_map(|timings| timings.lifetime.iter().flatten());
        let timings = timings.map(|(&system, timing)| {
            (json::timing_key(system), json!([timing.runs(), timing.total().as_secs_f64() * 1e6]))
        });
        json!({
            "tick": world.time().tick(),
            "hz": world.fixed_config().hz(),
            "paused": world.time().is_paused(),
            "in_session": self.is_in_session,
            "entities": world.len(),
            "recorded": recording.map(|it| [it.first_tick(), it.last_tick()]),
            "recorded_bytes": recording.map(|it| it.growing_bytes().len()),
            "recording_error": app.recording_error().map(ToString::to_string),
            "diverged": self.past.diverged(),
            "frame_count": self.frames.count,
            "frames": self.frames.since(since),
            "timings": timings.collect::<serde_json::Map<_, _>>(),
        })
    }
}

fn world_at<'a>(
    past: &'a mut Past,
    app: &'a mut App,
    at: Option<u64>,
    deadline: Instant,
) -> Result<&'a World, NoAnswer> {
    match at {
        Some(tick) => past.world_at(app, tick, deadline),
        None => Ok(app.world()),
    }
}
