//! The simulation as bytes that a later build of the game can load. `docs/saves.md` is the manual.
//!
//! A load decodes and checks everything first, and only then touches the world.

mod app;
mod capture;
mod catalog;
mod deflate;
mod envelope;
mod error;
pub(crate) mod file;
mod locals;
mod names;
mod on_demand;
mod outcome;
mod outline;
mod patch;
mod queue;
mod read;
mod refused;
mod request;
mod serve;
mod task;
mod write;
mod writes;

pub(crate) use capture::{Capture, PendingSave};
pub(crate) use catalog::{Catalog, Name, SaveMode};
pub(crate) use deflate::{allocate, deflate, inflate};
pub use error::SaveError;
pub(crate) use names::Names;
pub use outcome::SaveOutcome;
pub(crate) use outline::{Lookup, Outline, Stored, visit_patch, visit_save};
pub(crate) use patch::{PatchReader, PatchWriter};
pub(crate) use read::read;
pub use request::Saves;
pub(crate) use task::Task;
pub(crate) use write::{check, check_present, write, write_keyframe, write_with};

/// The format that this build writes.
const FORMAT: u32 = 3;
/// What stands for the system's name in an entry that holds the values of a sparse component.
const SPARSE: &str = "(sparse)";
/// What stands for the system's name in an entry that holds the names of a system's `Local`s.
const LOCALS: &str = "(locals)";
/// The default limit on the bytes of a file and, apart from that, of its decoded values.
const DEFAULT_LIMIT: usize = 1 << 31;
/// The most ids that have ever been in use at once.
const MOST_INDEXES: usize = 1 << 26;
/// Of component types, of tables and of slots, each.
const MOST_PARTS: usize = 1 << 16;
