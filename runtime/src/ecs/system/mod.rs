//! Turns a plain function into something that runs over a world.
//!
//! `#[system]` emits a [`Definition`]. Its [`Signature`] is checked while compiling (`rules`), and
//! again, exactly, when a [`System`] is made from it for one world. One run of that (`runner`) is:
//!
//! 1. `selection` finds the rows that match, as ranges that hold their columns' addresses;
//! 2. each other parameter resolves its pointer, such as that to a singleton (`param`);
//! 3. the loop in `body` calls the function for each row or chunk, without touching the world;
//! 4. the events that the function sent are delivered. Its commands wait in the queue.
//!
//! On several threads, `jobs` deals the rows out and `wave` takes those steps for all the jobs.
//! `footprint` says which systems may run so.

mod block_copy;
mod body;
mod checks;
mod condition;
mod definition;
mod domains;
mod error;
mod footprint;
pub mod generic;
mod jobs;
mod local;
mod param;
mod param_info;
mod params;
mod range;
mod rules;
mod runner;
mod selection;
mod setup;
mod signature;
mod watch;
mod wave;

pub(crate) use block_copy::{BlockCopy, RowCopy, SideCopy};
pub use body::{MakeWith, body, make_body};
pub use checks::check_field;
pub(crate) use condition::StateChange;
pub use condition::{Condition, RunIf};
pub use definition::{Definition, IsSystem};
pub use error::SystemError;
pub(crate) use footprint::{Footprint, WhySerial};
pub(crate) use jobs::Split;
pub use local::Local;
pub use param::{Invalid, Param, ParamContext};
pub use param_info::{ParamInfo, ParamKind, Parameter};
pub use params::{Declared, Outcome, Params};
pub use range::RowRange;
pub(crate) use rules::EVENT_ADVICE;
#[cfg(feature = "serde")]
pub(crate) use runner::rollback_policy;
pub(crate) use runner::{RunContext, System};
pub use setup::Setup;
pub use signature::{ErasedFilter, RowFilter, Signature};
pub use watch::Watch;
pub(crate) use wave::{Wave, WaveTimes};
