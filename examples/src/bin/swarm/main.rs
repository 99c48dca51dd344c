//! A headless game of bees, run through jittery or recorded frame times. Try `--help`.

mod capture;
mod frame_times;
mod game;
mod options;
mod report;

use std::error::Error;
use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Instant;

use tickwork::prelude::*;

use crate::game::Hive;
use crate::options::{Options, USAGE};
use crate::report::Report;

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("swarm: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<(), Box<dyn Error>> {
    let Some(options) = Options::parse(std::env::args_os().skip(1))? else {
        return Ok(write!(io::stdout(), "{USAGE}")?);
    };
    let deltas = match &options.file {
        Some(path) => frame_times::read(path, &options.choice)?,
        None => frame_times::jittery(),
    };

    let mut app =
        App::builder().singleton(options.config).singleton(Hive::new(options.entities)).build()?;

    let mut report = Report::default();
    for delta in deltas {
        let start = Instant::now();
        let frame = app.tick_fixed(delta);
        report.add(delta, frame, start.elapsed(), app.world());
    }
    Ok(report.write(&mut io::stdout(), app.world())?)
}
