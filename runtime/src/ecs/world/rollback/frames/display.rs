//! Parks and unparks display entities, so that those which the simulation spawns follow its restores.
//! `mod.rs` has the overview.
//!
//! Each display entity that a tick or the app's setup spawns has a [`Lifetime`]. One that a frame spawns
//! has none.
//!
//! A *parked* entity is out of the world, but keeps its id and its components, and has a [`Parking`].
//! There are three [causes](Cause). The parking is *announced* once the frame phases have been told
//! that the entity is gone:
//!
//! - If a tick ends the entity, that is a real despawn, and is announced at once.
//! - If a restore parks it, the announcement waits until the frame phases next run. So they notice
//!   nothing if a replay brings the entity back before that.

use std::collections::VecDeque;
use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::Jump;
use super::lifetime::{Cause, Lifetime, RecentSpawns, When};
use super::tick_log::TICKS_KEPT;
use crate::ecs::data::{AsComponent, Component, Data, Declaration, Descriptor, StateVTable};
use crate::ecs::entity::{Entity, EntityMap, Realm};
use crate::ecs::storage::{ParkedComponents, Table, TableId};
use crate::ecs::world::World;
use crate::ecs::world::links::Rank;

/// A parked entity is dropped after this many new ticks and restores, counted together. It is
/// enough for a game that rolls back in every tick.
const MAX_AGE: u64 = 2 * TICKS_KEPT;

/// Marks a display entity that a tick spawned, so that a restore visits only the tables of those.
pub(crate) struct SpawnedIn;

impl Component for SpawnedIn {}

impl Data for SpawnedIn {
    type DeclaredAs = AsComponent;
    const DESCRIPTOR: Descriptor<Self> =
        Descriptor::component(Declaration::built_in("SpawnedIn"), StateVTable::NOTHING);
}

/// What it takes to put a parked entity back.
#[derive(Clone, Copy)]
pub(super) struct Parking {
    cause: Cause,
    table: TableId,
    parent: Option<Entity>,
    /// Its place among that parent's children.
    rank: Rank,
    /// The target of one of its relations, if it has gone with that.
    target: Option<Entity>,
    /// The origin that its position is relative to.
    origin: [f64; 3],
    /// Whether the frame phases have been told that it is gone.
    pub(super) announced: bool,
    /// Tells this parking from the entity's earlier ones, which may still be in the queue.
    serial: u64,
}

/// The lifetimes and the parkings of display entities.
#[derive(Default)]
pub(crate) struct DisplayRecords {
    pub(super) lifetimes: EntityMap<Lifetime>,
    recent: RecentSpawns,
    /// Whether `lifetimes` has ever had an entry. If not, a despawn need not look for children to
    /// park.
    has_lifetimes: bool,
    pub(super) parkings: EntityMap<Parking>,
    /// The entity and the serial of each parking, and what `age` was then. Oldest first.
    queue: VecDeque<(Entity, u64, u64)>,
    pub(crate) components: ParkedComponents,
    next_serial: u64,
    /// The number of new ticks and restores so far.
    age: u64,
    has_unannounced: bool,
    /// The display entities that the running tick has spawned, if the tick is logged or silent.
    pub(super) spawned: Vec<Entity>,
    pub(crate) scratch: Vec<Entity>,
}

impl DisplayRecords {
    pub(crate) fn is_from_setup(&self, entity: Entity) -> bool {
        self.lifetimes.get(entity).is_some_and(Lifetime::is_from_setup)
    }

    /// The parking at a position in the queue. `None` if its entity has been unparked since.
    fn queued(&self, index: usize) -> Option<(Entity, Parking)> {
        let (entity, serial, _) = self.queue[index];
        Some((entity, *self.parkings.get(entity).filter(|parking| parking.serial == serial)?))
    }
}

impl World {
    /// Must be called for each new display entity. Gives it a lifetime if a tick or the setup is
    /// running.
    pub(crate) fn record_spawn_tick(&mut self, entity: Entity) {
        let time = self.time();
        let when = if time.in_tick() {
            _ = self.with_visible(Realm::Display, |world| world.insert(entity, SpawnedIn));
            if self.history.log.is_recording() || self.is_silent() {
                self.display.spawned.push(entity);
            }
            if self.history.lineage.has_snapshots() && !self.is_silent() {
                self.display.recent.add(entity, self.now().tick);
            }
            self.now()
        } else if self.subscribers.in_app && (time.tick(), time.frame_count()) == (0, 0) {
            When::default()
        } else {
            return;
        };
        self.display.lifetimes.insert(entity, Lifetime::new(when));
        self.display.has_lifetimes = true;
    }

