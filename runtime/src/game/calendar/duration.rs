//! A signed length of game time, and the one place where float seconds become microseconds.

use super::units::SECOND;
use super::{CalendarError, TimeUnits};

/// A length of game time, to the microsecond. It may be negative.
///
/// It splits into days, hours, minutes and seconds by whatever units it is asked in. Each part has
/// the sign of the whole.
///
/// ```
/// use tickwork::calendar::{GameTimeDuration, TimeUnits};
///
/// let units = TimeUnits::ORDINARY;
/// let nap = GameTimeDuration::from_secs_f64(3661.5)?;
/// assert_eq!((nap.hours(units), nap.minutes(units), nap.seconds(units)), (1, 1, 1.5));
/// assert_eq!(nap, GameTimeDuration::new(0, 1, 1, 1.5, units)?);
/// # Ok::<(), tickwork::calendar::CalendarError>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct GameTimeDuration {
    micros: i64,
}

impl GameTimeDuration {
    /// No time at all.
    pub const ZERO: Self = Self { micros: 0 };

    /// The sum of the parts. None needs to be in its usual range.
    ///
    /// # Errors
    /// If `seconds` is not finite, or the sum overflows.
    pub fn new(
        days: i64,
        hours: i64,
        minutes: i64,
        seconds: f64,
        units: TimeUnits,
    ) -> Result<Self, CalendarError> {
        [(days, units.day()), (hours, units.hour()), (minutes, units.minute())]
            .into_iter()
            .try_fold(Self::from_secs_f64(seconds)?, |sum, (count, unit)| {
                sum.checked_add(Self::from_micros(unit).checked_mul(count)?)
            })
    }

    /// That many seconds, rounded to the nearest microsecond.
    ///
    /// # Errors
    /// If `seconds` is not finite, or too large.
    #[expect(clippy::cast_possible_truncation, reason = "a cast that saturates then overflows")]
    #[expect(clippy::cast_precision_loss, reason = "a million is exact")]
    pub fn from_secs_f64(seconds: f64) -> Result<Self, CalendarError> {
        if !seconds.is_finite() {
            return Err(CalendarError::NotFinite(seconds));
        }
        // The whole seconds are multiplied as an integer, since as a float a large product would
        // be rounded.
        let fraction = Self::from_micros((seconds.fract() * SECOND as f64).round() as i64);
        Self::from_micros(SECOND).checked_mul(seconds as i64)?.checked_add(fraction)
    }

    /// That many microseconds.
    pub const fn from_micros(micros: i64) -> Self {
        Self { micros }
    }

    /// The whole length, in microseconds.
    pub const fn as_micros(self) -> i64 {
        self.micros
    }

    /// The whole length, in seconds.
    #[expect(clippy::cast_precision_loss, reason = "the nearest `f64` is what is asked for")]
    pub fn as_secs_f64(self) -> f64 {
        self.micros as f64 / SECOND as f64
    }

    /// The whole days.
    pub fn days(self, units: TimeUnits) -> i64 {
        self.micros / units.day()
    }

    /// The whole hours left after the days.
    pub fn hours(self, units: TimeUnits) -> i64 {
        self.micros % units.day() / units.hour()
    }

    /// The whole minutes left after the hours.
    pub fn minutes(self, units: TimeUnits) -> i64 {
        self.micros % units.hour() / units.minute()
    }

    /// The seconds left after the minutes.
    pub fn seconds(self, units: TimeUnits) -> f64 {
        Self::from_micros(self.micros % units.minute()).as_secs_f64()
    }

    /// The sum.
    ///
    /// # Errors
    /// If it overflows.
    pub fn checked_add(self, other: Self) -> Result<Self, CalendarError> {
        Self::checked(self.micros.checked_add(other.micros))
    }

    /// The difference.
    ///
    /// # Errors
    /// If it overflows.
    pub fn checked_sub(self, other: Self) -> Result<Self, CalendarError> {
        Self::checked(self.micros.checked_sub(other.micros))
    }

    /// This length `count` times over.
    ///
    /// # Errors
    /// If it overflows.
    pub fn checked_mul(self, count: i64) -> Result<Self, CalendarError> {
        Self::checked(self.micros.checked_mul(count))
    }

    pub(super) fn checked(micros: Option<i64>) -> Result<Self, CalendarError> {
        micros.map(Self::from_micros).ok_or(CalendarError::Overflow)
    }
}
