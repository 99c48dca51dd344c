//! Copying, comparing and replacing the simulation.
//!
//! | File | Job |
//! |---|---|
//! | `snapshot` | Takes a snapshot, and restores one |
//! | `copy` | The simulation's state as a snapshot holds it |
//! | `detached` | Copies the simulation for another thread to save |
//! | `shared` | The copies that the snapshots of one world have in common |
//! | `issued` | Which ids a snapshot had given out |
//! | `loaded` | Puts a decoded save into effect |
//! | `checksum_cache`, `checksums` | The checksum as one number, and taken apart into its values |
//! | `edits` | What tells whether a slot has been edited between two ticks |
//! | `borrows` | Tells that nothing can have been edited |
//! | `environment` | Fingerprints of what ticks depend on outside the simulation |
//! | `lineage` | Which branch of history a world or a snapshot is on |
//! | `frames/` | Keeps what the frame phases see in step with a restore |

pub(super) mod borrows;
pub(super) mod checksum_cache;
pub(super) mod checksums;
mod copy;
#[cfg(feature = "serde")]
pub(super) mod detached;
pub(super) mod edits;
pub(super) mod environment;
pub(super) mod frames;
mod issued;
pub(super) mod lineage;
#[cfg(feature = "serde")]
pub(super) mod loaded;
pub(super) mod shared;
pub(super) mod snapshot;
