//! Turns a plain function into something that runs over a world.
//!
//! `#[system]` emits a [`Definition`]. Its [`Signature`] is checked while compiling, and again,
//! exactly, when a [`System`] is made from it for one world.

mod backlog;
mod body;
mod condition;
mod definition;
mod error;
mod local;
mod parallel;
mod param;
mod params;
mod rows;
mod rules;
mod runner;
mod setup;
mod signature;
mod watch;

pub(crate) use backlog::{Backlog, Mirrored, Regard};
pub use body::body;
pub use condition::{Condition, RunIf};
pub use definition::{Definition, IsSystem};
pub use error::SystemError;
pub use local::Local;
pub use param::{Invalid, Param};
pub use params::{Declared, Outcome};
pub(crate) use rules::EVENT_ADVICE;
#[cfg(feature = "serde")]
pub(crate) use runner::standing;
pub(crate) use runner::{Context, System};
pub use signature::{Form, Parameter, RowFilter, Shape, Signature};
pub use watch::Watch;
