//! Keeps what the frame phases own in step with a simulation that is rolled back.
//!
//! # The problem
//!
//! A snapshot holds only the simulation. Display entities, transient components and the inboxes of
//! frame systems are in no snapshot, so a restore cannot put them back. Nor can it ignore them: a
//! spark that tick 12 spawned must not outlive a correction of tick 12. Yet most rollbacks replay the
//! same ticks to the same result, and then the player must see nothing: no spark may vanish, start
//! over or appear twice.
//!
//! So a restore only takes things *provisionally* away. If the replay makes them again, they are put
//! back. The frame phases are told of the rest just before they next run.
//!
//! # What a restore does to a display entity
//!
//! It never rewinds the entity's components. Mainly it decides whether the entity is in the world, and
//! that depends on what spawned it:
//!
//! | Spawned by | After a restore | Why |
//! |---|---|---|
//! | A frame system, or the game's loop | It stays, unless its parent is gone, or the state that it `EndsWith` (`game/state.rs`) | No tick made it, so none is undone with it. If it is lost, the frame system makes another once `added` shows the parent as new |
//! | A tick | It is in the world if that run of the tick is in the restored history, and it had not ended by then | Only that tick makes it. If the tick is undone it must go, and if the tick stands nothing else would make it again |
//! | The app's setup, before any tick or frame | Like one from a tick, but its spawn is in every history | The setup never runs again |
//!
//! A display entity *ends* when its parent in the simulation is despawned, or a target there with which
//! it is to be despawned, or when the state that it `EndsWith` is left (`lifetime.rs`). One that a frame
//! system has despawned is simply dead, and no restore or replay brings it back.
//!
//! An entity that has to leave the world, but may be needed again, is *parked* with its descendants:
//! no query sees it, but its id and its components are kept (`display.rs`). For a parked entity that
//! the simulation spawned, one of these happens next:
//!
//! - A replayed tick spawns an equal entity before the frame phases run. The parked one comes back,
//!   with its id and with all that frames have done to it, and the new one is discarded. The frame
//!   phases notice nothing.
//! - The frame phases run first. They are told that it was removed, and it stays parked. If a later
//!   replay spawns an equal entity, that new one stays, and the parked one is dropped.
//! - A restore goes to a point at which it exists. It comes back, and if the frame phases were told
//!   that it was removed, they see it as added.
//! - None of that happens within 256 new ticks and restores, and it is dropped.
//!
//! An entity that a frame made is parked only until the frame phases next run, and only if its parent
//! may be back by then: a parked display entity, or an entity that a replay may spawn again
//! (`undone.rs`). It comes back with that parent, or else is despawned.
//!
//! What else a display entity has fares like this:
//!
//! | It has | After a restore |
//! |---|---|
//! | A position | If a shift of the origin is undone, the entity is moved back with the simulation |
//! | A relation to an entity that is gone | `on_target_despawn` applies at once, without hooks, unless this restore has parked the source. A source that a tick or the setup spawned is parked in place of being despawned, and comes back with the target. A link that is only removed does not |
//! | A simulation entity's id in a plain field | It is left alone. Ids are rolled back, so it may now name nothing, or another entity |
//! | Transient components | They are parked and brought back with it |
//!
//! # The steps of a restore
//!
//! 1. [`World::enter_branch`] starts a new branch of history (`lineage.rs`), and despawns the entities
//!    whose ids may mean something else in the snapshot.
//! 2. `snapshot.rs` overwrites the simulation. What the frame phases had on the entities that this
//!    takes away is held back (`undone.rs`), and their display children are parked or despawned.
//! 3. [`World::follow_restore`] parks the display entities that do not exist in the restored history,
//!    and unparks those that do.
//! 4. It then emits `FrameEvent::Replaced`, on which the relations of the entities that are still in
//!    the world are repaired (`relation/upkeep.rs`).
//! 5. At the end of each replayed tick, [`World::end_tick_history`] matches what the tick has made with
//!    what its earlier runs made (`matching.rs`, `tick_log.rs`). Events are matched too, so none is
//!    delivered twice.
//! 6. Before the frame phases next run, [`World::announce_parked`] tells them of all that is still gone.
//!    What step 2 held back is also given up if another restore or a live tick comes first.
//!
//! A world that has never taken or restored a snapshot parks and logs nothing. In silent mode
//! (`mode.rs`) the steps are skipped, since the present is about to be restored.

pub(crate) mod display;
mod lifetime;
mod matching;
pub(crate) mod mode;
pub(crate) mod tick_log;
pub(crate) mod undone;

use std::any::TypeId;

use self::display::DisplayRecords;
use self::mode::TickMode;
use self::tick_log::TickLog;
use super::lineage::{Lineage, Relation};
use crate::ecs::entity::{Entity, Realm};
use crate::ecs::storage::Table;
use crate::ecs::world::{FrameEvent, World};

/// Moves one display entity by an offset.
pub(crate) type ShiftFn = fn(&mut World, Entity, [f64; 3]);

/// The sum of all shifts of the origin, by `shift_origin` and `shift_origin_with`.
#[derive(Default)]
pub(crate) struct Origin {
    pub(crate) offset: [f64; 3],
    /// How to move a display entity. The first shift sets it, since this layer does not know
    /// transforms.
    pub(crate) shift: Option<ShiftFn>,
    /// How often `shift_origin_with` has shifted each type. Such a shift is an arbitrary function,
    /// so it cannot be summed.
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

/// Where in history a restore or a load takes the world.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::ecs::world) enum Jump {
    /// To a point on the path that led to the present, as a rollback does.
    Back,
    Elsewhere,
}

