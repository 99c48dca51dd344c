//! The present moment of the game's world, and the time played.

use std::hash::{Hash, Hasher};
use std::time::Duration;

use super::unreported::{Span, Unreported};
use super::{Calendar, CalendarError, GameDate, GameDateTime, GameTimeDuration, HoursTime};
use crate::base::lists::copy_list;
use crate::time::Delta;

/// The singleton that holds the date and time in the game's world.
///
/// The moment advances at the start of each tick, so it stops in a pause, slows with the time scale
/// and is the same at any frame rate. At the end of its range it stands still.
///
/// ```
/// use tickwork::calendar::{Calendar, WorldTime};
///
/// // A day in twenty minutes.
/// let mut world_time = WorldTime::new(Calendar::gregorian());
/// world_time.set_speed(72.0)?;
///
/// // As a system in a tick phase:
/// fn ring_bell(world_time: &WorldTime) {
///     for moment in world_time.hours_begun() {
///         println!("{} o'clock", moment.time().hour());
///     }
/// }
/// # Ok::<(), tickwork::calendar::CalendarError>(())
/// ```
#[derive(Debug)]
pub struct WorldTime {
    pub(super) calendar: Calendar,
    pub(super) speed: f64,
    pub(super) progress: Progress,
    pub(super) played: Delta,
    /// While the simulation's code runs, what it is told in place of `played`.
    pub(super) simulated: Option<Duration>,
    pub(super) unreported: Unreported,
}

/// The numbers of some hours, days, months or years.
type Periods = std::iter::Flatten<std::vec::IntoIter<std::ops::RangeInclusive<i64>>>;

/// Where the world's clock stands. Moments are counted from the epoch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Progress {
    pub(super) now: GameTimeDuration,
    /// The fraction of a microsecond that `now` cannot hold, carried to the next tick. It starts at
    /// a half, so that `now` is rounded to nearest. Rounded down, a speed such as 0.3, which is not
    /// exact as a float, could make an hour begin a tick late.
    pub(super) carry: Delta,
    /// The span that `hours_begun` and its like report on in this tick: after the first moment, up
    /// to and including the second.
    pub(super) window: Span,
    /// Where the next tick's `window` starts. This is `now`, except after `skip`, which leaves it
    /// behind so that the skipped hours are reported.
    pub(super) reported: GameTimeDuration,
}

impl WorldTime {
    /// The calendar's epoch, at speed 1, with no time played.
    pub fn new(calendar: Calendar) -> Self {
        let now = GameTimeDuration::ZERO;
        let carry = Delta::MICROSECOND.split(2);
        let progress = Progress { now, carry, window: (now, now), reported: now };
        let unreported = Unreported::default();
        Self { calendar, speed: 1.0, progress, played: Delta::ZERO, simulated: None, unreported }
    }

    /// The world's calendar.
    pub fn calendar(&self) -> &Calendar {
        &self.calendar
    }

    /// The present moment.
    pub fn now(&self) -> GameDateTime {
        self.calendar.moment(self.progress.now)
    }

    /// The present moment, as the time since the epoch.
    pub fn since_epoch(&self) -> GameTimeDuration {
        self.progress.now
    }

    /// Sets the clock, forward or back. The hours in between never begin; for that, [`skip`].
    ///
    /// # Errors
    /// If the moment is not in the world's calendar.
    ///
    /// [`skip`]: Self::skip
    pub fn set_now(&mut self, moment: GameDateTime) -> Result<(), CalendarError> {
        self.progress.now = self.calendar.since_epoch(moment)?;
        self.progress.reported = self.progress.now;
        self.progress.carry = Delta::MICROSECOND.split(2);
        Ok(())
    }

    /// Lets time pass at once, as in a night's sleep. The next tick reports the hours, days, months
    /// and years that began meanwhile, so that every system hears of them, and only once.
    ///
    /// A negative duration turns the clock back, and the hours begin again as it reaches them.
    ///
    /// # Errors
    /// If the moment overflows.
    pub fn skip(&mut self, duration: GameTimeDuration) -> Result<(), CalendarError> {
        self.progress.now = self.progress.now.checked_add(duration)?;
        self.progress.reported = self.progress.reported.min(self.progress.now);
        Ok(())
    }

    /// Game seconds per simulated second.
    pub fn speed(&self) -> f64 {
        self.speed
    }

    /// Sets the game seconds per simulated second. At 0 the world's clock stands still.
    ///
    /// # Errors
    /// If the speed is negative, infinite or NaN.
    pub fn set_speed(&mut self, speed: f64) -> Result<(), CalendarError> {
        if !speed.is_finite() || speed < 0.0 {
            return Err(CalendarError::InvalidSpeed(speed));
        }
        // Turns −0 into 0, which hashes differently.
        self.speed = speed.abs();
        Ok(())
    }

