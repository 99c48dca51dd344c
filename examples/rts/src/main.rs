//! Timberline in a window: `cargo run --release -p rts`. `--help` lists the other ways to run it.
#![expect(
    clippy::cast_precision_loss,
    clippy::cast_possible_truncation,
    clippy::cast_sign_loss,
    reason = "tiles and pixels are far below 2^24"
)]

mod options;
mod window;

use std::process::ExitCode;

use options::{Mode, Options};
use rts::game::{self, Game};
use rts::{Result, headless};
use tickwork::netplay::UdpTransport;
use tickwork::replay::{Recording, Replay};

fn main() -> ExitCode {
    match Options::parse().and_then(run) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(options: Options) -> Result<()> {
    let build = |humans| match &options.record {
        Some(path) => rts::builder(humans).record_to(path).build(),
        None => rts::builder(humans).build(),
    };
    let follows_prefabs = matches!(options.mode, Mode::Resume { .. });
    let mut game = match options.mode {
        Mode::Help => {
            println!("{}", options::USAGE);
            return Ok(());
        }
        Mode::Match => {
            headless::party::play()?;
            println!();
            return headless::profile::print();
        }
        Mode::Profile => return headless::profile::print(),
        Mode::Alone => Game::Alone(build(1)?),
        Mode::Load(path) => {
            let mut app = build(1)?;
            app.load_from(path)?;
            Game::Alone(app)
        }
        Mode::Resume { path, until: Some(tick) } => {
            return headless::tuning::play_until(rts::resume(&path)?, tick);
        }
        Mode::Resume { path, until: None } => Game::Alone(rts::resume(&path)?),
        Mode::Replay(path) => {
            let recording = Recording::read_from(path)?;
            Game::Replay(Box::new(Replay::new(rts::builder(1).build()?, recording)?))
        }
        Mode::Online { role, local, players } => {
            let socket = UdpTransport::bind(local)
                .map_err(|error| format!("cannot listen on {local}: {error}"))?;
            Game::online(build(players.len() as u8)?, role, game::settings(role, &players), socket)?
        }
    };
    if options.inspect {
        eprintln!("inspect at {}", game.app_mut().start_inspector()?);
    }
    window::open(game, follows_prefabs);
    Ok(())
}
