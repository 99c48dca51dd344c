//! What the recent frames took, for the page's plot.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use serde_json::{Value as Json, json};

use crate::time::Frame;

const FRAMES_KEPT: usize = 600;

#[derive(Default)]
pub(super) struct FrameLog {
    recent: VecDeque<FrameRecord>,
    /// How many frames have ended.
    pub(super) count: u64,
    began: Option<Instant>,
    /// How many ticks the restores since the last frame went back.
    pub(super) rolled_back: u64,
    /// What the open pages have cost since the last frame.
    pub(super) inspecting: Duration,
}

struct FrameRecord {
    /// What the host said that the frame lasted.
    delta: Duration,
    /// How much of that the app took.
    work: Duration,
    /// How much more the open pages took.
    inspecting: Duration,
    frame: Frame,
    rolled_back: u64,
}

impl FrameLog {
    pub(super) fn begin(&mut self) {
        self.began = Some(Instant::now());
    }

    pub(super) fn end(&mut self, frame: Frame, delta: Duration) {
        let whole = self.began.take().map_or(Duration::ZERO, |began| began.elapsed());
        let inspecting = std::mem::take(&mut self.inspecting);
        let work = whole.saturating_sub(inspecting);
        let rolled_back = std::mem::take(&mut self.rolled_back);
        if self.recent.len() == FRAMES_KEPT {
            self.recent.pop_front();
        }
        self.recent.push_back(FrameRecord { delta, work, inspecting, frame, rolled_back });
        self.count += 1;
    }

    /// The frames from this number on, each as
    /// `[ms, ms of work, ticks, spilled, ticks rolled back, ms for the pages]`.
    pub(super) fn since(&self, number: u64) -> Json {
        let wanted = usize::try_from(self.count.saturating_sub(number)).unwrap_or(usize::MAX);
        let millis = |time: Duration| time.as_secs_f64() * 1e3;
        let frames = self.recent.iter().skip(self.recent.len().saturating_sub(wanted));
        frames
            .map(|it| {
                json!([
                    millis(it.delta),
                    millis(it.work),
                    it.frame.ticks(),
                    it.frame.spilled(),
                    it.rolled_back,
                    millis(it.inspecting)
                ])
            })
            .collect()
    }
}
