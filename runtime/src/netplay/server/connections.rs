//! The connections of one room, as a host's transport.

use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use web_transport_quinn::quinn::{self, UdpStats};

use super::bucket::Bucket;
use super::directory::Directory;
use super::guest::Guest;
use super::metrics::{Metrics, Traffic};
use super::refusal::Refusal;
use crate::netplay::Transport;
use crate::netplay::webtransport::native::quic;

/// What a packet counts as at least, since a small one takes about as long to handle as a large one.
const LEAST_BYTES: u32 = 250;
/// How many times its limit a connection may send before it is ended.
const TOLERANCE: f64 = 4.0;
const SECOND: Duration = Duration::from_secs(1);

/// Names one connection to a [`Listener`](super::Listener). A client that reconnects gets a new one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ConnectionId(u64);

#[derive(Debug)]
struct Connection {
    id: ConnectionId,
    guest: Guest,
    /// The bytes that reach the host.
    allowed: Bucket,
    /// All the bytes that it sends.
    tolerated: Bucket,
    /// How much of its traffic is in the metrics: what was received, and what was sent.
    counted: [UdpStats; 2],
}

/// What a connection has for the host.
enum Reading {
    Packet(Vec<u8>),
    Nothing,
    Flood,
    Closed,
}

impl Connection {
    fn read(&mut self, metrics: &Metrics, now: Instant) -> Reading {
        loop {
            let packet = match quic::receive(&self.guest.session) {
                Ok(Some(packet)) => packet,
                Ok(None) => return Reading::Nothing,
                Err(_) => return Reading::Closed,
            };
            let bytes = u32::try_from(packet.len()).unwrap_or(u32::MAX).max(LEAST_BYTES);
            if !self.tolerated.take(bytes, now) {
                return Reading::Flood;
            }
            if self.allowed.take(bytes, now) {
                return Reading::Packet(packet);
            }
            metrics.dropped_packets.inc();
        }
    }

    fn count_traffic(&mut self, metrics: &Metrics) {
        let stats = quinn::Connection::stats(&self.guest.session);
        let add = |traffic: &Traffic, now: UdpStats, before: UdpStats| {
            traffic.packets.inc_by(now.datagrams - before.datagrams);
            traffic.bytes.inc_by(now.bytes - before.bytes);
        };
        add(&metrics.received, stats.udp_rx, self.counted[0]);
        add(&metrics.sent, stats.udp_tx, self.counted[1]);
        self.counted = [stats.udp_rx, stats.udp_tx];
    }
}

/// A room counts as open for as long as this lives.
#[derive(Debug)]
pub(super) struct Connections {
    directory: Arc<Directory>,
    arrivals: Receiver<Guest>,
    /// In the order of their ids.
    open: Vec<Connection>,
    next_id: u64,
    /// The connection that `receive` has come to, and when it began with the first. It goes through
    /// all of them once, and then returns `None`.
    round: Option<(usize, Instant)>,
    counted_at: Instant,
}

impl Connections {
    pub(super) fn new(directory: Arc<Directory>, arrivals: Receiver<Guest>) -> Self {
        let counted_at = Instant::now();
        Self { directory, arrivals, open: Vec::new(), next_id: 0, round: None, counted_at }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.open.is_empty()
    }

    /// Ends the open connections. A guest who has not been let in yet is only disconnected, with the
    /// room, and tries again.
    pub(super) fn close(&mut self, refusal: Refusal) {
        for mut connection in self.open.drain(..) {
            connection.count_traffic(&self.directory.metrics);
            connection.guest.refuse(refusal, &self.directory.metrics);
        }
    }

    fn begin_round(&mut self) -> (usize, Instant) {
        let (now, limit) = (Instant::now(), f64::from(self.directory.limits.bytes_per_second));
        for guest in self.arrivals.try_iter() {
            tracing::debug!(from = %guest.session.remote_address(), id = self.next_id, "entered");
            self.open.push(Connection {
                id: ConnectionId(self.next_id),
                guest,
                allowed: Bucket::new(limit, SECOND, now),
                tolerated: Bucket::new(TOLERANCE * limit, SECOND, now),
                counted: Default::default(),
            });
            self.next_id += 1;
        }
        if now >= self.counted_at + SECOND {
            self.counted_at = now;
            self.open.iter_mut().for_each(|open| open.count_traffic(&self.directory.metrics));
        }
        (0, now)
    }
}

impl Transport<ConnectionId> for Connections {
    fn send(&mut self, to: &ConnectionId, packet: &[u8]) {
        if let Ok(at) = self.open.binary_search_by_key(to, |connection| connection.id) {
            quic::send(&self.open[at].guest.session, packet);
        }
    }

    fn receive(&mut self) -> Option<(ConnectionId, Vec<u8>)> {
        let (mut at, now) = self.round.take().unwrap_or_else(|| self.begin_round());
        let metrics = &self.directory.metrics;
        while let Some(connection) = self.open.get_mut(at) {
            match connection.read(metrics, now) {
                Reading::Packet(packet) => {
                    self.round = Some((at, now));
                    return Some((connection.id, packet));
                }
                Reading::Nothing => at += 1,
                end @ (Reading::Flood | Reading::Closed) => {
                    tracing::debug!(id = connection.id.0, "disconnected");
                    connection.count_traffic(metrics);
                    let guest = self.open.remove(at).guest;
                    if matches!(end, Reading::Flood) {
                        guest.refuse(Refusal::Bytes, metrics);
                    }
                }
            }
        }
        None
    }
}

impl Drop for Connections {
    fn drop(&mut self) {
        self.close(Refusal::Stopped);
        self.directory.metrics.rooms.dec();
    }
}
