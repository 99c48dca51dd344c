//! Runs the app on the log: forwards, back to a tick that was predicted wrongly, and on to confirm it.

use super::feed::Feed;
use super::local::LocalPlayers;
use super::timeline::Timeline;
use crate::app::App;
use crate::ecs::{Inboxes, SnapshotError};
use crate::netplay::protocol::{CHECK_PERIOD, Entry, Log, Roster, ToHost};
use crate::netplay::{PlayerEvent, PresentPlayers, SessionEvent};

pub(crate) struct Simulation {
    pub(crate) timeline: Timeline,
    pub(crate) feed: Feed,
    pub(crate) log: Log,
    /// Who plays in the confirmed tick.
    pub(crate) roster: Roster,
    /// Checks count from this tick.
    pub(super) first_tick: u64,
    /// The first tick whose entries have changed since it ran.
    wrong: Option<u64>,
}

impl Simulation {
    /// Starts from the app's present state.
    pub(crate) fn new(app: &App, feed: Feed) -> Result<Self, SnapshotError> {
        let (first_tick, mut timeline) = (app.world().time().tick(), Timeline::default());
        timeline.restart(app, true)?;
        let (log, roster) = (Log::after(first_tick, Roster::default()), Roster::default());
        Ok(Self { timeline, feed, log, roster, first_tick, wrong: None })
    }

    /// Starts again from the app's present state, in which `roster` plays. The log must go on from there.
    pub(super) fn restart(&mut self, app: &mut App, roster: Roster) -> Result<(), SnapshotError> {
        (self.roster, self.wrong) = (roster, None);
        app.forget_future();
        self.timeline.restart(app, self.is_check(app.world().time().tick()))
    }

    /// Starts the match, with these players.
    pub(super) fn start(&mut self, app: &mut App, roster: Roster) -> Result<(), SnapshotError> {
        PresentPlayers::update(app.world_mut(), roster.players());
        self.log = Log::after(self.timeline.confirmed(), roster.clone());
        self.restart(app, roster)
    }

    fn is_check(&self, tick: u64) -> bool {
        tick.abs_diff(self.first_tick).is_multiple_of(CHECK_PERIOD)
    }

    /// Notes that a tick's entries have changed.
    pub(super) fn invalidate(&mut self, tick: u64) {
        if tick <= self.timeline.newest() {
            self.wrong = Some(self.wrong.map_or(tick, |wrong| wrong.min(tick)));
        }
    }

    /// Runs the wrong ticks again, if there are any.
    pub(super) fn correct(
        &mut self,
        app: &mut App,
        local: &LocalPlayers,
    ) -> Result<Option<SessionEvent>, SnapshotError> {
        let (Some(wrong), newest) = (self.wrong.take(), self.timeline.newest()) else {
            return Ok(None);
        };
        self.timeline.roll_back(app, wrong - 1)?;
        // The pause and the scale are not rolled back. If a replayed tick could set them again, it
        // would undo what the player has done since the tick first ran.
        let (is_paused, scale) = (app.world().time().is_paused(), app.world().time().time_scale());
        self.run_to(app, newest, local, |_| false)?;
        app.world_mut().time_mut().set_paused(is_paused);
        app.world_mut().time_mut().set_time_scale(scale).expect("it was the scale before");
        let ticks = (newest + 1 - wrong).try_into().expect("predictions are few");
        Ok(Some(SessionEvent::RolledBack { ticks }))
    }

    /// Runs the ticks up to `last`, or until `stops` holds after one.
    pub(super) fn run_to(
        &mut self,
        app: &mut App,
        last: u64,
        local: &LocalPlayers,
        stops: impl Fn(&App) -> bool,
    ) -> Result<(), SnapshotError> {
        for tick in self.timeline.newest() + 1..=last {
            let own = local.predicted(tick).filter(|_| tick > self.log.closed());
            self.feed.give(app.world_mut(), self.log.at(tick).iter().chain(own));
            app.step(1);
            // No rollback goes behind the closed tick, so most snapshots before it would be wasted.
            let is_last = tick == last || stops(app);
            if is_last || tick >= self.log.closed() || self.is_check(tick) {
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
    pub(super) fn confirm(
        &mut self,
        app: &mut App,
        events: &mut Vec<SessionEvent>,
        outbox: &mut Vec<ToHost>,
    ) {
        let last = self.log.closed().min(self.wrong.map_or(self.timeline.newest(), |it| it - 1));
        for tick in self.timeline.confirmed() + 1..=last {
            self.feed.deliver(app.world_mut(), self.log.at(tick).iter(), Inboxes::Transient);
            for entry in self.log.at(tick) {
                let Entry::Seats(seats) = entry else { continue };
                self.roster = seats.0.clone();
                events.extend(seats.1.iter().map(|change| match *change {
                    PlayerEvent::Joined(player) => SessionEvent::Joined { player, tick },
                    PlayerEvent::Left(player) => SessionEvent::Left { player, tick },
                }));
            }
        }
        let checks = self.timeline.confirm(last);
        outbox.extend(checks.into_iter().map(|(tick, sum)| ToHost::Check { tick, sum }));
    }

    /// Goes back to the confirmed tick for good.
    pub(super) fn discard_predictions(&mut self, app: &mut App) -> Result<(), SnapshotError> {
        self.wrong = None;
        if self.timeline.newest() != self.timeline.confirmed() {
            self.timeline.roll_back(app, self.timeline.confirmed())?;
            app.forget_future();
        }
        Ok(())
    }
}
