//! The game as a static library.

mod export;
mod game;
