//! Which ids the simulation had given out when a snapshot was taken.
//!
//! The answer needs a table by index, which no snapshot holds. The snapshots of a world share one.
//! It is brought from one snapshot to the next by visiting only the ids in which the two differ.

use std::sync::Arc;

use crate::base::spares::Held;
use crate::ecs::entity::{Entity, Ids};
use crate::ecs::storage::{SeenEntities, StorageSnapshot};

#[derive(Default)]
pub(super) struct IssuedIds {
    /// By index, the bits of the first id that has not been given out. Of two ids with one index, the
    /// later has the higher bits.
    next_bits: Vec<u64>,
    /// The living and the unused ids of the snapshot that `next_bits` describes.
    living: SeenEntities,
    unused: Held<Ids>,
}

impl IssuedIds {
    /// Makes this describe the snapshot that has these rows and unused ids.
    pub(super) fn move_to(&mut self, storage: &StorageSnapshot, ids: &Arc<Ids>) {
        let ((free, indices), next_bits) = (ids.parts(), &mut self.next_bits);
        next_bits.resize(indices, 0);
        self.living.advance(storage, |entity| {
            next_bits[entity.index()] = entity.to_bits().saturating_add(1);
        });
        let before = self.unused.replace(Arc::clone(ids));
        for entity in &free[before.map_or(0, |before| before.common_free(ids))..] {
            next_bits[entity.index()] = entity.to_bits();
        }
    }

    pub(super) fn contains(&self, entity: Entity) -> bool {
        let next = self.next_bits.get(entity.index());
        !entity.is_display() && next.is_some_and(|&next| entity.to_bits() < next)
    }
}

#[cfg(test)]
mod tests {
    use crate::ecs::entity::Entity;
    use crate::ecs::world::{Snapshot, World};

    #[test]
    fn any_snapshot_of_any_branch_knows_the_ids_that_were_spawned_before_it() {
        let (mut world, mut rng) = (World::new(), fastrand::Rng::with_seed(2));
        // Beside each snapshot, and in `issued` for the world, the ids that its history has spawned.
        let mut kept: [(Snapshot, Vec<Entity>); 4] = Default::default();
        let (mut issued, mut ever) = (Vec::new(), Vec::new());
        for _ in 0..1500 {
            let (snapshot, before) = &mut kept[rng.usize(..4)];
            match rng.u8(..8) {
                0 => {
                    let new = world.spawn_batch(vec![(); rng.usize(..30)]);
                    ever.extend(&new);
                    issued.extend(new);
                }
                1 | 2 => {
                    let doomed = (0..20).filter_map(|_| rng.choice(&issued));
                    doomed.for_each(|&entity| _ = world.despawn(entity));
                }
                3 if snapshot.tick().is_some() => {
                    world.restore(snapshot).unwrap();
                    issued.clone_from(before);
                }
                4 | 5 => {
                    world.capture(snapshot).unwrap();
                    before.clone_from(&issued);
                }
                _ => {
                    assert_eq!(snapshot.first_unissued(before), None);
                    for &entity in ever.iter().rev().take(100) {
                        let expected = Some(entity).filter(|it| !before.contains(it));
                        assert_eq!(snapshot.first_unissued(&[entity]), expected);
                    }
                }
            }
        }
    }
}
