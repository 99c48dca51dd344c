//! The definition of a calendar (its months, weekdays and units), and all arithmetic on moments.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::year::YearShape;
use super::{CalendarError, GameDate, GameDateTime, GameTimeDuration, HoursTime, TimeUnits};

const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
const WEEKDAYS: [&str; 7] =
    ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

/// The months, weekdays and units of a game's world. Cheap to clone.
///
/// Its **epoch** is the midnight that opens year 1, on the first weekday.
///
/// ```
/// use tickwork::calendar::Calendar;
///
/// let seasons = [("Thaw", 28), ("Bloom", 28), ("Harvest", 28), ("Frost", 28)];
/// let calendar = Calendar::new(seasons, ["Sowday", "Toilday", "Restday"])?;
///
/// let weekday = calendar.weekday(calendar.date(1, 2, 1)?)?;
/// assert_eq!(calendar.weekday_name(weekday), Some("Toilday"));
/// assert!(calendar.date(1, 2, 29).is_err());
/// # Ok::<(), tickwork::calendar::CalendarError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Calendar {
    pub(super) definition: Arc<Definition>,
    units: TimeUnits,
}

/// The part of a calendar that its clones share.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Definition {
    pub(super) shape: YearShape,
    pub(super) months: Vec<String>,
    /// Not empty, and its length fits a `u32`.
    pub(super) weekdays: Vec<String>,
}

impl Calendar {
    /// Our own calendar, the default, with its leap years carried back to year 1 and beyond.
    pub fn gregorian() -> Self {
        Self::of(Definition {
            shape: YearShape::gregorian(),
            months: MONTHS.map(String::from).into(),
            weekdays: WEEKDAYS.map(String::from).into(),
        })
    }

    /// A calendar whose every year has these months, each a name and a number of days.
    ///
    /// # Errors
    /// If there are no months or no weekdays, a month has no days, or a year has over 2³² − 1.
    pub fn new(
        months: impl IntoIterator<Item = (impl Into<String>, u32)>,
        weekdays: impl IntoIterator<Item = impl Into<String>>,
    ) -> Result<Self, CalendarError> {
        let months: Vec<_> = months.into_iter().map(|(name, days)| (name.into(), days)).collect();
        let shape = YearShape::plain(&months)?;
        let months = months.into_iter().map(|(name, _)| name).collect();

        let weekdays: Vec<_> = weekdays.into_iter().map(Into::into).collect();
        match u32::try_from(weekdays.len()) {
            Ok(0) => Err(CalendarError::NoWeekdays),
            Ok(_) => Ok(Self::of(Definition { shape, months, weekdays })),
            Err(_) => Err(CalendarError::Overflow),
        }
    }

    fn of(definition: Definition) -> Self {
        Self { definition: Arc::new(definition), units: TimeUnits::ORDINARY }
    }

    /// This calendar with days of another shape.
    #[must_use]
    pub fn with_units(self, units: TimeUnits) -> Self {
        Self { units, ..self }
    }

    /// How its days are divided.
    pub fn units(&self) -> TimeUnits {
        self.units
    }

    /// How many months a year has.
    pub fn months_per_year(&self) -> u32 {
        self.definition.shape.months()
    }

    /// How many days a week has.
    #[expect(clippy::cast_possible_truncation, reason = "checked by `new`")]
    pub fn days_per_week(&self) -> u32 {
        self.definition.weekdays.len() as u32
    }

    /// How many days that month has, if there is such a month.
    pub fn days_in_month(&self, year: i64, month: u32) -> Option<u32> {
        self.definition.shape.days_in_month(year, month).ok()
    }

    /// The name of a month, counted from 1.
    pub fn month_name(&self, month: u32) -> Option<&str> {
        nth_name(&self.definition.months, month)
    }

    /// The name of a weekday, counted from 1.
    pub fn weekday_name(&self, weekday: u32) -> Option<&str> {
        nth_name(&self.definition.weekdays, weekday)
    }

    /// The date, with month and day counted from 1.
    ///
    /// # Errors
    /// If this calendar has no such month or day, or the date is too far from the epoch.
    pub fn date(&self, year: i64, month: u32, day: u32) -> Result<GameDate, CalendarError> {
        let date = GameDate { year, month, day };
        let length = self.units.day();
        let representable = i64::MIN.div_euclid(length)..=i64::MAX.div_euclid(length);
        if !representable.contains(&self.definition.shape.day_number(date)?) {
            return Err(CalendarError::Overflow);
        }
        Ok(date)
    }

