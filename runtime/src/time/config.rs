//! The settings of the fixed step: its rate, its cap and its rate lock.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::time::Duration;

use super::lock::LockRule;
use super::{Delta, TimeError};

const MIN_STEP: Delta = Delta::from_duration(Duration::from_millis(1));
const MAX_STEP: Delta = Delta::from_duration(Duration::from_hours(1));

/// The longest frame that the default cap keeps up with: 20 fps.
const SLOW_FRAME: Delta = Delta::from_duration(Duration::from_millis(50));

/// How often ticks come, and the *cap*: how many one frame may run. Every value is valid, since the
/// setters clamp what they are given.
///
/// In an app it is a singleton. A system may change it, and a new rate applies from the next tick.
///
/// ```
/// use tickwork::FixedConfig;
///
/// let config = FixedConfig::from_hz(120.0).with_max_substeps(8).with_rate_lock(10, 0.1);
/// assert_eq!(config.fixed_delta(), 1.0 / 120.0);
/// ```
#[derive(Clone, Copy, PartialEq)]
pub struct FixedConfig {
    step: Delta,
    /// `None` until the game sets one; `cap_at` then works out the default.
    cap: Option<u32>,
    lock: Option<LockRule>,
}

impl FixedConfig {
    /// The rate of [`FixedConfig::default`], in ticks a second.
    pub const DEFAULT_HZ: f32 = 60.0;
    /// The lowest rate that [`from_hz`](Self::from_hz) gives.
    pub const MIN_HZ: f32 = 10.0;
    /// The highest rate that [`from_hz`](Self::from_hz) gives.
    pub const MAX_HZ: f32 = 240.0;
    /// The cap at 60 Hz and below, until one is set.
    pub const DEFAULT_MAX_SUBSTEPS: u32 = 3;
    /// The highest cap.
    pub const MAX_SUBSTEPS: u32 = 64;

    /// `hz` ticks a second, after [`clamp_hz`](Self::clamp_hz).
    pub fn from_hz(hz: f32) -> Self {
        Self { step: Delta::period_of(Self::clamp_hz(hz)), cap: None, lock: None }
    }

    /// One tick every `step`, for a game that means to leave the range of `from_hz`.
    ///
    /// # Errors
    /// If the step is shorter than a millisecond or longer than an hour.
    pub fn from_step(step: Duration) -> Result<Self, TimeError> {
        Self::from_exact_step(step.into())
    }

    pub(super) fn from_exact_step(step: Delta) -> Result<Self, TimeError> {
        if (MIN_STEP..=MAX_STEP).contains(&step) {
            Ok(Self { step, cap: None, lock: None })
        } else {
            Err(TimeError::StepOutOfRange(step.into()))
        }
    }

    /// The nearest rate from 10 to 240; 60 for NaN and the infinities.
    pub fn clamp_hz(hz: f32) -> f32 {
        if hz.is_finite() { hz.clamp(Self::MIN_HZ, Self::MAX_HZ) } else { Self::DEFAULT_HZ }
    }

    /// The nearest cap from 1 to 64.
    pub fn clamp_substeps(cap: u32) -> u32 {
        cap.clamp(1, Self::MAX_SUBSTEPS)
    }

    /// Ticks a second.
    #[expect(clippy::cast_possible_truncation, reason = "gives back the `f32` that was set")]
    pub fn hz(&self) -> f32 {
        self.step.as_secs_f64().recip() as f32
    }

    /// Changes the rate, after [`clamp_hz`](Self::clamp_hz). The cap and the lock stay as set.
    pub fn set_hz(&mut self, hz: f32) {
        self.step = Self::from_hz(hz).step;
    }

    /// The step, in seconds.
    pub fn fixed_delta(&self) -> f32 {
        self.step.as_secs_f32()
    }

    /// The cap: the most ticks in one frame.
    ///
    /// A cap that was set always applies as it is. The default cap is enough to keep up at 20 fps,
    /// and at least 3. In fast motion the default is multiplied by the time scale, rounded up, to
    /// at most 64; this method reports it for scale 1.
    pub fn max_substeps(&self) -> u32 {
        self.cap_at(1.0)
    }

