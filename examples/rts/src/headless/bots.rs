//! Machines that the computer's plans play on, as a human would: through the session.

use std::net::SocketAddr;
use std::time::Duration;

use tickwork::netplay::{SendError, Session, SessionEvent, UdpTransport};

use crate::game::Game;
use crate::rules::computer;
use crate::{Result, TICKS_PER_SECOND};

/// Opens sockets on free ports of the loopback interface.
pub fn sockets(count: u8) -> Result<(Vec<UdpTransport>, Vec<SocketAddr>)> {
    let open = |_| -> Result<_> {
        let socket = UdpTransport::bind("127.0.0.1:0")?;
        let address = socket.local_addr()?;
        Ok((socket, address))
    };
    (0..count).map(open).collect()
}

pub struct Bot {
    pub game: Game,
    /// The last second of the match for which it has given orders.
    second: u32,
    pub orders_sent: u32,
}

impl Bot {
    pub fn new(game: Game) -> Self {
        Self { game, second: 0, orders_sent: 0 }
    }

    /// Gives its orders, once in each second.
    pub fn think(&mut self) -> Result<()> {
        let Some(me) = self.game.player() else { return Ok(()) };
        // Each bot has its own moment, as humans would.
        let tick = self.game.tick().saturating_sub(7 * u64::from(me.0));
        let second = (tick / u64::from(TICKS_PER_SECOND)) as u32;
        if second > self.second {
            self.second = second;
            for order in computer::plan(self.game.world(), me, second) {
                match self.game.send(order) {
                    Ok(()) => self.orders_sent += 1,
                    // It names a unit that was trained a moment ago. A later plan will have it again.
                    Err(e) if matches!(e.downcast_ref(), Some(SendError::Unconfirmed { .. })) => {}
                    Err(error) => return Err(error),
                }
            }
        }
        Ok(())
    }

    /// Runs a frame, and returns how many ticks it ran and how many of those were replays.
    pub fn run_frame(&mut self, delta: Duration) -> Result<(u32, u32)> {
        let frame = self.game.run_frame(delta)?;
        let mut replays = 0;
        for event in self.game.session().into_iter().flat_map(Session::events) {
            match event {
                SessionEvent::RolledBack { ticks, .. } => replays += ticks,
                SessionEvent::Desync { .. } | SessionEvent::Left { .. } => {
                    return Err(format!("the match went wrong: {event:?}").into());
                }
                _ => {}
            }
        }
        Ok((frame.ticks(), replays))
    }
}
