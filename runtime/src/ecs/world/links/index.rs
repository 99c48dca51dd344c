//! The index of links: each source's target, and each target's sources in the order of linking.
//!
//! A target's sources are a doubly linked list, so linking and unlinking take constant time. The
//! nodes are in a [`PagedMap`], so a snapshot copies only the pages that have changed.
#![expect(clippy::inline_always, reason = "a call would pass a node on the stack")]

use std::hash::Hasher;
use std::iter;

use crate::base::stamp::Stamp;
use crate::ecs::data::{Checksum, Checksummer};
use crate::ecs::entity::{Entity, PagedMap, Realm};

/// Links of one kind. In the hierarchy, a child is a source and its parent is the target.
///
/// With `SUMMED`, each change also updates a checksum, so that reading it visits no link. Relations use
/// that. The hierarchy's checksum has another definition, which recordings depend on.
#[derive(Clone, Debug, Default)]
pub(crate) struct Links<const SUMMED: bool = false> {
    /// Only an entity that has a target or a source has a node.
    nodes: PagedMap<Node>,
    len: usize,
    /// The sum of the [`term`]s of all links, if `SUMMED`.
    sum: u64,
}

/// An entity's part in both roles, so that a walk down a tree needs one lookup for each entity.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Node {
    pub(super) target: Option<Entity>,
    /// The source before this one in the target's list. The first of the list names the last here.
    previous: Option<Entity>,
    /// The source after this one in the target's list.
    pub(super) later: Option<Entity>,
    /// The head of the list of this entity's own sources.
    pub(super) first_source: Option<Entity>,
}

/// What one link adds to the checksum. It includes the source before it, and so covers the order.
#[inline]
fn term(source: Entity, earlier: Option<Entity>) -> u64 {
    let mut sum = Checksummer::new(0);
    (source, earlier).checksum(&mut sum);
    sum.finish()
}

impl Links<true> {
    pub(crate) fn checksum(&self) -> u64 {
        self.sum
    }
}