    /// Real time played: the sum of the frames' durations, whatever the scale and the pause.
    ///
    /// It is saved, but never rolled back or checksummed. So a tick gets the
    /// [simulated time](crate::EcsTime::elapsed) instead.
    pub fn played(&self) -> Duration {
        self.simulated.unwrap_or(self.played.into())
    }

    /// Sets the time played.
    pub fn set_played(&mut self, played: Duration) {
        self.played = played.into();
    }

    /// The start of each hour that began in this tick, earliest first.
    ///
    /// A frame phase, or a system with `every` or under `repeat`, gets those that began since its
    /// own last turn. The same goes for days, months and years.
    pub fn hours_begun(&self) -> impl Iterator<Item = GameDateTime> + use<> {
        self.multiples_begun(self.calendar.units().hour())
    }

    /// The start of each day that began in this tick, earliest first.
    pub fn days_begun(&self) -> impl Iterator<Item = GameDateTime> + use<> {
        self.multiples_begun(self.calendar.units().day())
    }

    /// The start of each month that began in this tick, earliest first.
    pub fn months_begun(&self) -> impl Iterator<Item = GameDateTime> + use<> {
        let (calendar, midnight) = (self.calendar.clone(), self.midnight());
        self.begun(|at| calendar.month_number(calendar.moment(at).date()))
            .map(move |month| GameDateTime::new(calendar.first_of_month(month), midnight))
    }

    /// The start of each year that began in this tick, earliest first.
    pub fn years_begun(&self) -> impl Iterator<Item = GameDateTime> + use<> {
        let midnight = self.midnight();
        self.begun(|at| self.calendar.moment(at).date().year())
            .map(move |year| GameDateTime::new(GameDate { year, month: 1, day: 1 }, midnight))
    }

    fn multiples_begun(&self, length: i64) -> impl Iterator<Item = GameDateTime> + use<> {
        let calendar = self.calendar.clone();
        self.begun(|at| at.as_micros().div_euclid(length))
            .map(move |number| calendar.moment(GameTimeDuration::from_micros(number * length)))
    }

    /// The numbers of the periods (hours, say) that began in this tick. `period_of` gives the number
    /// of the period in which a moment lies.
    fn begun<F: Fn(GameTimeDuration) -> i64>(&self, period_of: F) -> Periods {
        let spans = self.unreported.spans(self.progress.window);
        let periods = spans.map(|(after, until)| period_of(after) + 1..=period_of(until));
        periods.filter(|periods| !periods.is_empty()).collect::<Vec<_>>().into_iter().flatten()
    }

    /// The span of this tick, if an hour began in it. Each longer period begins with an hour.
    pub(super) fn span_with_new_hour(&self) -> Option<Span> {
        let (after, until) = self.progress.window;
        let hour = |at: GameTimeDuration| at.as_micros().div_euclid(self.calendar.units().hour());
        (hour(after) != hour(until)).then_some((after, until))
    }

    fn midnight(&self) -> HoursTime {
        HoursTime::wrapping(0, self.calendar.units())
    }

    /// Moves the moment on by one step. Called at the start of each tick.
    pub(crate) fn advance_tick(&mut self, step: Delta) {
        let Progress { now, carry, reported, .. } = self.progress;
        let passed = step.scaled(self.speed).plus(carry).attos();
        let micros = (passed / Delta::MICROSECOND.attos()).try_into().unwrap_or(u64::MAX);
        let now = GameTimeDuration::from_micros(now.as_micros().saturating_add_unsigned(micros));
        let carry = Delta::from_attos(passed % Delta::MICROSECOND.attos());
        self.progress = Progress { now, carry, window: (reported, now), reported: now };
    }

    /// Adds a frame to the time played.
    pub(crate) fn advance_frame(&mut self, duration: Delta) {
        self.played = self.played.plus(duration);
    }

    /// Restores a snapshot's value, except for the time played and what the frames have yet to hear.
    pub(crate) fn rewind(&mut self, to: &Self) {
        (self.calendar, self.speed, self.progress) = (to.calendar.clone(), to.speed, to.progress);
        copy_list(&mut self.unreported.slow, &to.unreported.slow);
    }
}

impl Clone for WorldTime {
    fn clone(&self) -> Self {
        Self { calendar: self.calendar.clone(), unreported: self.unreported.clone(), ..*self }
    }

    /// Each snapshot calls this, so it allocates nothing.
    fn clone_from(&mut self, source: &Self) {
        self.rewind(source);
        (self.played, self.simulated) = (source.played, source.simulated);
        self.unreported.copy_outside_ticks(&source.unreported);
    }
}

impl PartialEq for WorldTime {
    fn eq(&self, other: &Self) -> bool {
        (&self.calendar, self.speed, self.progress, self.played)
            == (&other.calendar, other.speed, other.progress, other.played)
    }
}

impl Default for WorldTime {
    fn default() -> Self {
        Self::new(Calendar::default())
    }
}

/// Leaves out the time played, which differs from machine to machine.
impl Hash for WorldTime {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.calendar, self.speed.to_bits(), self.progress).hash(state);
    }
}
