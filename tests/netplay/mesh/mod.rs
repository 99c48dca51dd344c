//! Matches made by `connect`, over a transport in memory.

mod desync;
mod effects;
mod environment;
mod game;
mod lobby;
mod net;
mod orders;
mod players;
mod recording;
mod saves;
mod soak;
mod spectators;
mod start;
