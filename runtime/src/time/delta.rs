//! The integer span of time that the clock counts in, and its conversion from floats.

use std::fmt;
use std::time::Duration;

const PER_NANOSECOND: u128 = 1_000_000_000;
const PER_SECOND: u128 = PER_NANOSECOND * 1_000_000_000;

/// A span of time in whole attoseconds (10⁻¹⁸ s), from zero to [`Duration::MAX`].
///
/// A game rarely names this type: whatever takes a span takes a [`Duration`], or `f32` or `f64`
/// seconds, and converts it once. A negative or NaN number counts as zero. Infinity is endless as
/// the period of a [`Timer`](crate::Timer), and counts as zero as the duration of a frame.
///
/// ```
/// use std::time::Duration;
/// use tickwork::Delta;
///
/// assert_eq!(Delta::from(0.25), Delta::from(Duration::from_millis(250)));
/// assert_eq!(Delta::from(f32::NAN), Delta::ZERO);
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Delta(u128);

impl Delta {
    /// No time at all.
    pub const ZERO: Self = Self(0);

    pub(crate) const MICROSECOND: Self = Self(1_000 * PER_NANOSECOND);
    pub(crate) const SECOND: Self = Self(PER_SECOND);

    // Below 2¹²⁴, so a sum of a few spans cannot overflow.
    const MAX: Self = Self::from_duration(Duration::MAX);
    /// What infinity converts to. It differs from `MAX` only so that a frame can ignore it.
    const ENDLESS: Self = Self(Self::MAX.0 + 1);

    /// The span in seconds.
    #[expect(clippy::cast_possible_truncation, reason = "the nearest `f32` is what is asked for")]
    pub fn as_secs_f32(self) -> f32 {
        self.as_secs_f64() as f32
    }

    /// The span in seconds.
    #[expect(clippy::cast_precision_loss, reason = "the nearest `f64` is what is asked for")]
    pub fn as_secs_f64(self) -> f64 {
        // Fast path: up to nine seconds fit an `i64`, which converts in one instruction. A `u128`
        // gives the same result, through a library call.
        i64::try_from(self.0).map_or_else(|_| wide_to_f64(self.0), |attos| attos as f64)
            / PER_SECOND as f64
    }

    pub(crate) const fn from_duration(duration: Duration) -> Self {
        Self(duration.as_nanos() * PER_NANOSECOND)
    }

    /// That many attoseconds, or the longest span if that is less.
    #[inline]
    pub(crate) fn from_attos(attos: u128) -> Self {
        Self(attos).min(Self::MAX)
    }

    /// This span as the duration of a frame, which is never endless.
    #[inline]
    pub(crate) fn finite_or_zero(self) -> Self {
        if self == Self::ENDLESS { Self::ZERO } else { self }
    }

    /// This span as a period, for which the longest span is as good as an endless one.
    pub(super) fn finite_or_max(self) -> Self {
        self.min(Self::MAX)
    }

    pub(crate) const fn attos(self) -> u128 {
        self.0
    }

    /// One cycle at `hz`, rounded up so that `hz` of them are never short of a second.
    pub(crate) fn period_of(hz: f32) -> Self {
        debug_assert!((1.0..1e6).contains(&hz));
        // Every `f32` from 1 up is a whole number of 2⁻²³.
        let cycles = multiply(1 << 23, f64::from(hz));
        Self((PER_SECOND << 23).div_ceil(cycles))
    }

    /// The saturating sum.
    #[inline]
    pub(crate) fn plus(self, other: Self) -> Self {
        Self::from_attos(self.0 + other.0)
    }

    /// The difference, or zero if `other` is the longer.
    pub(crate) fn minus(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }

    /// The saturating product.
    pub(crate) fn times(self, count: impl Into<u128>) -> Self {
        Self::from_attos(self.0.saturating_mul(count.into()))
    }

    /// One of `parts` equal parts, rounded up like the step.
    pub(crate) fn split(self, parts: u32) -> Self {
        Self(self.0.div_ceil(parts.into()))
    }

    /// The exact product, to the nearest attosecond. A negative or non-finite factor gives zero.
    #[inline]
    pub(crate) fn scaled(self, factor: f64) -> Self {
        if factor == 1.0 { self } else { Self::from_attos(multiply(self.0, factor)) }
    }

