//! Gives out ids. The next id depends only on the spawns and despawns so far.

use std::num::NonZeroU32;

use super::{DISPLAY_BIT, Entity, Realm};

/// The unused ids of one realm.
#[derive(Debug, Hash)]
pub(crate) struct Ids {
    /// Freed indices, each with its next generation. The last is used first.
    free: Vec<Entity>,
    /// The first index that has never been used.
    fresh: u32,
}

impl Ids {
    pub(crate) fn new(realm: Realm) -> Self {
        Self { free: Vec::new(), fresh: if realm == Realm::Display { DISPLAY_BIT } else { 0 } }
    }

    #[inline]
    pub(crate) fn take(&mut self) -> Entity {
        self.free.pop().unwrap_or_else(|| {
            let raw_index = self.fresh;
            assert!(raw_index | DISPLAY_BIT != u32::MAX, "a world holds fewer than 2^31 entities");
            self.fresh += 1;
            Entity { raw_index, generation: NonZeroU32::MIN }
        })
    }

    /// How many more ids there are.
    pub(crate) fn room(&self) -> usize {
        self.free.len() + !(self.fresh | DISPLAY_BIT) as usize
    }

    /// Adds to `taken` the ids that `count` calls of `take` would give.
    pub(crate) fn take_many(&mut self, count: usize, taken: &mut Vec<Entity>) {
        assert!(count <= self.room(), "a world holds fewer than 2^31 entities");
        taken.reserve(count);
        let reused = count.min(self.free.len());
        taken.extend(self.free.drain(self.free.len() - reused..).rev());
        let first = self.fresh;
        self.fresh += u32::try_from(count - reused).expect("there is room");
        taken.extend(
            (first..self.fresh).map(|raw_index| Entity { raw_index, generation: NonZeroU32::MIN }),
        );
    }

    /// An index whose generations have run out is retired, so no id is ever given twice.
    #[inline]
    pub(crate) fn release(&mut self, entity: Entity) {
        if let Some(generation) = entity.generation.checked_add(1) {
            self.free.push(Entity { generation, ..entity });
        }
    }

    pub(crate) fn copy_from(&mut self, other: &Self) {
        self.free.clone_from(&other.free);
        self.fresh = other.fresh;
    }
}

#[cfg(feature = "serde")]
impl Ids {
    /// The free ids of the simulation, and the number of its indices that have ever been used.
    pub(crate) fn parts(&self) -> (&[Entity], usize) {
        (&self.free, self.fresh as usize)
    }

    pub(crate) fn from_parts(free: Vec<Entity>, slots: usize) -> Self {
        Self { free, fresh: u32::try_from(slots).expect("a save's indices are limited") }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn many_ids_at_once_are_those_that_come_one_by_one() {
        for count in 0..8 {
            let [mut singly, mut at_once] = [(); 2].map(|()| {
                let mut ids = Ids::new(Realm::Simulation);
                let five = [(); 5].map(|()| ids.take());
                for at in [3, 0, 4] {
                    ids.release(five[at]);
                }
                ids
            });
            let mut taken = Vec::new();
            at_once.take_many(count, &mut taken);
            taken.push(at_once.take());
            assert_eq!(taken, (0..=count).map(|_| singly.take()).collect::<Vec<_>>());
        }
    }

    #[test]
    fn an_index_whose_generations_run_out_is_never_used_again() {
        let mut ids = Ids::new(Realm::Simulation);
        let first = ids.take();
        ids.release(Entity { generation: NonZeroU32::new(u32::MAX - 1).unwrap(), ..first });
        let last = ids.take();
        assert_eq!((last.index(), last.generation), (0, NonZeroU32::MAX));
        ids.release(last);
        assert_eq!(ids.take().index(), 1);
    }
}
