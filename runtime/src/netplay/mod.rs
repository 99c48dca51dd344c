//! Rollback netcode: a [`Session`] runs one game on several machines.
//!
//! Only input and orders cross the network. Each machine runs its ticks at once, with a guess at what the
//! remote players did, and when a guess proves wrong it restores a snapshot and runs them again. A
//! *host* decides each tick's input, so nobody waits for a slow or a silent player. It runs in one
//! player's session, in a referee's, or by itself as a [`Host`].
//!
//! ```no_run,standalone_crate
//! use tickwork::netplay::{Session, UdpTransport};
//! use tickwork::prelude::*;
//!
//! #[derive(Action, Clone, Copy)]
//! enum Move {
//!     Jump,
//! }
//!
//! let mut app = App::new()?;
//! let mut session = Session::<Move>::builder()
//!     .local_player(0)
//!     .remote_player(1, "127.0.0.1:7001".parse()?)
//!     .connect(&mut app, UdpTransport::bind("0.0.0.0:7000")?)?;
//! loop {
//!     # let (jump_is_down, delta) = (false, 0.016);
//!     let input = app.world_mut().singleton_mut::<Input<Move>>();
//!     input.player_mut(0).set_held(Move::Jump, jump_is_down);
//!     session.tick_fixed(&mut app, delta)?;
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod builder;
mod client;
mod error;
mod event;
mod guard;
mod host;
mod link;
mod machine;
mod orders;
mod players;
mod protocol;
#[cfg(feature = "server")]
pub mod server;
mod session;
mod settings;
mod stats;
mod ticket;
mod transport;
#[cfg(feature = "webtransport")]
mod webtransport;

pub use builder::SessionBuilder;
pub use client::desync::DesyncReport;
pub use error::{Mismatch, SessionError};
pub use event::SessionEvent;
pub use host::{Host, HostLimits, HostPhase};
pub use orders::SendError;
pub use players::{PlayerEvent, PresentPlayers};
pub use session::Session;
pub use stats::Stats;
pub use ticket::Ticket;
pub use transport::{
    Address, Line, LossyTransport, MAX_PACKET_SIZE, SimulatedNetwork, SimulatedTransport,
    Transport, UdpTransport,
};
#[cfg(feature = "webtransport")]
pub use webtransport::WebTransport;
