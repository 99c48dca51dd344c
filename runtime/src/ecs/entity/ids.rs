//! Gives out ids. The next id depends only on the spawns and despawns so far.

use std::hash::{Hash, Hasher};
use std::num::NonZeroU32;

use super::{DISPLAY_BIT, Entity, Realm};
use crate::base::stamp::{Stamp, Stamper};

/// The unused ids of one realm.
#[derive(Debug, Default)]
pub(crate) struct Ids {
    /// Freed indices, each with its next generation. The last is used first.
    free: Vec<Entity>,
    /// For each of `free`, the stamp that it got when it was pushed. In a stack, two entries with one
    /// stamp have the same entries below them, so a copy needs only what lies above those.
    stamps: Vec<Stamp>,
    stamper: Stamper,
    /// The first index that has never been used.
    fresh: u32,
    /// The present branch of history, of which each restore begins a new one; 0 until the first
    /// restore. It is not rolled back.
    branch: u64,
    /// By index, the branch on which it was last given out. It is not rolled back either.
    taken_on: Vec<u64>,
    /// The ids given out since `begin_listing`, while `is_listing`.
    listed: Vec<Entity>,
    is_listing: bool,
    /// How often these ids have been overwritten, as a restore or a load does.
    overwrites: u64,
}

impl Ids {
    pub(crate) fn new(realm: Realm) -> Self {
        Self { fresh: if realm == Realm::Display { DISPLAY_BIT } else { 0 }, ..Self::default() }
    }

    #[inline]
    pub(crate) fn take(&mut self) -> Entity {
        self.stamps.pop();
        let entity = self.free.pop().unwrap_or_else(|| {
            let raw_index = self.fresh;
            assert!(raw_index | DISPLAY_BIT != u32::MAX, "a world holds fewer than 2^31 entities");
            self.fresh += 1;
            Entity { raw_index, generation: NonZeroU32::MIN }
        });
        if self.is_recording() {
            self.record_take(entity);
        }
        entity
    }

    /// From now on, records that ids are given out on this branch of history.
    pub(crate) fn record_takes(&mut self, branch: u64) {
        self.branch = branch;
    }

    /// Lists the ids that are given out from now on.
    pub(crate) fn begin_listing(&mut self) {
        self.is_listing = true;
    }

    /// Stops listing, and moves the listed ids to `taken`.
    #[inline]
    pub(crate) fn end_listing(&mut self, taken: &mut Vec<Entity>) {
        if std::mem::take(&mut self.is_listing) {
            taken.append(&mut self.listed);
        }
    }

    #[inline]
    fn is_recording(&self) -> bool {
        (self.branch != 0) | self.is_listing
    }

    #[inline(never)]
    fn record_take(&mut self, entity: Entity) {
        self.listed.extend(self.is_listing.then_some(entity));
        self.taken_on.resize(self.taken_on.len().max(entity.index() + 1), 0);
        self.taken_on[entity.index()] = self.branch;
    }

    /// The latest branch on which the entity's index was given out; 0 if that was not recorded.
    pub(crate) fn last_taken_on(&self, entity: Entity) -> u64 {
        self.taken_on.get(entity.index()).copied().unwrap_or(0)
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
        self.stamps.truncate(self.free.len());
        let first = self.fresh;
        self.fresh += u32::try_from(count - reused).expect("there is room");
        taken.extend(
            (first..self.fresh).map(|raw_index| Entity { raw_index, generation: NonZeroU32::MIN }),
        );
        if self.is_recording() {
            taken[taken.len() - count..].iter().for_each(|&entity| self.record_take(entity));
        }
    }

    /// An index whose generations have run out is retired, so no id is ever given twice.
    #[inline]
    pub(crate) fn release(&mut self, entity: Entity) {
        if let Some(generation) = entity.generation.checked_add(1) {
            self.free.push(Entity { generation, ..entity });
            self.stamps.push(self.stamper.next());
        }
    }

    /// Two `Ids` with the same version will give out the same ids.
    pub(crate) fn version(&self) -> (Stamp, u32) {
        (self.stamps.last().copied().unwrap_or_default(), self.fresh)
    }

    /// An id that was taken and not yet spawned is void once this has changed.
    #[inline]
    pub(crate) fn overwrites(&self) -> u64 {
        self.overwrites
    }

    /// How many free ids, counted from the one to be used last, these two are known to share.
    pub(crate) fn common_free(&self, other: &Self) -> usize {
        let last_common = self.stamps.iter().zip(&other.stamps).rposition(|(a, b)| a == b);
        last_common.map_or(0, |last| last + 1)
    }

    pub(crate) fn copy_from(&mut self, other: &Self) {
        self.overwrites += 1;
        let common = self.common_free(other);
        self.free.splice(common.., other.free[common..].iter().copied());
        self.stamps.splice(common.., other.stamps[common..].iter().copied());
        self.fresh = other.fresh;
    }
}

impl Hash for Ids {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.free, self.fresh).hash(state);
    }
}

impl Ids {
    /// The free ids of the simulation, and the number of its indices that have ever been used.
    pub(crate) fn parts(&self) -> (&[Entity], usize) {
        (&self.free, self.fresh as usize)
    }

    #[cfg(feature = "serde")]
    pub(crate) fn from_parts(free: Vec<Entity>, slots: usize) -> Self {
        let mut stamper = Stamper::default();
        let stamps = free.iter().map(|_| stamper.next()).collect();
        let fresh = u32::try_from(slots).expect("a save's indices are limited");
        Self { free, stamps, stamper, fresh, ..Self::default() }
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
