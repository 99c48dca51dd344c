//! One connection after another, for as long as the server lets the client return.

use std::fmt;
use std::time::Duration;

use super::address::ServerAddress;
#[cfg(target_family = "wasm")]
use super::browser::Connection;
use super::code::RoomCode;
#[cfg(not(target_family = "wasm"))]
use super::native::Connection;
use super::protocol::{Ending, Intent};
use crate::netplay::{SessionError, Transport};

/// How many connections may be lost before the first packet arrives.
const FIRST_ATTEMPTS: u32 = 2;
const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

/// An encrypted [`Transport`] to one room of a `tickwork-server`. It connects in the background, and
/// again whenever its connection drops.
///
/// [`enter`](crate::netplay::SessionBuilder::enter) makes one for its session. Make it yourself only to
/// wrap it in another transport. The server is its only peer, so the address of that is `()`.
///
/// ```no_run
/// use tickwork::netplay::{LossyTransport, Session, WebTransport};
///
/// # let mut app = tickwork::App::new()?;
/// let transport = WebTransport::enter("games.example.com", "K7QX-29MB")?;
/// let transport = LossyTransport::new(transport).loss(0.1);
/// let session = Session::<(), ()>::builder().host(()).connect(&mut app, transport)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct WebTransport {
    server: ServerAddress,
    code: RoomCode,
    /// It becomes `Return` with the first packet that arrives.
    intent: Intent,
    /// The present connection, or why there will be no other.
    connection: Result<Connection, String>,
    /// How many connections have ended since the last packet arrived.
    losses: u32,
}

impl WebTransport {
    /// Starts to connect to the open room with this code.
    ///
    /// # Errors
    /// If the address or the code is malformed. What the server refuses is a
    /// [`failure`](Transport::failure), later.
    pub fn enter(server: &str, code: &str) -> Result<Self, SessionError> {
        Self::new(Intent::Enter, server, code)
    }

    /// Like [`enter`](Self::enter), but the server opens the room if nobody has yet.
    ///
    /// # Errors
    /// As for `enter`.
    pub fn open_room(server: &str, code: &str) -> Result<Self, SessionError> {
        Self::new(Intent::Open, server, code)
    }

    fn new(intent: Intent, server: &str, code: &str) -> Result<Self, SessionError> {
        let server: ServerAddress = server.parse().map_err(SessionError::Settings)?;
        let code = code.parse().map_err(SessionError::Settings)?;
        let connection = Connection::open(&server, intent.url(&server, &code), Duration::ZERO);
        Ok(Self { server, code, intent, connection: Ok(connection), losses: 0 })
    }

    /// A client that is in a match keeps trying, until its session's timeout ends the match.
    fn reconnect(&mut self, ending: Ending) -> Result<Connection, String> {
        self.losses = self.losses.saturating_add(1);
        let is_new = self.intent != Intent::Return;
        match ending {
            Ending::Refused(reason) => Err(reason),
            Ending::Busy(reason) if is_new => Err(reason),
            Ending::Lost(reason) if is_new && self.losses >= FIRST_ATTEMPTS => Err(reason),
            Ending::Busy(_) | Ending::Lost(_) => {
                let pause = FIRST_PAUSE.saturating_mul(self.losses.saturating_pow(2));
                let url = self.intent.url(&self.server, &self.code);
                Ok(Connection::open(&self.server, url, pause.min(LONGEST_PAUSE)))
            }
        }
    }
}

impl Transport<()> for WebTransport {
    fn send(&mut self, (): &(), packet: &[u8]) {
        if let Ok(connection) = &self.connection {
            connection.send(packet);
        }
    }

    fn receive(&mut self) -> Option<((), Vec<u8>)> {
        match self.connection.as_ref().ok()?.receive() {
            Ok(packet) => {
                let packet = packet?;
                (self.intent, self.losses) = (Intent::Return, 0);
                Some(((), packet))
            }
            Err(ending) => {
                self.connection = self.reconnect(ending);
                None
            }
        }
    }

    fn failure(&mut self) -> Option<String> {
        let reason = self.connection.as_ref().err()?;
        Some(format!("{}: {reason}", self.server.authority()))
    }
}

impl fmt::Debug for WebTransport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WebTransport").field("server", &self.server).finish_non_exhaustive()
    }
}
