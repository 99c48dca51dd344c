//! The benchmarks' harness, and the workloads that need no peer.
//!
//! `tickwork-bench` adds four other ECS libraries to these, and the package in `../bevy` adds
//! bevy's plugins. `docs/performance.md` explains the workloads and holds the figures.

#![allow(
    missing_docs,
    clippy::missing_errors_doc,
    clippy::missing_panics_doc,
    reason = "only the benchmarks use this library"
)]

pub mod bodies;
pub mod checksum;
pub mod cli;
pub mod heap;
pub mod measure;
pub mod report;
pub mod scenes;
pub mod workload;

pub type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;
