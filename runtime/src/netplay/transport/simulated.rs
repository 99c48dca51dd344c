//! A network in memory with latency, loss and limited bandwidth, for a game's own tests.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use fastrand::Rng;
use rustc_hash::FxHashMap;

use super::lossy::{Delayed, checked_loss, hold};
use super::{Address, Transport};
use crate::time::Delta;

/// What the headers of UDP and IPv4 add to a packet.
const HEADERS: usize = 28;

/// One machine's connection to a [`SimulatedNetwork`]. It is the same in both directions, and a packet
/// passes two lines: its sender's and its receiver's. The default is perfect.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[must_use]
pub struct Line {
    latency: Duration,
    jitter: Duration,
    loss: f64,
    /// Bytes a second, and the longest wait in the queue.
    bandwidth: Option<(u32, Duration)>,
}

impl Line {
    /// Delays each packet by this time. The round trip between two such lines is four times as long.
    pub fn latency(self, latency: Duration) -> Self {
        Self { latency, ..self }
    }

    /// Delays each packet by a further random time up to this one, which reorders them.
    pub fn jitter(self, jitter: Duration) -> Self {
        Self { jitter, ..self }
    }

    /// Loses this share of the packets. With 1 the line is down.
    ///
    /// # Panics
    /// Unless it is from 0 to 1.
    pub fn loss(self, share: f64) -> Self {
        Self { loss: checked_loss(share), ..self }
    }

    /// Carries this many bytes a second each way, headers included. As in a router, packets wait in a
    /// queue, and one that would wait for longer than `queue` is lost.
    ///
    /// # Panics
    /// If the bandwidth is 0.
    pub fn bandwidth(self, bytes_per_second: u32, queue: Duration) -> Self {
        assert!(bytes_per_second > 0, "a line needs some bandwidth; to cut it, use `loss(1.0)`");
        Self { bandwidth: Some((bytes_per_second, queue)), ..self }
    }

    /// When a packet that enters the line at `now` leaves it; `None` if it is lost.
    fn pass(
        &self,
        len: usize,
        now: Duration,
        busy: &mut Duration,
        dice: &mut Rng,
    ) -> Option<Duration> {
        let mut leaves = now;
        if let Some((rate, queue)) = self.bandwidth {
            if *busy > now.saturating_add(queue) {
                return None;
            }
            *busy = now.max(*busy) + Duration::from_secs((len + HEADERS) as u64) / rate;
            leaves = *busy;
        }
        (dice.f64() >= self.loss).then(|| leaves + self.latency + self.jitter.mul_f64(dice.f64()))
    }
}

/// A network in memory. It reads no clock, so a test runs faster than real time, and with the same seed
/// it gives the same match. Its clones are handles to the same network.
///
/// ```
/// use std::time::Duration;
/// use tickwork::netplay::{Line, SimulatedNetwork, Transport};
///
/// let network = SimulatedNetwork::new(1);
/// let home = Line::default().latency(Duration::from_millis(25));
/// let [mut anna, mut bert] = ["anna", "bert"].map(|name| network.connect(name, home));
///
/// anna.send(&"bert", b"hi");
/// network.advance(0.04);
/// assert_eq!(bert.receive(), None);
/// network.advance(0.02);
/// assert_eq!(bert.receive(), Some(("anna", b"hi".to_vec())));
/// ```
#[derive(Clone, Debug)]
pub struct SimulatedNetwork<Addr = u8>(Arc<Mutex<Network<Addr>>>);

#[derive(Debug)]
struct Network<Addr> {
    now: Delta,
    dice: Rng,
    ends: FxHashMap<Addr, End<Addr>>,
    /// The machines that are cut off from the rest.
    apart: Vec<Addr>,
}

#[derive(Debug)]
struct End<Addr> {
    line: Line,
    /// Until when the line is busy upwards, and downwards.
    busy: [Duration; 2],
    /// The packets on their way to the line, and those on their way down it.
    approaching: Delayed<Duration, Addr>,
    arriving: Delayed<Duration, Addr>,
}

impl<Addr: Address> SimulatedNetwork<Addr> {
    /// A network with no machines. The seed chooses the losses and the jitter.
    pub fn new(seed: u64) -> Self {
        let (dice, ends) = (Rng::with_seed(seed), FxHashMap::default());
        Self(Arc::new(Network { now: Delta::ZERO, dice, ends, apart: Vec::new() }.into()))
    }

    fn lock(&self) -> MutexGuard<'_, Network<Addr>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The transport of a machine at this address.
    pub fn connect(&self, address: Addr, line: Line) -> SimulatedTransport<Addr> {
        self.set_line(address.clone(), line);
        SimulatedTransport { network: self.clone(), address }
    }

    /// Changes a machine's line, as to cut it for a while.
    pub fn set_line(&self, address: Addr, line: Line) {
        let (busy, approaching, arriving) = Default::default();
        self.lock().ends.entry(address).or_insert(End { line, busy, approaching, arriving }).line =
            line;
    }

    /// Loses all that is sent between these machines and the others, until the next call. With no
    /// machines it heals the network.
    pub fn split(&self, machines: impl IntoIterator<Item = Addr>) {
        self.lock().apart = machines.into_iter().collect();
    }

    /// Lets time pass. Call it once for each round of the machines' frames, with their delta.
    pub fn advance(&self, delta: impl Into<Delta>) {
        let network = &mut *self.lock();
        network.now = network.now.plus(delta.into().finite_or_zero());
    }
}

/// One machine's [`Transport`] on a [`SimulatedNetwork`].
#[derive(Debug)]
pub struct SimulatedTransport<Addr = u8> {
    network: SimulatedNetwork<Addr>,
    address: Addr,
}

impl<Addr: Address> Transport<Addr> for SimulatedTransport<Addr> {
    fn send(&mut self, to: &Addr, packet: &[u8]) {
        let Network { now, dice, ends, apart } = &mut *self.network.lock();
        if let Some(End { line, busy: [up, _], .. }) = ends.get_mut(&self.address)
            && let Some(due) = line.pass(packet.len(), (*now).into(), up, dice)
            && apart.contains(&self.address) == apart.contains(to)
            && let Some(receiver) = ends.get_mut(to)
        {
            hold(&mut receiver.approaching, due, (self.address.clone(), packet.to_vec()));
        }
    }

    fn receive(&mut self) -> Option<(Addr, Vec<u8>)> {
        let Network { now, dice, ends, .. } = &mut *self.network.lock();
        // Without the microsecond, a latency of three frames could be rounded to four.
        let now = Duration::from(now.plus(Delta::MICROSECOND));
        let End { line, busy: [_, down], approaching, arriving } = ends.get_mut(&self.address)?;
        while let Some((reached, packet)) = approaching.pop_front_if(|it| it.0 <= now) {
            if let Some(due) = line.pass(packet.1.len(), reached, down, dice) {
                hold(arriving, due, packet);
            }
        }
        arriving.pop_front_if(|it| it.0 <= now).map(|(_, packet)| packet)
    }
}
