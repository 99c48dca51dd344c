//! A time of day.

use std::fmt;

use super::units::SECOND;
use super::{CalendarError, GameTimeDuration, TimeUnits};

/// A time of day, to the microsecond. It displays as `14:31:30.5`.
///
/// ```
/// use tickwork::calendar::{HoursTime, TimeUnits};
///
/// let time = HoursTime::new(14, 30, 90.5, TimeUnits::ORDINARY)?;
/// assert_eq!((time.hour(), time.minute(), time.second()), (14, 31, 30.5));
/// # Ok::<(), tickwork::calendar::CalendarError>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct HoursTime {
    /// From zero to just under a day.
    since_midnight: GameTimeDuration,
    units: TimeUnits,
}

impl HoursTime {
    /// That long after midnight. Surplus seconds and minutes carry over.
    ///
    /// # Errors
    /// If `second` is not finite, or the time falls outside the day.
    pub fn new(
        hour: u32,
        minute: u32,
        second: f64,
        units: TimeUnits,
    ) -> Result<Self, CalendarError> {
        let since_midnight = GameTimeDuration::new(0, hour.into(), minute.into(), second, units)?;
        Self::after_midnight(since_midnight, units)
    }

    pub(super) fn after_midnight(
        since_midnight: GameTimeDuration,
        units: TimeUnits,
    ) -> Result<Self, CalendarError> {
        let day = GameTimeDuration::from_micros(units.day());
        if (GameTimeDuration::ZERO..day).contains(&since_midnight) {
            return Ok(Self { since_midnight, units });
        }
        let (seconds, day) = (since_midnight.as_secs_f64(), day.as_secs_f64());
        Err(CalendarError::NoSuchTime { seconds, day })
    }

    /// The time of day at `micros` after any midnight.
    pub(super) fn wrapping(micros: i64, units: TimeUnits) -> Self {
        let since_midnight = GameTimeDuration::from_micros(micros.rem_euclid(units.day()));
        Self { since_midnight, units }
    }

    /// The hour, from 0.
    pub fn hour(self) -> u32 {
        narrow(self.since_midnight.hours(self.units))
    }

    /// The minute of the hour, from 0.
    pub fn minute(self) -> u32 {
        narrow(self.since_midnight.minutes(self.units))
    }

    /// The second of the minute, from 0, with its fraction.
    pub fn second(self) -> f64 {
        self.since_midnight.seconds(self.units)
    }

    /// The time since the day began.
    pub fn since_midnight(self) -> GameTimeDuration {
        self.since_midnight
    }

    /// How much of the day has passed: 0 at midnight and 0.5 at noon. For the angle of the sun.
    pub fn fraction_of_day(self) -> f64 {
        let day = GameTimeDuration::from_micros(self.units.day());
        self.since_midnight.as_secs_f64() / day.as_secs_f64()
    }

    /// The units it was made with.
    pub fn units(self) -> TimeUnits {
        self.units
    }

    pub(super) fn whole_second(self) -> u32 {
        narrow(self.since_midnight.as_micros() % self.units.minute() / SECOND)
    }
}

fn narrow(part: i64) -> u32 {
    part.try_into().expect("a part of a time of day is less than its unit")
}

impl fmt::Display for HoursTime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (hour, minute, second) = (self.hour(), self.minute(), self.whole_second());
        let micros = self.since_midnight.as_micros() % SECOND;
        let text = format!("{hour:02}:{minute:02}:{second:02}.{micros:06}");
        f.pad(text.trim_end_matches('0').trim_end_matches('.'))
    }
}

impl fmt::Debug for HoursTime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.units {
            TimeUnits::ORDINARY => write!(f, "{self}"),
            units => write!(f, "{self} in {units:?}"),
        }
    }
}
