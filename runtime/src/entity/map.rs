//! A value for each of some entities, found by one index and one comparison.

use std::num::NonZeroU32;

use super::{Entity, PerRealm, Realm};

/// One realm's values, by place.
pub(crate) type Places<V> = [Option<(NonZeroU32, V)>];

impl Entity {
    /// Its value among the simulation's places. A display entity's place lies past their end.
    #[inline]
    pub(crate) fn among_simulated<V>(self, places: &Places<V>) -> Option<&V> {
        let (generation, value) = places.get(self.place as usize)?.as_ref()?;
        (*generation == self.generation).then_some(value)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct EntityMap<V>(PerRealm<Vec<Option<(NonZeroU32, V)>>>);

impl<V> Default for EntityMap<V> {
    fn default() -> Self {
        Self(PerRealm::default())
    }
}

impl<V> EntityMap<V> {
    #[inline]
    pub(crate) fn get(&self, entity: Entity) -> Option<&V> {
        // A branch, so that the common address does not wait for the realm.
        entity.among_simulated(self.simulated_places()).or_else(|| self.get_in_any_realm(entity))
    }

    #[cold]
    #[inline(never)]
    fn get_in_any_realm(&self, entity: Entity) -> Option<&V> {
        let (generation, value) = self.0[entity.realm()].get(entity.index())?.as_ref()?;
        (*generation == entity.generation).then_some(value)
    }

    /// Replaces the value of whichever entity had this place.
    #[inline]
    pub(crate) fn insert(&mut self, entity: Entity, value: V) {
        let places = &mut self.0[entity.realm()];
        let entry = Some((entity.generation, value));
        if let Some(place) = places.get_mut(entity.index()) {
            *place = entry;
        } else {
            places.resize_with(entity.index(), || None);
            places.push(entry);
        }
    }

    #[inline]
    pub(crate) fn remove(&mut self, entity: Entity) -> Option<V> {
        let place = self.0[entity.realm()].get_mut(entity.index())?;
        place.take_if(|(generation, _)| *generation == entity.generation).map(|(_, value)| value)
    }

    /// The simulation's entities, in order.
    #[cfg(feature = "serde")]
    pub(crate) fn simulated(&self) -> impl Iterator<Item = (Entity, &V)> {
        (0..).zip(&self.0[Realm::Simulation]).filter_map(|(place, entry)| {
            entry
                .as_ref()
                .map(|(generation, value)| (Entity { place, generation: *generation }, value))
        })
    }

    /// Changes the value of an entity that has one.
    #[inline]
    pub(crate) fn replace(&mut self, entity: Entity, value: V) {
        match self.0[Realm::Simulation].get_mut(entity.place as usize) {
            Some(place) => *place = Some((entity.generation, value)),
            None => self.replace_in_any_realm(entity, value),
        }
    }

    #[cold]
    #[inline(never)]
    fn replace_in_any_realm(&mut self, entity: Entity, value: V) {
        self.insert(entity, value);
    }

    /// Gives each of some simulation's entities the value for its position among them.
    #[inline]
    pub(crate) fn insert_simulated(&mut self, entities: &[Entity], value: impl Fn(usize) -> V) {
        let places = &mut self.0[Realm::Simulation];
        let entries =
            entities.iter().enumerate().map(|(at, entity)| Some((entity.generation, value(at))));
        // Entities that were spawned together have the next places, in order.
        let next = u32::try_from(places.len()).expect("there are fewer than 2^31 places");
        let misplaced = |any, (entity, place): (&Entity, u32)| any | (entity.place ^ place);
        if entities.iter().zip(next..u32::MAX).fold(0, misplaced) == 0 {
            return places.extend(entries);
        }
        let end = entities.iter().map(|entity| entity.place + 1).max().unwrap_or(0) as usize;
        places.resize_with(end.max(places.len()), || None);
        for (entity, entry) in entities.iter().zip(entries) {
            places[entity.place as usize] = entry;
        }
    }

    /// The simulation's half, for a loop of many look-ups.
    #[inline]
    pub(crate) fn simulated_places(&self) -> &Places<V> {
        &self.0[Realm::Simulation]
    }

    pub(crate) fn clear(&mut self, realm: Realm) {
        self.0[realm].clear();
    }
}
