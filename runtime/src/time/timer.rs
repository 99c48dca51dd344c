//! Timers and stopwatches, which count the exact delta of the system that ticks them.

use std::time::Duration;

use super::{Delta, EcsTime};

/// Measures how long something has gone on.
///
/// ```
/// use tickwork::{EcsTime, Stopwatch};
///
/// let mut lap = Stopwatch::new();
/// lap.tick(&EcsTime::with_delta(0.25));
/// assert_eq!(lap.elapsed().as_millis(), 250);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Stopwatch {
    elapsed: Delta,
    unscaled: bool,
    paused: bool,
}

impl Stopwatch {
    /// A running stopwatch at zero, on game time.
    pub fn new() -> Self {
        Self::default()
    }

    /// This stopwatch on unscaled time, like [`Timer::unscaled`].
    #[must_use]
    pub fn unscaled(self) -> Self {
        Self { unscaled: true, ..self }
    }

    /// Counts the calling system's delta. Call it once each time the system runs.
    #[inline]
    pub fn tick(&mut self, time: &EcsTime) {
        self.elapsed = self.elapsed.plus(self.delta(time));
    }

    /// The time counted so far.
    pub fn elapsed(&self) -> Duration {
        self.elapsed.into()
    }

    /// Goes back to zero. A pause stays.
    pub fn reset(&mut self) {
        self.elapsed = Delta::ZERO;
    }

    /// Whether [`tick`](Self::tick) is being ignored.
    pub fn is_paused(&self) -> bool {
        self.paused
    }

    /// Stops or resumes this stopwatch alone.
    pub fn set_paused(&mut self, paused: bool) {
        self.paused = paused;
    }

    #[inline]
    fn delta(&self, time: &EcsTime) -> Delta {
        match self {
            Self { paused: true, .. } => Delta::ZERO,
            Self { unscaled: true, .. } => time.exact_unscaled_delta(),
            Self { .. } => time.exact_delta(),
        }
    }
}

/// Fires when a period has passed, once or again and again: a cooldown, a lifetime, a spawner.
///
/// ```
/// use tickwork::{EcsTime, Timer};
///
/// let time = EcsTime::with_delta(1.0 / 60.0);
/// let mut gun = Timer::repeating(0.1);
/// let shots: Vec<u32> = (1..=20).filter(|_| gun.tick(&time).fired()).collect();
/// assert_eq!(shots, [6, 12, 18]);
/// ```
///
/// What a delta overshoots goes to the next period, so a repeating timer does not drift. A delta
/// that ends within a microsecond of the period's end counts as ending on it. So `0.1_f32`, which
/// is not quite a tenth, is six ticks at 60 Hz for good.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Timer {
    /// The time counted in the present period, which never exceeds `period`.
    watch: Stopwatch,
    period: Delta,
    repeats: bool,
    finished: bool,
}

impl Timer {
    /// A timer that fires once, after `period`: a [`Duration`], or `f32` or `f64` seconds. If that
    /// is infinite, it never fires.
    pub fn once(period: impl Into<Delta>) -> Self {
        let period = period.into().finite_or_max();
        Self { watch: Stopwatch::new(), period, repeats: false, finished: false }
    }

    /// A timer that fires after every `period`. If that is zero, it fires once whenever time passes.
    pub fn repeating(period: impl Into<Delta>) -> Self {
        Self { repeats: true, ..Self::once(period) }
    }

    /// This timer on unscaled time, which goes on in a pause and in slow motion: for menus.
    ///
    /// In a frame phase it counts [`EcsTime::unscaled_delta`]. In a tick phase it is like any
    /// other timer, since the simulation does not depend on the scale.
    #[must_use]
    pub fn unscaled(self) -> Self {
        Self { watch: self.watch.unscaled(), ..self }
    }

    /// Counts the calling system's delta. Call it once each time the system runs.
    #[inline]
    pub fn tick(&mut self, time: &EcsTime) -> Firings {
        let delta = self.watch.delta(time);
        if self.finished || delta == Delta::ZERO {
            return Firings(0);
        }
        self.watch.elapsed = self.watch.elapsed.plus(delta);
        if self.watch.elapsed.plus(Delta::MICROSECOND) < self.period {
            return Firings(0);
        }
        self.take_periods()
    }

