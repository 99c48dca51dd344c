//! Finds the next of a parent's children in the order of a key, such as their ids.
//!
//! [`Links`] knows only the order of attachment. A few children are simply searched. More than that
//! form a treap: a binary search tree by the key, kept balanced by a hash of the id. So a step takes
//! logarithmic time in whichever order the children come and go. The tree's edges are in a
//! [`PagedMap`], so a snapshot copies only what has changed.

use super::index::Links;
use crate::ecs::entity::{Entity, PagedMap};

/// A parent gets a tree once it has more children than this, and keeps it until it has none.
const FEW: usize = 8;

/// Every call on one of these must be given the same `key`, and no two siblings may have equal keys.
#[derive(Clone, Debug, Default)]
pub(super) struct SortedChildren {
    /// Indexed by the three constants below. An entity with no edge has no entry.
    edges: PagedMap<[Option<Entity>; 3]>,
}

/// The subtree of the siblings with lower keys.
const LOWER: usize = 0;
/// The subtree of the siblings with higher keys.
const HIGHER: usize = 1;
/// The root of the tree of the entity's own children.
const ROOT: usize = 2;

/// One edge of one entity.
type Edge = (Entity, usize);

/// An entity is above all those of lower priority in its tree.
fn priority(entity: Entity) -> u64 {
    let mixed = entity.to_bits().wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mixed ^ mixed >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93)
}

impl SortedChildren {
    pub(super) fn copy_from(&mut self, other: &Self) {
        self.edges.clone_from(&other.edges);
    }

    /// The child of `parent` with the lowest key above `after`.
    #[inline]
    pub(super) fn next<K: Ord + Copy>(
        &self,
        links: &Links,
        parent: Entity,
        after: Option<K>,
        key: impl Fn(Entity) -> K,
    ) -> Option<Entity> {
        let is_above = |child: &Entity| Some(key(*child)) > after;
        let (mut at, mut best) = (self.follow((parent, ROOT)), None);
        if at.is_none() {
            return links.sources(parent).filter(is_above).min_by_key(|&child| key(child));
        }
        while let Some(child) = at {
            best = at.filter(is_above).or(best);
            at = self.follow((child, if best == at { LOWER } else { HIGHER }));
        }
        best
    }

    /// Must be called once `child` has been linked to `parent`.
    pub(super) fn add<K: Ord>(
        &mut self,
        links: &Links,
        child: Entity,
        parent: Entity,
        key: impl Fn(Entity) -> K,
    ) {
        if self.follow((parent, ROOT)).is_some() {
            self.insert(child, parent, &key);
        } else if links.sources(parent).nth(FEW).is_some() {
            links.sources(parent).for_each(|child| self.insert(child, parent, &key));
        }
    }

    fn insert<K: Ord>(&mut self, child: Entity, parent: Entity, key: &impl Fn(Entity) -> K) {
        let edge = self.edge_for(child, parent, key);
        let mut rest = self.follow(edge);
        self.set(edge, Some(child));
        // Split the subtree that was there into the child's two sides.
        let mut ends = [(child, LOWER), (child, HIGHER)];
        while let Some(at) = rest {
            let (side, inward) =
                if key(at) < key(child) { (LOWER, HIGHER) } else { (HIGHER, LOWER) };
            self.set(ends[side], rest);
            ends[side] = (at, inward);
            rest = self.follow(ends[side]);
        }
        for end in ends {
            self.set(end, None);
        }
    }

    /// Must be called when `child` is unlinked from `parent`.
    pub(super) fn remove<K: Ord>(
        &mut self,
        child: Entity,
        parent: Entity,
        key: impl Fn(Entity) -> K,
    ) {
        if self.follow((parent, ROOT)).is_none() {
            return;
        }
        let mut edge = self.edge_for(child, parent, &key);
        let mut sides = [LOWER, HIGHER].map(|side| self.set((child, side), None));
        // Merge the child's two sides into one subtree, in its place.
        while let [Some(low), Some(high)] = sides {
            let (side, top) =
                if priority(low) > priority(high) { (LOWER, low) } else { (HIGHER, high) };
            self.set(edge, Some(top));
            edge = (top, if side == LOWER { HIGHER } else { LOWER });
            sides[side] = self.follow(edge);
        }
        self.set(edge, sides[LOWER].or(sides[HIGHER]));
    }

    /// The edge that leads to `child` or, if it is not in the tree, to the subtree that it belongs
    /// on top of.
    fn edge_for<K: Ord>(&self, child: Entity, parent: Entity, key: &impl Fn(Entity) -> K) -> Edge {
        let mut edge = (parent, ROOT);
        while let Some(at) = self.follow(edge).filter(|&at| priority(at) > priority(child)) {
            edge = (at, if key(child) < key(at) { LOWER } else { HIGHER });
        }
        edge
    }

    #[inline]
    fn follow(&self, (entity, edge): Edge) -> Option<Entity> {
        self.edges.get(entity)?[edge]
    }

    /// Returns where the edge led before.
    fn set(&mut self, (entity, edge): Edge, to: Option<Entity>) -> Option<Entity> {
        let mut edges = self.edges.get(entity).copied().unwrap_or_default();
        let before = std::mem::replace(&mut edges[edge], to);
        match edges {
            _ if before == to => {}
            [None, None, None] => _ = self.edges.remove(entity),
            _ => self.edges.insert(entity, edges),
        }
        before
    }
}
