//! What a game declares about order, in a form that the compiler can check.
//!
//! Each system and group is one `static` [`Node`]. Everything here is `const`, and knows nothing
//! of worlds or of what a system does.

#![expect(
    clippy::large_enum_variant,
    clippy::result_large_err,
    reason = "`const` code cannot box a message"
)]

mod check;
mod constraint;
mod cycle;
mod graph;
mod mistake;
mod node;
pub mod phase;

pub(crate) use check::check_placement;
pub use check::{
    Verdict, check_all, check_constraint, check_every, check_named, check_parent, check_repeat,
};
pub(crate) use constraint::{Constraint, Edge, Source};
#[cfg(test)]
pub(crate) use cycle::{unreported_cycle, wrong_constraint};
pub(crate) use mistake::cycle_message;
pub(crate) use node::Position;
pub use node::{Node, NodeRef, Ordered, Site};
pub(crate) use phase::Phase;
