//! For each target, its sources in the order in which they were linked.
//!
//! Each target's sources are a doubly linked list, so linking and unlinking take constant time. The
//! nodes are in [`PagedMap`]s, so a snapshot copies only the pages that have changed.

use std::hash::Hasher;
use std::iter;

use crate::ecs::data::{Checksum, Checksummer};
use crate::ecs::entity::{Entity, PagedMap, Realm};

#[derive(Clone, Copy, Debug)]
struct SourceNode {
    target: Entity,
    /// The sources of that target which were linked just before and just after this one.
    earlier: Option<Entity>,
    later: Option<Entity>,
}

#[derive(Clone, Copy, Debug)]
struct List {
    first: Entity,
    last: Entity,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Index {
    /// By source.
    links: PagedMap<SourceNode>,
    /// By target. No list is empty.
    lists: PagedMap<List>,
    /// The sum of the [`term`]s of all links. Keeping it makes a checksum cost nothing for each.
    sum: u64,
}

/// What one link adds to the checksum. It names the source before it, and so fixes the order.
fn term(source: Entity, earlier: Option<Entity>) -> u64 {
    let mut sum = Checksummer::new(0);
    (source, earlier).checksum(&mut sum);
    sum.finish()
}

impl Index {
    pub(super) fn copy_from(&mut self, source: &Self) {
        self.links.clone_from(&source.links);
        self.lists.clone_from(&source.lists);
        self.sum = source.sum;
    }

    pub(super) fn checksum(&self) -> u64 {
        self.sum
    }

    pub(super) fn target(&self, source: Entity) -> Option<Entity> {
        self.links.get(source).map(|link| link.target)
    }

    #[inline]
    pub(super) fn sources(&self, target: Entity) -> impl Iterator<Item = Entity> {
        let first = self.lists.get(target).map(|list| list.first);
        iter::successors(first, |&source| self.links.get(source)?.later)
    }

    /// Each source with its target: by the target's id, and then in the order of linking.
    pub(super) fn pairs(&self) -> impl Iterator<Item = (Entity, Entity)> {
        let lists = self.lists.iter(Realm::Simulation).chain(self.lists.iter(Realm::Display));
        lists.flat_map(|(target, _)| self.sources(target).map(move |source| (source, target)))
    }

    /// Makes `source` the last of the sources of `target`.
    pub(super) fn link(&mut self, source: Entity, target: Entity) {
        // A map has one place for all the entities of one index. A dead one can still be there, if it
        // belongs to the frame phases and a restore has taken it away.
        if let Some(linked) = self.links.occupant(source) {
            self.unlink(linked);
        }
        while let Some(dead) = self.lists.occupant(target).filter(|&it| it != target) {
            self.unlink(self.list(dead).first);
        }
        let list = self.lists.get(target).copied();
        let earlier = list.map(|list| list.last);
        if let Some(earlier) = earlier {
            self.link_mut(earlier).later = Some(source);
        }
        self.lists.insert(target, List { first: list.map_or(source, |it| it.first), last: source });
        self.links.insert(source, SourceNode { target, earlier, later: None });
        self.sum = self.sum.wrapping_add(term(source, earlier));
    }

    pub(super) fn unlink(&mut self, source: Entity) {
        let Some(SourceNode { target, earlier, later }) = self.links.remove(source) else { return };
        self.sum = self.sum.wrapping_sub(term(source, earlier));
        if let Some(earlier) = earlier {
            self.link_mut(earlier).later = later;
        }
        if let Some(later) = later {
            self.link_mut(later).earlier = earlier;
            self.sum = self.sum.wrapping_sub(term(later, Some(source)));
            self.sum = self.sum.wrapping_add(term(later, earlier));
        }
        match (earlier, later) {
            (None, None) => _ = self.lists.remove(target),
            (None, Some(first)) => self.lists.insert(target, List { first, ..self.list(target) }),
            (Some(last), None) => self.lists.insert(target, List { last, ..self.list(target) }),
            (Some(_), Some(_)) => {}
        }
    }

    fn list(&self, target: Entity) -> List {
        *self.lists.get(target).expect("it has sources")
    }

    fn link_mut(&mut self, source: Entity) -> &mut SourceNode {
        self.links.get_mut(source).expect("it is in a list")
    }

    /// The most bytes that linking these two could add.
    #[cfg(feature = "serde")]
    pub(super) fn bytes_for(&self, source: Entity, target: Entity) -> usize {
        self.links.bytes_for(source) + self.lists.bytes_for(target)
    }
}
