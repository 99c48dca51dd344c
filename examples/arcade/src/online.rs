//! Two ships in one arena, through a `tickwork-server`.

use std::time::Duration;

use tickwork::netplay::{Session, SessionError, SessionEvent};
use tickwork::prelude::*;

use crate::controls::Control;
use crate::effects::Camera;
use crate::screens::Crew;

const CREW: u8 = 2;
/// The ticks between two checksums of [`Online::next_checksum`].
const CHECKSUM_PERIOD: u64 = 30;

/// One player's machine.
pub struct Online {
    /// Feed its `Input<Control>` as in a game alone. The session gives that to this player's ship.
    pub app: App,
    /// The match.
    pub session: Session<Control>,
    /// Whether the second player has come.
    pub has_started: bool,
    checked: u64,
}

impl Online {
    /// Opens a room or enters a friend's, as the `verb` says. The game starts as soon as two are in it.
    ///
    /// # Errors
    /// If the verb is neither `open` nor `enter`, or the address or the code is malformed.
    pub fn new(verb: &str, server: &str, code: &str) -> Result<Self, Box<dyn std::error::Error>> {
        let mut app = crate::builder().singleton(Crew(CREW)).build()?;
        let rules = Session::builder().players(CREW).timeout(Duration::from_secs(10));
        let session = match verb {
            "open" => rules.open_room(&mut app, server, code)?,
            "enter" => rules.enter(&mut app, server, code)?,
            _ => return Err("say `open` or `enter`, and then the address and the code".into()),
        };
        Ok(Self { app, session, has_started: false, checked: 0 })
    }

    /// Runs a frame.
    ///
    /// # Errors
    /// If the match has ended, or the server has refused.
    pub fn run_frame(&mut self, delta: Duration) -> Result<(), SessionError> {
        self.session.tick_fixed(&mut self.app, delta)?;
        self.has_started |= self.session.events().contains(&SessionEvent::Started);
        if let Some(pilot) = self.pilot() {
            self.app.world_mut().query_mut::<&mut Camera>().for_each(|camera| camera.pilot = pilot);
        }
        Ok(())
    }

    /// The seat that the server has given this machine.
    pub fn pilot(&self) -> Option<u8> {
        self.session.local_players().first().copied()
    }

    /// A line with a confirmed tick and its checksum, twice a second. Both machines get the same lines,
    /// but for those that one skips as it catches up.
    pub fn next_checksum(&mut self) -> Option<String> {
        let tick = self.session.confirmed_tick() / CHECKSUM_PERIOD * CHECKSUM_PERIOD;
        let checksum = self.session.checksums(tick).filter(|_| tick > self.checked)?.total();
        self.checked = tick;
        Some(format!("tick {tick} checksum {checksum:016x}"))
    }
}
