//! A value for each of some entities, found by one index and one comparison.

use std::num::NonZeroU32;

use super::{Entity, PerRealm, Realm};

/// A value with the generation of the entity that has it.
type EntitySlot<V> = Option<(NonZeroU32, V)>;

/// One realm's values, by index.
pub(crate) type EntitySlots<V> = [EntitySlot<V>];

impl Entity {
    /// The entity's value in the simulation's `slots`. A display entity finds none, since its raw index
    /// lies past their end.
    #[inline]
    pub(crate) fn look_up_in<V>(self, slots: &EntitySlots<V>) -> Option<&V> {
        let (generation, value) = slots.get(self.raw_index as usize)?.as_ref()?;
        (*generation == self.generation).then_some(value)
    }

    /// The slot for the entity's index in the simulation's `slots`, whichever generation holds it.
    #[inline]
    pub(crate) fn slot_in<V>(self, slots: &mut EntitySlots<V>) -> Option<&mut EntitySlot<V>> {
        slots.get_mut(self.raw_index as usize)
    }

    /// What its slot holds when it has `value`.
    #[inline]
    #[expect(clippy::unnecessary_wraps, reason = "an empty slot is `None`")]
    pub(crate) fn entry<V>(self, value: V) -> EntitySlot<V> {
        Some((self.generation, value))
    }
}

#[derive(Clone, Debug)]
pub(crate) struct EntityMap<V>(PerRealm<Vec<EntitySlot<V>>>);

impl<V> Default for EntityMap<V> {
    fn default() -> Self {
        Self(PerRealm::default())
    }
}

impl<V> EntityMap<V> {
    #[inline]
    pub(crate) fn get(&self, entity: Entity) -> Option<&V> {
        // Try the simulation first: a predicted branch is faster than indexing by the realm.
        entity.look_up_in(self.simulation_slots()).or_else(|| self.get_in_any_realm(entity))
    }

    #[cold]
    #[inline(never)]
    fn get_in_any_realm(&self, entity: Entity) -> Option<&V> {
        self.get_in_realm(entity)
    }

    /// Like `get`, and faster where the entity often has no value.
    #[inline]
    pub(crate) fn get_in_realm(&self, entity: Entity) -> Option<&V> {
        let (generation, value) = self.0[entity.realm()].get(entity.index())?.as_ref()?;
        (*generation == entity.generation).then_some(value)
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, entity: Entity) -> Option<&mut V> {
        let (generation, value) = self.0[entity.realm()].get_mut(entity.index())?.as_mut()?;
        (*generation == entity.generation).then_some(value)
    }

    /// Replaces the value of whichever entity had this index.
    #[inline]
    pub(crate) fn insert(&mut self, entity: Entity, value: V) {
        let slots = &mut self.0[entity.realm()];
        let entry = Some((entity.generation, value));
        if let Some(slot) = slots.get_mut(entity.index()) {
            *slot = entry;
        } else {
            slots.resize_with(entity.index(), || None);
            slots.push(entry);
        }
    }

    #[inline]
    pub(crate) fn remove(&mut self, entity: Entity) -> Option<V> {
        let slot = self.0[entity.realm()].get_mut(entity.index())?;
        slot.take_if(|(generation, _)| *generation == entity.generation).map(|(_, value)| value)
    }

    /// Changes the value of an entity that has one.
    #[inline]
    pub(crate) fn replace(&mut self, entity: Entity, value: V) {
        match self.0[Realm::Simulation].get_mut(entity.raw_index as usize) {
            Some(slot) => *slot = Some((entity.generation, value)),
            None => self.replace_in_any_realm(entity, value),
        }
    }

    #[cold]
    #[inline(never)]
    fn replace_in_any_realm(&mut self, entity: Entity, value: V) {
        self.insert(entity, value);
    }

    /// Gives `entities[i]`, which must belong to the simulation, the value `value(i)`.
    #[inline]
    pub(crate) fn insert_simulated(&mut self, entities: &[Entity], value: impl Fn(usize) -> V) {
        let slots = &mut self.0[Realm::Simulation];
        let entries =
            entities.iter().enumerate().map(|(at, entity)| Some((entity.generation, value(at))));
        // Entities that were spawned together have the next indices, in order.
        let next = u32::try_from(slots.len()).expect("there are fewer than 2^31 indices");
        let misplaced =
            |any, (entity, raw_index): (&Entity, u32)| any | (entity.raw_index ^ raw_index);
        if entities.iter().zip(next..u32::MAX).fold(0, misplaced) == 0 {
            return slots.extend(entries);
        }
        let end = entities.iter().map(|entity| entity.raw_index + 1).max().unwrap_or(0) as usize;
        slots.resize_with(end.max(slots.len()), || None);
        for (entity, entry) in entities.iter().zip(entries) {
            slots[entity.raw_index as usize] = entry;
        }
    }

    /// The entities of a realm from an index on, in the order of their indices.
    pub(crate) fn iter_from(
        &self,
        realm: Realm,
        first: usize,
    ) -> impl Iterator<Item = (Entity, &V)> {
        let realm_bit = if realm == Realm::Display { super::DISPLAY_BIT } else { 0 };
        let slots = self.0[realm].get(first..).unwrap_or_default();
        (u32::try_from(first).unwrap_or(0)..).zip(slots).filter_map(move |(index, slot)| {
            let (generation, value) = slot.as_ref()?;
            Some((Entity { raw_index: index | realm_bit, generation: *generation }, value))
        })
    }

    /// The simulation's half, for a loop of many look-ups.
    #[inline]
    pub(crate) fn simulation_slots(&self) -> &EntitySlots<V> {
        &self.0[Realm::Simulation]
    }

    #[inline]
    pub(crate) fn simulation_slots_mut(&mut self) -> &mut EntitySlots<V> {
        &mut self.0[Realm::Simulation]
    }

    /// Adds empty slots for the simulation's indices below `end`, as far as that takes no more memory.
    #[inline]
    pub(crate) fn fill_capacity(&mut self, end: usize) {
        let slots = &mut self.0[Realm::Simulation];
        slots.resize_with(end.clamp(slots.len(), slots.capacity()), || None);
    }

    pub(crate) fn clear(&mut self, realm: Realm) {
        self.0[realm].clear();
    }
}
