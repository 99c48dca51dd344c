//! A host that runs by itself, with no app.

use std::fmt;
use std::marker::PhantomData;
use std::net::SocketAddr;
use std::time::Duration;

use super::{MatchHost, Phase};
use crate::netplay::link::Key;
use crate::netplay::protocol::{Hello, Introduction};
use crate::netplay::settings::Addresses;
use crate::netplay::transport::socket::{MAX_PACKETS, Peer};
use crate::netplay::{Address, Transport};

const LONGEST_WAIT: Duration = Duration::from_millis(20);

/// What the machines of one match may make a [`Host`] hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct HostLimits {
    pub(super) machines: usize,
    pub(super) backlog: usize,
    pub(super) save: usize,
}

impl Default for HostLimits {
    fn default() -> Self {
        Self { machines: 320, backlog: 16 << 20, save: 1 << 30 }
    }
}

impl HostLimits {
    /// The most machines, counting spectators and those that are connecting: 320 at first.
    pub fn machines(self, machines: usize) -> Self {
        Self { machines, ..self }
    }

    /// The most bytes of the log that are kept, and that may wait for one machine: 16 MiB at first. A
    /// machine that falls further behind is removed.
    pub fn backlog(self, bytes: usize) -> Self {
        Self { backlog: bytes, ..self }
    }

    /// The most bytes of a compressed save that are passed on to a latecomer: 1 GiB at first.
    pub fn save(self, bytes: usize) -> Self {
        Self { save: bytes, ..self }
    }
}

/// How far a [`Host`]'s match has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum HostPhase {
    /// The players who start it have not all come.
    Waiting,
    /// It runs, or its machines are being told why it has ended.
    Playing,
    /// It has ended, and the host can be dropped.
    Over,
}

/// The host of one match, which needs no game code. `tickwork-server` runs one for each room.
///
/// Machines reach it with [`SessionBuilder::host`](crate::netplay::SessionBuilder::host), and the first
/// player to come sets the match's rules. It reads no clock, so a test can run it in memory.
///
/// ```no_run
/// use std::time::Instant;
/// use tickwork::netplay::{Host, HostLimits, HostPhase, UdpTransport};
///
/// let mut transport = UdpTransport::bind("127.0.0.1:7000")?;
/// let (mut host, mut last) = (Host::new(HostLimits::default()), Instant::now());
/// while host.phase() != HostPhase::Over {
///     std::thread::sleep(host.until_update());
///     let now = Instant::now();
///     host.update(&mut transport, now - std::mem::replace(&mut last, now));
/// }
/// # Ok::<(), std::io::Error>(())
/// ```
pub struct Host<Addr = SocketAddr> {
    host: MatchHost,
    address: PhantomData<fn(Addr)>,
}

impl<Addr: Address> Host<Addr> {
    /// A host that waits for its first player.
    pub fn new(limits: HostLimits) -> Self {
        let host =
            MatchHost::new(Key::of_match(None), Addresses::default(), Introduction::default());
        Self { host: MatchHost { limits, ..host }, address: PhantomData }
    }

    /// Reads the packets that have arrived, closes the ticks that `delta` has made due, and sends.
    pub fn update(&mut self, transport: &mut impl Transport<Addr>, delta: Duration) {
        self.host.advance(delta);
        for _ in 0..MAX_PACKETS {
            let Some((from, packet)) = transport.receive() else { break };
            if let Some(reply) = self.host.answer(&Peer::new(from.clone()), &packet) {
                transport.send(&from, &reply);
            }
        }
        self.host.update(delta);
        let mut send =
            |to: &Peer, packet: &[u8]| _ = to.get().inspect(|to| transport.send(to, packet));
        self.host.flush(|_| true, &mut send);
    }

    /// How long the next [`update`](Self::update) can wait: until a tick is due, and at most 20 ms. A host
    /// that is updated no sooner sends each machine one packet a tick.
    pub fn until_update(&self) -> Duration {
        self.host.clock.until_tick().map_or(LONGEST_WAIT, |wait| wait.min(LONGEST_WAIT))
    }

    /// How far the match has come.
    pub fn phase(&self) -> HostPhase {
        match self.host.phase {
            Phase::Waiting => HostPhase::Waiting,
            Phase::Over(_) if self.host.members.is_empty() => HostPhase::Over,
            _ => HostPhase::Playing,
        }
    }

    /// How many machines have a link with it.
    pub fn machines(&self) -> usize {
        self.host.members.len()
    }

    /// How many players are in the match, or wait for its start.
    pub fn players(&self) -> usize {
        self.host.present().map(|member| member.players.len()).sum()
    }

    /// About how many bytes of messages it holds: the log, and what waits in its links.
    pub fn buffered_bytes(&self) -> usize {
        self.host.log.cost + self.host.members.iter().map(|it| it.link.held()).sum::<usize>()
    }

    /// The latest tick whose input is final.
    pub fn closed_tick(&self) -> u64 {
        self.host.log.closed
    }
}

impl MatchHost {
    /// Takes any packet, and returns the one to send back at once, if there is one.
    fn answer(&mut self, from: &Peer, packet: &[u8]) -> Option<Vec<u8>> {
        let (key, content) = Key::open(packet)?;
        if self.receive(from, key, content) || key != self.key {
            return None;
        }
        let (token, hello) = Hello::decode(content)?;
        Some(self.greet(from, token, hello)?.packet(key, token))
    }
}

impl<Addr> fmt::Debug for Host<Addr> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Host").field("closed_tick", &self.host.log.closed).finish_non_exhaustive()
    }
}
