//! A headless duel between two processes, over UDP on loopback.
//!
//! [`game`] knows nothing of the network, and [`peer`] is the loop that a networked game writes.
//! [`relay`] and [`host`] stand in for the internet and a lobby.
//!
//! [`party`] is a second match, with orders, a spectator, and a player who leaves and comes back.

pub mod game;
pub mod host;
pub mod party;
pub mod peer;
pub mod relay;

/// Whatever stops the example.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/netplay.md")]
mod manual {}
