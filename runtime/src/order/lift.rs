//! Finds the two siblings that a constraint orders.

use super::node::Root;
use super::{Constraint, Edge, Phase, mistake};
use crate::message::Message;

impl Constraint {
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
