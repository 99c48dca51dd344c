//! The parent and the children of each entity, in arrays that are indexed by entity.
//!
//! An entity's children must be listed in the order of their ids, however many there are and in
//! whichever order they come and go. So they form a treap: a binary search tree by id that is kept
//! balanced by a hash of the id. Its edges are in the children's own nodes, so a link allocates
//! nothing, and all of it is in a [`PagedMap`], so a snapshot copies only what has changed.

use std::iter;

use super::attachment::AttachmentOrder;
use crate::base::stamp::Stamp;
use crate::ecs::entity::{Entity, PagedMap, Realm};

/// The links whose children are of one realm.
#[derive(Debug, Default)]
pub(super) struct Links {
    nodes: PagedMap<Node>,
    len: usize,
    pub(super) order: AttachmentOrder,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Node {
    pub(super) parent: Option<Entity>,
    /// Indexed by the three constants below.
    pub(super) edges: [Option<Entity>; 3],
}

/// The subtree of the siblings with lower ids.
pub(super) const LOWER: usize = 0;
/// The subtree of the siblings with higher ids.
pub(super) const HIGHER: usize = 1;
/// The root of the tree of the entity's own children.
pub(super) const CHILDREN: usize = 2;

/// Two hierarchies of one version have the same links.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct LinksVersion(pub(super) [[Stamp; 2]; 2]);

/// One edge of one node.
type Edge = (Entity, usize);

/// A node is above all those of lower priority in its treap.
fn priority(entity: Entity) -> u64 {
    let mixed = entity.to_bits().wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mixed ^ mixed >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93)
}

impl Links {
    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn stamps(&self) -> [Stamp; 2] {
        self.nodes.stamps()
    }

    /// `None` if the entity has neither a parent nor children among these links.
    #[inline]
    pub(super) fn node(&self, entity: Entity) -> Option<&Node> {
        self.nodes.get(entity)
    }

    /// The nodes of one realm's entities, in the order of their ids.
    pub(super) fn nodes(&self, realm: Realm) -> impl Iterator<Item = (Entity, &Node)> + Clone {
        self.nodes.iter(realm)
    }

    /// Each child of one realm with its parent, in the order of the children's ids.
    pub(super) fn pairs(&self, realm: Realm) -> impl Iterator<Item = (Entity, Entity)> + Clone {
        self.nodes(realm).filter_map(|(child, node)| Some((child, node.parent?)))
    }

    #[inline]
    pub(super) fn parent(&self, child: Entity) -> Option<Entity> {
        self.node(child)?.parent
    }

    #[inline]
    fn follow(&self, (entity, edge): Edge) -> Option<Entity> {
        self.node(entity)?.edges[edge]
    }

    /// Only a node that has a parent or an edge is stored.
    #[inline]
    fn edit(&mut self, entity: Entity, change: impl FnOnce(&mut Node)) {
        if let Some(node) = self.nodes.get_mut(entity) {
            change(node);
            if node.parent.is_none() && node.edges == [None; 3] {
                self.nodes.remove(entity);
            }
        } else {
            let mut node = Node::default();
            change(&mut node);
            if node != Node::default() {
                self.nodes.insert(entity, node);
            }
        }
    }

    fn set(&mut self, (entity, edge): Edge, target: Option<Entity>) {
        self.edit(entity, |node| node.edges[edge] = target);
    }

    /// The child of `parent` with the lowest id above `after`.
    pub(super) fn next_child(&self, parent: Entity, after: Option<Entity>) -> Option<Entity> {
        let (mut at, mut best) = (self.follow((parent, CHILDREN)), None);
        while let Some(child) = at {
            let is_above = Some(child) > after;
            best = if is_above { at } else { best };
            at = self.follow((child, if is_above { LOWER } else { HIGHER }));
        }
        best
    }

    pub(super) fn children(&self, parent: Entity) -> impl Iterator<Item = Entity> {
        let first = self.next_child(parent, None);
        iter::successors(first, move |&child| self.next_child(parent, Some(child)))
    }

