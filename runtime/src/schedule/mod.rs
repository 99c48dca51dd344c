//! The one order in which an app's systems run, as plain data.

mod executor;
mod forest;
mod plan;
mod run;
mod sort;
#[cfg(test)]
mod tests;
mod timing;
mod view;

pub(crate) use executor::{Deferral, Executor, Unmet};
pub(crate) use plan::{Entry, Plan, Step};
pub use timing::Timing;
pub(crate) use timing::Timings;
pub use view::{Ambiguity, Schedule};
