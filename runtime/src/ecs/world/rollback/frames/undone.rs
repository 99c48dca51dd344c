//! Hides a rollback from the frame phases, for the simulation's entities that the replay spawns again.
//!
//! A restore takes away each entity that was spawned after the snapshot. Such an entity is *undone*.
//! The replay usually spawns it again with the same id, and a renderer should then keep its mesh. But
//! with other input the same id may go to another entity, which must not get that mesh.
//!
//! So the world keeps a hash of each entity as its tick spawned it. Two spawns are *alike* if their
//! tick, id, parent and checksummed components are equal at the end of that tick. A restore holds back
//! all that the frame phases would notice of an undone entity:
//!
//! | Held back | If the replay spawns it alike | Otherwise, before the frame phases next run |
//! |---|---|---|
//! | The *reports* of its removal, to `Removed`, `added` and `changed` | Dropped | Made |
//! | Its transient components | Given back | Dropped |
//! | The display children that frames gave it | Given back | Despawned |
//!
//! Nothing is held back for the target of a transient relation, or of any display entity's relation:
//! the frame phases always see that entity as removed, and as new if the replay spawns it.
//!
//! An entity that stays alive may lose a component that it gained after the snapshot. The report of
//! that is held back too. It is dropped if the replay gets back to the tick that the restore left, and
//! the entity then has the component with an equal value.

use std::hash::Hash;
use std::mem;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ecs::access::InterpolationRole;
use crate::ecs::data::Checksummer;
use crate::ecs::entity::{Entity, EntityMap, Realm};
use crate::ecs::storage::{ComponentId, ParkedComponents, RollbackPolicy};
use crate::ecs::world::World;
use crate::ecs::world::rollback::lineage::BranchId;
use crate::ecs::world::subscribers::{Displaced, Followed};

/// How a tick spawned an entity.
#[derive(Clone, Copy)]
struct Spawn {
    hash: u64,
    /// The branch on which the id was given out. If the id is later given out between ticks, on
    /// another branch, this shows that the hash is of another entity.
    branch: BranchId,
}

/// What a restore holds back, and the hashes by which a replay gets it back.
#[derive(Default)]
pub(crate) struct Undone {
    spawns: EntityMap<Spawn>,
    /// The undone entities that no replay has spawned alike yet, each with the hash of its spawn.
    waiting: FxHashMap<Entity, u64>,
    /// The reports that are held back: about the waiting entities, and about components that other
    /// entities have lost and not got back yet.
    reports: Vec<Followed>,
    /// The tick that the world was at before the restore.
    left_tick: u64,
    /// The transient components of the waiting entities.
    components: ParkedComponents,
    /// The undone entities that the last tick has spawned alike.
    respawned: FxHashSet<Entity>,
    /// The ids that the last tick gave out. It is kept for its buffer.
    taken: Vec<Entity>,
}

impl Undone {
    /// Whether the entity is undone, and no replay has spawned it alike yet.
    pub(crate) fn contains(&self, entity: Entity) -> bool {
        self.waiting.contains_key(&entity)
    }

    /// Must be called when the simulation is replaced by one that it does not descend from.
    pub(crate) fn forget_spawns(&mut self) {
        self.spawns.clear(Realm::Simulation);
    }
}

impl World {
    /// At the end of a tick: hashes the entities that it has spawned, and gives each undone entity
    /// that it has spawned alike what was held back. Returns whether there was such an entity.
    #[inline]
    pub(in crate::ecs::world) fn match_spawns(&mut self) -> bool {
        self.ids[Realm::Simulation].end_listing(&mut self.undone.taken);
        self.undone.respawned.clear();
        while let Some(entity) = self.undone.taken.pop() {
            if self.storage.locate_any(entity).is_some() {
                self.match_simulated_spawn(entity);
            }
        }
        if !self.undone.reports.is_empty() && !self.is_silent() {
            self.drop_needless_reports();
        }
        !self.undone.respawned.is_empty()
    }

    /// Drops the reports about components that the replay has brought back.
    fn drop_needless_reports(&mut self) {
        let is_back = self.time().tick() == self.undone.left_tick;
        let mut reports = mem::take(&mut self.undone.reports);
        reports.retain(|&Followed { entity, component, value, .. }| {
            let is_spawned_with_it =
                self.undone.respawned.contains(&entity) && self.has(entity, component);
            let has_it_again = is_back
                && !self.undone.contains(entity)
                && value.is_some()
                && value == self.hash_component(entity, component);
            !(is_spawned_with_it || has_it_again)
        });
        self.undone.reports = reports;
    }

    /// `None` if the entity lacks the component, or that has no checksum.
    fn hash_component(&self, entity: Entity, component: ComponentId) -> Option<u64> {
        let at = self.storage.locate_any(entity)?;
        let (column, row) = self.storage.cell(component, self.storage.table(at.table), at.row())?;
        if !self.is_checksummed(component) {
            return None;
        }
        let mut sum = Checksummer::new(0);
        column.feed(row, &mut sum);
        sum.result().ok()
    }

