//! A token bucket, which limits a rate and allows a burst.

use std::time::{Duration, Instant};

/// Holds an amount of tokens, and refills from empty to full in one period.
#[derive(Debug)]
pub(super) struct Bucket {
    period: Duration,
    /// How long one token takes to come back.
    seconds_per_token: f64,
    /// When it will be full, if no more are taken.
    full_at: Instant,
}

impl Bucket {
    pub(super) fn new(amount: f64, period: Duration, now: Instant) -> Self {
        Self { period, seconds_per_token: period.as_secs_f64() / amount, full_at: now }
    }

    pub(super) fn is_full(&self, now: Instant) -> bool {
        self.full_at <= now
    }

    pub(super) fn has(&self, tokens: u32, now: Instant) -> bool {
        self.full_after(tokens, now).is_some()
    }

    /// Takes the tokens if it has them all, and returns whether it had.
    pub(super) fn take(&mut self, tokens: u32, now: Instant) -> bool {
        self.full_after(tokens, now).map(|full_at| self.full_at = full_at).is_some()
    }

    fn full_after(&self, tokens: u32, now: Instant) -> Option<Instant> {
        let refill = Duration::from_secs_f64(self.seconds_per_token * f64::from(tokens));
        // The microsecond makes up for rounding, which could otherwise cost the last token.
        let latest = now + self.period + Duration::from_micros(1);
        Some(self.full_at.max(now) + refill).filter(|&full_at| full_at <= latest)
    }
}
