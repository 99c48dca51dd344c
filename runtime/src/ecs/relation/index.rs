//! The links of one relation, with a checksum that follows each change.

use std::hash::Hasher;

use crate::ecs::data::{Checksum, Checksummer};
use crate::ecs::entity::Entity;
use crate::ecs::world::{Link, Links};

#[derive(Clone, Debug, Default)]
pub(super) struct Index {
    pub(super) links: Links,
    /// The sum of the [`term`]s of all links, so that a checksum need not visit them.
    pub(super) sum: u64,
}

/// What one link adds to the checksum. It includes the source before it, and so covers the order.
fn term(source: Entity, earlier: Option<Entity>) -> u64 {
    let mut sum = Checksummer::new(0);
    (source, earlier).checksum(&mut sum);
    sum.finish()
}

impl Index {
    pub(super) fn copy_from(&mut self, other: &Self) {
        self.links.copy_from(&other.links);
        self.sum = other.sum;
    }

    /// Makes `source` the last of the sources of `target`.
    pub(super) fn link(&mut self, source: Entity, target: Entity) {
        while let Some(linked) = self.links.conflict(source, target) {
            self.unlink(linked);
        }
        let earlier = self.links.link(source, target, None);
        self.sum = self.sum.wrapping_add(term(source, earlier));
    }

    pub(super) fn unlink(&mut self, source: Entity) {
        let Some(Link { earlier, later, .. }) = self.links.unlink(source) else { return };
        self.sum = self.sum.wrapping_sub(term(source, earlier));
        if let Some(later) = later {
            self.sum = self.sum.wrapping_sub(term(later, Some(source)));
            self.sum = self.sum.wrapping_add(term(later, earlier));
        }
    }
}
