//! Figures about a session, for a game's display.

use std::time::Duration;

use super::SessionEvent;

/// How a session's connection is doing, from [`Session::stats`](super::Session::stats).
///
/// Bytes are those of the packets, to and from all machines, without the headers of UDP and IP.
///
/// ```
/// fn overlay(stats: tickwork::netplay::Stats) -> String {
///     let ping = stats.ping().unwrap_or_default().as_millis();
///     let (depth, up) = (stats.rollback_depth(), stats.bytes_sent_per_second());
///     format!("{ping} ms, rollback {depth}, {up} B/s up")
/// }
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stats {
    pub(super) ping: Option<Duration>,
    pub(super) predicted_ticks: u64,
    pub(super) input_delay: u64,
    /// The deepest rollback of the present second, and of the one before.
    depths: [u32; 2],
    total: Traffic,
    per_second: Traffic,
}

impl Stats {
    /// The round trip to the host. On the machine that is the host, it is the longest
    /// [round trip](super::Session::round_trip) to another player. `None` until it is known.
    pub fn ping(&self) -> Option<Duration> {
        self.ping
    }

    /// How many ticks the app is past the [confirmed](super::Session::confirmed_tick) one.
    pub fn predicted_ticks(&self) -> u64 {
        self.predicted_ticks
    }

    /// By how many ticks local input is held back now. On a slow line that is more than the
    /// [setting](super::SessionBuilder::input_delay).
    pub fn input_delay(&self) -> u64 {
        self.input_delay
    }

    /// The most ticks that one rollback has run again, in the last one to two seconds.
    pub fn rollback_depth(&self) -> u32 {
        self.depths[0].max(self.depths[1])
    }

    /// The bytes sent since the session began.
    pub fn bytes_sent(&self) -> u64 {
        self.total.sent
    }

    /// The bytes received since the session began.
    pub fn bytes_received(&self) -> u64 {
        self.total.received
    }

    /// The bytes sent in the last whole second.
    pub fn bytes_sent_per_second(&self) -> u64 {
        self.per_second.sent
    }

    /// The bytes received in the last whole second.
    pub fn bytes_received_per_second(&self) -> u64 {
        self.per_second.received
    }

    /// The packets that were dropped because they were damaged, stale or from another match.
    pub fn packets_rejected(&self) -> u64 {
        self.total.rejected
    }
}

/// Running totals, which the code that sends and receives keeps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Traffic {
    pub(super) sent: u64,
    pub(super) received: u64,
    pub(super) rejected: u64,
}

/// Turns totals into figures for each second of the frames' time.
#[derive(Debug, Default)]
pub(super) struct Meter {
    pub(super) stats: Stats,
    /// How much of the present second has passed, and the totals when it began.
    elapsed: Duration,
    at_start: Traffic,
}

impl Meter {
    pub(super) fn record(&mut self, delta: Duration, total: Traffic, events: &[SessionEvent]) {
        let stats = &mut self.stats;
        for event in events {
            if let SessionEvent::RolledBack { ticks } = *event {
                stats.depths[0] = ticks.max(stats.depths[0]);
            }
        }
        (self.elapsed, stats.total) = (self.elapsed.saturating_add(delta), total);
        if self.elapsed >= Duration::from_secs(1) {
            let micros = self.elapsed.as_micros().try_into().unwrap_or(u64::MAX);
            let rate = |now: u64, then: u64| (now - then).saturating_mul(1_000_000) / micros;
            stats.per_second.sent = rate(total.sent, self.at_start.sent);
            stats.per_second.received = rate(total.received, self.at_start.received);
            stats.depths = [0, stats.depths[0]];
            (self.elapsed, self.at_start) = (Duration::ZERO, total);
        }
    }
}
