//! At which points of history a display entity exists, if a tick or the app's setup has spawned it.

use std::collections::VecDeque;

use super::tick_log::TICKS_KEPT;
use crate::ecs::entity::Entity;
use crate::ecs::world::rollback::lineage::{Lineage, Point};

/// When something happened. The default stands for the setup of the app, before any tick or frame.
#[derive(Clone, Copy, Default)]
pub(crate) struct When {
    pub(super) point: Point,
    pub(super) tick: u64,
}

/// The part of history in which a display entity exists, if a tick or the setup spawned it.
#[derive(Clone, Copy)]
pub(super) struct Lifetime {
    /// The tick that spawned it.
    pub(super) tick: u64,
    /// Where in history it was spawned: by the first run of that tick, and then by the latest
    /// replays that spawned an equal entity, newest first. It exists on every path through one of
    /// these. The list is short so that it needs no allocation. A snapshot from the branch of a replay
    /// that has dropped off its end is restored without the entity.
    runs: [Point; 5],
    /// When it ended with its parent, its target or a state.
    ended: Option<When>,
}

/// Why a display entity is parked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Cause {
    /// Its spawn is not in the restored history.
    Undone,
    /// It ended with its parent, with the target of a relation, or with a state.
    Ended,
    /// A restore took away its parent or its target, or that is parked.
    Orphaned,
}

impl Lifetime {
    pub(super) fn new(When { point, tick }: When) -> Self {
        Self { tick, runs: [point; _], ended: None }
    }

    /// The lifetime after a replay, at `point`, has spawned an equal entity.
    pub(super) fn spawned_again(mut self, point: Point) -> Self {
        self.runs[1..].rotate_right(1);
        self.runs[1] = point;
        Self { ended: None, ..self }
    }

    pub(super) fn ended_at(self, when: When) -> Self {
        Self { ended: Some(when), ..self }
    }

    pub(super) fn is_from_setup(&self) -> bool {
        self.runs[0] == Point::default()
    }

    /// `Ok` if the entity exists at the tip of `lineage`, which is at tick `now`. Otherwise why
    /// not.
    ///
    /// A lineage remembers only its latest forks, and cannot say whether an older spawn or end is in
    /// its history. Then the answer that changes nothing is taken, as far as `now` allows. Say tick
    /// 10 spawned the entity, 40 restores ago, and `now` is 500. If the entity is in the world, it
    /// stays. If it is `parked` because that spawn was undone, it stays parked. Likewise an old end
    /// counts only for an entity that is parked because it ended.
    pub(super) fn exists(
        &self,
        lineage: &Lineage,
        now: u64,
        parked: Option<Cause>,
    ) -> Result<(), Cause> {
        let has_happened = |when: When, may_guess: bool| {
            lineage.includes(when.point).unwrap_or(may_guess && when.tick <= now)
        };
        let mut spawns = self.runs.iter().map(|&point| When { point, tick: self.tick });
        if !spawns.any(|when| has_happened(when, parked != Some(Cause::Undone))) {
            return Err(Cause::Undone);
        }
        match self.ended {
            Some(when) if has_happened(when, parked == Some(Cause::Ended)) => Err(Cause::Ended),
            _ => Ok(()),
        }
    }
}

/// The display entities that the latest ticks have spawned, so that a rollback visits no older ones.
/// It may also list some that are older, dead or parked.
#[derive(Default)]
pub(super) struct RecentSpawns {
    /// Sorted by a tick that is not before the entity's spawn.
    entities: VecDeque<(u64, Entity)>,
    /// It lacks no entity that this tick or a later one has spawned, since the first snapshot.
    first_tick: u64,
}

impl RecentSpawns {
    /// Must be called when an entity that `tick` spawned comes into the world, or back into it.
    pub(super) fn add(&mut self, entity: Entity, tick: u64) {
        if tick < self.first_tick {
            return;
        }
        let tick = self.entities.back().map_or(tick, |&(latest, _)| latest.max(tick));
        self.entities.push_back((tick, entity));
        while let Some((old, _)) = self.entities.pop_front_if(|it| it.0 + TICKS_KEPT < tick) {
            self.first_tick = old + 1;
        }
    }

    /// Moves to `taken` the entities that `tick` or a later one may have spawned. Returns `false`,
    /// and does nothing, if it does not know them all.
    pub(super) fn take_since(&mut self, tick: u64, taken: &mut Vec<Entity>) -> bool {
        let knows_all = self.first_tick <= tick;
        if knows_all {
            let first = self.entities.partition_point(|it| it.0 < tick);
            taken.extend(self.entities.drain(first..).map(|(_, entity)| entity));
        }
        knows_all
    }

    /// Forgets all. The caller must add again each entity that `tick` or a later one has spawned.
    pub(super) fn begin_at(&mut self, tick: u64) {
        self.entities.clear();
        self.first_tick = tick;
    }
}