    fn is_checksummed(&self, component: ComponentId) -> bool {
        let registered = &self.storage.types[component];
        registered.policy == RollbackPolicy::Checked
            && registered.data.info.role != InterpolationRole::Copy
    }

    /// Hashes the components whose removal may have to be reported, to compare them after the
    /// replay. It must be called before the restore overwrites them.
    pub(in crate::ecs::world) fn note_followed_values(&mut self, displaced: &mut Displaced) {
        if !self.is_silent() {
            self.undone.left_tick = self.time().tick();
            for followed in &mut displaced.followed {
                followed.value = self.hash_component(followed.entity, followed.component);
            }
        }
    }

    fn match_simulated_spawn(&mut self, entity: Entity) {
        let Some(hash) = self.hash_spawn(entity) else { return };
        let branch = self.ids[Realm::Simulation].last_taken_on(entity);
        self.undone.spawns.insert(entity, Spawn { hash, branch });
        if self.undone.waiting.get(&entity) == Some(&hash) {
            self.undone.waiting.remove(&entity);
            self.undone.respawned.insert(entity);
            self.storage.unpark_transient_of(entity, &mut self.undone.components);
            self.doubt_links_of(entity);
        }
    }

    /// `None` if a field has no checksum, so that two spawns cannot be known to be alike.
    fn hash_spawn(&self, entity: Entity) -> Option<u64> {
        let mut sum = Checksummer::new(self.time().tick());
        self.hierarchy().parent(entity).hash(&mut sum);
        for (id, column, row) in self.storage.components_of(entity) {
            if self.is_checksummed(id) {
                id.hash(&mut sum);
                column.feed(row, &mut sum);
            }
        }
        sum.result().ok()
    }

    /// Whether a report that is still held back after the replay must be made. A drawn copy or a
    /// transient component has no checksum to compare, so it counts as brought back if the entity
    /// has it.
    fn is_still_lost(&self, &Followed { entity, component, .. }: &Followed) -> bool {
        self.is_checksummed(component)
            || self.undone.contains(entity)
            || !self.has(entity, component)
    }

    /// Holds back what the frame phases would notice of the entities and components that a restore
    /// has just taken away, if a replay may bring them back.
    pub(in crate::ecs::world) fn hold_undone(&mut self, displaced: &mut Displaced) {
        for &entity in &displaced.entities {
            if self.storage.locate_any(entity).is_none()
                && let Some(Spawn { hash, branch }) = self.undone.spawns.remove(entity)
                && branch == self.ids[Realm::Simulation].last_taken_on(entity)
                && !self.is_target_of_frames(entity)
            {
                self.undone.waiting.insert(entity, hash);
                self.storage.park_transient_of(entity, &mut self.undone.components);
            }
        }
        let mut reports = mem::take(&mut self.undone.reports);
        reports.extend(displaced.followed.extract_if(
            ..,
            |&mut Followed { entity, component, .. }| {
                let is_alive = self.storage.locate_any(entity).is_some();
                self.undone.contains(entity) || (is_alive && !self.has(entity, component))
            },
        ));
        self.undone.reports = reports;
    }

    /// Whether a relation that is not rolled back points at an entity that a restore has taken away.
    /// The restore may end that relation, so the frame phases must see the entity as new to remake it.
    fn is_target_of_frames(&mut self, entity: Entity) -> bool {
        (0..self.storage.types.hooked().len()).any(|at| {
            let relation = self.relation(self.storage.types.hooked()[at]);
            relation.is_some_and(|it| (it.first_source)(self, entity).is_some())
        })
    }

    /// Whether the frame phases have yet to be told of a restore.
    #[inline]
    pub(crate) fn has_undone(&self) -> bool {
        !(self.undone.waiting.is_empty() && self.undone.reports.is_empty())
    }

    /// Tells the frame phases of all that a restore has taken away and no replay has brought back.
    #[inline]
    pub(crate) fn announce_undone(&mut self) {
        if self.has_undone() && !self.is_silent() {
            self.release_undone(Self::is_still_lost);
        }
    }

    /// Stops waiting for a replay: makes the reports that are `due`, and drops the other reports
    /// and the transient components and display children of the waiting entities.
    pub(in crate::ecs::world) fn release_undone(&mut self, due: fn(&Self, &Followed) -> bool) {
        let mut reports = mem::take(&mut self.undone.reports);
        for report in reports.drain(..) {
            if due(self, &report) {
                report.report(self);
            }
        }
        self.undone.reports = reports;
        self.drop_children_of_undone();
        self.undone.waiting.clear();
        self.undone.components.drop_simulated(self.storage.clock.now());
    }
}
