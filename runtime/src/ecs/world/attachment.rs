//! The order in which children were attached to their parents.
//!
//! It is the order of the children's *ranks* and, within one rank, of their ids. A new child gets its
//! parent's latest rank, which goes up only if a sibling has a higher id. Rank 0 is not stored, so
//! children that are attached in the order of their ids take no memory and no time in a snapshot.

use crate::ecs::entity::{Entity, PagedMap};

pub(super) type Rank = u64;

#[derive(Debug, Default)]
pub(super) struct AttachmentOrder {
    /// By the child.
    ranks: PagedMap<Rank>,
    /// By the parent. None of its children has a higher rank.
    latest: PagedMap<Rank>,
}

impl AttachmentOrder {
    #[inline]
    pub(super) fn rank(&self, child: Entity) -> Rank {
        self.ranks.get(child).copied().unwrap_or(0)
    }

    /// Whether the parent's children are known to have been attached in the order of their ids.
    #[inline]
    pub(super) fn is_by_id(&self, parent: Entity) -> bool {
        self.latest.get(parent).is_none()
    }

    /// Puts a new child after its siblings.
    #[inline]
    pub(super) fn append(&mut self, child: Entity, parent: Entity, has_highest_id: bool) {
        let rank = self.latest.get(parent).copied().unwrap_or(0) + Rank::from(!has_highest_id);
        if rank > 0 {
            self.ranks.insert(child, rank);
        }
        if !has_highest_id {
            self.latest.insert(parent, rank);
        }
    }

    /// Gives a child that has just been appended the rank that it had before.
    pub(super) fn set_rank(&mut self, child: Entity, parent: Entity, rank: Rank) {
        if rank != self.rank(child) {
            self.ranks.insert(child, rank);
            let latest = self.latest.get(parent).map_or(rank, |&latest| latest.max(rank));
            self.latest.insert(parent, latest);
        }
    }

    #[inline]
    pub(super) fn remove(&mut self, child: Entity, parent: Entity, was_only_child: bool) {
        if self.is_by_id(parent) {
            return;
        }
        self.ranks.remove(child);
        if was_only_child {
            self.latest.remove(parent);
        }
    }
}

impl Clone for AttachmentOrder {
    fn clone(&self) -> Self {
        Self { ranks: self.ranks.clone(), latest: self.latest.clone() }
    }

    fn clone_from(&mut self, source: &Self) {
        self.ranks.clone_from(&source.ranks);
        self.latest.clone_from(&source.latest);
    }
}
