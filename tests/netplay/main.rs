//! Sessions within one process, over networks in memory.

mod dedicated;
mod desync;
mod effects;
mod endings;
mod environment;
mod game;
mod hosts;
mod lines;
mod lobby;
mod net;
mod orders;
mod players;
mod presses;
mod recording;
mod saves;
mod soak;
mod spectators;
mod start;
mod tally;
mod time;
mod transports;
