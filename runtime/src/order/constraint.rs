//! One `before` or `after`, and which two siblings it orders.

use super::NodeRef;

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
}
