//! `--match`: bots play with no window, on the loopback interface.
//!
//! The machines take turns on one thread, and each is told that its frame took the same time. So the
//! match runs as fast as it can, and a busy computer changes nothing.

mod bots;
pub mod party;
pub mod profile;
pub mod tuning;
