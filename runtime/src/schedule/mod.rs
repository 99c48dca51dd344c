//! The one order in which an app's systems run, as plain data.

mod forest;
mod plan;
mod sort;
#[cfg(test)]
mod tests;
mod view;

pub(crate) use plan::{Entry, Plan, Step};
pub use view::{Ambiguity, Schedule};
