//! The lengths of the months in a year, and conversion between dates and day numbers.
//!
//! Day 0 is the first of year 1. Nothing here loops over years, or knows of hours or names.

use std::hash::{Hash, Hasher};

use super::{CalendarError, GameDate};

/// The Gregorian month that takes the leap day.
const FEBRUARY: u32 = 2;
/// The Gregorian calendar repeats itself after this many years, which hold this many days.
const CYCLE: (i128, i128) = (400, 146_097);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct YearShape {
    /// The days up to the end of each month of a common year. Rising, and not empty.
    month_ends: Vec<u32>,
    gregorian: bool,
}

impl YearShape {
    pub(super) fn gregorian() -> Self {
        let month_ends = vec![31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365];
        Self { month_ends, gregorian: true }
    }

    /// A year with these months, and no leap day.
    pub(super) fn plain(months: &[(String, u32)]) -> Result<Self, CalendarError> {
        let mut month_ends = Vec::new();
        let mut total = 0u32;
        for (name, days) in months {
            if *days == 0 {
                return Err(CalendarError::EmptyMonth(name.clone()));
            }
            total = total.checked_add(*days).ok_or(CalendarError::Overflow)?;
            month_ends.push(total);
        }
        if month_ends.is_empty() {
            return Err(CalendarError::NoMonths);
        }
        Ok(Self { month_ends, gregorian: false })
    }

    #[cfg(feature = "serde")]
    pub(super) fn is_gregorian(&self) -> bool {
        self.gregorian
    }

    #[expect(clippy::cast_possible_truncation, reason = "there are no more months than days")]
    pub(super) fn months(&self) -> u32 {
        self.month_ends.len() as u32
    }

    fn days_in_year(&self, year: i64) -> u32 {
        self.days_through(year, self.months())
    }

    pub(super) fn days_in_month(&self, year: i64, month: u32) -> Result<u32, CalendarError> {
        if !(1..=self.months()).contains(&month) {
            return Err(CalendarError::NoSuchMonth { month, months: self.months() });
        }
        Ok(self.days_through(year, month) - self.days_through(year, month - 1))
    }

    pub(super) fn day_number(&self, date: GameDate) -> Result<i64, CalendarError> {
        let GameDate { year, month, day } = date;
        let days = self.days_in_month(year, month)?;
        if !(1..=days).contains(&day) {
            return Err(CalendarError::NoSuchDay { year, month, day, days });
        }
        let into_year = self.days_through(year, month - 1) + (day - 1);
        (self.first_day(year) + i128::from(into_year)).try_into().or(Err(CalendarError::Overflow))
    }

    /// The inverse of `day_number`. The day must be within an `i64` of microseconds from the epoch,
    /// which is why the casts here lose nothing.
    #[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "as documented")]
    pub(super) fn date_of(&self, day_number: i64) -> GameDate {
        let day_number = i128::from(day_number);
        let (years, days) = if self.gregorian { CYCLE } else { (1, self.days_in_year(1).into()) };
        // Dividing by the mean length of a year gives the right year, or the one before it.
        let mut year = (day_number * years).div_euclid(days) as i64 + 1;
        if self.first_day(year + 1) <= day_number {
            year += 1;
        }

        let into_year = (day_number - self.first_day(year)) as u32;
        // For finding its month, the leap day counts as a second 28 February.
        let leap_day = self.is_leap(year) && into_year >= self.month_ends[FEBRUARY as usize - 1];
        let in_common_year = into_year - u32::from(leap_day);
        let past_months = self.month_ends.partition_point(|&end| end <= in_common_year) as u32;
        let day = into_year - self.days_through(year, past_months) + 1;
        GameDate { year, month: past_months + 1, day }
    }

    /// The days in the first `months` months of the year.
    fn days_through(&self, year: i64, months: u32) -> u32 {
        let common = months.checked_sub(1).map_or(0, |last| self.month_ends[last as usize]);
        common + u32::from(months >= FEBRUARY && self.is_leap(year))
    }

    fn first_day(&self, year: i64) -> i128 {
        let past = i128::from(year) - 1;
        let leap_days = past.div_euclid(4) - past.div_euclid(100) + past.div_euclid(400);
        past * i128::from(self.days_in_year(1)) + if self.gregorian { leap_days } else { 0 }
    }

    fn is_leap(&self, year: i64) -> bool {
        self.gregorian && year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)
    }
}

// By hand, because a `Vec` hashes its length and its bytes as the platform has them.
impl Hash for YearShape {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.gregorian, self.months()).hash(state);
        self.month_ends.iter().for_each(|end| end.hash(state));
    }
}
