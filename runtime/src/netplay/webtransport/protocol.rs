//! What a client asks of a server, and how a connection ends.
//!
//! The request is the path of the WebTransport session, as in `/1/enter/K7QX`. A server refuses by
//! accepting the session and closing it with a code and a reason, since a browser shows a page
//! neither the status nor the body of a response.

use super::address::ServerAddress;
use super::code::RoomCode;

/// The first part of a path. It changes with this protocol, and not with the engine's.
pub const VERSION: &str = "1";

/// The code that closes a session which would be refused again.
pub const REFUSED: u32 = 1;
/// The code that closes a session which may be accepted later.
pub const BUSY: u32 = 2;

/// Why a client wants to enter a room.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intent {
    /// Only this opens a room that does not exist yet.
    Open,
    Enter,
    /// To go on after its connection has dropped.
    Return,
}

impl Intent {
    pub fn word(self) -> &'static str {
        match self {
            Self::Open => "open",
            Self::Enter => "enter",
            Self::Return => "return",
        }
    }

    pub(super) fn url(self, server: &ServerAddress, code: &RoomCode) -> String {
        format!("https://{}/{VERSION}/{}/{code}", server.authority(), self.word())
    }
}

/// Why a connection is over. The text names the cause and the fix.
#[derive(Clone, Debug)]
pub(super) enum Ending {
    /// Another connection would end alike.
    Refused(String),
    /// The server has no room for it now.
    Busy(String),
    /// The network has failed, or nothing answers.
    Lost(String),
}

impl Ending {
    /// How a session ends that the server has closed.
    pub(super) fn closed(code: u32, reason: String) -> Self {
        match code {
            REFUSED if !reason.is_empty() => Self::Refused(reason),
            BUSY if !reason.is_empty() => Self::Busy(reason),
            _ => Self::Lost("the server has closed the connection; try again".to_owned()),
        }
    }
}
