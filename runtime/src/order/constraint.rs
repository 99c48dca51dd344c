//! One `before` or `after`, and which two siblings it orders.

use super::node::Root;
use super::{NodeRef, Phase, mistake};
use crate::message::Message;

/// Where a constraint is declared.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Origin {
    /// The earlier item, with `before`.
    Before,
    /// The later item, with `after`.
    After,
    /// `AppBuilder::order`.
    Builder,
}

/// A demand that one item run before another, as it was written.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Constraint {
    pub(crate) earlier: NodeRef,
    pub(crate) later: NodeRef,
    pub(crate) origin: Origin,
}

/// The two siblings that a constraint orders. A group runs as one block, so a constraint between
/// items of different groups is *lifted* to the ancestors of theirs that share a parent.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge {
    pub(crate) from: NodeRef,
    pub(crate) to: NodeRef,
    pub(crate) cause: Constraint,
}

impl Constraint {
    /// The constraint at `index` in the item's `before` list followed by its `after` list.
    pub(crate) const fn of(item: NodeRef, index: usize) -> Option<Self> {
        let node = item.get();
        if index < node.before.len() {
            Some(Self { earlier: item, later: node.before[index], origin: Origin::Before })
        } else if index - node.before.len() < node.after.len() {
            let earlier = node.after[index - node.before.len()];
            Some(Self { earlier, later: item, origin: Origin::After })
        } else {
            None
        }
    }

    /// Lifts the constraint to two siblings, or says why it can never hold.
    ///
    /// There is no edge if the phases already keep the constraint, or if an end is wrongly nested,
    /// which is a mistake of its own.
    pub(crate) const fn edge(self) -> Result<Option<Edge>, Message> {
        let (Root::Phase(early, mut from_depth), Root::Phase(late, mut to_depth)) =
            (self.earlier.root(), self.later.root())
        else {
            return Ok(None);
        };
        if early as u8 != late as u8 {
            return match (early, late) {
                (Phase::Transition, _) => Err(mistake::across_transition(self, self.earlier)),
                (_, Phase::Transition) => Err(mistake::across_transition(self, self.later)),
                _ if early as u8 > late as u8 => Err(mistake::against_phases(self, early, late)),
                _ => Ok(None),
            };
        }
        // Bring both ends to the same depth, then climb in step until they share a parent.
        let (mut from, mut to) = (self.earlier, self.later);
        while let (true, Some(parent)) = (from_depth > to_depth, from.parent()) {
            (from, from_depth) = (parent, from_depth - 1);
        }
        while let (true, Some(parent)) = (to_depth > from_depth, to.parent()) {
            (to, to_depth) = (parent, to_depth - 1);
        }
        if from.is(to) {
            return Err(mistake::within_itself(self, from));
        }
        while let (Some(from_parent), Some(to_parent)) = (from.parent(), to.parent())
            && !from_parent.is(to_parent)
        {
            (from, to) = (from_parent, to_parent);
        }
        Ok(Some(Edge { from, to, cause: self }))
    }
}