    pub(super) fn now(&self) -> When {
        When { point: self.history.lineage.tip(), tick: self.time().tick() }
    }

    /// Whether restores keep this display entity in step with the simulation.
    pub(crate) fn follows_simulation(&self, entity: Entity) -> bool {
        self.history.lineage.has_snapshots() && self.display.lifetimes.get(entity).is_some()
    }

    /// Ends a display entity because the simulation has left a state. It is parked if a restore
    /// could want it back, and despawned otherwise.
    pub(crate) fn end_display(&mut self, entity: Entity) {
        if self.follows_simulation(entity) {
            self.park_tree(entity, Cause::Ended, Some(self.now()));
        } else {
            _ = self.despawn(entity);
        }
    }

    /// Must be called before an entity is despawned with its descendants. Parks the display
    /// entities among those that a restore could want back.
    #[inline]
    pub(in crate::ecs::world) fn end_display_children(&mut self, entity: Entity) {
        if self.display.has_lifetimes
            && self.history.lineage.has_snapshots()
            && !(entity.is_display() || self.is_silent())
        {
            self.park_children(entity, Some(self.now()));
        }
    }

    /// Parks a display entity in place of the despawn that its relation to `target` asks for, if a
    /// restore could want both back. Returns whether it did. `is_despawned` is false if a restore has
    /// taken the target away, or the target is parked.
    pub(in crate::ecs::world) fn park_source(
        &mut self,
        source: Entity,
        target: Entity,
        is_despawned: bool,
    ) -> bool {
        let may_return = !target.is_display() || self.display.parkings.get(target).is_some();
        if !(may_return && self.follows_simulation(source)) || self.is_silent() {
            return false;
        }
        let cause = if is_despawned { Cause::Ended } else { Cause::Orphaned };
        self.park_tree(source, cause, is_despawned.then(|| self.now()));
        if let Some(&parking) = self.display.parkings.get(source) {
            self.display.parkings.insert(source, Parking { target: Some(target), ..parking });
        }
        true
    }

    /// Parks the display entities below an entity of the simulation, if they have a lifetime.
    /// `ended` is `None` if a restore is taking that entity away, and otherwise says when it is
    /// despawned.
    pub(in crate::ecs::world) fn park_children(&mut self, root: Entity, ended: Option<When>) {
        let cause = if ended.is_some() { Cause::Ended } else { Cause::Orphaned };
        let mut waiting = mem::take(&mut self.display.scratch);
        waiting.push(root);
        while let Some(entity) = waiting.pop() {
            if !entity.is_display() {
                waiting.extend(self.hierarchy().all_children(entity));
            } else if self.display.lifetimes.get(entity).is_some() {
                self.park_tree(entity, cause, ended);
            }
        }
        self.display.scratch = waiting;
    }

    /// Parks a display entity with its descendants, from the leaves up. If they have `ended`, the
    /// frame phases are told at once, and otherwise when they next run.
    fn park_tree(&mut self, root: Entity, cause: Cause, ended: Option<When>) {
        let mut next = Some(root).filter(|&root| self.storage.locate_any(root).is_some());
        while let Some(mut entity) = next {
            while let Some(child) = self.hierarchy().first_child(entity) {
                entity = child;
            }
            let rank = self.hierarchy().display_rank(entity);
            let parent = self.relink(entity, None);
            next = parent.filter(|_| entity != root);

            if let Some((&lifetime, when)) = self.display.lifetimes.get(entity).zip(ended) {
                self.display.lifetimes.insert(entity, lifetime.ended_at(when));
            }
            let cause = if entity == root || ended.is_some() { cause } else { Cause::Orphaned };
            let (origin, serial) = (self.history.display_origin.offset, self.display.next_serial);
            let table = TableId::empty(Realm::Display);
            self.display.next_serial += 1;
            self.display.queue.push_back((entity, serial, self.display.age));
            let (announced, target) = (ended.is_some(), None);
            let parking = Parking { cause, table, parent, rank, target, origin, announced, serial };
            self.park(entity, parking);
        }
    }

