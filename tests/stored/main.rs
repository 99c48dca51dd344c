//! Stored data keeps opening: a save and a recording of a game that uses every feature, and the
//! checksums, ids and orders on which recordings depend.
//!
//! The fixtures and the pinned numbers were made by commit 3b147d8. Never make them anew.

mod fixtures;
mod harbour;
mod host;
mod pinned;
