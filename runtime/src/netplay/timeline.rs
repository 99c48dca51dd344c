//! The app's side of a rollback: snapshots of its recent ticks. Nothing here knows of the network.
//!
//! ```text
//! start ............. confirmed ........ newest
//!        all input known    |    some input predicted
//! ```
//!
//! A snapshot is taken after every tick. When remote input arrives that differs from its
//! prediction, the session loads the snapshot from before that input and steps forward to `newest`
//! again, which overwrites the wrong snapshots. No rollback goes behind `confirmed`, and the session
//! waits rather than let `newest` get more than `max_prediction` ahead of it. So a ring of
//! `max_prediction + 1` snapshots is enough.
//!
//! Peers compare the checksums of every tenth tick. When the snapshot of such a tick leaves the
//! ring it is kept a while longer, so that a desync that is reported late can still be explained.

use std::collections::{BTreeMap, VecDeque};
use std::marker::PhantomData;
use std::mem;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::SessionEvent;
use super::wire::CHECK_PERIOD;
use crate::app::{App, Tool};
use crate::ecs::{Checksums, Entity, Snapshot, SnapshotError, World};
use crate::game::input::{Action, Input, PlayerInput};
use crate::time::EcsTime;

const PERIOD: u64 = CHECK_PERIOD as u64;
/// How many snapshots of compared ticks are kept after they leave the ring.
const CHECKS_KEPT: usize = 8;

/// A snapshot that the app may hold too, for its shutdown.
#[derive(Clone, Default)]
struct Shared(Arc<Mutex<Snapshot>>);

impl Shared {
    /// A snapshot whose `Clone` has panicked is empty, and so still sound.
    fn get(&self) -> MutexGuard<'_, Snapshot> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn tick(&self) -> Option<u64> {
        self.get().tick()
    }
}

/// From the end of a session's frame to the app's next frame: the snapshots of the confirmed tick and
/// of the newest one.
#[derive(Default)]
struct Predictions(Option<[Shared; 2]>);

impl Tool for Predictions {
    fn before_frame(&mut self, _: &mut App) {
        self.0 = None;
    }

    fn before_shutdown(&mut self, app: &mut App) {
        let Some([confirmed, newest]) = self.0.take() else { return };
        let (present, mut is_unchanged) = (app.checksum(), false);
        _ = app.rerun(&newest.get(), |app| is_unchanged = app.checksum() == present);
        if is_unchanged {
            _ = app.restore(&confirmed.get());
        }
    }
}

pub(super) struct Timeline<A> {
    /// Checksums are compared after the ticks that leave this remainder.
    check_phase: u64,
    players: usize,
    /// The ring: the snapshot after tick `t` is at index `t % len`.
    recent: Vec<Shared>,
    /// Older snapshots of the ticks whose checksums peers compare, oldest first.
    checked: VecDeque<Shared>,
    /// The checksums of those ticks, in the ring too.
    sums: BTreeMap<u64, u64>,
    /// While a desync is being explained: the last tick whose snapshot must not be reused, and those
    /// that would have been.
    pinned: Option<(u64, Vec<Shared>)>,
    newest: u64,
    confirmed: u64,
    actions: PhantomData<A>,
}

impl<A: Action> Timeline<A> {
    /// Starts at the app's present tick. A rollback can go back `depth` ticks.
    pub(super) fn new(app: &mut App, players: usize, depth: u32) -> Result<Self, SnapshotError> {
        // Creates `Input<A>` now if no system names it, so that all checksums include it.
        input::<A>(app);
        let first_tick = time(app).tick();
        let mut timeline = Self {
            check_phase: first_tick % PERIOD,
            players,
            recent: (0..=depth).map(|_| Shared::default()).collect(),
            checked: VecDeque::new(),
            sums: BTreeMap::new(),
            pinned: None,
            newest: first_tick,
            confirmed: first_tick,
            actions: PhantomData,
        };
        timeline.save(app)?;
        Ok(timeline)
    }

    pub(super) fn confirmed(&self) -> u64 {
        self.confirmed
    }

    /// Records that the ticks up to this one ran on no predicted input.
    pub(super) fn confirm(&mut self, tick: u64) {
        self.confirmed = tick.min(self.newest);
    }

    fn is_checked(&self, tick: u64) -> bool {
        self.ticks_since_check(tick) == 0
    }

    /// How many ticks before `tick` the machines last compared checksums.
    pub(super) fn ticks_since_check(&self, tick: u64) -> u8 {
        ((tick + PERIOD - self.check_phase) % PERIOD).try_into().expect("the period is short")
    }

    /// Joins a match that last compared checksums this many ticks before the present one.
    pub(super) fn align_checks(&mut self, ticks_since_check: u8) {
        self.check_phase = (self.newest + PERIOD - u64::from(ticks_since_check) % PERIOD) % PERIOD;
    }

    /// The first of `entities` that no confirmed tick has spawned.
    pub(super) fn first_unconfirmed(&self, entities: &[Entity]) -> Option<Entity> {
        entities.first()?;
        self.recent[self.index(self.confirmed)].get().first_unissued(entities)
    }

    #[expect(clippy::cast_possible_truncation, reason = "the remainder is less than a length")]
    fn index(&self, tick: u64) -> usize {
        (tick % self.recent.len() as u64) as usize
    }

