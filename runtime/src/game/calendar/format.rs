//! Patterns that turn a moment into text. A pattern is checked once, when it is made.

use std::hash::{Hash, Hasher};

use super::{Calendar, CalendarError, GameDateTime};

const MAX_WIDTH: usize = 32;

/// A pattern for a date, a time or both.
///
/// | Field | Gives |
/// |---|---|
/// | `{year}`, `{month}`, `{day}` | Numbers |
/// | `{month_name}`, `{weekday}` | The calendar's names |
/// | `{hour}`, `{minute}`, `{second}` | Whole numbers, rounded down |
/// | `{hour12}`, `{am_pm}` | The hour on a 12-hour clock (half a day, in other units), and `AM` or `PM` |
///
/// As in `format!`, `{day:2}` pads with spaces, `{day:02}` pads a number with zeros, and `{{` and
/// `}}` are braces.
///
/// ```
/// use tickwork::calendar::{TimeFormat, WorldTime};
///
/// let world = WorldTime::default();
/// let hud = TimeFormat::new("{weekday} {day} {month_name}, {hour12}:{minute:02} {am_pm}")?;
/// assert_eq!(hud.format(world.now(), world.calendar())?, "Monday 1 January, 12:00 AM");
/// # Ok::<(), tickwork::calendar::CalendarError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TimeFormat {
    pattern: String,
    pieces: Vec<Piece>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Piece {
    Text(char),
    Field { field: Field, width: usize, zeros: bool },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Field {
    Year,
    Month,
    Day,
    MonthName,
    Weekday,
    Hour,
    Minute,
    Second,
    Hour12,
    AmPm,
}

const FIELDS: [(&str, Field); 10] = [
    ("year", Field::Year),
    ("month", Field::Month),
    ("day", Field::Day),
    ("month_name", Field::MonthName),
    ("weekday", Field::Weekday),
    ("hour", Field::Hour),
    ("minute", Field::Minute),
    ("second", Field::Second),
    ("hour12", Field::Hour12),
    ("am_pm", Field::AmPm),
];

enum Formatted<'a> {
    Number(i64),
    Name(&'a str),
}

impl TimeFormat {
    /// Reads a pattern.
    ///
    /// # Errors
    /// If it has an unknown field, a bad width or a lone brace.
    pub fn new(pattern: &str) -> Result<Self, CalendarError> {
        let pattern = pattern.to_owned();
        match parse(&pattern) {
            Ok(pieces) => Ok(Self { pattern, pieces }),
            Err(problem) => Err(CalendarError::BadPattern { pattern, problem }),
        }
    }

    /// The short form, `3/15 14:30`. The default is `15 / 03 / 1 14 : 30 : 00`.
    pub fn minimal() -> Self {
        Self::built_in("{month}/{day} {hour}:{minute:02}")
    }

    fn built_in(pattern: &str) -> Self {
        Self::new(pattern).expect("a built-in pattern is valid")
    }

    /// The pattern as given.
    pub fn pattern(&self) -> &str {
        &self.pattern
    }

    /// The moment as text.
    ///
    /// # Errors
    /// If the moment is not in this calendar.
    pub fn format(
        &self,
        moment: GameDateTime,
        calendar: &Calendar,
    ) -> Result<String, CalendarError> {
        calendar.since_epoch(moment)?;
        self.pieces.iter().map(|piece| piece.format(moment, calendar)).collect()
    }
}

impl Piece {
    fn format(self, moment: GameDateTime, calendar: &Calendar) -> Result<String, CalendarError> {
        Ok(match self {
            Self::Text(character) => character.into(),
            Self::Field { field, width, zeros } => match field.read(moment, calendar)? {
                Formatted::Number(number) if zeros => format!("{number:0width$}"),
                Formatted::Number(number) => format!("{number:width$}"),
                Formatted::Name(name) => format!("{name:width$}"),
            },
        })
    }
}

impl Field {
    fn read(
        self,
        moment: GameDateTime,
        calendar: &Calendar,
    ) -> Result<Formatted<'_>, CalendarError> {
        let (date, time) = (moment.date(), moment.time());
        let half_day = time.units().hours_per_day().div_ceil(2);
        let number = |number: u32| Formatted::Number(number.into());
        Ok(match self {
            Self::Year => Formatted::Number(date.year()),
            Self::Month => number(date.month()),
            Self::Day => number(date.day()),
            Self::MonthName => {
                Formatted::Name(calendar.month_name(date.month()).unwrap_or_default())
            }
            Self::Weekday => {
                Formatted::Name(calendar.weekday_name(calendar.weekday(date)?).unwrap_or_default())
            }
            Self::Hour => number(time.hour()),
            Self::Minute => number(time.minute()),
            Self::Second => number(time.whole_second()),
            Self::Hour12 if time.hour() % half_day == 0 => number(half_day),
            Self::Hour12 => number(time.hour() % half_day),
            Self::AmPm => Formatted::Name(if time.hour() < half_day { "AM" } else { "PM" }),
        })
    }
}

fn parse(mut pattern: &str) -> Result<Vec<Piece>, String> {
    let mut pieces = Vec::new();
    while let Some(first) = pattern.chars().next() {
        let rest = &pattern[first.len_utf8()..];
        let (piece, rest) = match first {
            '{' | '}' if rest.starts_with(first) => (Piece::Text(first), &rest[1..]),
            '}' => return Err("a `}` closes nothing: write `}}` for a brace".into()),
            '{' => {
                let (field, rest) = rest
                    .split_once('}')
                    .ok_or("a `{` is never closed: add a `}`, or write `{{` for a brace")?;
                (parse_field(field)?, rest)
            }
            _ => (Piece::Text(first), rest),
        };
        pieces.push(piece);
        pattern = rest;
    }
    Ok(pieces)
}

fn parse_field(text: &str) -> Result<Piece, String> {
    let (name, padding) = text.split_once(':').unwrap_or((text, "1"));
    let Some(&(_, field)) = FIELDS.iter().find(|(known, _)| *known == name) else {
        let known = FIELDS.map(|(known, _)| known).join(", ");
        return Err(format!("`{name}` is not a field: use one of {known}"));
    };
    let zeros = padding.starts_with('0');
    match padding.parse() {
        Ok(_) if zeros && matches!(field, Field::MonthName | Field::Weekday | Field::AmPm) => {
            Err(format!("`{name}` is not a number, so it cannot be padded with zeros"))
        }
        Ok(width @ 1..=MAX_WIDTH) if !padding.starts_with('+') => {
            Ok(Piece::Field { field, width, zeros })
        }
        _ => Err(format!("`{padding}` is not a width: use 1 to {MAX_WIDTH}, as in `{{day:02}}`")),
    }
}

impl Default for TimeFormat {
    fn default() -> Self {
        Self::built_in("{day:02} / {month:02} / {year} {hour:02} : {minute:02} : {second:02}")
    }
}

impl Hash for TimeFormat {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.pattern.hash(state);
    }
}
