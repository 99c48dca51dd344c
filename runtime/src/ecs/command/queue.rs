//! Commands that wait to be applied.
//!
//! A command is a closure. Each closure type has a buffer of its own, so commands are stored
//! without boxing, and a separate list keeps the order in which they were issued.

use std::any::{Any, TypeId};
use std::collections::VecDeque;
use std::sync::Arc;

use super::turn::Turn;
use crate::ecs::entity::{DeadEntity, Entity, Ids, PerRealm, Realm};
use crate::ecs::storage::for_each_despite_panic;
use crate::ecs::world::World;
use rustc_hash::FxHashMap;

/// Why a command did nothing.
pub(crate) enum CommandError {
    /// Its entity is dead, which is normal and only counted.
    Dead,
    /// A mistake in the game, which goes to `on_error`.
    Mistake { issuer: &'static str, message: String },
}

impl From<DeadEntity> for CommandError {
    fn from(_: DeadEntity) -> Self {
        Self::Dead
    }
}

pub(crate) type Outcome = Result<(), CommandError>;

/// A command that is given an id, and must either spawn that entity or release the id.
pub(crate) trait Spawn: FnOnce(&mut World, Entity) -> Outcome + Send + 'static {}

impl<F: FnOnce(&mut World, Entity) -> Outcome + Send + 'static> Spawn for F {}

/// A command is given the id of the entity that it spawns, if it spawns one.
pub(super) trait Command:
    FnOnce(&mut World, Option<Entity>) -> Outcome + Send + 'static
{
}

impl<F: FnOnce(&mut World, Option<Entity>) -> Outcome + Send + 'static> Command for F {}

/// The entity that a command spawns.
#[derive(Clone, Copy, Debug)]
pub(super) enum SpawnId {
    None,
    Reserved(Entity),
    /// Spawned by a `parallel` system: it gets its id when the job's queue is appended to the app's.
    Pending(Realm),
}

trait CommandBuffer: Any + Send {
    fn apply_next(&mut self, world: &mut World, entity: Option<Entity>) -> Outcome;
    fn pass_next(&mut self, to: &mut Queue, spawn_id: SpawnId);
    fn clear(&mut self);
}

impl<C: Command> CommandBuffer for VecDeque<C> {
    fn apply_next(&mut self, world: &mut World, entity: Option<Entity>) -> Outcome {
        self.pop_front().expect("`order` lists it")(world, entity)
    }

    fn pass_next(&mut self, to: &mut Queue, spawn_id: SpawnId) {
        to.push(spawn_id, self.pop_front().expect("`order` lists it"));
    }

    fn clear(&mut self) {
        VecDeque::clear(self);
    }
}

#[derive(Default)]
#[doc(hidden)]
pub struct Queue {
    /// The buffer of each command, in the order issued.
    order: VecDeque<(usize, SpawnId)>,
    buffers: Vec<Box<dyn CommandBuffer>>,
    buffer_of: FxHashMap<TypeId, usize>,
    /// The identity of the world that reserved the ids in `order`. Applying them to another world
    /// could give two entities one id.
    world: Arc<()>,
    /// That world's [`Ids::overwrites`]. A system can lend its world to another app, and a restore
    /// there frees the reserved ids.
    id_overwrites: u64,
    /// For the queue of a running job: what it must wait for before it takes an id.
    pub(crate) turn: Option<Turn>,
}

impl Queue {
    pub(crate) fn new(world: &World) -> Self {
        Self { world: Arc::clone(&world.identity), ..Self::default() }
    }

    /// Must be called before systems run, while the queue is empty.
    #[inline]
    pub(crate) fn begin(&mut self, world: &World) {
        self.id_overwrites = world.ids[Realm::Simulation].overwrites();
    }

    /// Whether the ids that the commands have reserved are still reserved in `world`.
    #[inline]
    fn holds_its_ids(&self, world: &World) -> bool {
        self.id_overwrites == world.ids[Realm::Simulation].overwrites()
    }

    #[inline]
    pub(super) fn push<C: Command>(&mut self, spawn_id: SpawnId, command: C) {
        let index = *self.buffer_of.entry(TypeId::of::<C>()).or_insert_with(|| {
            self.buffers.push(Box::new(VecDeque::<C>::new()));
            self.buffers.len() - 1
        });
        let buffer: &mut dyn Any = &mut *self.buffers[index];
        buffer.downcast_mut::<VecDeque<C>>().expect("a buffer holds one type").push_back(command);
        self.order.push_back((index, spawn_id));
    }

    #[inline]
    pub(super) fn push_spawn(&mut self, spawn_id: SpawnId, spawn: impl Spawn) {
        self.push(spawn_id, move |world: &mut World, entity: Option<Entity>| {
            spawn(world, entity.expect("a spawn has an id by now"))
        });
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.order.is_empty()
    }

    pub(crate) fn len(&self) -> usize {
        self.order.len()
    }

    /// Moves the commands of `other` to the end of this queue, giving ids to those that spawn.
    pub(crate) fn append(&mut self, other: &mut Self, ids: &mut PerRealm<Ids>) {
        while let Some((buffer, mut spawn_id)) = other.order.pop_front() {
            if let SpawnId::Pending(realm) = spawn_id {
                spawn_id = SpawnId::Reserved(ids[realm].take());
            }
            other.buffers[buffer].pass_next(self, spawn_id);
        }
    }

    /// Applies all but the last `kept` commands, and gives `report` the issuer and the message of each mistake.
    #[inline]
    pub(crate) fn apply(
        &mut self,
        world: &mut World,
        kept: usize,
        mut report: impl FnMut(&World, &'static str, String),
    ) {
        while self.order.len() > kept
            && let Some((buffer, spawn_id)) = self.order.pop_front()
        {
            let entity = if let SpawnId::Reserved(entity) = spawn_id { Some(entity) } else { None };
            world.assert_is(&self.world);
            assert!(
                entity.is_none() || self.holds_its_ids(world),
                "the `World` was restored or loaded while its systems ran; do that between ticks"
            );
            match self.buffers[buffer].apply_next(world, entity) {
                Ok(()) => {}
                Err(CommandError::Dead) => world.skipped_commands += 1,
                Err(CommandError::Mistake { issuer, message }) => report(world, issuer, message),
            }
        }
    }

    /// Drops every command, after a panic, and frees the ids that they held.
    pub(crate) fn discard(&mut self, world: &mut World) {
        let owns_ids = Arc::ptr_eq(&self.world, &world.identity) && self.holds_its_ids(world);
        for (_, spawn_id) in self.order.drain(..) {
            if owns_ids && let SpawnId::Reserved(entity) = spawn_id {
                world.ids[entity.realm()].release(entity);
            }
        }
        // A command that stayed would run in place of a later one, and spawn an id that is free.
        for_each_despite_panic(&mut self.buffers, |buffer| buffer.clear());
    }
}
