//! Four players and a spectator, each in a process of their own, over UDP on loopback. One player's
//! process is killed in mid-match, and a new one joins in its place.
//!
//! [`game`] is played with orders, [`machine`] is the loop that a networked game writes, and [`host`]
//! stands in for a lobby.

pub mod game;
pub mod host;
pub mod machine;
