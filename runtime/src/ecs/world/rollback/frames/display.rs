//! Parks and unparks display entities, so that those which the simulation spawns follow its restores.
//! `mod.rs` has the overview.
//!
//! Each display entity that a tick or the app's setup spawns has a [`Lifetime`], which tells whether
//! it exists at any point of history. One that a frame spawns has none.
//!
//! A *parked* entity is out of the world, but keeps its id and its components, and has a [`Parking`].
//! There are three [causes](Cause). The parking is *announced* once the frame phases have been told
//! that the entity is gone:
//!
//! - If a tick ends the entity, that is a real despawn, and is announced at once.
//! - If a restore parks it, the announcement waits until the frame phases next run. So they notice
//!   nothing if a replay brings the entity back before that.

use std::collections::VecDeque;
use std::hash::{Hash, Hasher};
use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::mode::TickMode;
use super::tick_log::TICKS_KEPT;
use crate::ecs::data::{
    AsComponent, Checksummer, Component, Data, Declaration, Descriptor, StateVTable,
};
use crate::ecs::entity::{Entity, EntityMap, Realm};
use crate::ecs::storage::{ParkedComponents, Table, TableId};
use crate::ecs::world::World;
use crate::ecs::world::links::Rank;
use crate::ecs::world::rollback::lineage::{Lineage, Point};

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

/// When something happened. The default stands for the setup of the app, before any tick or frame.
#[derive(Clone, Copy, Default)]
pub(crate) struct When {
    point: Point,
    tick: u64,
}

/// The part of history in which a display entity exists, if a tick or the setup spawned it.
#[derive(Clone, Copy)]
struct Lifetime {
    /// The tick that spawned it.
    tick: u64,
    /// Where in history it was spawned: by the first run of that tick, and then by the latest
    /// replays that spawned an equal entity, newest first. It exists on every path through one of
    /// these. The list is short so that it needs no allocation. A snapshot from the branch of a replay
    /// that has dropped off its end is restored without the entity.
    runs: [Point; 5],
    /// When it ended with its parent or with a state.
    ended: Option<When>,
}

/// Why a display entity is parked.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Cause {
    /// Its spawn is not in the restored history.
    Undone,
    /// It ended with its parent or with a state.
    Ended,
    /// A restore took away its parent, or parked that.
    Orphaned,
}

impl Lifetime {
    fn new(When { point, tick }: When) -> Self {
        Self { tick, runs: [point; _], ended: None }
    }

    /// The lifetime after a replay, at `point`, has spawned an equal entity.
    fn spawned_again(mut self, point: Point) -> Self {
        self.runs[1..].rotate_right(1);
        self.runs[1] = point;
        Self { ended: None, ..self }
    }

    /// `Ok` if the entity exists at the tip of `lineage`, which is at tick `now`. Otherwise why
    /// not.
    ///
    /// A lineage remembers only its latest forks, and cannot say whether an older spawn or end is in
    /// its history. Then the answer that changes nothing is taken, as far as `now` allows. Say tick
    /// 10 spawned the entity, 40 restores ago, and `now` is 500. If the entity is in the world, it
    /// stays. If it is `parked` because that spawn was undone, it stays parked. Likewise an old end
    /// counts only for an entity that is parked because it ended.
    fn exists(&self, lineage: &Lineage, now: u64, parked: Option<Cause>) -> Result<(), Cause> {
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

/// What it takes to put a parked entity back.
#[derive(Clone, Copy)]
struct Parking {
    cause: Cause,
    table: TableId,
    parent: Option<Entity>,
    /// Its place among that parent's children.
    rank: Rank,
    /// The origin that its position is relative to.
    origin: [f64; 3],
    /// Whether the frame phases have been told that it is gone.
    announced: bool,
    /// Tells this parking from the entity's earlier ones, which may still be in the queue.
    serial: u64,
}

/// The lifetimes and the parkings of display entities.
#[derive(Default)]
pub(crate) struct DisplayRecords {
    lifetimes: EntityMap<Lifetime>,
    /// Whether `lifetimes` has ever had an entry. If not, a despawn need not look for children to
    /// park.
    has_lifetimes: bool,
    parkings: EntityMap<Parking>,
    /// The entity and the serial of each parking, and what `age` was then. Oldest first.
    queue: VecDeque<(Entity, u64, u64)>,
    pub(crate) components: ParkedComponents,
    next_serial: u64,
    /// The number of new ticks and restores so far.
    age: u64,
    has_unannounced: bool,
    /// The display entities that the running tick has spawned, if the tick is logged or silent.
    spawned: Vec<Entity>,
    pub(crate) scratch: Vec<Entity>,
}

impl DisplayRecords {
    pub(crate) fn is_from_setup(&self, entity: Entity) -> bool {
        self.lifetimes.get(entity).is_some_and(|it| it.runs[0] == Point::default())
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
            self.now()
        } else if self.subscribers.in_app && (time.tick(), time.frame_count()) == (0, 0) {
            When::default()
        } else {
            return;
        };
        self.display.lifetimes.insert(entity, Lifetime::new(when));
        self.display.has_lifetimes = true;
    }

    fn now(&self) -> When {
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

            let lifetime = self.display.lifetimes.get(entity).copied();
            if let Some(lifetime) = lifetime.filter(|_| ended.is_some()) {
                self.display.lifetimes.insert(entity, Lifetime { ended, ..lifetime });
            }
            let cause = if entity == root || ended.is_some() { cause } else { Cause::Orphaned };
            let (origin, serial) = (self.history.display_origin.offset, self.display.next_serial);
            let table = TableId::empty(Realm::Display);
            self.display.next_serial += 1;
            self.display.queue.push_back((entity, serial, self.display.age));
            let announced = ended.is_some();
            self.park(entity, Parking { cause, table, parent, rank, origin, announced, serial });
        }
    }

