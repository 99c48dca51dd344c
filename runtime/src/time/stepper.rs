//! The accumulator, which turns frames of any length into whole steps.
//!
//! Each frame adds its duration to the accumulator, `held`. Every whole step in it is taken out and
//! becomes a tick that is *due*. What remains, as a fraction of a step, is alpha. Three things
//! refine that:
//!
//! - **Tolerance.** A host that passes `1.0 / 60.0` as a float gives slightly less or more than a
//!   step. A step that lacks less than a microsecond is due anyway. What it lacked is kept as
//!   `shortfall` and taken from the next frame, so the tolerance never adds up to an extra tick.
//! - **The cap.** A frame runs at most `max_substeps` ticks, or a slow frame would cause a slower
//!   one. The surplus is dropped, and the frame counts as a *spill*.
//! - **The rate lock**, which rounds steady frames to whole steps: see `lock.rs`.

use std::time::Duration;

use super::delta::Drift;
use super::lock::{LockRule, Streak};
use super::{Delta, FixedConfig};

/// A step that is short by less than this is due, so that float rounding never costs a tick.
const TOLERANCE: Delta = Delta::MICROSECOND;

/// The part of the clock that belongs to the simulation: snapshots, checksums and saves cover it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Simulated {
    pub(crate) tick: u64,
    pub(crate) elapsed: Delta,
}

/// The fixed-step accumulator alone, with no world. An app keeps time with this same type.
///
/// Give it each frame's duration, and it says how many ticks to run and how far to interpolate.
///
/// ```
/// use tickwork::{FixedConfig, FixedStepper};
///
/// let mut stepper = FixedStepper::new(FixedConfig::from_hz(60.0));
/// let ticks: u32 = (0..144).map(|_| stepper.advance(1.0 / 144.0)).sum();
/// assert_eq!(ticks, 60);
/// ```
///
/// No time goes missing. To within a microsecond, the time given, plus
/// [`lock_drift`](Self::lock_drift) and [`rate_drift`](Self::rate_drift), equals
/// [`elapsed`](Self::elapsed), plus [`accumulator`](Self::accumulator) and
/// [`dropped`](Self::dropped).
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct FixedStepper {
    config: FixedConfig,
    simulated: Simulated,
    /// The accumulator: time that has been given and not yet turned into ticks. Zero while there is
    /// a shortfall.
    held: Delta,
    /// What the latest step lacked when it fell due. Less than `TOLERANCE`.
    shortfall: Delta,
    /// Ticks that have left the accumulator and not yet begun.
    due: u32,
    streak: Streak,
    spills: u64,
    dropped: Delta,
    lock_drift: Drift,
    rate_drift: Drift,
}

impl FixedStepper {
    /// A stepper at tick 0, with nothing accumulated.
    pub fn new(config: FixedConfig) -> Self {
        Self { config, ..Self::default() }
    }

    /// Takes in a frame, and returns how many ticks to run. They count as begun.
    ///
    /// `delta` is a [`Duration`], or `f32` or `f64` seconds.
    pub fn advance(&mut self, delta: impl Into<Delta>) -> u32 {
        let ticks = self.accumulate(delta.into().finite_or_zero(), 1.0);
        self.begin_ticks(ticks);
        ticks
    }

    /// Takes in a frame, calls `simulate` with the number and the step of each tick, and then calls
    /// `draw` once with alpha. Returns how many ticks ran.
    ///
    /// ```
    /// # let mut stepper = tickwork::FixedStepper::default();
    /// let mut ticks = Vec::new();
    /// stepper.update(2.5 / 60.0, |tick, _step| ticks.push(tick), |alpha| assert_eq!(alpha, 0.5));
    /// assert_eq!(ticks, [1, 2]);
    /// ```
    pub fn update(
        &mut self,
        delta: impl Into<Delta>,
        mut simulate: impl FnMut(u64, f32),
        draw: impl FnOnce(f32),
    ) -> u32 {
        let ticks = self.accumulate(delta.into().finite_or_zero(), 1.0);
        for _ in 0..ticks {
            self.begin_ticks(1);
            simulate(self.tick(), self.config.fixed_delta());
        }
        draw(self.alpha());
        ticks
    }