    /// Takes a snapshot of the present tick. Returns its checksum if peers compare this tick.
    pub(super) fn save(&mut self, app: &mut App) -> Result<Option<u64>, SnapshotError> {
        let tick = time(app).tick();
        let index = self.index(tick);
        if self.recent[index].tick().is_some_and(|old| old != tick && self.is_checked(old)) {
            let is_full = self.checked.len() == CHECKS_KEPT;
            let mut spare = self.checked.pop_front_if(|_| is_full).unwrap_or_default();
            if let Some(old) = spare.tick() {
                self.sums.retain(|&tick, _| tick > old);
                if let Some((_, kept)) = self.pinned.as_mut().filter(|(last, _)| old <= *last) {
                    kept.push(mem::take(&mut spare));
                }
            }
            self.checked.push_back(mem::replace(&mut self.recent[index], spare));
        }
        app.snapshot_into(&mut self.recent[index].get())?;
        self.newest = tick;
        let checksum = self.is_checked(tick).then(|| app.checksum()).transpose()?;
        app.world().refuse_hash_tables()?;
        self.sums.extend(checksum.map(|sum| (tick, sum)));
        Ok(checksum)
    }

    /// Holds on to the snapshots of the confirmed checks, and returns their ticks and checksums.
    pub(super) fn pin_checks(&mut self) -> Vec<(u64, u64)> {
        self.pinned = Some((self.confirmed, Vec::new()));
        let checks = self.sums.range(..=self.confirmed).filter(|(tick, _)| self.is_checked(**tick));
        checks.map(|(&tick, &sum)| (tick, sum)).collect()
    }

    pub(super) fn unpin_checks(&mut self) {
        self.pinned = None;
    }

    /// The state after a confirmed tick, if it is still kept.
    pub(super) fn snapshot(&self, tick: u64) -> Option<MutexGuard<'_, Snapshot>> {
        let pinned = self.pinned.iter().flat_map(|(_, kept)| kept);
        let mut kept = self.recent.iter().chain(&self.checked).chain(pinned);
        kept.find(|kept| kept.tick() == Some(tick) && tick <= self.confirmed).map(Shared::get)
    }

    /// Goes back to a recent tick, from which the caller will run the ticks again.
    pub(super) fn roll_back(
        &self,
        app: &mut App,
        tick: u64,
    ) -> Result<SessionEvent, SnapshotError> {
        let ticks = (time(app).tick() - tick).try_into().expect("it is within the ring");
        self.load(app, tick).map(|()| SessionEvent::RolledBack { ticks })
    }

    /// Goes back to the confirmed tick for good, at the end of a session.
    pub(super) fn discard_predictions(&self, app: &mut App) -> Result<(), SnapshotError> {
        if time(app).tick() != self.confirmed {
            self.load(app, self.confirmed)?;
            app.forget_future();
        }
        Ok(())
    }

    /// Has the app go back to the confirmed tick if it shuts down before its next frame, so that a
    /// save on exit holds no prediction. An app that the game has changed by then stays as it is.
    pub(super) fn discard_predictions_at_shutdown(&self, app: &mut App) {
        if self.confirmed == self.newest {
            return;
        }
        let ends = [self.confirmed, self.newest].map(|tick| self.recent[self.index(tick)].clone());
        app.tools.get_or_default::<Predictions>().0 = Some(ends);
    }

    /// Goes back to a recent tick. Input that has not been sent yet stays as it is.
    pub(super) fn load(&self, app: &mut App, tick: u64) -> Result<(), SnapshotError> {
        let players = || (0..=u8::MAX).take(self.players);
        let unsent: Vec<_> =
            players().map(|player| *input::<A>(app).player_mut(player).pending_mut()).collect();
        app.restore(&self.recent[self.index(tick)].get())?;
        for (player, unsent) in players().zip(unsent) {
            *input(app).player_mut(player).pending_mut() = unsent;
        }
        Ok(())
    }

    /// Gives the next tick each player's input.
    pub(super) fn feed(app: &mut App, inputs: impl Iterator<Item = PlayerInput<A>>) {
        for (player, given) in (0..=u8::MAX).zip(inputs) {
            input(app).player_mut(player).set_next_tick(given);
        }
    }

    /// Runs one tick on each player's input.
    pub(super) fn step(app: &mut App, inputs: impl Iterator<Item = PlayerInput<A>>, replay: bool) {
        Self::feed(app, inputs);
        let (paused, scale) = (time(app).is_paused(), time(app).time_scale());
        app.step(1);
        // The pause and the scale are not rolled back. If a replayed tick could set them again, it
        // would undo what the player has done since the tick first ran.
        if replay {
            time(app).set_paused(paused);
            time(app).set_time_scale(scale).expect("it was the scale before");
        }
    }

    pub(super) fn checksums(&self, tick: u64) -> Option<Checksums> {
        let snapshot = self.snapshot(tick)?;
        // A restore of the app itself would cost it display entities and transient components.
        let mut world = World::default();
        world.restore(&snapshot).and_then(|()| world.checksums()).ok()
    }
}

pub(super) fn time(app: &mut App) -> &mut EcsTime {
    app.world_mut().singleton_mut()
}

pub(super) fn input<A: Action>(app: &mut App) -> &mut Input<A> {
    app.world_mut().singleton_mut()
}
