//! Extends each constraint on a generic system to its instances, in the check of a whole crate.
//!
//! A constraint that names a generic system, or that one declares, holds for every instance. Nothing
//! points from the generic system to its instances, so only the whole crate's graph can pair them up.
//! `schedule/forest.rs` does the same at run time.

use super::graph::Graph;
use super::{Constraint, NodeRef};
use crate::base::message::ErrorText;

/// A constraint that suits the generic system, but cannot hold for one of its instances.
pub(super) struct Misfit {
    /// The item that declares the constraint, and its index there.
    pub(super) author: (NodeRef, usize),
    /// The constraint, with instances in place of the generic systems.
    pub(super) constraint: Constraint,
    pub(super) message: ErrorText,
}

impl<const N: usize> Graph<N> {
    /// Adds a link for each pair of instances that a constraint orders. All must have been read.
    #[inline(never)]
    pub(super) const fn link_instances(&mut self) -> Result<(), Misfit> {
        // A list for each generic system: `first` is its head, and `next` is by instance.
        let (mut first, mut next) = ([0; N], [0; N]);
        let (count, mut vertex) = (self.vertex_count, 1);
        while vertex <= count {
            if let Some(generic) = self.item(vertex).instance_of() {
                let generic = self.vertex(generic);
                (next[vertex], first[generic]) = (first[generic], vertex);
            }
            vertex += 1;
        }
        let mut author = 1;
        while author <= count {
            let mut index = 0;
            while let Some(written) = Constraint::of(self.item(author), index) {
                if (written.earlier.is_generic() || written.later.is_generic())
                    && written.edge().is_ok()
                    && let Err(misfit) = self.link_pairs(written, (author, index), &first, &next)
                {
                    return Err(misfit);
                }
                index += 1;
            }
            author += 1;
        }
        Ok(())
    }

    /// An end that has no instances stands for itself.
    const fn link_pairs(
        &mut self,
        written: Constraint,
        (author, index): (usize, usize),
        first: &[usize; N],
        next: &[usize; N],
    ) -> Result<(), Misfit> {
        let (start, end) = (self.vertex(written.earlier), self.vertex(written.later));
        if first[start] == 0 && first[end] == 0 {
            return Ok(());
        }
        let mut earlier = if first[start] == 0 { start } else { first[start] };
        while earlier != 0 {
            let mut later = if first[end] == 0 { end } else { first[end] };
            while later != 0 {
                let constraint =
                    Constraint { earlier: self.item(earlier), later: self.item(later), ..written };
                match constraint.edge() {
                    Ok(Some(edge)) => self.add_link(&edge, author, index),
                    Ok(None) => {}
                    Err(message) => {
                        let author = (self.item(author), index);
                        return Err(Misfit { author, constraint, message });
                    }
                }
                later = if later == end { 0 } else { next[later] };
            }
            earlier = if earlier == start { 0 } else { next[earlier] };
        }
        Ok(())
    }
}
