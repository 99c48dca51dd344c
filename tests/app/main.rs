//! Building an app, choosing its systems, its life from start to end, and its timings.

mod lifecycle;
mod messages;
mod profiling;
mod selection;
#[path = "../support.rs"]
mod support;