    /// Parks an entity that has no parent and no children.
    ///
    /// A frame system that has seen its display entity removed will spawn a new one. Bringing the
    /// old one back would double it, so an announced entity without a lifetime is despawned
    /// instead.
    fn park(&mut self, entity: Entity, parking: Parking) {
        self.doubt_links_of(entity);
        if parking.announced && self.display.lifetimes.get(entity).is_none() {
            return self.despawn_alone(entity);
        }
        let at = self.storage.locate_any(entity).expect("it is alive");
        if parking.announced {
            self.on_despawn(entity, at);
        }
        self.storage.park(entity, at, &mut self.display.components);
        self.display.parkings.insert(entity, Parking { table: at.table, ..parking });
        self.display.has_unannounced |= !parking.announced;
    }

    /// Puts a parked entity back into its table. It has no parent yet, and is still relative to the
    /// origin at which it was parked.
    fn take_parked(&mut self, entity: Entity) -> Parking {
        let parking = self.display.parkings.remove(entity).expect("it is parked");
        self.storage.unpark(entity, parking.table, &mut self.display.components);
        parking
    }

    /// Brings a parked entity back, at its old place among the children of `parent`.
    pub(super) fn unpark(&mut self, entity: Entity, parent: Option<Entity>) {
        let Parking { origin, rank, .. } = self.take_parked(entity);
        self.doubt_links_of(entity);
        if let Some(lifetime) = self.display.lifetimes.get(entity) {
            self.display.recent.add(entity, lifetime.tick);
        }
        self.with_visible(Realm::Display, |world| {
            _ = parent.map(|parent| world.set_parent(entity, parent));
            world.set_display_rank(entity, rank);
            world.shift_from(origin, entity);
        });
    }

    /// Unparks each entity that is `wanted` and whose parent and target, if it has them, are back.
    /// Neither is back while its id is waiting for a replay to spawn it alike, since the id may mean
    /// another entity.
    fn unpark_all(&mut self, wanted: impl Fn(&Self, Entity, Cause) -> bool) {
        // Children are queued before their parents, so one pass backwards nearly always finds all.
        let mut found = true;
        while mem::take(&mut found) {
            for index in (0..self.display.queue.len()).rev() {
                if let Some((entity, Parking { parent, target, cause, .. })) =
                    self.display.queued(index)
                    && wanted(self, entity, cause)
                    && parent.into_iter().chain(target).all(|it| {
                        self.storage.locate_any(it).is_some() && !self.undone.contains(it)
                    })
                {
                    self.unpark(entity, parent);
                    found = true;
                }
            }
        }
    }

    /// Tells the frame phases of all that a restore has taken away and no replay has brought back.
    /// The app calls it before they run.
    #[inline]
    pub(crate) fn announce_parked(&mut self) {
        self.announce_undone();
        if mem::take(&mut self.display.has_unannounced) {
            for index in 0..self.display.queue.len() {
                if let Some((entity, Parking { announced: false, .. })) = self.display.queued(index)
                {
                    let parking = self.take_parked(entity);
                    self.park(entity, Parking { announced: true, ..parking });
                }
            }
        }
    }

    /// Despawns a parked entity for good. The frame phases are told of that, unless they have been
    /// already.
    pub(super) fn drop_one_parked(&mut self, entity: Entity) {
        self.doubt_links_of(entity);
        if self.take_parked(entity).announced {
            self.despawn_unseen(entity);
        } else {
            self.despawn_alone(entity);
        }
    }

    /// Drops the parked entities, but for those that are `kept`.
    pub(in crate::ecs::world) fn drop_parked(&mut self, kept: fn(&DisplayRecords, Entity) -> bool) {
        for index in 0..self.display.queue.len() {
            if let Some((entity, _)) = self.display.queued(index)
                && !kept(&self.display, entity)
            {
                self.drop_one_parked(entity);
            }
        }
    }

    /// Drops the parked children that frames gave to entities which no replay has spawned alike.
    pub(in crate::ecs::world) fn drop_children_of_undone(&mut self) {
        for index in 0..self.display.queue.len() {
            if let Some((entity, Parking { parent: Some(parent), .. })) = self.display.queued(index)
                && self.undone.contains(parent)
                && self.display.lifetimes.get(entity).is_none()
            {
                self.drop_one_parked(entity);
            }
        }
    }

