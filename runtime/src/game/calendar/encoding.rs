//! How the calendar's types are saved. Each comes back through the checks of its constructor.
//!
//! Old saves must load, so the fields and their order never change.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::unreported::{Span, Unreported};
use super::world_time::Progress;
use super::{
    Calendar, CalendarError, GameDate, GameTimeDuration, HoursTime, TimeFormat, TimeUnits,
    WorldTime,
};
use crate::ecs::codec::Fault;
use crate::ecs::{Codec, Saved};
use crate::order::Rhythm;
use crate::time::Delta;
use crate::time::checked_serde::checked_serde;

/// A load brings back the time played, which a restore leaves alone.
impl Saved for WorldTime {
    const CODEC: Option<Codec<Self>> = Some(
        Codec::new(
            |world, encoder| encoder.write(&SavedWorld::of(world)),
            |decoder| decoder.read::<SavedWorld>()?.check().map_err(Fault::corrupt),
        )
        .unwrap()
        .whole(),
    );
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "TimeUnits", rename = "TimeUnits")]
struct UnitsParts {
    seconds_per_minute: u32,
    minutes_per_hour: u32,
    hours_per_day: u32,
}

checked_serde!(TimeUnits, UnitsParts, |units: TimeUnits| {
    Self::new(units.seconds_per_minute, units.minutes_per_hour, units.hours_per_day)
});

#[derive(Serialize, Deserialize)]
#[serde(rename = "HoursTime")]
struct HoursParts {
    since_midnight: GameTimeDuration,
    units: TimeUnits,
}

checked_serde!(
    HoursTime,
    HoursParts,
    |time: &HoursTime| HoursParts { since_midnight: time.since_midnight(), units: time.units() },
    |HoursParts { since_midnight, units }| Self::after_midnight(since_midnight, units)
);

#[derive(Serialize, Deserialize)]
#[serde(remote = "GameDate", rename = "GameDate")]
struct DateParts {
    year: i64,
    month: u32,
    day: u32,
}

// The upper limits are a calendar's to check, as it does whenever it is given a date.
checked_serde!(GameDate, DateParts, |date: GameDate| {
    if date.month == 0 || date.day == 0 { Err("months and days count from 1") } else { Ok(date) }
});

#[derive(Serialize, Deserialize)]
#[serde(rename = "Calendar")]
enum CalendarParts {
    Gregorian { units: TimeUnits },
    Own { months: Vec<(String, u32)>, weekdays: Vec<String>, units: TimeUnits },
}

impl CalendarParts {
    fn of(calendar: &Calendar) -> Self {
        let (definition, units) = (&calendar.definition, calendar.units());
        if definition.shape.is_gregorian() {
            return Self::Gregorian { units };
        }
        let lengths = (1..).map_while(|month| calendar.days_in_month(1, month));
        let months = definition.months.iter().cloned().zip(lengths).collect();
        Self::Own { months, weekdays: definition.weekdays.clone(), units }
    }

    fn check(self) -> Result<Calendar, CalendarError> {
        Ok(match self {
            Self::Gregorian { units } => Calendar::gregorian().with_units(units),
            Self::Own { months, weekdays, units } => {
                Calendar::new(months, weekdays)?.with_units(units)
            }
        })
    }
}

checked_serde!(Calendar, CalendarParts, CalendarParts::of, CalendarParts::check);
checked_serde!(TimeFormat, String, TimeFormat::pattern, |pattern: String| Self::new(&pattern));

#[derive(Serialize, Deserialize)]
#[serde(remote = "WorldTime", rename = "WorldTime")]
struct WorldParts {
    calendar: Calendar,
    speed: f64,
    progress: Progress,
    played: Delta,
    #[serde(skip)]
    simulated: Option<Duration>,
    #[serde(skip)]
    unreported: Unreported,
}

checked_serde!(WorldTime, WorldParts, check_world);

fn check_world(mut world: WorldTime) -> Result<WorldTime, String> {
    let progress = &world.progress;
    if progress.carry >= Delta::MICROSECOND {
        return Err("world time must carry less than 1 µs".to_owned());
    }
    if progress.reported > progress.now || progress.window.0 > progress.window.1 {
        return Err("world time reports hours that have not begun".to_owned());
    }
    world.set_speed(world.speed).map(|()| world).map_err(|error| error.to_string())
}

/// An app's own `WorldTime` in a save. Its last field is optional, which a game's own format may
/// not allow, so the type's `Serialize` leaves that out.
#[derive(Serialize, Deserialize)]
#[serde(rename = "WorldTime")]
struct SavedWorld {
    calendar: Calendar,
    speed: f64,
    progress: Progress,
    played: Delta,
    /// What the systems with `every` have yet to hear of.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    unreported: Vec<(Rhythm, Span)>,
}

impl SavedWorld {
    fn of(world: &WorldTime) -> Self {
        let WorldTime { speed, progress, played, .. } = *world;
        let (calendar, unreported) = (world.calendar.clone(), world.unreported.slow.clone());
        Self { calendar, speed, progress, played, unreported }
    }

    fn check(self) -> Result<WorldTime, String> {
        let Self { calendar, speed, progress, played, unreported } = self;
        let mut world = WorldTime { speed, progress, played, ..WorldTime::new(calendar) };
        world.unreported.slow = unreported;
        check_world(world)
    }
}
