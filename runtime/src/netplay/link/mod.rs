//! Reliable, ordered messages between a host and one machine, over packets that may be lost.
//!
//! A link has two *lanes*, each a stream of bytes. Input and the log go in the live lane. Saves go in the
//! bulk lane, which gets only the bandwidth that the live one leaves. A packet carries segments of
//! one lane, and acknowledges both. It also repeats the last small segments, so a lost packet
//! delays input only until the next one, and not by a round trip.
//!
//! A link reads no socket and no clock. In each frame, call [`advance`](Link::advance), give it the
//! packets that have arrived, [`read`](Link::read) and [`send`](Link::send) messages, and then
//! [`flush`](Link::flush).
//!
//! QUIC or SCTP would wait a round trip for lost input, and their crates draw on the real clock or on
//! random numbers, so that a seeded match would not repeat.

mod congestion;
mod packet;
mod stream;

use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub(super) use self::congestion::RoundTrip;
use self::congestion::{Window, lower};
use self::packet::Packet;
pub(super) use self::packet::{Key, Lane, encode};
pub(super) use self::stream::Malformed;
use self::stream::{Places, Receiver, Sender};

/// The most that one frame adds to a wait for an answer, since nothing is heard during a long frame.
pub(super) const MAX_FRAME_TIME: Duration = Duration::from_millis(250);
/// A packet is sent at least this often, to show that the link is alive.
const HEARTBEAT: Duration = Duration::from_millis(100);
/// The least time between two packets that have nothing new. It is just under a frame at 60 Hz.
const REPEAT_INTERVAL: Duration = Duration::from_millis(15);
/// The most packets in one flush. More could overflow the receiver's socket.
const MAX_BURST: usize = 48;

#[derive(Default)]
pub(super) struct Link {
    /// The keys of the packets that it sends, and of those that it receives.
    keys: [Key; 2],
    /// By lane.
    senders: [Sender; 2],
    receivers: [Receiver; 2],
    window: Window,
    pub(super) round_trip: RoundTrip,
    /// The sum of the frames so far, and its value at the last packet sent.
    now: Duration,
    sent_at: Duration,
    /// The highest stamp received, and when it came.
    echo: Option<(u64, Duration)>,
    /// When we sent the latest packet that the other end has had.
    echoed: Duration,
    /// The shortest round trip in this frame. The others have waited for the frame to begin.
    sample: Option<Duration>,
    /// How much longer than `MAX_FRAME_TIME` this frame has lasted, which says nothing of the line.
    overrun: Duration,
    owes_acknowledgement: bool,
    /// The time since a packet last arrived.
    pub(super) silence: Duration,
}

#[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "it saturates")]
pub(super) fn whole(count: f64) -> u64 {
    count as u64
}

#[expect(clippy::cast_precision_loss, reason = "a count of ticks or bytes is below 2⁵³")]
pub(super) fn fractional(count: u64) -> f64 {
    count as f64
}

fn millis(time: Duration) -> u64 {
    time.as_millis().try_into().unwrap_or(u64::MAX)
}

impl Link {
    pub(super) fn new(keys: [Key; 2]) -> Self {
        Self { keys, window: Window::new(), ..Self::default() }
    }

    /// Begins a frame that lasted `delta`.
    pub(super) fn advance(&mut self, delta: Duration) {
        self.now += delta.min(Duration::from_hours(1));
        self.overrun = delta.saturating_sub(MAX_FRAME_TIME);
        self.silence += delta.min(MAX_FRAME_TIME);
        self.window.advance(delta.min(MAX_FRAME_TIME), &self.round_trip);
    }

