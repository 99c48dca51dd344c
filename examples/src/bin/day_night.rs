//! A day-and-night clock on a world with its own months, weekdays and ten-hour days.

use std::error::Error;
use std::f64::consts::TAU;

use tickwork::calendar::{
    Calendar, CalendarError, GameDateTime, GameTimeDuration, HoursTime, TimeFormat, TimeUnits,
    WorldTime,
};
use tickwork::prelude::*;

const BEDTIME: u32 = 9;

#[singleton(manual)]
struct Hud(TimeFormat);

#[system(group = FixedStep)]
fn announce(world: &WorldTime, hud: &Hud) -> Result<(), CalendarError> {
    for start in world.years_begun() {
        println!("* Year {} has begun.", start.date().year());
    }
    for start in world.months_begun() {
        let month = world.calendar().month_name(start.date().month());
        println!("* {} has come.", month.unwrap_or_default());
    }
    // After a sleep several hours have begun, and only the last is worth a line.
    if let Some(hour) = world.hours_begun().last() {
        println!("{}  {}", hud.0.format(hour, world.calendar())?, sky(hour.time()));
    }
    Ok(())
}

#[system(group = FixedStep, after = announce)]
fn sleep(world: &mut WorldTime) -> Result<(), CalendarError> {
    if world.now().time().hour() == BEDTIME {
        println!("  (asleep for three hours)");
        world.skip(GameTimeDuration::new(0, 3, 0, 0.0, world.calendar().units())?)?;
    }
    Ok(())
}

#[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "a length of text")]
fn sky(time: HoursTime) -> String {
    let sun_height = -(TAU * time.fraction_of_day()).cos();
    if sun_height > 0.0 { "#".repeat((20.0 * sun_height).round() as usize) } else { "night".into() }
}

fn main() -> Result<(), Box<dyn Error>> {
    let months = [("Thaw", 30), ("Highsun", 40), ("Reaping", 30), ("Longdark", 20)];
    let units = TimeUnits::new(100, 100, 10)?;
    let calendar = Calendar::new(months, ["Sowday", "Toilday", "Restday"])?.with_units(units);
    let start = GameDateTime::new(calendar.date(412, 4, 20)?, HoursTime::new(2, 50, 0.0, units)?);

    let mut world_time = WorldTime::new(calendar);
    world_time.set_now(start)?;
    // One of this world's hours a second.
    world_time.set_speed(100.0 * 100.0)?;

    let hud = TimeFormat::new("{weekday:7} {day:2} {month_name:8} {year}, {hour}:{minute:02}")?;
    let mut app = App::builder().singleton(world_time).singleton(Hud(hud)).build()?;
    for _ in 0..14 * 144 {
        app.tick_fixed(1.0 / 144.0);
    }
    println!("Played for {:?}.", app.world().singleton::<WorldTime>().played());
    Ok(())
}