impl<const SUMMED: bool> Links<SUMMED> {
    pub(crate) fn copy_from(&mut self, other: &Self) {
        self.nodes.clone_from(&other.nodes);
        (self.len, self.sum) = (other.len, other.sum);
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn stamps(&self) -> [Stamp; 2] {
        self.nodes.stamps()
    }

    #[inline]
    pub(super) fn node(&self, entity: Entity) -> Option<&Node> {
        self.nodes.get(entity)
    }

    /// Every node, in the order of the entities' ids.
    pub(super) fn nodes(&self) -> impl Iterator<Item = (Entity, &Node)> {
        self.nodes.iter(Realm::Simulation).chain(self.nodes.iter(Realm::Display))
    }

    #[inline]
    pub(crate) fn target(&self, source: Entity) -> Option<Entity> {
        self.node(source)?.target
    }

    #[inline]
    pub(crate) fn first_source(&self, target: Entity) -> Option<Entity> {
        self.node(target)?.first_source
    }

    #[inline]
    pub(crate) fn sources(&self, target: Entity) -> impl Iterator<Item = Entity> {
        iter::successors(self.first_source(target), |&source| self.node(source)?.later)
    }

    /// Each source with its target, in the order of the sources' ids.
    pub(super) fn by_source(&self) -> impl Iterator<Item = (Entity, Entity)> {
        self.nodes().filter_map(|(source, node)| Some((source, node.target?)))
    }

    /// Each source with its target: by the target's id, and then in the order of linking.
    pub(crate) fn by_target(&self) -> impl Iterator<Item = (Entity, Entity)> {
        self.nodes().flat_map(|(target, _)| self.sources(target).map(move |it| (it, target)))
    }

    /// The sources of `root`, their sources, and so on, each after its target. `root` must not be
    /// part of a ring.
    pub(super) fn descendants(&self, root: Entity) -> impl Iterator<Item = Entity> {
        iter::successors(self.first_source(root), move |&entity| {
            let way_up = iter::successors(Some(entity), |&entity| self.target(entity));
            let mut below_root = way_up.take_while(|&entity| entity != root);
            self.first_source(entity).or_else(|| below_root.find_map(|it| self.node(it)?.later))
        })
    }

    /// A source that must be unlinked before `source` can be linked to `target`.
    ///
    /// That is `source` itself, if it has a target. It may also be one end of a stale link: a restore
    /// removes entities without touching the links of the frame phases, and the map has only one
    /// place for all the generations of an index.
    #[inline]
    pub(crate) fn conflict(&self, source: Entity, target: Entity) -> Option<Entity> {
        let stale = |entity: Entity| {
            let dead = self.nodes.occupant(entity).filter(|&occupant| occupant != entity)?;
            self.first_source(dead).or(Some(dead))
        };
        self.target(source).and(Some(source)).or_else(|| stale(source)).or_else(|| stale(target))
    }

    /// Puts `source` among the sources of `target`, just before `later` or else at the end. There must
    /// be no [`conflict`](Self::conflict).
    pub(crate) fn link(&mut self, source: Entity, target: Entity, later: Option<Entity>) {
        let first = self.first_source(target);
        let previous = match later.or(first) {
            Some(next) => self.node_mut(next).previous.replace(source),
            None => Some(source),
        };
        let first_source = self.first_source(source);
        self.nodes.insert(source, Node { target: Some(target), previous, later, first_source });
        let earlier = previous.filter(|_| later != first);
        self.set_successor(target, earlier, Some(source));
        self.len += 1;
        self.sum = self.sum.wrapping_add(Self::share(source, earlier, later));
    }

    /// Returns the target that `source` had.
    pub(crate) fn unlink(&mut self, source: Entity) -> Option<Entity> {
        let Node { target, previous, later, first_source } = *self.node(source)?;
        let (target, first) = (target?, self.first_source(target?));
        if let Some(next) = later.or(first).filter(|&next| next != source) {
            self.node_mut(next).previous = previous;
        }
        self.store(source, Node { first_source, ..Node::default() });
        let earlier = previous.filter(|_| first != Some(source));
        self.set_successor(target, earlier, later);
        self.len -= 1;
        self.sum = self.sum.wrapping_sub(Self::share(source, earlier, later));
        Some(target)
    }

    /// How much greater the checksum is with `source` between these neighbours than without it.
    #[inline]
    fn share(source: Entity, earlier: Option<Entity>, later: Option<Entity>) -> u64 {
        let displaced = |later| term(later, Some(source)).wrapping_sub(term(later, earlier));
        if SUMMED { term(source, earlier).wrapping_add(later.map_or(0, displaced)) } else { 0 }
    }

    /// Makes `source` follow `earlier` in the list of `target`, or head it if `earlier` is `None`.
    #[inline(always)]
    fn set_successor(&mut self, target: Entity, earlier: Option<Entity>, source: Option<Entity>) {
        if let Some(earlier) = earlier {
            self.node_mut(earlier).later = source;
        } else if let Some(node) = source.and_then(|_| self.nodes.get_mut(target)) {
            node.first_source = source;
        } else {
            let node = self.node(target).copied().unwrap_or_default();
            self.store(target, Node { first_source: source, ..node });
        }
    }

    #[inline(always)]
    fn store(&mut self, entity: Entity, node: Node) {
        match node {
            Node { target: None, first_source: None, .. } => _ = self.nodes.remove(entity),
            node => self.nodes.insert(entity, node),
        }
    }

    #[inline]
    fn node_mut(&mut self, source: Entity) -> &mut Node {
        self.nodes.get_mut(source).expect("it is in a list")
    }

    /// About how many bytes linking these two would add.
    #[cfg(feature = "serde")]
    pub(crate) fn bytes_for(&self, source: Entity, target: Entity) -> usize {
        self.nodes.bytes_for(source.max(target))
    }
}
