//! Entities, queries and commands, and their soundness. CI runs these under a sanitizer too.

mod commands;
mod drops;
mod hierarchy;
mod loops;
mod model;
mod panics;
mod parallel;
mod previous;
mod queries;
mod singletons;
mod verbs;