    /// The settings in force.
    pub fn config(&self) -> FixedConfig {
        self.config
    }

    /// Changes the settings. What is accumulated is kept in steps, so that under a new rate alpha
    /// stays and there is no burst of ticks.
    #[inline]
    pub fn configure(&mut self, config: FixedConfig) {
        if config != self.config {
            self.change_config(config);
        }
    }

    #[cold]
    fn change_config(&mut self, config: FixedConfig) {
        let (old, new) = (self.config.step(), config.step());
        self.config = config;

        if new != old {
            let backlog = self.held.plus(old.times(self.due));
            self.held = self.held.rescaled(old, new);
            self.rate_drift.record(backlog, self.held.plus(new.times(self.due)));
        }
        let too_low = config.max_substeps() < self.streak.steps();
        if new != old || too_low || config.lock_rule().is_none() {
            self.release_lock();
        }
    }

    /// Starts again from tick 0, with the same settings.
    pub fn reset(&mut self) {
        *self = Self::new(self.config);
    }

    /// Ticks begun: 1 during the first.
    #[inline]
    pub fn tick(&self) -> u64 {
        self.simulated.tick
    }

    /// How far the present is from the latest tick to the next, in `[0, 1)`.
    #[expect(clippy::cast_precision_loss, reason = "the nearest `f32` is what is asked for")]
    #[expect(clippy::cast_possible_truncation, reason = "the fraction is below `ONE`")]
    pub fn alpha(&self) -> f32 {
        // An integer quotient, so that a larger fraction never gives a smaller alpha.
        const ONE: u128 = 1 << 48;
        let step = self.config.step().attos();
        let held = self.held.attos();
        let part = if held < step { held } else { held % step };
        let fraction = (part * ONE / step) as u64;
        (fraction as f32 / ONE as f32).min(1f32.next_down())
    }

    /// Frames in which more ticks were due than the cap allows.
    pub fn spills(&self) -> u64 {
        self.spills
    }

    /// The sum of the steps begun.
    pub fn elapsed(&self) -> Duration {
        self.simulated.elapsed.into()
    }

    /// Time that has been given and is waiting for a tick.
    pub fn accumulator(&self) -> Duration {
        self.held.into()
    }

    /// Drops what is accumulated, and puts `time` in its place. Its whole steps are due next frame.
    pub fn set_accumulator(&mut self, time: Duration) {
        self.dropped = self.dropped.plus(self.held);
        self.held = time.into();
        self.shortfall = Delta::ZERO;
    }

    /// Time that was given and will never be simulated, mostly the surplus of spills.
    pub fn dropped(&self) -> Duration {
        self.dropped.into()
    }

    /// Whether the [rate lock](FixedConfig::set_rate_lock) is engaged.
    pub fn is_locked(&self) -> bool {
        self.streak.is_locked()
    }

    /// Seconds that the rate lock has gained (positive) or lost, by rounding frames to whole steps
    /// and by moving alpha towards 0.5.
    pub fn lock_drift(&self) -> f64 {
        self.lock_drift.seconds()
    }

    /// Seconds that changes of rate have gained (positive) or lost, because
    /// [`configure`](Self::configure) keeps the number of accumulated steps and not their duration.
    pub fn rate_drift(&self) -> f64 {
        self.rate_drift.seconds()
    }

    /// Adds a frame, and returns how many ticks are now due. The caller passes each to
    /// `begin_ticks` or `drop_due`; any that are left from the previous frame are dropped here.
    pub(super) fn accumulate(&mut self, delta: Delta, scale: f64) -> u32 {
        self.drop_due(self.due);
        let cap = self.config.cap_at(scale);
        let step = self.config.step();

        // The lock applies only at normal speed. It is also off while `set_accumulator` has left
        // whole steps in `held`, since a locked frame runs a fixed number and would never use them.
        let rule = self.config.lock_rule().filter(|_| scale == 1.0 && self.held < step);
        self.due = match rule {
            Some(rule) if self.streak.observe(delta, step, cap, rule) => self.snap(delta, rule),
            Some(_) => self.take_steps(delta, cap),
            None => {
                self.release_lock();
                self.take_steps(delta.scaled(scale), cap)
            }
        };
        self.due
    }