    /// Counts a new tick or a restore, and drops the entities that have been parked for too long.
    pub(in crate::ecs::world) fn age_parked(&mut self) {
        self.display.age += 1;
        while self.display.queue.front().is_some_and(|it| it.2 + MAX_AGE < self.display.age) {
            let expired = self.display.queued(0);
            self.display.queue.pop_front();
            if let Some((entity, _)) = expired {
                self.drop_one_parked(entity);
            }
        }
    }

    /// Despawns an entity without telling the frame phases, which have never seen it or think it
    /// gone.
    pub(super) fn despawn_unseen(&mut self, entity: Entity) {
        let was_muted = mem::replace(&mut self.subscribers.frames_muted, true);
        let outcome = catch_unwind(AssertUnwindSafe(|| self.despawn_tree(entity)));
        self.subscribers.frames_muted = was_muted;
        outcome.unwrap_or_else(|panic| resume_unwind(panic));
    }

    /// Deals with the display children of the `displaced` entities that a restore has taken away. A
    /// child is parked if it has a lifetime, or if a replay may spawn its parent alike. Otherwise
    /// it is despawned.
    pub(in crate::ecs::world) fn remove_orphans(&mut self, displaced: &[Entity]) {
        if !self.hierarchy().has_display_children() {
            return;
        }
        for &parent in displaced {
            while let Some(orphan) = { self.hierarchy().display_children(parent).next() }
                && self.storage.locate_any(parent).is_none()
            {
                if self.follows_simulation(orphan) || self.undone.contains(parent) {
                    self.park_tree(orphan, Cause::Orphaned, None);
                } else {
                    self.despawn_tree(orphan);
                }
            }
        }
    }

    /// Parks the display entities that ticks spawned, and that do not exist in the present history.
    /// After a jump back, only what was spawned from the restored tick on can be among them.
    pub(in crate::ecs::world) fn park_undone(&mut self, jump: Jump) {
        let (now, marker) = (self.time().tick(), self.storage.id_of::<SpawnedIn>());
        let absence = |world: &Self, entity| {
            world.display.lifetimes.get(entity)?.exists(&world.history.lineage, now, None).err()
        };
        let mut absent = mem::take(&mut self.display.scratch);
        if !(jump == Jump::Back && self.display.recent.take_since(now, &mut absent)) {
            self.display.recent.begin_at(now);
            let tables = self.storage.display_tables().filter(|table| table.has(marker));
            absent.extend(tables.flat_map(Table::entities));
        }
        absent.retain(|&entity| {
            let lifetime = self.storage.locate_any(entity).and(self.display.lifetimes.get(entity));
            let Some(&Lifetime { tick, .. }) = lifetime else { return false };
            let is_absent = absence(self, entity).is_some();
            if !is_absent {
                self.display.recent.add(entity, tick);
            }
            is_absent
        });
        for entity in absent.drain(..) {
            let cause = absence(self, entity).expect("it was just found");
            self.park_tree(entity, cause, None);
            // If it was parked with its parent earlier in this loop, it has the cause `Orphaned`.
            if let Some(&parking) = self.display.parkings.get(entity) {
                self.display.parkings.insert(entity, Parking { cause, ..parking });
            }
        }
        self.display.scratch = absent;
    }

    /// Unparks the entities that exist in the restored history, and with them what frames had
    /// attached.
    pub(in crate::ecs::world) fn unpark_restored(&mut self) {
        let now = self.time().tick();
        self.unpark_all(|world, entity, cause| {
            let lifetime = world.display.lifetimes.get(entity);
            lifetime.is_none_or(|it| it.exists(&world.history.lineage, now, Some(cause)).is_ok())
        });
        let DisplayRecords { queue, parkings, .. } = &mut self.display;
        queue.retain(|&(entity, serial, _)| {
            parkings.get(entity).is_some_and(|it| it.serial == serial)
        });
    }

    /// Unparks what the frame phases had attached to the entities that a replay has brought back.
    pub(in crate::ecs::world) fn unpark_attachments(&mut self) {
        self.unpark_all(|world, entity, _| world.display.lifetimes.get(entity).is_none());
    }
}
