//! Sessions within one process, over sockets in memory.

mod endings;
mod faults;
mod input;
mod lossy;
mod memory;
mod mesh;
mod table;
mod time;