    /// Parks an entity that has no parent and no children.
    ///
    /// A frame system that has seen its display entity removed will spawn a new one. Bringing the
    /// old one back would double it, so an announced entity without a lifetime is despawned
    /// instead.
    fn park(&mut self, entity: Entity, parking: Parking) {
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
    fn unpark(&mut self, entity: Entity, parent: Option<Entity>) {
        let Parking { origin, rank, .. } = self.take_parked(entity);
        self.with_visible(Realm::Display, |world| {
            _ = parent.map(|parent| world.set_parent(entity, parent));
            world.set_display_rank(entity, rank);
            world.shift_from(origin, entity);
        });
    }

    /// Unparks each entity that is `wanted` and whose parent, if it has one, is back. A parent is
    /// not back while its id is waiting for a replay to spawn it alike, since the id may mean
    /// another entity.
    fn unpark_all(&mut self, wanted: impl Fn(&Self, Entity, Cause) -> bool) {
        // Children are queued before their parents, so one pass backwards nearly always finds all.
        let mut found = true;
        while mem::take(&mut found) {
            for index in (0..self.display.queue.len()).rev() {
                if let Some((entity, Parking { parent, cause, .. })) = self.display.queued(index)
                    && wanted(self, entity, cause)
                    && parent.is_none_or(|parent| {
                        self.storage.locate_any(parent).is_some() && !self.undone.contains(parent)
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
    fn drop_one_parked(&mut self, entity: Entity) {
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
    fn despawn_unseen(&mut self, entity: Entity) {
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
    pub(in crate::ecs::world) fn park_undone(&mut self) {
        let (now, marker) = (self.time().tick(), self.storage.id_of::<SpawnedIn>());
        let absence = |world: &Self, entity| {
            world.display.lifetimes.get(entity)?.exists(&world.history.lineage, now, None).err()
        };
        let mut absent = mem::take(&mut self.display.scratch);
        let tables = self.storage.display_tables().filter(|table| table.has(marker));
        let entities = tables.flat_map(Table::entities);
        absent.extend(entities.filter(|&&entity| absence(self, entity).is_some()));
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

    /// At the end of a tick: calls [`match_spawn`](Self::match_spawn) for each display entity that
    /// the tick spawned. Those of a silent tick are discarded. Returns whether any parked entity
    /// may have come back.
    #[inline]
    pub(in crate::ecs::world) fn match_display_spawns(&mut self) -> bool {
        if self.display.spawned.is_empty() {
            return false;
        }
        let mut spawned = mem::take(&mut self.display.spawned);
        for entity in spawned.drain(..) {
            if self.is_silent() {
                self.despawn_unseen(entity);
            } else if self.storage.locate_any(entity).is_some() {
                self.with_visible(Realm::Display, |world| world.match_spawn(entity));
            }
        }
        self.display.spawned = spawned;
        self.tick_mode() == TickMode::Replayed
    }

    /// Unparks what the frame phases had attached to the entities that a replay has brought back.
    pub(in crate::ecs::world) fn unpark_attachments(&mut self) {
        self.unpark_all(|world, entity, _| world.display.lifetimes.get(entity).is_none());
    }

    /// Logs a display entity that the running tick has spawned. If an earlier run of the tick
    /// spawned an equal one, at most one of the two may be in the world. The old one is preferred,
    /// since frames may have animated it or given it a mesh.
    fn match_spawn(&mut self, new: Entity) {
        let (hash, now) = (self.hash_display(new), self.now());
        let Some(entry) = self.history.log.record(hash, Some(new)) else { return };
        let Some(old) = entry.entity else { return };
        let parking = self.display.parkings.get(old).copied();
        let lifetime = self
            .display
            .lifetimes
            .get(old)
            .map_or(Lifetime::new(now), |it| it.spawned_again(now.point));
        if parking.is_some_and(|parking| parking.announced) {
            // The frame phases have seen the old one go, so the new one starts afresh.
            entry.entity = Some(new);
            self.display.lifetimes.insert(new, lifetime);
            return self.drop_one_parked(old);
        }
        if parking.is_some() {
            self.unpark(old, self.hierarchy().parent(new));
        }
        // The old one takes over the children of the new one. If it is dead, a frame system has
        // despawned it, as when an effect has played to its end, and the effect must not play again.
        if self.contains(old) {
            self.display.lifetimes.insert(old, lifetime);
            while let Some(child) = self.hierarchy().first_child(new)
                && self.set_parent(child, old).is_ok()
            {}
        }
        while let Some(child) = self.hierarchy().first_child(new) {
            self.despawn_tree(child);
        }
        self.despawn_unseen(new);
    }

    /// Two display entities are equal if this hash is. It covers the components and the parent, but
    /// of a parent that is a display entity only that there is one, since its id differs from run
    /// to run.
    fn hash_display(&self, entity: Entity) -> u64 {
        let mut sum = Checksummer::new(0);
        let parent = self.hierarchy().parent(entity);
        parent.map(|parent| Some(parent).filter(|parent| !parent.is_display())).hash(&mut sum);
        for (id, column, row) in self.storage.components_of(entity) {
            id.hash(&mut sum);
            column.feed(row, &mut sum);
        }
        sum.finish()
    }
}
