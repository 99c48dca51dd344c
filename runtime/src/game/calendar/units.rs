//! How seconds add up to minutes, hours and days.

use super::CalendarError;

/// Microseconds in a second, whatever the units.
pub(super) const SECOND: i64 = 1_000_000;

/// Seconds a minute, minutes an hour and hours a day.
///
/// ```
/// use tickwork::calendar::{Calendar, TimeUnits};
///
/// let decimal = Calendar::gregorian().with_units(TimeUnits::new(100, 100, 10)?);
/// assert_eq!(decimal.units().hours_per_day(), 10);
/// # Ok::<(), tickwork::calendar::CalendarError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TimeUnits {
    pub(super) seconds_per_minute: u32,
    pub(super) minutes_per_hour: u32,
    pub(super) hours_per_day: u32,
}

impl TimeUnits {
    /// 60, 60 and 24: the default.
    pub const ORDINARY: Self =
        Self { seconds_per_minute: 60, minutes_per_hour: 60, hours_per_day: 24 };

    /// A game's own units.
    ///
    /// # Errors
    /// If one is zero, or a day would not fit in 64 bits of microseconds.
    pub fn new(
        seconds_per_minute: u32,
        minutes_per_hour: u32,
        hours_per_day: u32,
    ) -> Result<Self, CalendarError> {
        let mut day = SECOND;
        for (name, count) in [
            ("seconds_per_minute", seconds_per_minute),
            ("minutes_per_hour", minutes_per_hour),
            ("hours_per_day", hours_per_day),
        ] {
            if count == 0 {
                return Err(CalendarError::ZeroUnit(name));
            }
            day = day.checked_mul(count.into()).ok_or(CalendarError::Overflow)?;
        }
        Ok(Self { seconds_per_minute, minutes_per_hour, hours_per_day })
    }

    /// Seconds in a minute.
    pub fn seconds_per_minute(self) -> u32 {
        self.seconds_per_minute
    }

    /// Minutes in an hour.
    pub fn minutes_per_hour(self) -> u32 {
        self.minutes_per_hour
    }

    /// Hours in a day.
    pub fn hours_per_day(self) -> u32 {
        self.hours_per_day
    }

    /// In microseconds, as are the next two.
    pub(super) fn minute(self) -> i64 {
        SECOND * i64::from(self.seconds_per_minute)
    }

    pub(super) fn hour(self) -> i64 {
        self.minute() * i64::from(self.minutes_per_hour)
    }

    pub(super) fn day(self) -> i64 {
        self.hour() * i64::from(self.hours_per_day)
    }
}

impl Default for TimeUnits {
    fn default() -> Self {
        Self::ORDINARY
    }
}
