//! How fast a link may send.
//!
//! A save must not fill a router's queue, since the players' input would wait behind it. Waiting for
//! loss would be too late, and a wireless line loses packets without being full. So, as in LEDBAT and
//! FAST TCP, the window follows the round trip: it grows until that is longer than on an empty line.

use std::time::Duration;

use super::packet::MAX_SEGMENT;
use super::stream::MAX_WINDOW;

const MIN_WINDOW: u64 = 5 * MAX_SEGMENT;
const FIRST_WINDOW: u64 = 20 * MAX_SEGMENT;
/// The time that packets may spend in queues.
const TARGET_DELAY: Duration = Duration::from_millis(30);
/// The least time between two changes of the window.
const MIN_ROUND: Duration = Duration::from_millis(50);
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
    /// The shortest sample of this period and of the one before, and when this period ends.
    shortest: [Option<Duration>; 2],
    period_end: Duration,
}

impl RoundTrip {
    /// One that never varies.
    pub(crate) fn steady(time: Duration) -> Self {
        Self { mean: Some(time), ..Self::default() }
    }

    pub(super) fn add(&mut self, sample: Duration, now: Duration) {
        if now >= self.period_end {
            (self.shortest, self.period_end) = ([None, self.shortest[0]], now + BASE_PERIOD);
        }
        self.shortest[0] = Some(self.shortest[0].map_or(sample, |least| least.min(sample)));

        let mean = self.mean.unwrap_or(sample);
        // A packet that was stuck for seconds says nothing of the next ones.
        let sample = sample.min(2 * mean + MIN_ROUND);
        let last = self.mean.map_or(sample, |_| self.last);
        self.deviation = (15 * self.deviation + sample.abs_diff(last) * 3 / 4) / 16;
        self.last = sample;
        self.mean = Some((7 * mean + sample) / 8);
    }

    fn expected(&self) -> Duration {
        self.mean.unwrap_or(Duration::from_millis(200))
    }
}

/// How many bytes may be on their way, and how they are spread over a round trip.
pub(super) struct Window {
    size: f64,
    /// The bytes that may be sent now.
    credit: f64,
    /// The window's growth in one round. It is less once the line has been found full.
    gain: f64,
    /// Of this round: its time so far, its shortest round trip, the bytes acknowledged, and whether
    /// any had to wait.
    elapsed: Duration,
    shortest: Option<Duration>,
    pub(super) delivered: u64,
    pub(super) is_limiting: bool,
}

#[expect(clippy::cast_precision_loss, reason = "a count of bytes is far below 2⁵³")]
const fn float(bytes: u64) -> f64 {
    bytes as f64
}

impl Default for Window {
    fn default() -> Self {
        Self {
            size: float(FIRST_WINDOW),
            credit: float(MIN_WINDOW),
            gain: 2.0,
            elapsed: Duration::ZERO,
            shortest: None,
            delivered: 0,
            is_limiting: false,
        }
    }
}

impl Window {
    #[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "it is clamped")]
    pub(super) fn size(&self) -> u64 {
        self.size as u64
    }

    pub(super) fn has_credit(&self) -> bool {
        self.credit > 0.0
    }

    pub(super) fn spend(&mut self, bytes: u64) {
        self.credit = (self.credit - float(bytes)).max(-self.size);
    }

    pub(super) fn observe(&mut self, sample: Duration) {
        self.shortest = Some(self.shortest.map_or(sample, |least| least.min(sample)));
    }

    pub(super) fn advance(&mut self, delta: Duration, round_trip: &RoundTrip) {
        let round = round_trip.expected().max(MIN_ROUND);
        let earned = 1.25 * self.size * delta.div_duration_f64(round);
        self.credit = (self.credit + earned).min(earned.max(float(MAX_SEGMENT)));
        self.elapsed += delta;
        if self.elapsed >= round {
            if self.is_limiting {
                self.size = self.next_size(round_trip).clamp(float(MIN_WINDOW), float(MAX_WINDOW));
            }
            (self.elapsed, self.shortest) = (Duration::ZERO, None);
            (self.delivered, self.is_limiting) = (0, false);
        }
    }

    fn next_size(&mut self, round_trip: &RoundTrip) -> f64 {
        let base = round_trip.shortest.into_iter().flatten().min();
        let Some((base, shortest)) = base.zip(self.shortest) else { return self.size / 2.0 };
        let allowed = base + TARGET_DELAY + round_trip.deviation.min(TARGET_DELAY);
        if shortest > allowed {
            self.gain = 1.2;
            return self.size * allowed.div_duration_f64(shortest);
        }
        // A line with hardly any queue drops what it cannot carry, and then this is the limit.
        (self.size * self.gain).min(1.6 * float(self.delivered)).max(self.size * 0.9)
    }
}
