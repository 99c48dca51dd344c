//! How fast a link may send.
//!
//! A save must not fill a router's queue, since the players' input would wait behind it. Waiting for
//! loss would be too late, and a wireless line loses packets without being full. So, as in LEDBAT and
//! FAST TCP, the window follows the round trip: it grows until that is longer than on an empty line.

use std::time::Duration;

use super::packet::{MAX_AHEAD, MAX_SEGMENT};
use super::{fractional, whole};

const MIN_WINDOW: u64 = 5 * MAX_SEGMENT as u64;
const FIRST_WINDOW: u64 = 20 * MAX_SEGMENT as u64;
const MAX_WINDOW: u64 = (MAX_AHEAD * MAX_SEGMENT) as u64;
/// The time that packets may spend in queues.
const TARGET_DELAY: Duration = Duration::from_millis(30);
/// The least time between two changes of the window.
const MIN_ROUND: Duration = Duration::from_millis(50);
/// What the round trip is taken to be until it has been measured.
const FIRST_ROUND: Duration = Duration::from_millis(200);
/// The shortest round trip is forgotten after one or two of these, since the route may have changed.
const BASE_PERIOD: Duration = Duration::from_secs(30);

/// An estimate of the time to the other end and back.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct RoundTrip {
    /// `None` until it has been measured.
    pub(crate) mean: Option<Duration>,
    /// How far a sample typically is from `mean`. It is worked out from the differences between one sample
    /// and the next, so a lasting change of the round trip hardly counts.
    pub(crate) deviation: Duration,
    last: Duration,
}

impl RoundTrip {
    /// One that never varies.
    pub(crate) fn steady(time: Duration) -> Self {
        Self { mean: Some(time), ..Self::default() }
    }

    pub(super) fn add(&mut self, sample: Duration) {
        let mean = self.mean.unwrap_or(sample);
        // A packet that was stuck for seconds says nothing of the next ones.
        let sample = sample.min(2 * mean + MIN_ROUND);
        let last = self.mean.map_or(sample, |_| self.last);
        self.deviation = (15 * self.deviation + sample.abs_diff(last) * 3 / 4) / 16;
        self.last = sample;
        self.mean = Some((7 * mean + sample) / 8);
    }
}

/// How many bytes may be on their way, and how they are spread over a round trip.
#[derive(Default)]
pub(super) struct Window {
    pub(super) size: u64,
    /// The bytes that may be sent now.
    pub(super) credit: f64,
    /// Once the line has been found full, the window grows more slowly.
    has_been_full: bool,
    /// The shortest round trip of this period and of the one before, and when this period ends.
    base: [Option<Duration>; 2],
    period_end: Duration,
    pub(super) round: Round,
}

/// What has happened since the window last changed.
#[derive(Default)]
pub(super) struct Round {
    elapsed: Duration,
    shortest: Option<Duration>,
    /// The bytes acknowledged, and whether any had to wait.
    pub(super) delivered: u64,
    pub(super) is_limited: bool,
}

impl Window {
    pub(super) fn new() -> Self {
        Self { size: FIRST_WINDOW, credit: fractional(MIN_WINDOW), ..Self::default() }
    }

    pub(super) fn spend(&mut self, bytes: u64) {
        self.credit = (self.credit - fractional(bytes)).max(-fractional(self.size));
    }

    /// Takes a sample of the round trip.
    pub(super) fn observe(&mut self, sample: Duration, now: Duration) {
        if now >= self.period_end {
            (self.base, self.period_end) = ([None, self.base[0]], now + BASE_PERIOD);
        }
        lower(&mut self.base[0], sample);
        lower(&mut self.round.shortest, sample);
    }

    pub(super) fn advance(&mut self, delta: Duration, round_trip: &RoundTrip) {
        let length = round_trip.mean.unwrap_or(FIRST_ROUND).max(MIN_ROUND);
        let earned = 1.25 * fractional(self.size) * delta.div_duration_f64(length);
        self.credit = (self.credit + earned).min(earned.max(fractional(MAX_SEGMENT as u64)));
        self.round.elapsed += delta;
        if self.round.elapsed >= length {
            if self.round.is_limited {
                self.size = whole(self.next_size(round_trip)).clamp(MIN_WINDOW, MAX_WINDOW);
            }
            self.round = Round::default();
        }
    }

    fn next_size(&mut self, round_trip: &RoundTrip) -> f64 {
        let (size, base) = (fractional(self.size), self.base.into_iter().flatten().min());
        let Some((base, shortest)) = base.zip(self.round.shortest) else { return size / 2.0 };
        let allowed = base + TARGET_DELAY + round_trip.deviation.min(TARGET_DELAY);
        if shortest > allowed {
            self.has_been_full = true;
            return size * allowed.div_duration_f64(shortest);
        }
        let gain = if self.has_been_full { 1.2 } else { 2.0 };
        // A line with hardly any queue drops what it cannot carry, and then this is the limit.
        (size * gain).min(1.6 * fractional(self.round.delivered)).max(size * 0.9)
    }
}

/// Keeps the shortest of some times.
pub(super) fn lower(shortest: &mut Option<Duration>, sample: Duration) {
    *shortest = Some(shortest.map_or(sample, |least| least.min(sample)));
}
