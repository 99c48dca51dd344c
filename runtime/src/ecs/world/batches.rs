//! Gives one component to many entities, or takes it from them.
//!
//! The result is always that of one call for each entity. A sparse component that nothing reacts to
//! takes a shorter way, which finds its set only once.

use super::World;
use crate::ecs::data::Component;
use crate::ecs::entity::{DeadEntity, Entity};
use crate::ecs::storage::{Bundle, is_plain};

impl World {
    /// Like [`insert`](Self::insert) for each entity in turn. It is faster at giving a `sparse`
    /// component to entities that lack it.
    ///
    /// ```
    /// # use tickwork::prelude::*;
    /// #[derive(Component)]
    /// #[component(sparse)]
    /// struct Burning(u32);
    ///
    /// let mut world = World::new();
    /// let trees = world.spawn_batch([LocalTransform::IDENTITY; 3]);
    /// world.insert_batch(trees.iter().map(|&tree| (tree, Burning(5))))?;
    /// world.remove_batch::<Burning>(trees[..2].iter().copied())?;
    /// assert_eq!(world.query::<&Burning>().count(), 1);
    /// # Ok::<(), tickwork::DeadEntity>(())
    /// ```
    ///
    /// # Errors
    /// With the first entity that is dead. All of the living ones still get their values.
    pub fn insert_batch<C: Component>(
        &mut self,
        values: impl IntoIterator<Item = (Entity, C)>,
    ) -> Result<(), DeadEntity> {
        let (mut values, mut outcome) = (values.into_iter(), Ok(()));
        // The fast path would register the type even if every entity is dead, which `insert` does not.
        // So it is taken only once the type is known.
        let mut is_registered = false;
        loop {
            let is_simple = const { C::DESCRIPTOR.is_sparse() && is_plain(&C::into_parts) };
            is_registered = is_registered || (is_simple && self.storage.id_of::<C>().is_sparse());
            let next = if is_simple && is_registered {
                self.storage.push_sparse_values(&mut values)
            } else {
                values.next()
            };
            let Some((entity, value)) = next else { return outcome };
            outcome = outcome.and(self.insert(entity, value));
        }
    }

    /// Like [`remove`](Self::remove) for each entity in turn, and faster for a `sparse` component.
    /// The values are dropped.
    ///
    /// # Errors
    /// With the first entity that is dead. All of the living ones still lose their values.
    pub fn remove_batch<C: Component>(
        &mut self,
        entities: impl IntoIterator<Item = Entity>,
    ) -> Result<(), DeadEntity> {
        let (mut entities, mut outcome) = (entities.into_iter(), Ok(()));
        let id = self.storage.id_of::<C>();
        let is_fast = const { C::DESCRIPTOR.is_sparse() && !C::DESCRIPTOR.is_hooked }
            && id.is_sparse()
            && !self.subscribers.follows_removal(id);
        loop {
            let Self { storage, removals, subscribers, .. } = self;
            let next = match (is_fast, subscribers.in_app) {
                (false, _) => entities.next(),
                (true, true) => storage.drop_sparse_values::<C>(&mut entities, |_| {}),
                (true, false) => {
                    storage.drop_sparse_values::<C>(&mut entities, |it| removals.push_one(it, id))
                }
            };
            let Some(entity) = next else { return outcome };
            outcome = outcome.and(self.remove::<C>(entity).map(drop));
        }
    }
}