/// The part of a world's history that its snapshots hold.
#[derive(Default)]
pub(crate) struct HistorySnapshot {
    lineage: Lineage,
    origin: Origin,
}

/// What a world knows of its own past, in order to follow a restore.
#[derive(Default)]
pub(crate) struct FrameHistory {
    pub(crate) lineage: Lineage,
    pub(crate) log: TickLog,
    /// The simulation's origin, which is rolled back.
    pub(crate) origin: Origin,
    /// The origin that the display entities are relative to.
    pub(crate) display_origin: Origin,
    mode: TickMode,
    /// The last tick that netcode will not roll back. `None` outside the frames that netcode runs.
    pub(crate) confirmed: Option<u64>,
}

impl FrameHistory {
    pub(crate) fn capture(&self, snapshot: &mut HistorySnapshot) {
        snapshot.lineage = self.lineage.capture();
        snapshot.origin.copy_from(&self.origin);
    }
}

impl World {
    /// Sets the tick's mode and opens its log. The clock must have begun the tick.
    ///
    /// A live tick means that the replay after a restore is over, so whatever that has not brought
    /// back is now reported as removed.
    #[inline]
    pub(crate) fn begin_tick_history(&mut self) {
        let (tick, is_replay) = (self.time().tick(), self.time().is_replay());
        if self.is_silent() {
            return;
        }
        self.history.mode = if is_replay { TickMode::Replayed } else { TickMode::Live };
        if self.history.lineage.has_snapshots() {
            self.history.log.begin_tick(tick, is_replay);
            if !is_replay {
                self.announce_undone();
                self.age_parked();
            }
            // List the spawns of this tick, for `match_spawns`. An app that has run no frame and has no
            // listener for removals is spared the work, and takes each respawned entity for a new one.
            if self.time().has_frames() || self.subscribers.follows_removals() {
                self.ids[Realm::Simulation].begin_listing();
            }
        }
    }

    /// Makes the coming ticks live if they are too old for the log.
    ///
    /// Without the log, a replayed tick cannot tell which of its events are new, and gives the
    /// frame phases none. No rollback goes back that far, so the game has restored a checkpoint and
    /// is playing on.
    #[inline]
    pub(crate) fn forget_unlogged_future(&mut self) {
        let tick = self.time().tick();
        if tick < self.time().highest_tick() && !self.history.log.covers(tick + 1) {
            self.time_mut().forget_future();
        }
    }

    /// Matches what the tick has spawned with what a restore took away, and closes the tick's log.
    #[inline]
    pub(crate) fn end_tick_history(&mut self) {
        let carries_on = self.match_spawns();
        if self.match_display_spawns() || carries_on {
            self.unpark_attachments();
        }
        self.history.log.end_tick();
        if self.tick_mode() == TickMode::Replayed {
            self.history.mode = TickMode::Live;
        }
    }

    /// The first step of a restore: moves the world to a new branch, which forks from the snapshot.
    ///
    /// If the present descends from the snapshot, an id that is alive in both means the same
    /// entity. Otherwise an id that was given out after their histories parted may mean two
    /// entities, and the snapshot's one must not inherit the transient components and display
    /// children of the present one. So each entity with such an id is despawned here, and the frame
    /// phases see the snapshot's as new.
    pub(in crate::ecs::world) fn enter_branch(&mut self, snapshot: &HistorySnapshot) -> Jump {
        if self.is_silent() {
            return Jump::Elsewhere;
        }
        let is_rewind = self.history.lineage.includes(snapshot.lineage.tip()) == Some(true);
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
            self.repair_frame_links();
        }
        if relation == Relation::Unrelated {
            self.drop_parked(DisplayRecords::is_from_setup);
        }
        self.ids[Realm::Simulation].record_takes(self.history.lineage.branch());
        if is_rewind { Jump::Back } else { Jump::Elsewhere }
    }

    /// The last step of a restore: makes the display entities agree with the restored history and
    /// origin.
    pub(in crate::ecs::world) fn follow_restore(&mut self, jump: Jump) {
        if !self.is_silent() {
            if jump == Jump::Elsewhere {
                self.doubt_all_links();
            }
            self.age_parked();
            self.park_undone(jump);
            self.move_display_origin();
            self.unpark_restored();
            self.subscribers.take_loop_as_in_step();
            self.emit(FrameEvent::Replaced);
        }
    }

    /// The last step of a load. A load begins a history of its own and no replay follows it, so all
    /// that was held back or parked is reported and dropped at once.
    ///
    /// A display entity that a tick spawned, and that has no parent in the simulation, stays unless
    /// that tick is later than the loaded one.
    pub(in crate::ecs::world) fn follow_load(&mut self) {
        self.release_undone(|_, _| true);
        self.undone.forget_spawns();
        self.history.lineage = Lineage::default();
        self.history.log = TickLog::default();
        self.subscribers.take_loop_as_in_step();
        self.doubt_all_links();
        self.park_undone(Jump::Elsewhere);
        self.announce_parked();
        self.drop_parked(|_, _| false);
        self.emit(FrameEvent::Replaced);
    }

    /// Moves every display entity by the shifts of the origin that the restore has undone or
    /// redone.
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

    /// Drops the transient components of the entities that a restore took away. In silent mode they
    /// are only set aside, since those entities come back with the present.
    pub(in crate::ecs::world) fn drop_dead_transients(&mut self, displaced: &[Entity]) {
        if self.is_silent() {
            self.storage.park_dead_transient(displaced, &mut self.display.components);
        }
        self.storage.drop_transient_of_dead(displaced);
    }
}
