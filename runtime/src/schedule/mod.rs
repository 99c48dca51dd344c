//! The one order in which an app's systems run, and the executor that runs them in it.
//!
//! `forest` nests the systems in their groups and phases, `sort` orders each group's children, and
//! `plan` turns that into steps, adding the points where commands apply. So far all is plain data,
//! which `view` can print. `task` then makes each system for one world, and `run` walks the result.
//! `threads` runs parts of a tick side by side, with the result of that one order.

mod deferred_copy;
mod executor;
mod forest;
mod observer;
mod plan;
mod run;
mod sort;
mod task;
#[cfg(test)]
mod tests;
mod threads;
mod timing;
mod view;

pub(crate) use deferred_copy::{CopiedEachTick, DeferredCopy};
pub(crate) use executor::Executor;
pub(crate) use forest::Entry;
pub(crate) use observer::{Observer, Writer, describe_writer};
pub(crate) use plan::{Plan, PlanStep};
pub use threads::Threads;
pub use timing::Timing;
pub(crate) use timing::Timings;
pub(crate) use view::Outline;
pub use view::{Ambiguity, Schedule};
