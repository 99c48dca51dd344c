//! The game as a shared library or a wasm module.

mod export;
mod game;
