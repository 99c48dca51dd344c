//! The stretches of world time in which hours began, kept for systems that do not run in each tick.

use super::GameTimeDuration;
use crate::base::lists::copy_list;
use crate::ecs::RunKind;
use crate::order::Rhythm;

/// The world time after the first moment, up to and including the second.
pub(super) type Span = (GameTimeDuration, GameTimeDuration);

/// Bounds what waits for the frames of an app that runs none. Spans that touch count as one.
const MAX_FRAME_SPANS: usize = 1024;

/// Who is asking what has begun.
#[derive(Clone, Copy, Debug)]
pub(super) enum Reader {
    /// The game's own loop, which is told what began in the latest tick.
    Host,
    Tick(RunKind),
    Frame,
}

#[derive(Clone, Debug)]
pub(super) struct Unreported {
    pub(super) reader: Reader,
    /// What the systems of each rhythm are told on their next turn. Snapshots and saves hold it.
    pub(super) slow: Vec<(Rhythm, Span)>,
    /// What the frame phases are told once this frame's ticks have run.
    next_frame: Vec<Span>,
    this_frame: Vec<Span>,
}

impl Default for Unreported {
    fn default() -> Self {
        // So that a running game does not allocate when its first hour begins.
        let [next_frame, this_frame] = [(); 2].map(|()| Vec::with_capacity(1));
        Self { reader: Reader::Host, slow: Vec::new(), next_frame, this_frame }
    }
}

/// Adds a span to [`Unreported::slow`], for the systems of one rhythm.
pub(super) fn keep_for(slow: &mut Vec<(Rhythm, Span)>, rhythm: Rhythm, span: Span) {
    match slow.iter_mut().rfind(|it| it.0 == rhythm) {
        Some((_, last)) if last.1 == span.0 => last.1 = span.1,
        _ => slow.push((rhythm, span)),
    }
}

impl Unreported {
    pub(super) fn keep_for_frames(&mut self, span: Span) {
        if self.next_frame.len() == MAX_FRAME_SPANS {
            self.next_frame.remove(0);
        }
        match self.next_frame.last_mut() {
            Some(last) if last.1 == span.0 => last.1 = span.1,
            _ => self.next_frame.push(span),
        }
    }

    /// Copies all but [`slow`](Self::slow).
    pub(super) fn copy_outside_ticks(&mut self, source: &Self) {
        let Self { reader, slow: _, next_frame, this_frame } = source;
        self.reader = *reader;
        copy_list(&mut self.next_frame, next_frame);
        copy_list(&mut self.this_frame, this_frame);
    }

    pub(super) fn end_frames_ticks(&mut self) {
        self.this_frame.clear();
        self.this_frame.append(&mut self.next_frame);
    }

    /// The spans that the present reader is told of, oldest first. `latest` is the span of the latest tick.
    pub(super) fn spans(&self, latest: Span) -> impl Iterator<Item = Span> {
        let (latest, rhythm, of_frame) = match self.reader {
            Reader::Host | Reader::Tick(RunKind::EachTick) => (Some(latest), None, &[][..]),
            Reader::Tick(RunKind::Slow(rhythm)) => (None, Some(rhythm), &[][..]),
            Reader::Tick(RunKind::Repetition) => (None, None, &[][..]),
            Reader::Frame => (None, None, &self.this_frame[..]),
        };
        let slow = self.slow.iter().filter(move |it| Some(it.0) == rhythm).map(|it| it.1);
        latest.into_iter().chain(slow).chain(of_frame.iter().copied())
    }
}
