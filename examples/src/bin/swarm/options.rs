//! The command line.

use std::ffi::OsString;
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::str::FromStr;

use lexopt::{Arg, Parser};
use tickwork::FixedConfig;

use crate::capture::Choice;

pub const USAGE: &str = "\
Runs a headless game through a list of frame times, and reports what the clock did.

usage: swarm [FILE] [options]

  FILE                     A CSV capture from PresentMon or CapFrameX, or else
                           one frame a line: its duration in nanoseconds.
                           Without it: 2,000 jittery frames at 144 fps, with one hitch.
  --hz RATE                Ticks a second, 10 to 240. Default: 60.
  --cap TICKS              The most ticks in one frame, 1 to 64. Default: enough for 20 fps.
  --lock FRAMES,DEVIATION  Turn on the rate lock, as in `--lock 5,0.1`.
  --entities COUNT         The size of the swarm. Default: 10000.

A capture of several programs or windows is listed, so that you can choose one with any of:

  --program NAME           As in `--program game.exe`.
  --process ID
  --swap-chain ADDRESS
";

#[derive(Debug, PartialEq)]
pub struct Options {
    pub file: Option<PathBuf>,
    pub choice: Choice,
    pub config: FixedConfig,
    pub entities: u64,
}

impl Options {
    /// `None` if help was asked for.
    pub fn parse(arguments: impl Iterator<Item = OsString>) -> Result<Option<Self>, String> {
        let (choice, config) = (Choice::default(), FixedConfig::default());
        let mut options = Self { file: None, choice, config, entities: 10_000 };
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
        if options.file.is_none() && options.choice != Choice::default() {
            return Err(
                "--program, --process and --swap-chain need a capture: give its file".into()
            );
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
            "--program" => self.choice.program = Some(text(name, value)?),
            "--process" => self.choice.process = Some(text(name, value)?),
            "--swap-chain" => self.choice.swap_chain = Some(text(name, value)?),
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

fn text(name: &str, value: &str) -> Result<String, String> {
    match value.trim() {
        "" => Err(format!("{name} needs a value: leave it out to see those of the capture")),
        value => Ok(value.to_owned()),
    }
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
        let options = Options {
            file: Some("run.txt".into()),
            choice: Choice::default(),
            config,
            entities: 7,
        };
        assert_eq!(parse("--cap 8 run.txt --hz=144 --lock 5,0.1 --entities 7"), Ok(Some(options)));
    }

    #[test]
    fn a_bad_option_is_named_with_the_fix() {
        for (line, message) in [
            ("--hz NaN", "--hz needs a number from 10 to 240, not `NaN`"),
            ("--cap", "--cap needs a number from 1 to 64"),
            ("--lock 5", "--lock needs frames and a deviation, as in `--lock 5,0.1`"),
            (
                "a.csv --program",
                "--program needs a value: leave it out to see those of the capture",
            ),
            ("--process 7", "--program, --process and --swap-chain need a capture: give its file"),
            ("--rate 60", "there is no option `--rate`: try --help"),
            ("a.txt b.txt", "`b.txt` is a second file: give one at most"),
        ] {
            assert_eq!(parse(line), Err(message.into()));
        }
    }
}
