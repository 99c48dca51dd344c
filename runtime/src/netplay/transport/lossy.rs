//! A transport that makes a good network bad, to try a game on one machine.

use std::collections::VecDeque;
use std::net::SocketAddr;
use std::ops::RangeInclusive;

use fastrand::Rng;

use super::Transport;

/// Wraps a [`Transport`], and loses, delays and reorders the packets that arrive on it.
///
/// It reads no clock. A delay is counted in frames, and a frame ends each time that
/// [`receive`](Transport::receive) gives `None`, which is once in each of a session's frames. What it
/// sends is left alone, so wrap the transport of every machine.
///
/// ```
/// use tickwork::netplay::{LossyTransport, UdpTransport};
///
/// // At 60 frames a second: a round trip of 100 to 200 ms, and 5% loss each way.
/// let transport = LossyTransport::new(UdpTransport::bind("127.0.0.1:0")?).loss(0.05).delay(3..=6);
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug)]
pub struct LossyTransport<T, Addr = SocketAddr> {
    inner: T,
    loss: f64,
    delay: RangeInclusive<u32>,
    random: Rng,
    frame: u64,
    /// By the frame in which each is due.
    held: Delayed<u64, Addr>,
}

/// No more packets than this are held. The rest wait in the inner transport, so a flood cannot use up
/// the memory or keep `receive` from returning.
const MAX_HELD: usize = 4_096;

/// Packets and their senders, by the time when each is due, and then in the order in which they came.
pub(super) type Delayed<Time, Addr> = VecDeque<(Time, (Addr, Vec<u8>))>;

pub(super) fn hold<Time: Ord, T>(delayed: &mut VecDeque<(Time, T)>, due: Time, packet: T) {
    delayed.insert(delayed.partition_point(|earlier| earlier.0 <= due), (due, packet));
}

#[track_caller]
pub(super) fn checked_loss(share: f64) -> f64 {
    assert!((0.0..=1.0).contains(&share), "a loss is from 0 to 1, as 0.05 for 5%, not {share}");
    share
}

impl<T: Transport<Addr>, Addr> LossyTransport<T, Addr> {
    /// Wraps a transport. It changes nothing until you set a loss or a delay.
    pub fn new(inner: T) -> Self {
        let (held, random) = (Delayed::new(), Rng::with_seed(0));
        Self { inner, loss: 0.0, delay: 0..=0, random, frame: 0, held }
    }

    /// Loses this share of the packets.
    ///
    /// # Panics
    /// Unless it is from 0 to 1.
    #[must_use]
    pub fn loss(mut self, share: f64) -> Self {
        self.loss = checked_loss(share);
        self
    }

    /// Holds each packet for a number of frames that it draws from this range, which reorders them.
    ///
    /// # Panics
    /// If the range is empty.
    #[must_use]
    pub fn delay(mut self, frames: RangeInclusive<u32>) -> Self {
        assert!(!frames.is_empty(), "the delay {frames:?} is empty; put the shorter one first");
        self.delay = frames;
        self
    }

    /// Chooses the losses and delays. The same seed treats the same packets in the same way.
    #[must_use]
    pub fn seed(mut self, seed: u64) -> Self {
        self.random.seed(seed);
        self
    }
}

impl<T: Transport<Addr>, Addr> Transport<Addr> for LossyTransport<T, Addr> {
    fn send(&mut self, to: &Addr, packet: &[u8]) {
        self.inner.send(to, packet);
    }

    fn receive(&mut self) -> Option<(Addr, Vec<u8>)> {
        for _ in self.held.len()..MAX_HELD {
            let Some(packet) = self.inner.receive() else { break };
            if self.random.f64() >= self.loss {
                let delay = u64::from(self.random.u32(self.delay.clone()));
                hold(&mut self.held, self.frame + delay, packet);
            }
        }
        let packet = self.held.pop_front_if(|(due, _)| *due <= self.frame).map(|it| it.1);
        self.frame += u64::from(packet.is_none());
        packet
    }

    fn failure(&mut self) -> Option<String> {
        self.inner.failure()
    }
}
