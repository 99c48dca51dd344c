//! The one order in which an app's systems run, as plain data.

mod forest;
mod plan;
mod sort;

pub(crate) use plan::{Entry, Plan, Step};
