//! Keeps what belongs to the frame phases in step with a simulation that is rolled back.
//!
//! Nothing of the frame phases is in a snapshot, so a restore has to work out what still holds:
//!
//! | State | After a restore |
//! |---|---|
//! | Transient components, and display children that frames made | Kept if the entity is the same, or a replay spawns it alike (`undone.rs`). Otherwise dropped, and the entity is reported as removed and added |
//! | Display entities that ticks made | Present if that tick is in the restored history (`display.rs`) |
//! | Positions of display entities | Moved to the restored origin |
//! | Events already delivered | Not delivered again by a replay (`tick_log.rs`) |
//!
//! A world that never takes or restores a snapshot records none of this.

pub(crate) mod display;
pub(crate) mod mode;
pub(crate) mod tick_log;
pub(crate) mod undone;

use std::any::TypeId;

use self::display::DisplayRecords;
use self::mode::TickMode;
use self::tick_log::TickLog;
use super::lineage::{BranchId, Lineage, Relation};
use crate::ecs::entity::{Entity, Realm};
use crate::ecs::storage::Table;
use crate::ecs::world::{FrameEvent, Repair, World};

/// Moves one display entity by an offset.
pub(crate) type ShiftFn = fn(&mut World, Entity, [f64; 3]);

/// The sum of all shifts of the origin.
#[derive(Default)]
pub(crate) struct Origin {
    pub(crate) offset: [f64; 3],
    /// Set by the first shift, since the world does not know transforms.
    pub(crate) shift: Option<ShiftFn>,
    /// How often each `Lerp` type has been shifted.
    counts: Vec<(TypeId, u64)>,
}

impl Origin {
    pub(crate) fn count_mut(&mut self, component: TypeId) -> &mut u64 {
        let known = self.counts.iter().position(|&(id, _)| id == component);
        let at = known.unwrap_or_else(|| {
            self.counts.push((component, 0));
            self.counts.len() - 1
        });
        &mut self.counts[at].1
    }

    fn copy_from(&mut self, source: &Self) {
        (self.offset, self.shift) = (source.offset, source.shift.or(self.shift));
        self.counts.clone_from(&source.counts);
    }
}

/// The part of a world's history that its snapshots hold.
#[derive(Default)]
pub(crate) struct HistorySnapshot {
    lineage: Lineage,
    origin: Origin,
}

#[derive(Default)]
pub(crate) struct FrameHistory {
    pub(crate) lineage: Lineage,
    pub(crate) log: TickLog,
    /// The simulation's origin, which is rolled back.
    pub(crate) origin: Origin,
    /// The origin that the display entities are relative to.
    pub(crate) display_origin: Origin,
    mode: TickMode,
    pub(crate) in_sync_test: bool,
    /// The last tick that netcode will not roll back. `None` outside the frames that netcode runs.
    pub(crate) confirmed: Option<u64>,
}

impl FrameHistory {
    /// It changes with every restore and load.
    pub(crate) fn branch(&self) -> BranchId {
        self.lineage.branch()
    }

    pub(crate) fn capture(&self, snapshot: &mut HistorySnapshot) {
        snapshot.lineage = self.lineage.capture();
        snapshot.origin.copy_from(&self.origin);
    }
}

impl World {
    /// Must be called once the clock has begun a tick.
    #[inline]
    pub(crate) fn begin_tick_history(&mut self) {
        let (tick, is_replay) = (self.time().tick(), self.time().is_replay());
        if self.is_silent() {
            return;
        }
        self.set_tick_mode(if is_replay { TickMode::Replayed } else { TickMode::Live });
        if self.history.lineage.has_snapshots() {
            self.history.log.begin_tick(tick, is_replay);
            if !is_replay {
                self.announce_undone();
                self.age_parked();
            }
            // Otherwise nothing could tell an entity that carries on from a new one.
            if self.time().has_frames() || self.subscribers.follows_removals() {
                self.ids[Realm::Simulation].begin_listing();
            }
        }
    }

