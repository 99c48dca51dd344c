//! How the inspector, which is above the app, takes part in the app's loop.

use std::time::{Duration, Instant};

use super::recorder::Recorder;
use super::{App, Lifecycle};
use crate::order::NodeRef;
use crate::schedule::Timings;
use crate::time::Frame;

/// What has just ended.
#[derive(Clone, Copy)]
pub(crate) enum Ended {
    Frame {
        frame: Frame,
        /// Whether netcode ran it, and so said which ticks are confirmed.
        is_networked: bool,
    },
    /// A call to `step` outside any frame.
    Steps,
}

pub(crate) trait Attached: Send {
    fn address(&self) -> &str;
    fn frame_began(&mut self);
    fn rolled_back(&mut self, ticks: u64);
    /// It may do with the app whatever a host may do between two frames.
    fn after(&mut self, app: &mut App, ended: Ended);
}

impl App {
    /// Also starts recording and timing, unless the builder has.
    pub(crate) fn attach(&mut self, attached: Box<dyn Attached>) {
        self.recorder
            .get_or_insert_with(|| Box::new(Recorder::unasked(&self.world, &self.catalog)));
        let start = Instant::now();
        let timings =
            self.executor.timings.get_or_insert_with(|| Timings::unlisted(move || start.elapsed()));
        timings.lifetime.get_or_insert_default();
        self.attached = Some(attached);
    }

    /// For each system that has run since then: how often, and for how long.
    pub(crate) fn lifetime_timings(&self) -> impl Iterator<Item = (NodeRef, u64, Duration)> {
        let all =
            self.executor.timings.iter().flat_map(|timings| timings.lifetime.iter().flatten());
        all.map(|(&system, &(runs, total))| (system, runs, total))
    }

    #[inline]
    pub(super) fn serve_attached(&mut self, ended: Ended) {
        if self.lifecycle == Lifecycle::Running
            && !self.world.history.in_sync_test
            && let Some(mut attached) = self.attached.take()
        {
            // It stays attached if a step panics, so that the past can still be looked at.
            let serve = std::panic::AssertUnwindSafe(|| attached.after(self, ended));
            let outcome = std::panic::catch_unwind(serve);
            self.attached = Some(attached);
            outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        }
    }
}
