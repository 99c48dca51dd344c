//! Plays ticks, and turns a difference from the recording into an error.

use std::ops::RangeInclusive;

use super::environment::Comparison;
use super::player::{Player, ticks_in};
use super::trace::Trace;
use super::tracer::Tracer;
use crate::app::App;
use crate::replay::recording::{Recording, ReplayError};

/// A player on its recording, for the length of one call.
pub(super) struct Playback<'a> {
    pub(super) player: &'a mut Player,
    pub(super) recording: &'a Recording,
    pub(super) allows_divergence: bool,
}

impl<'a> Playback<'a> {
    pub(super) fn seek(&mut self, app: &mut App, tick: u64) -> Result<(), ReplayError> {
        self.player.seek_and_compare(app, self.recording, tick)?;
        self.check(app)
    }

    pub(super) fn play(&mut self, app: &mut App, tick: u64) -> Result<(), ReplayError> {
        self.player.play(app, self.recording, tick)?;
        self.check(app)
    }

    fn check(&self, app: &App) -> Result<(), ReplayError> {
        let Some(tick) = self.player.diverged_at.filter(|_| !self.allows_divergence) else {
            return Ok(());
        };
        let changed = Comparison::new(app.world(), self.recording)?.suspects();
        Err(ReplayError::Diverged { tick, unknown: app.catalog().ignored.clone(), changed })
    }

    /// Goes to the tick before the first of `ticks` that the game has run, and returns all of those.
    pub(super) fn seek_before(
        &mut self,
        app: &mut App,
        ticks: &RangeInclusive<u64>,
    ) -> Result<impl Iterator<Item = u64> + use<'a>, ReplayError> {
        let mut ticks = ticks_in(self.recording, ticks)?.peekable();
        ticks.peek().map_or(Ok(()), |first| self.seek(app, first - 1))?;
        Ok(ticks)
    }

    /// A trace is the tool for a replay that differs, so it says so itself, and is no error.
    pub(super) fn trace(
        mut self,
        app: &mut App,
        ticks: &RangeInclusive<u64>,
    ) -> Result<Trace, ReplayError> {
        let mut ticks = ticks_in(self.recording, ticks)?.peekable();
        let mut diverged_at = None;
        if let Some(first) = ticks.peek() {
            self.player.seek_and_compare(app, self.recording, first - 1)?;
            diverged_at = self.player.diverged_at;
        }
        self.allows_divergence = true;
        let mut tracer = Tracer::new(app.world());
        for tick in ticks {
            tracer.tick(app, |app| self.play(app, tick))?;
            diverged_at = diverged_at.or(self.player.diverged_at);
        }
        Ok(Trace { diverged_at, ..tracer.finish() })
    }
}
