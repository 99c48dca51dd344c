//! How much of the server each address uses.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv6Addr};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::ServerLimits;
use super::bucket::Bucket;
use super::metrics::Metrics;
use super::refusal::Refusal;

/// How many connections beyond an address's limit still get a handshake, to be told the reason.
const SPARE_PER_ADDRESS: u32 = 8;
/// The same for the server's limit.
const SPARE: u32 = 256;
/// The time over which handshakes are counted, and after which unused addresses are forgotten.
const PERIOD: Duration = Duration::from_secs(10);

/// An address of IPv4, or the network of IPv6 that a provider commonly gives to one home.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Source(IpAddr);

impl From<IpAddr> for Source {
    fn from(ip: IpAddr) -> Self {
        Self(match ip.to_canonical() {
            IpAddr::V6(ip) => Ipv6Addr::from_bits(ip.to_bits() & !(u128::MAX >> 56)).into(),
            ip @ IpAddr::V4(_) => ip,
        })
    }
}

#[derive(Debug)]
struct Usage {
    connections: u32,
    handshakes: Bucket,
    guesses: Bucket,
}

#[derive(Debug)]
struct Ledger {
    usage: HashMap<Source, Usage>,
    connections: u32,
    swept: Instant,
}

#[derive(Debug)]
pub(super) struct Sources {
    limits: ServerLimits,
    metrics: Arc<Metrics>,
    ledger: Mutex<Ledger>,
}

impl Sources {
    pub(super) fn new(limits: ServerLimits, metrics: Arc<Metrics>) -> Arc<Self> {
        let ledger = Ledger { usage: HashMap::new(), connections: 0, swept: Instant::now() };
        Arc::new(Self { limits, metrics, ledger: Mutex::new(ledger) })
    }

    fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.ledger.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Counts a connection that is about to shake hands. It is an error if even that is too much.
    pub(super) fn admit(self: &Arc<Self>, source: Source) -> Result<Permit, Refusal> {
        let (ledger, limits, now) = (&mut *self.ledger(), &self.limits, Instant::now());
        if now > ledger.swept + PERIOD {
            ledger.swept = now;
            ledger.usage.retain(|_, usage| {
                usage.connections > 0
                    || !usage.handshakes.is_full(now)
                    || !usage.guesses.is_full(now)
            });
        }
        if ledger.connections >= limits.connections.saturating_add(SPARE) {
            return Err(Refusal::Connections);
        }
        let per_address = limits.connections_per_address;
        let usage = ledger.usage.entry(source).or_insert_with(|| Usage {
            connections: 0,
            handshakes: Bucket::new(2.0 * f64::from(per_address) + 10.0, PERIOD, now),
            guesses: Bucket::new(limits.guesses_per_minute.into(), Duration::from_mins(1), now),
        });
        if usage.connections >= per_address.saturating_add(SPARE_PER_ADDRESS)
            || !usage.handshakes.take(1, now)
        {
            return Err(Refusal::ConnectionsPerAddress);
        }
        let excess = if usage.connections >= per_address {
            Some(Refusal::ConnectionsPerAddress)
        } else {
            (ledger.connections >= limits.connections).then_some(Refusal::Connections)
        };
        usage.connections += 1;
        ledger.connections += 1;
        self.metrics.connections.inc();
        Ok(Permit { sources: self.clone(), source, excess })
    }

    pub(super) fn is_full(&self) -> bool {
        self.ledger().connections >= self.limits.connections
    }
}

/// One connection's share of the limits, which it gives back when it is dropped.
#[derive(Debug)]
pub(super) struct Permit {
    sources: Arc<Sources>,
    pub(super) source: Source,
    /// The limit that this connection is beyond, if any.
    pub(super) excess: Option<Refusal>,
}

impl Permit {
    /// Whether its address may still try codes. A code that `misses` uses up one try.
    pub(super) fn guess(&self, misses: bool) -> bool {
        let (mut ledger, now) = (self.sources.ledger(), Instant::now());
        ledger.usage.get_mut(&self.source).is_some_and(|usage| {
            if misses { usage.guesses.take(1, now) } else { usage.guesses.has(1, now) }
        })
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        let mut ledger = self.sources.ledger();
        ledger.connections -= 1;
        ledger.usage.entry(self.source).and_modify(|usage| usage.connections -= 1);
        self.sources.metrics.connections.dec();
    }
}
