//! The links from one realm's entities to their parents, which can also be listed by id.

use std::convert::identity;
use std::iter;

use super::index::Links;
use super::sorted::SortedChildren;
use crate::ecs::entity::{Entity, EntityMap};

/// Of two children of a display entity, the one that was attached later has the higher rank.
///
/// Display entities are in no snapshot. When a restore brings one back, its rank says where among
/// its siblings it belongs.
pub(in crate::ecs::world) type Rank = u64;

#[derive(Clone, Debug, Default)]
pub(super) struct Children {
    /// It has the order of attachment.
    pub(super) links: Links,
    by_id: SortedChildren,
    /// These three are only for the children of display entities.
    by_rank: SortedChildren,
    ranks: EntityMap<Rank>,
    last_rank: Rank,
}

/// The key of [`Children::by_rank`].
fn rank_key(ranks: &EntityMap<Rank>) -> impl Fn(Entity) -> (Rank, Entity) {
    |child| (ranks.get_in_realm(child).copied().unwrap_or_default(), child)
}

impl Children {
    /// Both must be the simulation's, which has no ranks.
    pub(super) fn copy_from(&mut self, other: &Self) {
        self.links.copy_from(&other.links);
        self.by_id.copy_from(&other.by_id);
    }

    /// The child of `parent` with the lowest id above `after`.
    #[inline]
    pub(super) fn next_by_id(&self, parent: Entity, after: Option<Entity>) -> Option<Entity> {
        self.links.first_source(parent)?;
        self.by_id.next(&self.links, parent, after, identity)
    }

    pub(super) fn by_id(&self, parent: Entity) -> impl Iterator<Item = Entity> {
        let first = self.next_by_id(parent, None);
        iter::successors(first, move |&child| self.next_by_id(parent, Some(child)))
    }

    pub(super) fn rank(&self, child: Entity) -> Rank {
        rank_key(&self.ranks)(child).0
    }

    /// Makes `child` the last child of `parent` or, given its old `rank`, puts it back in that place.
    pub(super) fn attach(&mut self, child: Entity, parent: Entity, rank: Option<Rank>) {
        while let Some(linked) = self.links.conflict(child, parent) {
            self.detach(linked);
        }
        let later = rank.and_then(|rank| {
            self.by_rank.next(&self.links, parent, Some((rank, child)), rank_key(&self.ranks))
        });
        self.links.link(child, parent, later);
        self.by_id.add(&self.links, child, parent, identity);
        if parent.is_display() {
            self.last_rank += 1;
            self.ranks.insert(child, rank.unwrap_or(self.last_rank));
            self.by_rank.add(&self.links, child, parent, rank_key(&self.ranks));
        }
    }

    pub(super) fn detach(&mut self, child: Entity) {
        if let Some(parent) = self.links.unlink(child) {
            self.by_id.remove(child, parent, identity);
            self.by_rank.remove(child, parent, rank_key(&self.ranks));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn random_links_list_the_children_that_a_map_of_parents_does() {
        let mut rng = fastrand::Rng::with_seed(5);
        let display = |index: u64| Entity::from_bits(1 << 32 | 1 << 31 | index).unwrap();
        // With the lower number, families stay near the size at which they get a tree.
        for entities in [40, 200] {
            // The model has each child's parent, and the step that attached it.
            let (mut children, mut model) = (Children::default(), BTreeMap::new());
            let mut parked = BTreeMap::new();
            for step in 0..5000 {
                let (child, mut parent) = (display(rng.u64(4..entities)), display(rng.u64(..4)));
                let (rank, old) = (children.rank(child), model.remove(&child));
                assert_eq!(children.links.target(child), old.map(|(parent, _)| parent));
                if let Some((link @ (old_parent, _), rank)) = parked.remove(&child) {
                    parent = old_parent;
                    children.attach(child, parent, Some(rank));
                    model.insert(child, link);
                } else if rng.u8(..4) > 0 {
                    children.attach(child, parent, None);
                    model.insert(child, (parent, step));
                } else {
                    children.detach(child);
                    parked.extend(old.map(|link| (child, (link, rank))));
                }
                let mut expected: Vec<_> =
                    model.keys().copied().filter(|it| model[it].0 == parent).collect();
                assert!(children.by_id(parent).eq(expected.iter().copied()));
                expected.sort_by_key(|it| model[it].1);
                assert!(children.links.sources(parent).eq(expected));
                assert_eq!(children.links.len(), model.len());
            }
        }
    }
}
