//! The command line.

use std::ffi::OsString;
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::str::FromStr;

use lexopt::{Arg, Parser};
use tickwork::FixedConfig;

pub const USAGE: &str = "\
Runs a headless game through a list of frame times, and reports what the clock did.

usage: swarm [FILE] [options]

  FILE                     One frame a line: its duration in nanoseconds.
                           Without it: 2,000 jittery frames at 144 fps, with one hitch.
  --hz RATE                Ticks a second, 10 to 240. Default: 60.
  --cap TICKS              The most ticks in one frame, 1 to 64. Default: enough for 20 fps.
  --lock FRAMES,DEVIATION  Turn on the rate lock, as in `--lock 5,0.1`.
  --entities COUNT         The size of the swarm. Default: 10000.
";

#[derive(Debug, PartialEq)]
pub struct Options {
    pub file: Option<PathBuf>,
    pub config: FixedConfig,
    pub entities: u64,
}

impl Options {
    /// `None` if help was asked for.
    pub fn parse(arguments: impl Iterator<Item = OsString>) -> Result<Option<Self>, String> {
        let mut options = Self { file: None, config: FixedConfig::default(), entities: 10_000 };
        let mut parser = Parser::from_args(arguments);
        while let Some(argument) = parser.next().map_err(|error| error.to_string())? {
            match argument {
                Arg::Short('h') | Arg::Long("help") => return Ok(None),
                Arg::Short(letter) => return Err(unknown(&format!("-{letter}"))),
                Arg::Long(name) => {
                    let name = format!("--{name}");
                    // A missing value is refused as an empty one, with the range that it needs.
                    options.set(&name, &parser.value().unwrap_or_default().to_string_lossy())?;
                }
                Arg::Value(file) if options.file.is_none() => options.file = Some(file.into()),
                Arg::Value(file) => {
                    return Err(format!("`{}` is a second file: give one at most", file.display()));
                }
            }
        }
        Ok(Some(options))
    }

    /// `FixedConfig` would clamp a value out of range, but here it is more likely a slip.
    fn set(&mut self, name: &str, value: &str) -> Result<(), String> {
        let config = &mut self.config;
        match name {
            "--hz" => {
                config.set_hz(number(name, value, FixedConfig::MIN_HZ..=FixedConfig::MAX_HZ)?);
            }
            "--cap" => config.set_max_substeps(number(name, value, 1..=FixedConfig::MAX_SUBSTEPS)?),
            "--entities" => self.entities = number(name, value, 1..=10_000_000)?,
            "--lock" => {
                let (frames, deviation) = value
                    .split_once(',')
                    .ok_or("--lock needs frames and a deviation, as in `--lock 5,0.1`")?;
                config.set_rate_lock(
                    number("--lock's FRAMES", frames, 1..=10_000)?,
                    number("--lock's DEVIATION", deviation, 0.001..=0.15)?,
                );
            }
            _ => return Err(unknown(name)),
        }
        Ok(())
    }
}

fn unknown(option: &str) -> String {
    format!("there is no option `{option}`: try --help")
}

fn number<T>(name: &str, text: &str, range: RangeInclusive<T>) -> Result<T, String>
where
    T: FromStr + PartialOrd + Display,
{
    text.trim().parse().ok().filter(|number| range.contains(number)).ok_or_else(|| {
        let given = if text.is_empty() { String::new() } else { format!(", not `{text}`") };
        format!("{name} needs a number from {} to {}{given}", range.start(), range.end())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Result<Option<Options>, String> {
        Options::parse(line.split(' ').map(OsString::from))
    }

    #[test]
    fn options_come_in_any_order_and_either_form() {
        let config = FixedConfig::from_hz(144.0).with_max_substeps(8).with_rate_lock(5, 0.1);
        let options = Options { file: Some("run.txt".into()), config, entities: 7 };
        assert_eq!(parse("--cap 8 run.txt --hz=144 --lock 5,0.1 --entities 7"), Ok(Some(options)));
    }

    #[test]
    fn a_bad_option_is_named_with_the_fix() {
        for (line, message) in [
            ("--hz NaN", "--hz needs a number from 10 to 240, not `NaN`"),
            ("--cap", "--cap needs a number from 1 to 64"),
            ("--lock 5", "--lock needs frames and a deviation, as in `--lock 5,0.1`"),
            ("--rate 60", "there is no option `--rate`: try --help"),
            ("a.txt b.txt", "`b.txt` is a second file: give one at most"),
        ] {
            assert_eq!(parse(line), Err(message.into()));
        }
    }
}
