//! `tickwork-server` and its clients, over real sockets on loopback.
//!
//! These run in real time. Each waits for what it expects, so a slow machine only takes longer.

mod addresses;
mod certificates;
mod command;
mod game;
mod limits;
mod matches;
mod relay;
mod robustness;