    /// Makes the coming ticks new play if the log no longer knows their earlier runs. As replays
    /// they would give the frame phases nothing at all, and no rollback goes back that far.
    #[inline]
    pub(crate) fn forget_unlogged_future(&mut self) {
        let tick = self.time().tick();
        if tick < self.time().highest_tick() && !self.history.log.covers(tick + 1) {
            self.time_mut().forget_future();
        }
    }

    #[inline]
    pub(crate) fn end_tick_history(&mut self) {
        let carries_on = self.match_spawns();
        if self.match_display_spawns() || carries_on {
            self.unpark_attachments();
        }
        self.history.log.end_tick();
        if self.tick_mode() == TickMode::Replayed {
            self.set_tick_mode(TickMode::Live);
        }
    }

    /// The first step of a restore. It moves the world to a new branch, and despawns the entities
    /// whose ids may mean something else in the snapshot, so that the frame phases forget them.
    pub(in crate::ecs::world) fn enter_branch(&mut self, snapshot: &HistorySnapshot) {
        if self.is_silent() {
            return;
        }
        self.announce_undone();
        self.emit(FrameEvent::Restoring);
        let relation = self.history.lineage.relation_of(&snapshot.lineage);
        self.history.lineage = snapshot.lineage.fork();
        self.history.origin.copy_from(&snapshot.origin);
        if relation != Relation::Ancestor {
            self.undone.forget_spawns();
            let ids = &self.ids[Realm::Simulation];
            let is_doubtful = |&entity: &Entity| match relation {
                Relation::Forked(fork) => ids.last_taken_on(entity) > fork,
                _ => true,
            };
            let entities = self.storage.simulation_tables().flat_map(Table::entities);
            for entity in entities.copied().filter(is_doubtful).collect::<Vec<_>>() {
                self.park_children(entity, None);
                self.despawn_tree(entity);
            }
            self.repair_links(Repair::FrameSide);
        }
        if relation == Relation::Unrelated {
            self.drop_parked(DisplayRecords::is_from_setup);
        }
        self.ids[Realm::Simulation].record_takes(self.history.lineage.branch());
    }

    /// The last step of a restore.
    pub(in crate::ecs::world) fn follow_restore(&mut self) {
        if !self.is_silent() {
            self.age_parked();
            self.park_undone();
            self.move_display_origin();
            self.unpark_restored();
            self.subscribers.take_loop_as_in_step();
            self.emit(FrameEvent::Replaced);
        }
    }

    /// The last step of a load, which begins a history of its own.
    #[cfg(feature = "serde")]
    pub(in crate::ecs::world) fn follow_load(&mut self) {
        self.release_undone(|_, _| true);
        self.undone.forget_spawns();
        self.history.lineage = Lineage::default();
        self.history.log = TickLog::default();
        self.subscribers.take_loop_as_in_step();
        self.park_undone();
        self.announce_parked();
        self.drop_parked(|_, _| false);
        self.emit(FrameEvent::Replaced);
    }

    fn move_display_origin(&mut self) {
        let from = self.history.display_origin.offset;
        self.history.display_origin.offset = self.history.origin.offset;
        if from != self.history.origin.offset {
            let mut entities = std::mem::take(&mut self.display.scratch);
            entities.extend(self.storage.display_tables().flat_map(Table::entities));
            for entity in entities.drain(..) {
                self.shift_from(from, entity);
            }
            self.display.scratch = entities;
        }
    }

    /// Moves a display entity from another origin to the present one.
    pub(in crate::ecs::world) fn shift_from(&mut self, from: [f64; 3], entity: Entity) {
        let to = self.history.display_origin.offset;
        if let Some(shift) = self.history.origin.shift.filter(|_| from != to) {
            shift(self, entity, std::array::from_fn(|axis| to[axis] - from[axis]));
        }
    }

    /// Drops the transient components of the entities that a restore took away. The sync test
    /// only sets them aside, since it ends by bringing those entities back.
    pub(in crate::ecs::world) fn drop_dead_transients(&mut self, displaced: &[Entity]) {
        if self.is_silent() {
            self.storage.park_dead_transient(displaced, &mut self.display.components);
        }
        self.storage.drop_transient_of_dead(displaced);
    }
}