    /// An unlocked frame: adds `delta`, and takes out every whole step. Returns at most `cap`.
    fn take_steps(&mut self, delta: Delta, cap: u32) -> u32 {
        let step = self.config.step();
        let available = self.held.attos() + delta.attos();
        let steps = (available + (TOLERANCE.attos() - 1) - self.shortfall.attos()) / step.attos();
        let needed = steps * step.attos() + self.shortfall.attos();
        self.held = Delta::from_attos(available.saturating_sub(needed));
        self.shortfall = Delta::from_attos(needed.saturating_sub(available));

        match u32::try_from(steps) {
            Ok(steps) if steps <= cap => steps,
            _ => {
                self.spills = self.spills.saturating_add(1);
                self.dropped = self.dropped.plus(step.times(steps - u128::from(cap)));
                cap
            }
        }
    }

    /// A locked frame: runs the streak's number of steps, whatever `delta` is exactly.
    ///
    /// It also moves the accumulator a little towards half a step. That is as far as possible from
    /// a step's boundary, so that jitter causes no frame of 0 or 2 ticks once the lock releases.
    fn snap(&mut self, delta: Delta, rule: LockRule) -> u32 {
        let (step, steps) = (self.config.step(), self.streak.steps());
        let tolerance = rule.tolerance(step);
        let held = step.split(2).clamp(self.held.minus(tolerance), self.held.plus(tolerance));
        let counted = step.times(steps).plus(held).plus(self.shortfall);
        self.lock_drift.record(self.held.plus(delta), counted);
        self.held = held;
        self.shortfall = Delta::ZERO;
        steps
    }

    /// Begins ticks, whether or not they are due.
    pub(super) fn begin_ticks(&mut self, ticks: u32) {
        self.due = self.due.saturating_sub(ticks);
        self.simulated = Simulated {
            tick: self.simulated.tick.saturating_add(ticks.into()),
            elapsed: self.simulated.elapsed.plus(self.config.step().times(ticks)),
        };
    }

    /// Cancels at most `ticks` of the ticks due, and counts their time as dropped.
    pub(super) fn drop_due(&mut self, ticks: u32) {
        let ticks = ticks.min(self.due);
        self.due -= ticks;
        self.dropped = self.dropped.plus(self.config.step().times(ticks));
    }

    pub(super) fn release_lock(&mut self) {
        self.streak.clear();
    }

    pub(super) fn simulated(&self) -> Simulated {
        self.simulated
    }

    pub(super) fn rewind(&mut self, to: Simulated) {
        self.simulated = to;
    }
}

#[cfg(feature = "serde")]
mod encoding {
    use serde::{Deserialize, Serialize};

    use super::{Delta, Drift, FixedConfig, FixedStepper, Simulated, Streak, TOLERANCE};
    use crate::time::checked_serde::checked_serde;

    #[derive(Serialize, Deserialize)]
    #[serde(remote = "FixedStepper", rename = "FixedStepper")]
    struct Unchecked {
        config: FixedConfig,
        simulated: Simulated,
        held: Delta,
        shortfall: Delta,
        #[serde(skip)]
        due: u32,
        streak: Streak,
        spills: u64,
        dropped: Delta,
        lock_drift: Drift,
        rate_drift: Drift,
    }

    checked_serde!(FixedStepper, Unchecked, |stepper: FixedStepper| {
        if stepper.shortfall >= TOLERANCE {
            return Err("a stepper's shortfall must be less than 1 µs");
        }
        let lockable = stepper.config.lock_rule().is_some()
            && (1..=stepper.config.max_substeps()).contains(&stepper.streak.steps());
        if stepper.is_locked() && !lockable {
            return Err("a stepper is locked, but its config rules that out");
        }
        Ok(stepper)
    });
}
