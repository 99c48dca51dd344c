//! The saves that make seeking fast, which are encoded and packed on another thread.
//!
//! A keyframe goes through three stages, each at a fixed tick, so that the same game always gives the
//! same file:
//!
//! 1. At the end of its own tick, the simulation is captured.
//! 2. An eighth of a period later it is handed to a thread. Until then a rollback drops it for free.
//! 3. Half a period after its tick it is added to the recording. The game waits only if it has run
//!    those ticks faster than the thread has worked.
//!
//! In a session only confirmed ticks count. A keyframe that is never added, because the game has
//! loaded, ended or crashed first, costs nothing but some time in a seek.

use std::collections::VecDeque;
use std::time::Duration;

use crate::ecs::World;
use crate::replay::recording::{Kind, PackedSave, ReplayError, Store};
use crate::save::{self, Capture, Catalog, SaveError, Task};

/// Loading a save and replaying this long takes less than replaying ten seconds.
const DEFAULT_PERIOD: Duration = Duration::from_secs(8);

type Packing = Task<Result<PackedSave, SaveError>>;

pub(super) struct Keyframes {
    /// In game time.
    pub(super) period: Duration,
    /// Oldest first.
    captured: VecDeque<(Ticks, Capture)>,
    /// The last that a rollback has dropped. Its tick will run again, and differ little.
    undone: Option<Capture>,
    /// The one that a thread has. Its ticks are `None` if it is no longer wanted.
    packing: Option<(Option<Ticks>, Packing)>,
}

/// When one keyframe reaches each stage.
#[derive(Clone, Copy)]
struct Ticks {
    captured: u64,
    packed: u64,
    added: u64,
}

impl Default for Keyframes {
    fn default() -> Self {
        Self { period: DEFAULT_PERIOD, captured: VecDeque::new(), undone: None, packing: None }
    }
}

impl Keyframes {
    /// Captures the tick that has just ended, if a keyframe is due.
    pub(super) fn capture(
        &mut self,
        world: &World,
        catalog: &Catalog,
        store: &Store,
    ) -> Result<(), SaveError> {
        let (tick, step) = (world.time().tick(), Duration::from(world.time().step()));
        let step = step.as_nanos().max(1);
        let period = ((self.period.as_nanos() + step / 2) / step).max(1);
        if let Ok(period) = u64::try_from(period)
            && tick.is_multiple_of(period)
        {
            // When a rollback runs the tick again, a type that has come since fails on the other thread.
            if self.undone.is_none() {
                save::check_present(world, catalog)?;
            }
            let ticks =
                Ticks { captured: tick, packed: tick + period / 8, added: tick + period / 2 };
            self.push(ticks, world, catalog, store);
        }
        Ok(())
    }

    /// Adds those that are waiting and one of the present tick, which is the last in `store`.
    pub(super) fn add_now(
        &mut self,
        world: &World,
        catalog: &Catalog,
        store: &mut Store,
    ) -> Result<(), ReplayError> {
        let now = store.last_tick();
        self.forget_after(now.saturating_sub(1));
        self.captured.iter_mut().for_each(|(ticks, _)| ticks.packed = now);
        let ticks = Ticks { captured: now, packed: now, added: now };
        self.push(ticks, world, catalog, store);
        self.advance(store)
    }

    fn push(&mut self, ticks: Ticks, world: &World, catalog: &Catalog, store: &Store) {
        let capture = Capture::keyframe(world, catalog, store.names(), self.undone.take());
        self.captured.push_back((ticks, capture));
    }

    /// Moves each keyframe on to the stage that the ticks in `store` call for.
    pub(super) fn advance(&mut self, store: &mut Store) -> Result<(), ReplayError> {
        let now = store.last_tick();
        loop {
            let next = self.captured.front().filter(|(ticks, _)| ticks.packed <= now);
            let has_next = next.is_some();
            let is_over =
                |ticks: &Option<Ticks>| has_next || ticks.is_some_and(|it| it.added <= now);
            match self.packing.take_if(|(ticks, _)| is_over(ticks)) {
                Some((Some(ticks), task)) => {
                    let tick = ticks.captured.to_le_bytes();
                    store.append_save(Kind::LateKeyframe, &tick, task.wait()?)?;
                }
                Some((None, task)) => task.block(),
                None => {}
            }
            let Some((ticks, capture)) = self.captured.pop_front_if(|_| has_next) else {
                return Ok(());
            };
            let base = store.base().cloned();
            let pack = move || Ok(PackedSave::new(capture.encode()?, base.as_ref()));
            self.packing = Some((Some(ticks), Task::spawn(pack)));
        }
    }

    /// Drops the keyframes of the ticks after this one.
    pub(super) fn forget_after(&mut self, tick: u64) {
        while let Some((_, capture)) = self.captured.pop_back_if(|it| it.0.captured > tick) {
            self.undone = Some(capture);
        }
        if let Some((ticks, _)) = &mut self.packing {
            ticks.take_if(|ticks| ticks.captured > tick);
        }
    }
}

impl Drop for Keyframes {
    /// No code of the game is to run once its app is gone.
    fn drop(&mut self) {
        self.packing.iter().for_each(|(_, task)| task.block());
    }
}
