//! Finds the two siblings that a constraint orders.

use super::node::Root;
use super::{Constraint, Edge, Phase, mistake};
use crate::base::message::ErrorText;

impl Constraint {
    /// Lifts the constraint to two siblings, or says why it can never hold.
    ///
    /// There is no edge if the phases already keep the constraint, or if an end is wrongly nested,
    /// which is a mistake of its own.
    pub(crate) const fn edge(self) -> Result<Option<Edge>, ErrorText> {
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
        // Bring both ends to the same depth, then climb in step until they share a parent. This reads
        // the nodes' fields directly, since each call is slow in the compiler's interpreter.
        let (mut from, mut to) = (self.earlier, self.later);
        let (mut from_node, mut to_node) = (from.get(), to.get());
        while let (true, Some(parent)) = (from_depth > to_depth, from_node.parent) {
            (from, from_node, from_depth) = (parent, parent.get(), from_depth - 1);
        }
        while let (true, Some(parent)) = (to_depth > from_depth, to_node.parent) {
            (to, to_node, to_depth) = (parent, parent.get(), to_depth - 1);
        }
        if from_node.id == to_node.id {
            return Err(mistake::within_itself(self, from));
        }
        while let (Some(from_parent), Some(to_parent)) = (from_node.parent, to_node.parent) {
            (from_node, to_node) = (from_parent.get(), to_parent.get());
            if from_node.id == to_node.id {
                break;
            }
            (from, to) = (from_parent, to_parent);
        }
        Ok(Some(Edge { from, to, cause: self }))
    }
}