    /// Sets the cap, after [`clamp_substeps`](Self::clamp_substeps).
    pub fn set_max_substeps(&mut self, cap: u32) {
        self.cap = Some(Self::clamp_substeps(cap));
    }

    /// This config with [`set_max_substeps`](Self::set_max_substeps) applied.
    #[must_use]
    pub fn with_max_substeps(mut self, cap: u32) -> Self {
        self.set_max_substeps(cap);
        self
    }

    /// The frames and the deviation of the rate lock, if it is on.
    pub fn rate_lock(&self) -> Option<(u32, f32)> {
        self.lock.map(|rule| (rule.frames(), rule.deviation()))
    }

    /// Turns on the rate lock, which rids a steady frame rate of stray frames with 0 or 2 ticks.
    ///
    /// After `frames` frames in a row that each last the same whole number of steps, give or take
    /// `deviation` steps, every such frame runs exactly that many ticks. The game's speed may then
    /// be off by up to `deviation`. 5 to 15 frames and 0.05 to 0.1 suit most games.
    ///
    /// The deviation is limited to 0.15. No frames, or a deviation that is not positive and finite,
    /// turns the lock off.
    pub fn set_rate_lock(&mut self, frames: u32, deviation: f32) {
        self.lock = LockRule::new(frames, deviation);
    }

    /// This config with [`set_rate_lock`](Self::set_rate_lock) applied.
    #[must_use]
    pub fn with_rate_lock(mut self, frames: u32, deviation: f32) -> Self {
        self.set_rate_lock(frames, deviation);
        self
    }

    /// Turns off the rate lock.
    pub fn clear_rate_lock(&mut self) {
        self.lock = None;
    }

    pub(crate) fn step(&self) -> Delta {
        self.step
    }

    pub(super) fn lock_rule(&self) -> Option<LockRule> {
        self.lock
    }

    #[expect(
        clippy::cast_possible_truncation,
        clippy::cast_sign_loss,
        reason = "a slow frame holds at most 50 steps, and the scale's cast saturates"
    )]
    pub(super) fn cap_at(&self, scale: f64) -> u32 {
        self.cap.unwrap_or_else(|| {
            let for_rate = SLOW_FRAME.attos().div_ceil(self.step.attos()) as u32;
            let for_scale = (scale.ceil() as u32).max(1);
            Self::clamp_substeps(for_rate.max(Self::DEFAULT_MAX_SUBSTEPS).saturating_mul(for_scale))
        })
    }
}

impl Default for FixedConfig {
    fn default() -> Self {
        Self::from_hz(Self::DEFAULT_HZ)
    }
}

// The deviation is never NaN.
impl Eq for FixedConfig {}

// By hand, because an `Option` hashes its tag at the platform's width.
impl Hash for FixedConfig {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let (frames, deviation) = self.rate_lock().unwrap_or_default();
        (self.step, self.cap.unwrap_or(0), frames, deviation.to_bits()).hash(state);
    }
}

impl fmt::Debug for FixedConfig {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FixedConfig")
            .field("hz", &self.hz())
            .field("step", &self.step)
            .field("max_substeps", &self.cap)
            .field("rate_lock", &self.lock)
            .finish()
    }
}

#[cfg(feature = "serde")]
mod encoding {
    use serde::{Deserialize, Serialize};

    use super::{Delta, FixedConfig, LockRule};
    use crate::time::checked_serde::checked_serde;

    #[derive(Serialize, Deserialize)]
    #[serde(rename = "FixedConfig", deny_unknown_fields)]
    struct Parts {
        step: Delta,
        max_substeps: Option<u32>,
        rate_lock: Option<(u32, f32)>,
    }

    checked_serde!(
        FixedConfig,
        Parts,
        |it: &FixedConfig| Parts { step: it.step, max_substeps: it.cap, rate_lock: it.rate_lock() },
        |Parts { step, max_substeps, rate_lock }| {
            let cap = max_substeps.map(Self::clamp_substeps);
            let lock = rate_lock.and_then(|(frames, deviation)| LockRule::new(frames, deviation));
            Self::from_exact_step(step).map(|config| Self { cap, lock, ..config })
        }
    );
}
