//! A server for many matches, with no game code: what `tickwork-server` runs.
//!
//! One player [opens](super::SessionBuilder::open_room) a room, and the others [`enter`](super::SessionBuilder::enter)
//! it by its code. A [`Server`] gives each room a [`Host`](super::Host).
//! A [`Listener`] has one room, whose packets go to the game's own referee.
//!
//! ```standalone_crate
//! use tickwork::netplay::Session;
//! use tickwork::netplay::server::Server;
//!
//! let server = Server::builder().bind("127.0.0.1:0".parse()?).start()?;
//! let mut app = tickwork::App::new()?;
//! let session = Session::<()>::builder().open_room(&mut app, server.address(), "K7QX-29MB")?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// A connection passes through these in turn: `endpoint` shakes hands, within the limits that `sources`
// keeps; `directory` finds its room; and there it is one of the `connections` that a `room` reads.
mod bucket;
mod builder;
mod command;
mod connections;
mod directory;
mod endpoint;
mod error;
mod guest;
mod identity;
mod limits;
mod metrics;
mod monitor;
mod refusal;
mod room;
mod running;
mod sources;

pub use builder::ServerBuilder;
pub use command::run;
pub use connections::ConnectionId;
pub use error::ServerError;
pub use limits::ServerLimits;
pub use running::{Listener, Server};
