//! Entities, components, queries, commands and events, and their soundness.

mod batches;
mod bundles;
mod by_hand;
mod changes;
mod commands;
mod derived;
mod disabled;
mod drops;
mod events;
mod filters;
mod hierarchy;
mod hooks;
mod model;
mod namesakes;
mod panics;
mod queries;
mod relations;
mod removed_values;
mod required;
mod singletons;
mod sparse;
#[path = "../support.rs"]
mod support;
mod unique_ids;
mod verbs;