    /// Whether a timer made by [`once`](Self::once) has fired. A repeating one never finishes.
    pub fn is_finished(&self) -> bool {
        self.finished
    }

    /// Ends the present period without firing: a cooldown is then ready at once.
    pub fn finish(&mut self) {
        self.finished = !self.repeats;
        self.watch.elapsed = if self.repeats { Delta::ZERO } else { self.period };
    }

    /// Starts the period again. A pause stays.
    pub fn reset(&mut self) {
        self.finished = false;
        self.watch.reset();
    }

    /// The time between firings.
    pub fn period(&self) -> Duration {
        self.period.into()
    }

    /// Changes the period. The time already counted is kept, up to one new period.
    pub fn set_period(&mut self, period: impl Into<Delta>) {
        self.period = period.into().finite_or_max();
        self.watch.elapsed =
            if self.finished { self.period } else { self.watch.elapsed.min(self.period) };
    }

    /// The time counted in the present period.
    pub fn elapsed(&self) -> Duration {
        self.watch.elapsed()
    }

    /// The time until it next fires; zero once finished.
    pub fn remaining(&self) -> Duration {
        self.period.minus(self.watch.elapsed).into()
    }

    /// How much of the period has passed, from 0 to 1: for a progress bar or a fade.
    pub fn fraction(&self) -> f32 {
        if self.period == Delta::ZERO {
            return 1.0;
        }
        self.watch.elapsed.as_secs_f32() / self.period.as_secs_f32()
    }

    /// Whether [`tick`](Self::tick) is being ignored.
    pub fn is_paused(&self) -> bool {
        self.watch.is_paused()
    }

    /// Stops or resumes this timer alone.
    pub fn set_paused(&mut self, paused: bool) {
        self.watch.set_paused(paused);
    }

    /// Takes the whole periods out of the time counted.
    fn take_periods(&mut self) -> Firings {
        let (elapsed, period) = (self.watch.elapsed.attos(), self.period.attos());
        // A period given as a float is slightly off. If that error were carried into the next
        // period, it would add up until a firing slipped by a tick. So a difference within the
        // tolerance counts as none. For very short periods the tolerance shrinks with the period.
        let tolerance = Delta::MICROSECOND.attos().min(period / 1024);
        let periods = (elapsed + tolerance).checked_div(period).unwrap_or(1);
        if periods == 0 {
            return Firings(0);
        }

        self.finish();
        if !self.repeats {
            return Firings(1);
        }
        let overshoot = elapsed.saturating_sub(periods * period);
        if overshoot > tolerance && period > 0 {
            self.watch.elapsed = Delta::from_attos(overshoot);
        }
        Firings(periods.try_into().unwrap_or(u32::MAX))
    }
}

/// How often a timer fired in one [`Timer::tick`].
///
/// ```
/// use tickwork::{EcsTime, Timer};
///
/// let firings = Timer::repeating(0.1).tick(&EcsTime::with_delta(0.35));
/// assert!(firings.fired());
/// assert_eq!(firings.count(), 3);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Firings(u32);

impl Firings {
    /// Whether the timer fired at all.
    #[inline]
    pub fn fired(self) -> bool {
        self.0 > 0
    }

    /// How often it fired: more than once if the delta spanned several periods. Saturates.
    #[inline]
    pub fn count(self) -> u32 {
        self.0
    }
}

#[cfg(feature = "serde")]
mod encoding {
    use serde::{Deserialize, Serialize};

    use super::{Delta, Stopwatch, Timer};
    use crate::time::checked_serde::checked_serde;

    #[derive(Serialize, Deserialize)]
    #[serde(remote = "Timer", rename = "Timer")]
    struct Unchecked {
        watch: Stopwatch,
        period: Delta,
        repeats: bool,
        finished: bool,
    }

    checked_serde!(Timer, Unchecked, |timer: Timer| {
        if timer.watch.elapsed > timer.period {
            return Err("a timer cannot have counted more than its period");
        }
        if timer.finished && (timer.repeats || timer.watch.elapsed < timer.period) {
            return Err("only a one-off timer that has run out is finished");
        }
        Ok(timer)
    });
}