    /// `self × new / old`, rounded up: the same number of steps, under a new step length.
    pub(crate) fn rescaled(self, old: Self, new: Self) -> Self {
        // A step has up to 72 bits, so `part × new` could overflow 128. This is long multiplication
        // and division, with `new` split into two digits of 36 bits.
        const HALF: u32 = 36;
        let (whole, part) = (self.0 / old.0, self.0 % old.0);
        let high = part * (new.0 >> HALF);
        let low = part * (new.0 % (1 << HALF)) + ((high % old.0) << HALF);
        new.times(whole).plus(Self(((high / old.0) << HALF) + low.div_ceil(old.0)))
    }
}

#[cold]
#[inline(never)]
#[expect(clippy::cast_precision_loss, reason = "the nearest `f64` is what is asked for")]
fn wide_to_f64(attos: u128) -> f64 {
    attos as f64
}

/// `value × factor` to the nearest integer, with no rounding on the way. Saturates.
///
/// A float is `mantissa × 2^(exponent − POINT)`, so this is an integer product and a shift.
fn multiply(value: u128, factor: f64) -> u128 {
    const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
    const POINT: u32 = 1023 + FRACTION_BITS;

    // A subnormal factor would round to zero anyway.
    if !factor.is_normal() || factor < 0.0 {
        return 0;
    }
    let mantissa = u128::from((factor.to_bits() % (1 << FRACTION_BITS)) | (1 << FRACTION_BITS));
    let exponent = (factor.to_bits() >> FRACTION_BITS) as u32;
    if exponent >= POINT {
        let power = 2u128.saturating_pow(exponent - POINT);
        return value.saturating_mul(mantissa).saturating_mul(power);
    }

    // Keep one bit below the point, to round by.
    let shift = POINT - exponent - 1;
    let (low, high) = value.carrying_mul(mantissa, 0);
    let doubled = match shift {
        u128::BITS.. => high.unbounded_shr(shift - u128::BITS),
        _ if high >> shift != 0 => return u128::MAX,
        _ => high.unbounded_shl(u128::BITS - shift) | (low >> shift),
    };
    doubled.div_ceil(2)
}

impl From<Duration> for Delta {
    fn from(duration: Duration) -> Self {
        Self::from_duration(duration)
    }
}

impl From<f64> for Delta {
    fn from(seconds: f64) -> Self {
        if seconds == f64::INFINITY { Self::ENDLESS } else { Self::SECOND.scaled(seconds) }
    }
}

impl From<f32> for Delta {
    fn from(seconds: f32) -> Self {
        f64::from(seconds).into()
    }
}

/// Rounds to the nearest nanosecond.
impl From<Delta> for Duration {
    fn from(delta: Delta) -> Self {
        Self::from_nanos_u128((delta.0 + PER_NANOSECOND / 2) / PER_NANOSECOND)
    }
}

impl fmt::Debug for Delta {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = format!("{}.{:018}", self.0 / PER_SECOND, self.0 % PER_SECOND);
        write!(f, "{}s", digits.trim_end_matches('0').trim_end_matches('.'))
    }
}

/// Time gained and lost, kept apart so that neither needs a sign.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Drift {
    gained: Delta,
    lost: Delta,
}

impl Drift {
    /// Records that the span `given` was treated as if it had been `counted`.
    pub(super) fn record(&mut self, given: Delta, counted: Delta) {
        self.gained = self.gained.plus(counted.minus(given));
        self.lost = self.lost.plus(given.minus(counted));
    }

    pub(super) fn seconds(self) -> f64 {
        self.gained.minus(self.lost).as_secs_f64() - self.lost.minus(self.gained).as_secs_f64()
    }
}

#[cfg(feature = "serde")]
mod encoding {
    use serde::{Deserialize, Serialize};

    use super::{Delta, PER_SECOND};
    use crate::time::checked_serde::checked_serde;

    /// Two halves, since many formats have no 128-bit integer.
    #[derive(Serialize, Deserialize)]
    #[serde(rename = "Delta")]
    struct Parts {
        secs: u64,
        attos: u64,
    }

    #[expect(clippy::cast_possible_truncation, reason = "`Delta::MAX` has 64 bits of seconds")]
    fn split(delta: &Delta) -> Parts {
        Parts { secs: (delta.0 / PER_SECOND) as u64, attos: (delta.0 % PER_SECOND) as u64 }
    }

    checked_serde!(Delta, Parts, split, |Parts { secs, attos }| match u128::from(attos) {
        PER_SECOND.. => Err("a span's `attos` must be less than a second"),
        attos => Ok(Self::from_attos(u128::from(secs) * PER_SECOND + attos)),
    });
}
