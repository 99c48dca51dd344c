//! Decides when the rate lock engages.
//!
//! When the screen refreshes at about the tick rate, the accumulator can sit right at a step's
//! boundary. Tiny jitter in the frame times then gives a run such as 1, 0, 2, 1 ticks a frame, which
//! is seen as stutter. The rate lock (also called delta snapping) avoids that: once enough frames
//! in a row have each lasted about N steps, every such frame counts as exactly N steps.
//!
//! The decision uses the frames' durations. Tick counts would not do, since they are what jitters.

use super::Delta;

/// The lock engages after `frames` frames in a row that are each within `deviation` steps of the
/// same whole number of steps.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct LockRule {
    frames: u32,
    deviation: f32,
}

impl LockRule {
    /// Keeps a 75 Hz screen, which is 0.2 of a step off, from speeding up a 60 Hz game.
    const MAX_DEVIATION: f32 = 0.15;

    pub(super) fn new(frames: u32, deviation: f32) -> Option<Self> {
        (frames > 0 && deviation > 0.0 && deviation.is_finite())
            .then(|| Self { frames, deviation: deviation.min(Self::MAX_DEVIATION) })
    }

    pub(super) fn frames(self) -> u32 {
        self.frames
    }

    pub(super) fn deviation(self) -> f32 {
        self.deviation
    }

    /// The deviation as a length of time. It bounds both how far a locked frame may be from a whole
    /// number of steps, and how far such a frame may move the accumulator.
    pub(super) fn tolerance(self, step: Delta) -> Delta {
        step.scaled(self.deviation.into())
    }
}

/// The latest run of frames that each lasted about `steps` steps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Streak {
    steps: u32,
    frames: u32,
    locked: bool,
}

impl Streak {
    pub(super) fn is_locked(self) -> bool {
        self.locked
    }

    pub(super) fn steps(self) -> u32 {
        self.steps
    }

    pub(super) fn clear(&mut self) {
        *self = Self::default();
    }

    /// Extends, restarts or ends the streak with one more frame. Returns whether that frame is locked.
    ///
    /// A frame ends the streak if it is not near a whole number of steps from 1 to `cap`.
    pub(super) fn observe(&mut self, delta: Delta, step: Delta, cap: u32, rule: LockRule) -> bool {
        let nearest = (delta.attos() + step.attos() / 2) / step.attos();
        let error = delta.attos().abs_diff(nearest * step.attos());
        let steps = u32::try_from(nearest).unwrap_or(u32::MAX);

        if !(1..=cap).contains(&steps) || error > rule.tolerance(step).attos() {
            self.clear();
        } else if steps == self.steps {
            self.frames = self.frames.saturating_add(1);
            self.locked |= self.frames >= rule.frames;
        } else {
            // The frame that releases the lock is never locked itself, but it starts a streak.
            *self = Self { steps, frames: 1, locked: !self.locked && rule.frames == 1 };
        }
        self.locked
    }
}
