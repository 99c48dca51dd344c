//! A game's own clock and calendar, in whole microseconds.
//!
//! [`WorldTime`] is the singleton that advances with ticks. It reads its moment off a [`Calendar`]:
//! the Gregorian one, or one with the game's own months, weekdays and [`TimeUnits`].
//!
//! ```
//! use tickwork::calendar::{Calendar, GameDateTime, GameTimeDuration, HoursTime, TimeFormat};
//!
//! let calendar = Calendar::gregorian();
//! let afternoon = HoursTime::new(14, 30, 0.0, calendar.units())?;
//! let start = GameDateTime::new(calendar.date(1, 2, 28)?, afternoon);
//!
//! let later = calendar.add(start, GameTimeDuration::from_secs_f64(15.0 * 86_400.0)?)?;
//! assert_eq!(TimeFormat::minimal().format(later, &calendar)?, "3/15 14:30");
//! # Ok::<(), tickwork::calendar::CalendarError>(())
//! ```
//!
//! A float is rounded once, on the way in. All arithmetic and comparison is exact, and takes the
//! same time however far it reaches.

mod date;
mod definition;
mod duration;
#[cfg(feature = "serde")]
mod encoding;
mod error;
mod format;
mod hours;
mod singleton;
#[cfg(test)]
mod tests;
mod units;
mod unreported;
mod world_time;
mod year;

pub use date::{GameDate, GameDateTime};
pub use definition::Calendar;
pub use duration::GameTimeDuration;
pub use error::CalendarError;
pub use format::TimeFormat;
pub use hours::HoursTime;
pub use units::TimeUnits;
pub use world_time::WorldTime;
