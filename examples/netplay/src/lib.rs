//! A headless duel between two processes, over UDP on loopback.
//!
//! [`game`] knows nothing of the network, and [`peer`] is the loop that a networked game writes.
//! [`relay`] and [`host`] stand in for the internet and a lobby.
//!
//! [`party`] is a second match, with orders, a spectator, and a player who leaves and comes back.
//! [`crowd`] has many bots on a `tickwork-server`.

pub mod crowd;
pub mod game;
pub mod host;
pub mod party;
pub mod peer;
pub mod relay;

/// Whatever stops the example.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The manual's pages on netplay, so that their samples are compiled.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../../../docs/netplay.md")]
    mod netplay {}
    #[doc = include_str!("../../../docs/online-orders.md")]
    mod orders {}
    #[doc = include_str!("../../../docs/joining.md")]
    mod joining {}
    #[doc = include_str!("../../../docs/hosts.md")]
    mod hosts {}
    #[doc = include_str!("../../../docs/desyncs.md")]
    mod desyncs {}
    #[doc = include_str!("../../../docs/networks.md")]
    mod networks {}
}
