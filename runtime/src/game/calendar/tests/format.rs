use super::{moment, small_calendar};
use crate::game::calendar::{Calendar, TimeFormat};

#[test]
fn the_built_in_forms() {
    let calendar = Calendar::gregorian();
    let ides = moment(&calendar, (1, 3, 15), (14, 30));
    assert_eq!(TimeFormat::default().format(ides, &calendar).unwrap(), "15 / 03 / 1 14 : 30 : 00");
    assert_eq!(TimeFormat::minimal().format(ides, &calendar).unwrap(), "3/15 14:30");
}

#[test]
fn a_pattern_has_names_padding_and_braces() {
    let calendar = small_calendar();
    let format = TimeFormat::new("{{{weekday:5}}} {day:2}·{month_name}·{year:04}").unwrap();
    let text = format.format(moment(&calendar, (-1, 3, 1), (0, 0)), &calendar);
    assert_eq!(text.unwrap(), "{Ebb  }  1·Wane·-001");
}

#[test]
fn a_dial_shows_half_a_day() {
    let (calendar, format) = (Calendar::gregorian(), TimeFormat::new("{hour12} {am_pm}").unwrap());
    let read = |hour| format.format(moment(&calendar, (1, 1, 1), (hour, 0)), &calendar).unwrap();
    assert_eq!([0, 1, 11, 12, 23].map(read), ["12 AM", "1 AM", "11 AM", "12 PM", "11 PM"]);
}

#[test]
fn a_bad_pattern_names_the_cause() {
    for (pattern, cause) in [
        ("{huor}", "`huor` is not a field: use one of year, month, day"),
        ("{day", "a `{` is never closed"),
        ("day}", "a `}` closes nothing"),
        ("{day:x}", "`x` is not a width"),
        ("{day:}", "`` is not a width"),
        ("{day:+2}", "`+2` is not a width"),
        ("{day:99999}", "`99999` is not a width"),
        ("{weekday:03}", "`weekday` is not a number"),
    ] {
        let message = TimeFormat::new(pattern).unwrap_err().to_string();
        assert!(message.contains(pattern) && message.contains(cause), "{message}");
    }
}

#[test]
fn a_moment_from_another_calendar_is_not_formatted() {
    let foreign = moment(&Calendar::gregorian(), (1, 12, 1), (0, 0));
    assert!(TimeFormat::default().format(foreign, &small_calendar()).is_err());
}
