//! How the calendar's types are saved. Each comes back through the checks of its constructor.
//!
//! Old saves must load, so the fields and their order never change.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::world_time::Progress;
use super::{
    Calendar, CalendarError, GameDate, GameTimeDuration, HoursTime, TimeFormat, TimeUnits,
    WorldTime,
};
use crate::data::{Codec, Saved};
use crate::time::Delta;

/// A load brings back the time played, which a restore leaves alone.
impl Saved for WorldTime {
    const CODEC: Option<Codec<Self>> = Some(Codec::SERDE.unwrap().whole());
}

/// Implements serde for each type through a plain struct of its parts. `Parts::of` takes a value
/// apart, and `Parts::check` validates loaded parts and rebuilds the value.
macro_rules! saved_as {
    ($($value:ty => $parts:ty,)*) => {$(
        impl Serialize for $value {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                <$parts>::of(self).serialize(serializer)
            }
        }

        impl<'de> Deserialize<'de> for $value {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                <$parts>::deserialize(deserializer)?.check().map_err(D::Error::custom)
            }
        }
    )*};
}

saved_as! {
    TimeUnits => UnitsParts,
    HoursTime => HoursParts,
    GameDate => DateParts,
    Calendar => CalendarParts,
    TimeFormat => Pattern,
    WorldTime => WorldParts,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "TimeUnits")]
struct UnitsParts {
    seconds_per_minute: u32,
    minutes_per_hour: u32,
    hours_per_day: u32,
}

impl UnitsParts {
    fn of(units: &TimeUnits) -> Self {
        let TimeUnits { seconds_per_minute, minutes_per_hour, hours_per_day } = *units;
        Self { seconds_per_minute, minutes_per_hour, hours_per_day }
    }

    fn check(self) -> Result<TimeUnits, CalendarError> {
        TimeUnits::new(self.seconds_per_minute, self.minutes_per_hour, self.hours_per_day)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "HoursTime")]
struct HoursParts {
    since_midnight: GameTimeDuration,
    units: TimeUnits,
}

impl HoursParts {
    fn of(time: &HoursTime) -> Self {
        Self { since_midnight: time.since_midnight(), units: time.units() }
    }

    fn check(self) -> Result<HoursTime, CalendarError> {
        HoursTime::after_midnight(self.since_midnight, self.units)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "GameDate")]
struct DateParts {
    year: i64,
    month: u32,
    day: u32,
}

impl DateParts {
    fn of(&GameDate { year, month, day }: &GameDate) -> Self {
        Self { year, month, day }
    }

    /// The upper limits are a calendar's to check, as it does whenever it is given a date.
    fn check(self) -> Result<GameDate, &'static str> {
        match self {
            Self { month: 0, .. } | Self { day: 0, .. } => Err("months and days count from 1"),
            Self { year, month, day } => Ok(GameDate { year, month, day }),
        }
    }
}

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

#[derive(Serialize, Deserialize)]
#[serde(transparent)]
struct Pattern(String);

impl Pattern {
    fn of(format: &TimeFormat) -> Self {
        Self(format.pattern().to_owned())
    }

    fn check(self) -> Result<TimeFormat, CalendarError> {
        TimeFormat::new(&self.0)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "WorldTime")]
struct WorldParts {
    calendar: Calendar,
    speed: f64,
    progress: Progress,
    played: Delta,
}

impl WorldParts {
    fn of(world: &WorldTime) -> Self {
        let WorldTime { calendar, speed, progress, played } = world.clone();
        Self { calendar, speed, progress, played }
    }

    fn check(self) -> Result<WorldTime, String> {
        let Self { calendar, speed, progress, played } = self;
        if progress.carry >= Delta::MICROSECOND {
            return Err("world time must carry less than 1 µs".into());
        }
        if progress.reported > progress.now || progress.window.0 > progress.window.1 {
            return Err("world time reports hours that have not begun".into());
        }
        let mut world = WorldTime { progress, played, ..WorldTime::new(calendar) };
        world.set_speed(speed).map_err(|error| error.to_string())?;
        Ok(world)
    }
}