    /// Takes in the content of a packet, if it is from the other end. Returns whether it is the newest.
    pub(super) fn receive(&mut self, key: Key, content: &[u8]) -> Option<bool> {
        let packet: Packet<'_> =
            postcard::from_bytes((key == self.keys[1]).then_some(content)?).ok()?;
        self.silence = Duration::ZERO;
        for (sender, acknowledgement) in self.senders.iter_mut().zip(&packet.acknowledgements) {
            self.window.round.delivered += sender.acknowledge(acknowledgement) as u64;
        }
        let echoed = Duration::from_millis(packet.echo.map_or(0, |(stamp, _)| stamp));
        self.echoed = self.echoed.max(echoed.min(self.now));
        if let Some((stamp, held)) = packet.echo.filter(|&(_, held)| held <= millis(HEARTBEAT))
            && let Some(sample) = millis(self.now).checked_sub(stamp.saturating_add(held))
        {
            lower(&mut self.sample, Duration::from_millis(sample).saturating_sub(self.overrun));
        }
        self.owes_acknowledgement |= !packet.run.segments.is_empty();
        self.receivers[packet.lane as usize].receive(packet.run);
        let is_newest = self.echo.is_none_or(|(stamp, _)| packet.stamp > stamp);
        if is_newest {
            self.echo = Some((packet.stamp, self.now));
        }
        Some(is_newest)
    }

    /// The next message of either lane, and its size.
    pub(super) fn read<M: DeserializeOwned>(&mut self) -> Result<Option<(M, usize)>, Malformed> {
        let next = self.receivers.iter_mut().find_map(|lane| lane.read().transpose());
        let Some(bytes) = next.transpose()? else { return Ok(None) };
        Ok(Some((postcard::from_bytes(bytes).map_err(|_| Malformed)?, bytes.len())))
    }

    pub(super) fn send(&mut self, lane: Lane, message: &impl Serialize) {
        self.send_encoded(lane, &encode(message));
    }

    /// For a message that goes to many machines, and so is [encoded](encode) only once.
    pub(super) fn send_encoded(&mut self, lane: Lane, message: &[u8]) {
        self.senders[lane as usize].write(message);
    }

    /// The bytes of a lane that the other end has not acknowledged.
    pub(super) fn backlog(&self, lane: Lane) -> usize {
        self.senders[lane as usize].backlog()
    }

    /// About how many bytes it holds, of both lanes and both directions.
    pub(super) fn held(&self) -> usize {
        let incoming: usize = self.receivers.iter().map(Receiver::held).sum();
        incoming + self.backlog(Lane::Live) + self.backlog(Lane::Bulk)
    }

    /// Gives `send` the packets that are due. It may be called more than once in a frame.
    pub(super) fn flush(&mut self, mut send: impl FnMut(&[u8])) {
        if let Some(sample) = self.sample.take() {
            self.round_trip.add(sample);
            self.window.observe(sample, self.now);
        }
        // A segment counts as lost once a later one has arrived, by more than jitter can explain. A timer
        // would also take a full queue for loss, and fill it further.
        let (lost_before, mut count) =
            (self.echoed.saturating_sub(2 * self.round_trip.deviation), 0);
        for lane in [Lane::Live, Lane::Bulk] {
            while count < MAX_BURST
                && (self.window.credit > 0.0 || (lane, count) == (Lane::Live, 0))
                && let Some(places) =
                    self.senders[lane as usize].take(self.now, lost_before, self.window.size)
            {
                let packet = self.packet(lane, Some(places));
                self.window.spend(packet.len() as u64);
                send(&packet);
                count += 1;
            }
        }
        self.window.round.is_limited |= self.senders.iter().any(Sender::has_unsent);

        let has_repeat = self.backlog(Lane::Live) > 0 && self.silence < MAX_FRAME_TIME;
        let wait =
            if self.owes_acknowledgement || has_repeat { REPEAT_INTERVAL } else { HEARTBEAT };
        if count == 0 && self.now >= self.sent_at + wait {
            send(&self.packet(Lane::Live, None));
        }
    }

    fn packet(&mut self, lane: Lane, places: Option<Places>) -> Vec<u8> {
        (self.sent_at, self.owes_acknowledgement) = (self.now, false);
        self.keys[0].seal(&Packet {
            stamp: millis(self.now),
            echo: self.echo.map(|(stamp, at)| (stamp, millis(self.now.saturating_sub(at)))),
            acknowledgements: self.receivers.each_ref().map(Receiver::acknowledgement),
            lane,
            run: self.senders[lane as usize].run(places),
        })
    }
}