    /// The day of the week, from 1. In the Gregorian calendar 1 is Monday.
    ///
    /// # Errors
    /// If the date is not in this calendar.
    #[expect(clippy::cast_possible_truncation, reason = "the remainder by a `u32`")]
    pub fn weekday(&self, date: GameDate) -> Result<u32, CalendarError> {
        let day_number = self.definition.shape.day_number(date)?;
        Ok(day_number.rem_euclid(self.days_per_week().into()).unsigned_abs() as u32 + 1)
    }

    /// The moment that long after the epoch.
    pub fn moment(&self, since_epoch: GameTimeDuration) -> GameDateTime {
        let micros = since_epoch.as_micros();
        let date = self.definition.shape.date_of(micros.div_euclid(self.units.day()));
        GameDateTime::new(date, HoursTime::wrapping(micros, self.units))
    }

    /// The time from the epoch to the moment: negative before year 1.
    ///
    /// # Errors
    /// If the moment is not in this calendar, or too far from the epoch.
    pub fn since_epoch(&self, moment: GameDateTime) -> Result<GameTimeDuration, CalendarError> {
        if moment.time().units() != self.units {
            return Err(CalendarError::UnitsDiffer);
        }
        let days = i128::from(self.definition.shape.day_number(moment.date())?);
        let into_day = i128::from(moment.time().since_midnight().as_micros());
        GameTimeDuration::checked((days * i128::from(self.units.day()) + into_day).try_into().ok())
    }

    /// The time from one moment to another: negative if `to` is the earlier.
    ///
    /// # Errors
    /// If a moment is not in this calendar, or the result overflows.
    pub fn between(
        &self,
        from: GameDateTime,
        to: GameDateTime,
    ) -> Result<GameTimeDuration, CalendarError> {
        self.since_epoch(to)?.checked_sub(self.since_epoch(from)?)
    }

    /// The moment that much later.
    ///
    /// # Errors
    /// If the moment is not in this calendar, or the result overflows.
    pub fn add(
        &self,
        moment: GameDateTime,
        duration: GameTimeDuration,
    ) -> Result<GameDateTime, CalendarError> {
        Ok(self.moment(self.since_epoch(moment)?.checked_add(duration)?))
    }

    /// The moment that much earlier.
    ///
    /// # Errors
    /// If the moment is not in this calendar, or the result overflows.
    pub fn subtract(
        &self,
        moment: GameDateTime,
        duration: GameTimeDuration,
    ) -> Result<GameDateTime, CalendarError> {
        Ok(self.moment(self.since_epoch(moment)?.checked_sub(duration)?))
    }

    /// The same day of the month, that many months later or earlier; in a month too short for it,
    /// the last day.
    ///
    /// # Errors
    /// If the date is not in this calendar, or the result overflows.
    pub fn add_months(&self, date: GameDate, months: i64) -> Result<GameDate, CalendarError> {
        let date = self.date(date.year, date.month, date.day)?;
        let number = self.month_number(date).checked_add(months).ok_or(CalendarError::Overflow)?;
        let GameDate { year, month, .. } = self.first_of_month(number);
        self.date(year, month, date.day.min(self.definition.shape.days_in_month(year, month)?))
    }

    /// Months since year 0 began. The date must have passed the range check of `date`, or this
    /// could overflow.
    pub(super) fn month_number(&self, date: GameDate) -> i64 {
        date.year * i64::from(self.months_per_year()) + i64::from(date.month - 1)
    }

    #[expect(clippy::cast_possible_truncation, reason = "the remainder by a `u32`")]
    pub(super) fn first_of_month(&self, month_number: i64) -> GameDate {
        let months = i64::from(self.months_per_year());
        let month = month_number.rem_euclid(months).unsigned_abs() as u32 + 1;
        GameDate { year: month_number.div_euclid(months), month, day: 1 }
    }
}

fn nth_name(names: &[String], number: u32) -> Option<&str> {
    names.get(number.checked_sub(1)? as usize).map(String::as_str)
}

impl Default for Calendar {
    fn default() -> Self {
        Self::gregorian()
    }
}

/// Leaves out the names, so that players with different languages have the same checksum.
impl Hash for Calendar {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.definition.shape, self.days_per_week(), self.units).hash(state);
    }
}
