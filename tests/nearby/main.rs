//! `Nearby`: its rules as small games, and its answers against brute force in random worlds.

mod brute_force;
mod histories;
mod layouts;
mod rules;
#[path = "../support.rs"]
mod support;