    /// It allocates only if that order may differ from that of their ids.
    pub(super) fn children_as_attached(
        &self,
        parent: Entity,
    ) -> impl Iterator<Item = Entity> + use<'_> {
        let (mut by_id, mut sorted) = (self.children(parent), Vec::new());
        if !self.order.is_by_id(parent) {
            sorted.extend(by_id.by_ref().map(|child| (self.order.rank(child), child)));
            sorted.sort_unstable();
        }
        sorted.into_iter().map(|(_, child)| child).chain(by_id)
    }

    /// Everything below `root`, parents first. It needs no stack.
    pub(super) fn descendants(&self, root: Entity) -> impl Iterator<Item = Entity> {
        let next = move |&entity: &Entity| {
            self.next_child(entity, None).or_else(|| {
                let way_up = iter::successors(Some(entity), |&entity| self.parent(entity));
                let mut below_root = way_up.take_while(|&entity| entity != root);
                below_root.find_map(|entity| self.next_child(self.parent(entity)?, Some(entity)))
            })
        };
        iter::successors(self.next_child(root, None), next)
    }

    /// The edge at which a search among the children of `parent` stops for `child`: the one that
    /// leads to it, or to the subtree that it belongs on top of. It also says whether the search
    /// passed a sibling with a higher id.
    #[inline]
    fn edge_for(&self, parent: Entity, child: Entity) -> (Edge, bool) {
        let (mut edge, mut passed_higher) = ((parent, CHILDREN), false);
        while let Some(at) = self.follow(edge).filter(|&at| priority(at) > priority(child)) {
            edge = (at, if child < at { LOWER } else { HIGHER });
            passed_higher |= child < at;
        }
        (edge, passed_higher)
    }

    /// The child must have no parent.
    pub(super) fn link(&mut self, child: Entity, parent: Entity) {
        let (edge, passed_higher) = self.edge_for(parent, child);
        let mut rest = self.follow(edge);
        self.set(edge, Some(child));
        self.edit(child, |node| node.parent = Some(parent));
        self.len += 1;
        // Split the subtree that was there into the child's two sides.
        let mut ends = [(child, LOWER), (child, HIGHER)];
        while let Some(at) = rest {
            let (side, inward) = if at < child { (LOWER, HIGHER) } else { (HIGHER, LOWER) };
            self.set(ends[side], rest);
            ends[side] = (at, inward);
            rest = self.follow(ends[side]);
        }
        for end in ends.into_iter().filter(|end| end.0 != child) {
            self.set(end, None);
        }
        self.order.append(child, parent, !passed_higher && ends[HIGHER].0 == child);
    }

    /// Returns the parent that the child had.
    pub(super) fn unlink(&mut self, child: Entity) -> Option<Entity> {
        let Node { parent, edges: [lower, higher, children] } = *self.node(child)?;
        let (mut edge, mut sides) = (self.edge_for(parent?, child).0, [lower, higher]);
        self.order.remove(child, parent?, edge.1 == CHILDREN && sides == [None; 2]);
        match children {
            Some(_) => {
                self.nodes.insert(child, Node { parent: None, edges: [None, None, children] });
            }
            None => _ = self.nodes.remove(child),
        }
        self.len -= 1;
        // Merge its two sides into one subtree, in its place.
        while let [Some(low), Some(high)] = sides {
            let (side, top) =
                if priority(low) > priority(high) { (LOWER, low) } else { (HIGHER, high) };
            self.set(edge, Some(top));
            edge = (top, if side == LOWER { HIGHER } else { LOWER });
            sides[side] = self.follow(edge);
        }
        self.set(edge, sides[LOWER].or(sides[HIGHER]));
        parent
    }
}

impl Clone for Links {
    fn clone(&self) -> Self {
        Self { nodes: self.nodes.clone(), len: self.len, order: self.order.clone() }
    }

    fn clone_from(&mut self, source: &Self) {
        self.nodes.clone_from(&source.nodes);
        self.len = source.len;
        self.order.clone_from(&source.order);
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn random_links_list_the_children_that_a_map_of_parents_does() {
        let (mut rng, mut links, mut model) =
            (fastrand::Rng::with_seed(5), Links::default(), BTreeMap::new());
        let entity = |index: u64| Entity::from_bits(1 << 32 | index).unwrap();
        let mut attached = Vec::new();
        for _ in 0..5000 {
            let (child, parent) = (entity(rng.u64(4..200)), entity(rng.u64(..4)));
            assert_eq!(links.unlink(child), model.remove(&child));
            attached.retain(|&it| it != child);
            if rng.u8(..4) > 0 {
                attached.push(child);
                links.link(child, parent);
                model.insert(child, parent);
            }
            let children = model.iter().filter(|link| *link.1 == parent).map(|link| *link.0);
            assert!(links.children(parent).eq(children));
            let in_order = attached.iter().copied().filter(|it| model[it] == parent);
            assert!(links.children_as_attached(parent).eq(in_order));
            assert_eq!(links.len(), model.len());
        }
    }
}
