//! Runs the app on the log: forwards, back to a tick that was predicted wrongly, and on to confirm it.

use super::Client;
use crate::app::App;
use crate::ecs::{Inboxes, SnapshotError};
use crate::netplay::protocol::{CHECK_PERIOD, Entry, ToHost};
use crate::netplay::{PlayerEvent, SessionEvent};

/// How many confirmed ticks of the log are kept, for a new host that lacks them and to explain a desync.
const LOG_KEPT: u64 = 1_024;
/// The most closed ticks that still run when a session ends.
const MAX_LAST_TICKS: u64 = 256;

impl Client {
    /// Starts again from the app's present state.
    pub(super) fn restart(&mut self, app: &mut App) -> Result<(), SnapshotError> {
        self.wrong = None;
        app.forget_future();
        self.timeline.restart(app, self.is_check(app.world().time().tick()))
    }

    fn is_check(&self, tick: u64) -> bool {
        tick.abs_diff(self.welcome.origin.tick).is_multiple_of(CHECK_PERIOD)
    }

    /// Notes that a tick's entries have changed.
    pub(super) fn invalidate(&mut self, tick: u64) {
        if tick <= self.timeline.newest() {
            self.wrong = Some(self.wrong.map_or(tick, |wrong| wrong.min(tick)));
        }
    }

    /// Runs the wrong ticks again, if there are any.
    pub(super) fn correct(&mut self, app: &mut App) -> Result<(), SnapshotError> {
        let (Some(wrong), newest) = (self.wrong.take(), self.timeline.newest()) else {
            return Ok(());
        };
        self.timeline.roll_back(app, wrong - 1)?;
        // The pause and the scale are not rolled back. If a replayed tick could set them again, it
        // would undo what the player has done since the tick first ran.
        let (is_paused, scale) = (app.world().time().is_paused(), app.world().time().time_scale());
        self.run_to(app, newest, |_| false)?;
        app.world_mut().time_mut().set_paused(is_paused);
        app.world_mut().time_mut().set_time_scale(scale).expect("it was the scale before");
        let ticks = (newest + 1 - wrong).try_into().expect("predictions are few");
        self.events.push(SessionEvent::RolledBack { ticks });
        Ok(())
    }

    /// Runs the ticks up to `last`, or until `stops` holds after one.
    pub(super) fn run_to(
        &mut self,
        app: &mut App,
        last: u64,
        stops: impl Fn(&App) -> bool,
    ) -> Result<(), SnapshotError> {
        for tick in self.timeline.newest() + 1..=last {
            let own = self.local.predicted(tick).filter(|_| tick > self.log.closed);
            self.feed.give(app.world_mut(), self.log.at(tick).iter().chain(own));
            app.step(1);
            // No rollback goes behind the closed tick, so most snapshots before it would be wasted.
            let is_last = tick == last || stops(app);
            if is_last || tick >= self.log.closed || self.is_check(tick) {
                self.timeline.save(app, self.is_check(tick))?;
            }
            if is_last {
                break;
            }
        }
        Ok(())
    }

    /// Confirms the closed ticks that have run on the right entries. Only now do readers outside the
    /// ticks get their events, so that they get each once.
    pub(super) fn confirm(&mut self, app: &mut App) {
        let last = self.log.closed.min(self.wrong.map_or(self.timeline.newest(), |it| it - 1));
        for tick in self.timeline.confirmed + 1..=last {
            self.feed.deliver(app.world_mut(), self.log.at(tick).iter(), Inboxes::Transient);
            for entry in self.log.at(tick) {
                let Entry::Change(change) = entry else { continue };
                self.events.extend(change.events().into_iter().map(|event| match event {
                    PlayerEvent::Joined(player) => SessionEvent::Joined { player, tick },
                    PlayerEvent::Left(player) => SessionEvent::Left { player, tick },
                }));
            }
        }
        let checks = self.timeline.confirm(last);
        self.outbox.extend(checks.into_iter().map(|(tick, sum)| ToHost::Check { tick, sum }));
        self.log.trim(last.saturating_sub(LOG_KEPT), usize::MAX);
    }

    /// Goes back to the confirmed tick for good.
    pub(super) fn discard_predictions(&mut self, app: &mut App) -> Result<(), SnapshotError> {
        self.wrong = None;
        if self.timeline.newest() != self.timeline.confirmed {
            self.timeline.roll_back(app, self.timeline.confirmed)?;
            app.forget_future();
        }
        Ok(())
    }

    /// At the end of a session: runs the ticks that the host had closed, and undoes the others. So the
    /// machines of a match that ends stop at the same tick.
    pub(crate) fn finish(&mut self, app: &mut App) -> Result<(), SnapshotError> {
        let is_near = self.log.closed <= self.timeline.confirmed + MAX_LAST_TICKS;
        if self.is_running() && is_near && !app.world().time().is_paused() {
            self.correct(app)?;
            self.run_to(app, self.log.closed, |_| false)?;
            self.confirm(app);
        }
        self.discard_predictions(app)
    }
}
