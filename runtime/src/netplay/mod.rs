//! Rollback netcode on [GGRS](ggrs): a [`Session`] runs one game on several machines.
//!
//! Only input and orders cross the network. Each machine runs its ticks at once, with a guess at what the
//! remote players did, and when a guess proves wrong it restores a snapshot and runs them again.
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
mod desync;
mod engine;
mod lossy;
mod mesh;
mod orders;
mod report;
mod session;
mod settings;
mod socket;
mod stats;
mod timeline;
mod transport;
mod wire;

pub use builder::SessionBuilder;
pub use desync::DesyncReport;
pub use ggrs;
pub use lossy::LossyTransport;
pub use orders::SendError;
pub use report::{Mismatch, PlayerEvent, SessionError, SessionEvent};
pub use session::Session;
pub use stats::Stats;
pub use transport::{MAX_PACKET_SIZE, Transport, UdpTransport};
pub use wire::Address;
