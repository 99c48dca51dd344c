//! What a game declares about order, in a form that the compiler can check.
//!
//! Each system and group is one `static` [`Node`], which points at its parent and at the items that
//! it names in `before` and `after`. The macros emit the node, and a `const` item that calls the
//! functions of `check` on it. The compiler evaluates that constant even in `cargo check`, and shows
//! a panic in it as an error.
//!
//! | File | Job |
//! |---|---|
//! | `node`, `phase` | The declarations |
//! | `constraint`, `lift` | One constraint, and the two siblings that it orders |
//! | `graph` | Gathers the constraints that some items reach |
//! | `instances` | Extends a generic system's constraints to its instances |
//! | `rhythm` | The ticks that `every` and `offset` choose |
//! | `numbering` | Lists all the constraints of a crate |
//! | `report` | Checks that list, and blames one constraint for each cycle |
//! | `mistake` | The messages, which `App::new` uses too |
//! | `check` | What the macros call |
//!
//! Nothing here knows of worlds, or of what a system does. `schedule` sorts the nodes at run time.

#![expect(clippy::result_large_err, reason = "`const` code cannot box a message")]

mod check;
mod constraint;
mod graph;
mod instances;
mod lift;
mod mistake;
mod node;
pub mod numbering;
pub mod phase;
mod report;
mod rhythm;

pub(crate) use check::check_placement;
pub use check::{
    Verdict, check_constraint, check_every, check_instance, check_libraries, check_offset,
    check_parent, check_repeat,
};
pub(crate) use constraint::{Constraint, Edge, Origin};
pub(crate) use mistake::cycle_message;
pub(crate) use node::Phase;
pub(crate) use node::Position;
pub use node::{Node, NodeRef, Ordered, Site};
pub use report::CrateReport;
pub(crate) use rhythm::Rhythm;
