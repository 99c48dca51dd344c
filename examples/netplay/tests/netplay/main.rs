//! Sessions, between real processes and within one.

mod endings;
mod input;
mod memory;
mod processes;
mod table;
mod time;
