//! Dates and moments as plain values. Only a calendar knows what lies between two of them.

use std::fmt;

use super::HoursTime;

/// A year, a month and a day, made by [`Calendar::date`](super::Calendar::date).
///
/// ```
/// let date = tickwork::calendar::Calendar::gregorian().date(1, 3, 15)?;
/// assert_eq!((date.month(), date.day()), (3, 15));
/// assert_eq!(date.to_string(), "0001-03-15");
/// # Ok::<(), tickwork::calendar::CalendarError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GameDate {
    pub(super) year: i64,
    pub(super) month: u32,
    pub(super) day: u32,
}

impl GameDate {
    /// The year. The epoch opens year 1, and the years before it are 0, −1 and so on.
    pub fn year(self) -> i64 {
        self.year
    }

    /// The month of the year, from 1.
    pub fn month(self) -> u32 {
        self.month
    }

    /// The day of the month, from 1.
    pub fn day(self) -> u32 {
        self.day
    }
}

impl fmt::Display for GameDate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = if self.year < 0 { "-" } else { "" };
        f.pad(&format!("{sign}{:04}-{:02}-{:02}", self.year.unsigned_abs(), self.month, self.day))
    }
}

/// A moment: a date and a time of day. Earlier moments compare as less.
///
/// Its [`Calendar`](super::Calendar) does the arithmetic. It displays as `0001-03-15 14:30:00`;
/// [`TimeFormat`](super::TimeFormat) gives other forms.
///
/// ```
/// use tickwork::calendar::{Calendar, GameDateTime, HoursTime};
///
/// let calendar = Calendar::gregorian();
/// let noon = HoursTime::new(12, 0, 0.0, calendar.units())?;
/// let moment = GameDateTime::new(calendar.date(1, 3, 15)?, noon);
/// assert_eq!(moment.to_string(), "0001-03-15 12:00:00");
/// # Ok::<(), tickwork::calendar::CalendarError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct GameDateTime {
    date: GameDate,
    time: HoursTime,
}

impl GameDateTime {
    /// That time on that date.
    pub fn new(date: GameDate, time: HoursTime) -> Self {
        Self { date, time }
    }

    /// The date.
    pub fn date(self) -> GameDate {
        self.date
    }

    /// The time of day.
    pub fn time(self) -> HoursTime {
        self.time
    }
}

impl fmt::Display for GameDateTime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{} {}", self.date, self.time))
    }
}
