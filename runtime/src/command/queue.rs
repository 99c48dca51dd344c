//! Commands that wait to be applied. Each kind has a lane of its own, so none needs an allocation.

use std::any::{Any, TypeId};
use std::collections::VecDeque;
use std::sync::Arc;

use crate::entity::{Entity, Ids, PerRealm, Realm};
use crate::hash::QuickMap;
use crate::world::World;

/// Why a command did nothing.
pub(crate) enum Refusal {
    Dead,
    Mistake { issuer: &'static str, message: String },
}

/// A command is given the id of the entity that it spawns, if it spawns one.
pub(crate) trait Command:
    FnOnce(&mut World, Option<Entity>) -> Result<(), Refusal> + Send + 'static
{
}

impl<F: FnOnce(&mut World, Option<Entity>) -> Result<(), Refusal> + Send + 'static> Command for F {}

/// The entity that a command spawns.
#[derive(Clone, Copy, Debug)]
pub(super) enum Birth {
    None,
    Named(Entity),
    /// It gets its id when its queue is appended to another.
    Unnamed(Realm),
}

trait Lane: Any + Send {
    fn apply_next(&mut self, world: &mut World, entity: Option<Entity>) -> Result<(), Refusal>;
    fn pass_next(&mut self, to: &mut Queue, birth: Birth);
    fn clear(&mut self);
}

impl<C: Command> Lane for VecDeque<C> {
    fn apply_next(&mut self, world: &mut World, entity: Option<Entity>) -> Result<(), Refusal> {
        self.pop_front().expect("each turn has a command")(world, entity)
    }

    fn pass_next(&mut self, to: &mut Queue, birth: Birth) {
        to.push(birth, self.pop_front().expect("each turn has a command"));
    }

    fn clear(&mut self) {
        VecDeque::clear(self);
    }
}

#[derive(Default)]
pub struct Queue {
    /// The lane of each command, in the order issued.
    turns: VecDeque<(usize, Birth)>,
    lanes: Vec<Box<dyn Lane>>,
    lane_of: QuickMap<TypeId, usize>,
    /// The identity of the world whose ids it holds. In any other they could be given out twice.
    world: Arc<()>,
}

impl Queue {
    pub(crate) fn new(world: &World) -> Self {
        Self { world: Arc::clone(&world.identity), ..Self::default() }
    }

    #[inline]
    pub(super) fn push<C: Command>(&mut self, birth: Birth, command: C) {
        let index = *self.lane_of.entry(TypeId::of::<C>()).or_insert_with(|| {
            self.lanes.push(Box::new(VecDeque::<C>::new()));
            self.lanes.len() - 1
        });
        let lane: &mut dyn Any = &mut *self.lanes[index];
        lane.downcast_mut::<VecDeque<C>>().expect("a lane holds one type").push_back(command);
        self.turns.push_back((index, birth));
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.turns.is_empty()
    }

    /// Moves the commands of `other` to the end of this queue, giving ids to those that spawn.
    pub(crate) fn append(&mut self, other: &mut Self, ids: &mut PerRealm<Ids>) {
        while let Some((lane, mut birth)) = other.turns.pop_front() {
            if let Birth::Unnamed(realm) = birth {
                birth = Birth::Named(ids[realm].take());
            }
            other.lanes[lane].pass_next(self, birth);
        }
    }

    /// Applies every command, and gives `report` the issuer and the message of each mistake.
    #[inline]
    pub(crate) fn apply(
        &mut self,
        world: &mut World,
        mut report: impl FnMut(&World, &'static str, String),
    ) {
        while let Some((lane, birth)) = self.turns.pop_front() {
            let entity = if let Birth::Named(entity) = birth { Some(entity) } else { None };
            world.assert_is(&self.world);
            match self.lanes[lane].apply_next(world, entity) {
                Ok(()) => {}
                Err(Refusal::Dead) => world.skipped_commands += 1,
                Err(Refusal::Mistake { issuer, message }) => report(world, issuer, message),
            }
        }
    }

    /// Drops every command, after a panic, and frees the ids that they held.
    pub(crate) fn discard(&mut self, world: &mut World) {
        for (_, birth) in self.turns.drain(..) {
            if let (Birth::Named(entity), true) = (birth, Arc::ptr_eq(&self.world, &world.identity))
            {
                world.ids[entity.realm()].release(entity);
            }
        }
        self.lanes.iter_mut().for_each(|lane| lane.clear());
    }
}
