//! A value for each of some entities, found by one index and one comparison.

use std::num::NonZeroU32;

use super::{Entity, PerRealm, Realm};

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

    pub(crate) fn reserve(&mut self, realm: Realm, additional: usize) {
        self.0[realm].reserve(additional);
    }

    pub(crate) fn clear(&mut self, realm: Realm) {
        self.0[realm].clear();
    }
}
