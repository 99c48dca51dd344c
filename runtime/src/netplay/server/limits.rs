//! How much a server takes on.

use super::ServerError;
use crate::netplay::HostLimits;

/// What a server refuses beyond. An *address* is one of IPv4, or a /56 network of IPv6.
///
/// ```
/// # use tickwork::netplay::server::{Server, ServerLimits};
/// let builder = Server::builder().limits(ServerLimits::default().rooms(50).connections(400));
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct ServerLimits {
    pub(super) rooms: u32,
    pub(super) connections: u32,
    pub(super) connections_per_address: u32,
    pub(super) guesses_per_minute: u32,
    pub(super) bytes_per_second: u32,
    pub(super) buffered_bytes: u64,
    pub(super) host: HostLimits,
}

impl Default for ServerLimits {
    fn default() -> Self {
        Self {
            rooms: 500,
            connections: 2_000,
            connections_per_address: 80,
            guesses_per_minute: 30,
            bytes_per_second: 1 << 20,
            buffered_bytes: 1 << 30,
            host: HostLimits::default().machines(128).backlog(4 << 20).save(32 << 20),
        }
    }
}

impl ServerLimits {
    /// The lowest limit on bytes that a match can be played with.
    const LEAST_BYTES: u32 = 32_000;

    /// How many rooms may be open: 500 at first.
    pub fn rooms(self, rooms: u32) -> Self {
        Self { rooms, ..self }
    }

    /// How many connections may be open: 2,000 at first.
    pub fn connections(self, connections: u32) -> Self {
        Self { connections, ..self }
    }

    /// How many connections one address may have open: 80 at first. In ten seconds it may begin twice
    /// as many, and ten more.
    pub fn connections_per_address(self, connections_per_address: u32) -> Self {
        Self { connections_per_address, ..self }
    }

    /// How often in a minute one address may name a room that is not open: 30 at first. Opening a
    /// room counts too. After that it can enter only the rooms that it has been in.
    pub fn guesses_per_minute(self, guesses_per_minute: u32) -> Self {
        Self { guesses_per_minute, ..self }
    }

    /// How many bytes a connection may send in a second: 1 MiB at first, and at least 32,000. A packet
    /// counts as at least 250. Packets beyond the limit are dropped, and four times the limit ends the
    /// connection.
    pub fn bytes_per_second(self, bytes_per_second: u32) -> Self {
        Self { bytes_per_second, ..self }
    }

    /// How many bytes of messages the rooms may hold together: 1 GiB at first. Beyond that, those which
    /// hold more than an equal share are ended.
    pub fn buffered_bytes(self, buffered_bytes: u64) -> Self {
        Self { buffered_bytes, ..self }
    }

    /// The limits of each room's host. At first they are lower than a host's own, since strangers share
    /// the server: 128 machines, a backlog of 4 MiB, and a save of 32 MiB.
    pub fn host(self, host: HostLimits) -> Self {
        Self { host, ..self }
    }

    pub(super) fn check(&self) -> Result<(), ServerError> {
        let floors = [
            ("rooms", self.rooms, 1),
            ("connections", self.connections, 1),
            ("connections per address", self.connections_per_address, 1),
            ("guesses per minute", self.guesses_per_minute, 1),
            ("bytes per second", self.bytes_per_second, Self::LEAST_BYTES),
            (
                "buffered bytes",
                self.buffered_bytes.try_into().unwrap_or(u32::MAX),
                Self::LEAST_BYTES,
            ),
        ];
        match floors.into_iter().find(|(_, limit, least)| limit < least) {
            Some((name, limit, least)) => Err(ServerError::Settings(format!(
                "nobody could play with a limit of {limit} {name}; allow at least {least}"
            ))),
            None => Ok(()),
        }
    }
}
