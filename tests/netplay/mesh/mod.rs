//! Matches made by `connect`, over a transport in memory.

mod effects;
mod game;
mod lobby;
mod net;
mod orders;
mod players;
mod soak;
mod spectators;
mod start;
