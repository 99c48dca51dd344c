//! Keeps a machine's ticks in time with the host's, and chooses its input delay.
//!
//! Input must reach the host before its tick closes. A machine hears of a closed tick half a round trip
//! late, and its input needs the other half. So input must be for a tick that is a round trip, and a
//! margin, beyond the last closed one that the machine knows of. That distance is covered in two parts:
//!
//! ```text
//! closed ---- lead ----> the tick that runs ---- input delay ----> the tick that input is for
//! ```
//!
//! The lead is predicted, so it is limited by `max_prediction`. On a slow line the input delay makes up
//! the rest, and only that machine's player feels it.

use std::time::Duration;

use crate::netplay::link::{RoundTrip, fractional, whole};
use crate::netplay::protocol::Rate;
use crate::netplay::settings::Latency;

/// How much faster a machine runs for each tick that it is behind, and how much faster at most. The same
/// holds for running slower.
const CORRECTION_PER_TICK: f64 = 0.04;
const MAX_CORRECTION: f64 = 0.1;
/// Between these two numbers of ticks behind, a machine is on time. The band is wider than a tick, since
/// the host's clock is known only in whole ticks.
const ON_TIME: (f64, f64) = (-1.25, 0.25);
/// A machine that is further behind than this runs extra ticks at once, but at most so many in a frame.
const CATCH_UP_FROM: f64 = 3.0;
const MAX_CATCH_UP: u64 = 32;
/// The least and the most ticks of margin. It grows when input is late, and shrinks in a few seconds.
const MARGIN: (f64, f64) = (1.0, 4.0);
const MARGIN_DECAY_PER_SECOND: f64 = 0.1;
const MAX_INPUT_DELAY: u64 = 512;
/// The time over which a reading is smoothed, and the least time between two steps of a setting.
const SMOOTHING: Duration = Duration::from_millis(200);
const STEP_TIME: Duration = Duration::from_millis(500);

/// What a machine knows of its host's clock in one frame.
pub(super) struct Outlook {
    pub(super) rate: Rate,
    pub(super) round_trip: RoundTrip,
    pub(super) closed: u64,
    /// The tick up to which the other machines' input is known.
    pub(super) heard: u64,
    pub(super) is_playing: bool,
}

impl Outlook {
    /// The round trip and its deviation, in ticks.
    fn line(&self) -> [f64; 2] {
        let RoundTrip { mean, deviation, .. } = self.round_trip;
        [mean.unwrap_or_default(), deviation].map(|time| self.rate.ticks_in(time))
    }

    /// The first tick that input which is sent now can still reach.
    pub(super) fn first_reachable(&self) -> u64 {
        self.closed + whole(self.line()[0].round()).max(1)
    }
}

#[derive(Default)]
pub(crate) struct Pacer {
    latency: Latency,
    pub(crate) input_delay: u64,
    margin: f64,
    /// Smoothed: how many ticks the machine is behind, and how far `heard` is beyond `closed`.
    behind: f64,
    heard_ahead: f64,
    /// For how long the input delay has been longer than needed, and how soon the margin may grow.
    delay_in_excess: Duration,
    until_growth: Duration,
    /// In its first frame a machine goes straight to its place.
    has_run: bool,
}

impl Pacer {
    pub(super) fn new(latency: Latency) -> Self {
        let (input_delay, heard_ahead) =
            (latency.input_delay.into(), (2 * latency.max_prediction).into());
        Self { latency, input_delay, heard_ahead, margin: MARGIN.0, ..Self::default() }
    }

    /// The last tick that may run. A tick for which the others' input is known is not limited by
    /// `max_prediction`, since only input of our own that comes late can change it.
    pub(super) fn limit(&self, outlook: &Outlook) -> u64 {
        let prediction = u64::from(self.latency.max_prediction) * u64::from(outlook.is_playing);
        (outlook.heard + prediction).min(outlook.closed + 3 * prediction)
    }

    /// How much faster than the host the coming frame's ticks should run.
    pub(super) fn speed(&self) -> f64 {
        let off = self.behind - self.behind.clamp(ON_TIME.0, ON_TIME.1);
        // Aiming a little into the band lets the correction come to an end.
        let correction =
            if off == 0.0 { 0.0 } else { (off + 0.5 * off.signum()) * CORRECTION_PER_TICK };
        1.0 + correction.clamp(-MAX_CORRECTION, MAX_CORRECTION)
    }

    /// Input has missed its tick by this many. By many means an outage, which no margin would cover.
    pub(super) fn note_late(&mut self, ticks: u64) {
        if fractional(ticks) <= MARGIN.1 && self.until_growth.is_zero() {
            (self.margin, self.until_growth) = ((self.margin + 1.0).min(MARGIN.1), STEP_TIME);
        }
    }

    /// `position` is the tick that the frame's due ticks would reach, with alpha. Returns how many more
    /// should run.
    pub(super) fn update(&mut self, outlook: &Outlook, position: f64, delta: Duration) -> u64 {
        let weight = delta.div_duration_f64(SMOOTHING).min(1.0);
        self.heard_ahead +=
            (fractional(outlook.heard - outlook.closed) - self.heard_ahead) * weight;
        self.margin = (self.margin - MARGIN_DECAY_PER_SECOND * delta.as_secs_f64()).max(MARGIN.0);
        self.until_growth = self.until_growth.saturating_sub(delta);

        let behind = fractional(outlook.closed) + self.lead(outlook, delta) - position;
        if !std::mem::replace(&mut self.has_run, true) || behind > CATCH_UP_FROM {
            self.behind = -0.5;
            return whole(behind.ceil()).min(MAX_CATCH_UP);
        }
        self.behind += (behind - self.behind) * weight;
        0
    }

    /// How far beyond the closed tick the machine should be. It sets the input delay to match.
    fn lead(&mut self, outlook: &Outlook, delta: Duration) -> f64 {
        let [round_trip, deviation] = outlook.line();
        // This far behind, the next tick has been closed even if its packet is slow.
        let safe = -1.0 - 2.0 * deviation;
        if !outlook.is_playing {
            return safe - 1.0;
        }
        let needed = round_trip + 1.5 * deviation + self.margin;
        let prediction = f64::from(self.latency.max_prediction);
        let allowed = safe + prediction + self.heard_ahead.min(2.0 * prediction);
        let wanted = whole((needed - allowed - 0.25).ceil())
            .clamp(self.latency.input_delay.into(), MAX_INPUT_DELAY);
        self.delay_in_excess =
            if wanted < self.input_delay { self.delay_in_excess + delta } else { Duration::ZERO };
        if self.delay_in_excess >= STEP_TIME {
            self.input_delay -= (self.input_delay - wanted).min(2);
            self.delay_in_excess = Duration::ZERO;
        }
        self.input_delay = self.input_delay.max(wanted);
        (needed - fractional(self.input_delay)).max(safe)
    }
}
