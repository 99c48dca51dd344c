//! The ways to run the game, as the command line chooses them. The rules are the same in all.

use std::error::Error;

#[cfg(feature = "online")]
use tickwork::netplay::Session;
use tickwork::prelude::*;
use tickwork::replay::{Recording, Replay};

const USAGE: &str = "give no arguments, `demo`, `record FILE` or `replay FILE`; \
                     or, with the feature `online`, `open ADDRESS CODE` or `enter ADDRESS CODE`. \
                     Add `--speed 0.5` at the end for slow motion";

#[expect(clippy::large_enum_variant, reason = "a process has one")]
pub enum Mode {
    Alone(App),
    Demo(App),
    Replay(Replay),
    #[cfg(feature = "online")]
    Online(App, Session<skyhook::Control>),
}

impl Mode {
    pub fn new(arguments: &[&str]) -> Result<Self, Box<dyn Error>> {
        let game = skyhook::builder();
        Ok(match *arguments {
            [ref mode @ .., "--speed", speed] => {
                let mut mode = Self::new(mode)?;
                mode.world().singleton_mut::<EcsTime>().set_time_scale(speed.parse()?)?;
                mode
            }
            [] => Self::Alone(game.build()?),
            ["demo"] => Self::Demo(skyhook::demo().build()?),
            ["record", path] => Self::Alone(game.record_to(path).build()?),
            ["replay", path] => {
                Self::Replay(Replay::new(game.build()?, Recording::read_from(path)?)?)
            }
            #[cfg(feature = "online")]
            [verb @ ("open" | "enter"), address, code] => {
                // The match starts at once, and the computer has the other seat until a friend comes.
                let rules = Session::builder().players(1).open_player(0).open_player(1);
                let mut app = game.build()?;
                let session = match verb {
                    "open" => rules.open_room(&mut app, address, code)?,
                    _ => rules.enter(&mut app, address, code)?,
                };
                Self::Online(app, session)
            }
            _ => return Err(USAGE.into()),
        })
    }

    pub fn run_frame(&mut self, seconds: f32) -> Result<(), Box<dyn Error>> {
        match self {
            Self::Alone(app) | Self::Demo(app) => _ = app.tick_fixed(seconds),
            Self::Replay(replay) => _ = replay.tick_fixed(seconds)?,
            #[cfg(feature = "online")]
            Self::Online(app, session) => _ = session.tick_fixed(app, seconds)?,
        }
        Ok(())
    }

    pub fn world(&mut self) -> &mut World {
        match self {
            Self::Alone(app) | Self::Demo(app) => app.world_mut(),
            Self::Replay(replay) => replay.app_mut().world_mut(),
            #[cfg(feature = "online")]
            Self::Online(app, _) => app.world_mut(),
        }
    }

    /// The player whom the keys move.
    pub fn player(&self) -> Option<u8> {
        match self {
            Self::Alone(_) => Some(0),
            Self::Demo(_) | Self::Replay(_) => None,
            #[cfg(feature = "online")]
            Self::Online(_, session) => session.local_players().first().copied(),
        }
    }
}
