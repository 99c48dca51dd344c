//! Takes the page's requests from the queue, on the game's thread and between its frames.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use serde_json::json;

use super::answer::{Answer, refused};
use super::frames::FrameLog;
use super::history;
use super::past::{Source, Turn};
use super::protocol::{Ask, Control, Job, Request};
use super::server::Endpoint;
use super::status::{self, Status};
use super::titles::Titles;
use super::view::{View, Views};
use crate::app::{App, Part, Tool};
use crate::ecs::World;
use crate::replay::Player;
use crate::time::Frame;

/// For how long in one frame requests are taken. A search, a map or a seek stops then, and goes on when
/// it is asked for again. What one request cannot divide must fit in the rest of a millisecond.
const BUDGET: Duration = Duration::from_micros(400);
/// Nobody is playing a paused game, so its frames can be longer.
const PAUSED_BUDGET: Duration = Duration::from_millis(30);

pub(super) struct Service {
    pub(super) endpoint: Endpoint,
    pub(super) source: Source,
    pub(super) frames: FrameLog,
    /// Whether netcode runs the present or the last frame, which it shows by confirming a tick.
    pub(super) is_in_session: bool,
    pub(super) views: Views,
    titles: Titles,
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

    fn around(&mut self, app: &mut App, part: Part, run: &mut dyn FnMut(&mut App)) {
        match part {
            Part::Tick => self.frames.inspecting += history::follow(self.views.tracks(), app, run),
            Part::FramePhase(_) => run(app),
        }
    }

    fn after_frame(&mut self, app: &mut App, frame: Frame) {
        self.serve(app);
        self.frames.end(frame, app.world().time().frame_duration().into());
    }

    fn after_steps(&mut self, app: &mut App) {
        self.serve(app);
    }
}

impl Service {
    pub(super) fn new(endpoint: Endpoint, source: Source, world: &World) -> Self {
        let (frames, views, titles) = Default::default();
        let is_in_session = world.history.confirmed.is_some();
        Self { endpoint, source, frames, is_in_session, views, titles }
    }

    /// Answers the waiting requests, until the frame's budget is spent.
    fn serve(&mut self, app: &mut App) {
        let began = Instant::now();
        let is_idle = app.world().time().is_paused() && !self.is_in_session;
        let deadline = began + if is_idle { PAUSED_BUDGET } else { BUDGET };
        self.views.close_unused(began);
        while let Ok(job) = self.endpoint.jobs.try_recv() {
            self.carry_out(&job, app, deadline);
            if Instant::now() >= deadline {
                break;
            }
        }
        self.frames.inspecting += began.elapsed();
    }

    /// Answers each request as it comes, for an app that runs no frames.
    pub(super) fn serve_for_ever(mut self, app: &mut App) -> ! {
        loop {
            let job = self.endpoint.jobs.recv().expect("the server keeps an endpoint's queue");
            self.carry_out(&job, app, Instant::now() + PAUSED_BUDGET);
        }
    }

    fn carry_out(&mut self, job: &Job, app: &mut App, deadline: Instant) {
        let Some(request) = job.ticket.upgrade().and_then(|ticket| ticket.take()) else { return };
        // Looking must not end the game, whatever a `Debug` or a replayed tick does. A step is real play.
        if matches!(request.ask, Ask::Control(Control::Step { .. })) {
            _ = job.reply.try_send(self.answer(app, request, deadline));
            return;
        }
        // A session observes the frame phases, and would take a replayed tick for their doing.
        let (tab, observer) = (request.tab, app.executor.observer.take());
        let outcome = catch_unwind(AssertUnwindSafe(|| self.answer(app, request, deadline)));
        app.executor.observer = observer;
        _ = job.reply.try_send(outcome.unwrap_or_else(|panic| {
            *self.views.of(tab) = View::default();
            refused(format!("the game's code panicked: {}", panic_message(&*panic)))
        }));
    }

    fn answer(&mut self, app: &mut App, request: Request, deadline: Instant) -> Answer {
        let Request { tab, at, ask } = request;
        let read_only = self.read_only();
        let mut turn = Turn { app, source: &self.source, deadline };
        match ask {
            Ask::Status { since } => {
                let status = Status {
                    source: &self.source,
                    frames: &self.frames,
                    is_in_session: self.is_in_session,
                    past: &self.views.of(tab).past,
                };
                Ok(status.to_json(app, since).into())
            }
            Ask::Schedule => Ok(status::schedule(app).into()),
            Ask::Crash => turn.run_unfinished_tick(),
            Ask::Look(look) => {
                self.views.of(tab).look(&mut turn, at, look, &mut self.titles, read_only)
            }
            Ask::Trace(trace) => self.views.of(tab).trace(&mut turn, at, trace),
            Ask::Control(control) => {
                read_only.map_or(Ok(()), refused)?;
                control.carry_out(&mut turn, at, &mut self.views, tab)?;
                Ok(json!({}).into())
            }
        }
    }

    /// Why nothing can be changed, if that is so.
    fn read_only(&self) -> Option<&'static str> {
        match self.source {
            Source::File(_) => Some("this is a recording, so the inspector can only look"),
            Source::Own => self.is_in_session.then_some(
                "the game is in a session, where every machine must run the same ticks on the same \
                 state, so the inspector can only look",
            ),
        }
    }
}

impl Turn<'_> {
    /// Tells how the tick ends in which the recording does. A panic becomes a refusal with its message.
    fn run_unfinished_tick(&mut self) -> Answer {
        let Some(tick) = self.recording()?.unfinished_tick() else {
            return refused("every recorded tick has ended");
        };
        self.replay(|app, recording| Player::default().play(app, recording, tick))?;
        Ok(json!({}).into())
    }
}

fn panic_message(panic: &(dyn Any + Send)) -> &str {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    text.or_else(|| panic.downcast_ref().copied()).unwrap_or("its message is in the game's output")
}
