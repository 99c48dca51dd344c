//! Commands that wait to be applied. Each kind has a lane of its own, so none needs an allocation.

use std::any::{Any, TypeId};
use std::collections::VecDeque;
use std::sync::Arc;

use crate::entity::{Entity, Ids, PerRealm, Realm};
use crate::world::World;
use rustc_hash::FxHashMap;

/// Why a command did nothing.
pub(crate) enum CommandError {
    Dead,
    Mistake { issuer: &'static str, message: String },
}

/// A command is given the id of the entity that it spawns, if it spawns one.
pub(crate) trait Command:
    FnOnce(&mut World, Option<Entity>) -> Result<(), CommandError> + Send + 'static
{
}

impl<F: FnOnce(&mut World, Option<Entity>) -> Result<(), CommandError> + Send + 'static> Command
    for F
{
}

/// The entity that a command spawns.
#[derive(Clone, Copy, Debug)]
pub(super) enum SpawnId {
    None,
    Reserved(Entity),
    /// It gets its id when its queue is appended to another.
    Pending(Realm),
}

trait CommandBuffer: Any + Send {
    fn apply_next(&mut self, world: &mut World, entity: Option<Entity>)
    -> Result<(), CommandError>;
    fn pass_next(&mut self, to: &mut Queue, spawn_id: SpawnId);
    fn clear(&mut self);
}

impl<C: Command> CommandBuffer for VecDeque<C> {
    fn apply_next(
        &mut self,
        world: &mut World,
        entity: Option<Entity>,
    ) -> Result<(), CommandError> {
        self.pop_front().expect("each turn has a command")(world, entity)
    }

    fn pass_next(&mut self, to: &mut Queue, spawn_id: SpawnId) {
        to.push(spawn_id, self.pop_front().expect("each turn has a command"));
    }

    fn clear(&mut self) {
        VecDeque::clear(self);
    }
}

#[derive(Default)]
pub struct Queue {
    /// The lane of each command, in the order issued.
    order: VecDeque<(usize, SpawnId)>,
    buffers: Vec<Box<dyn CommandBuffer>>,
    buffer_of: FxHashMap<TypeId, usize>,
    /// The identity of the world whose ids it holds. In any other they could be given out twice.
    world: Arc<()>,
}

impl Queue {
    pub(crate) fn new(world: &World) -> Self {
        Self { world: Arc::clone(&world.identity), ..Self::default() }
    }

    #[inline]
    pub(super) fn push<C: Command>(&mut self, spawn_id: SpawnId, command: C) {
        let index = *self.buffer_of.entry(TypeId::of::<C>()).or_insert_with(|| {
            self.buffers.push(Box::new(VecDeque::<C>::new()));
            self.buffers.len() - 1
        });
        let buffer: &mut dyn Any = &mut *self.buffers[index];
        buffer.downcast_mut::<VecDeque<C>>().expect("a lane holds one type").push_back(command);
        self.order.push_back((index, spawn_id));
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.order.is_empty()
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

    /// Applies every command, and gives `report` the issuer and the message of each mistake.
    #[inline]
    pub(crate) fn apply(
        &mut self,
        world: &mut World,
        mut report: impl FnMut(&World, &'static str, String),
    ) {
        while let Some((buffer, spawn_id)) = self.order.pop_front() {
            let entity = if let SpawnId::Reserved(entity) = spawn_id { Some(entity) } else { None };
            world.assert_is(&self.world);
            match self.buffers[buffer].apply_next(world, entity) {
                Ok(()) => {}
                Err(CommandError::Dead) => world.skipped_commands += 1,
                Err(CommandError::Mistake { issuer, message }) => report(world, issuer, message),
            }
        }
    }

    /// Drops every command, after a panic, and frees the ids that they held.
    pub(crate) fn discard(&mut self, world: &mut World) {
        for (_, spawn_id) in self.order.drain(..) {
            if let (SpawnId::Reserved(entity), true) =
                (spawn_id, Arc::ptr_eq(&self.world, &world.identity))
            {
                world.ids[entity.realm()].release(entity);
            }
        }
        self.buffers.iter_mut().for_each(|buffer| buffer.clear());
    }
}
