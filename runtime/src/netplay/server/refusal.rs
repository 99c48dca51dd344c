//! Why a server turns a connection away, or ends it.

use crate::netplay::webtransport::protocol;

/// Its text reaches the player.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum Refusal {
    #[error("the server does not understand the request; update the game or the server")]
    Request,
    #[error("the server has all the connections that it allows; try later, or another server")]
    Connections,
    #[error("the server allows no more connections from your network; close a game, or try later")]
    ConnectionsPerAddress,
    #[error("the server has all the rooms that it allows; try later, or another server")]
    Rooms,
    #[error("too many codes have been tried from your network; wait a minute")]
    Guesses,
    #[error("this game sends far more bytes than the server allows; send less, or raise its limit")]
    Bytes,
    #[error(
        "the server is short of memory, and this match holds the most; send less, or raise its limit"
    )]
    Buffers,
    #[error("no room has this code; check the code, and that its room has been opened")]
    NoRoom,
    #[error("the match is over, and its room is closed")]
    Over,
    #[error("the match has not started in an hour, so its room is closed; open another")]
    Unstarted,
    #[error("the server is shutting down, and starts no more matches; try another server")]
    Draining,
    #[error("the server has stopped")]
    Stopped,
    #[error("a fault in the server has ended this match; its log has the details")]
    Panic,
}

impl Refusal {
    /// Its name in the log and the metrics.
    pub(super) fn label(self) -> &'static str {
        match self {
            Self::Request => "request",
            Self::Connections => "connections",
            Self::ConnectionsPerAddress => "connections_per_address",
            Self::Rooms => "rooms",
            Self::Guesses => "guesses",
            Self::Bytes => "bytes",
            Self::Buffers => "buffers",
            Self::NoRoom => "no_room",
            Self::Over => "over",
            Self::Unstarted => "unstarted",
            Self::Draining => "draining",
            Self::Stopped => "stopped",
            Self::Panic => "panic",
        }
    }

    /// The code that closes the session. It tells a client that is in a match whether to try again.
    pub(super) fn code(self) -> u32 {
        match self {
            Self::Connections | Self::ConnectionsPerAddress | Self::Guesses => protocol::BUSY,
            _ => protocol::REFUSED,
        }
    }
}
