//! Copying, comparing and replacing the simulation.
//!
//! | File | Job |
//! |---|---|
//! | `snapshot` | Takes a snapshot, and restores one |
//! | `detached` | Copies the simulation for another thread to save |
//! | `loaded` | Puts a decoded save into effect |
//! | `checksum_cache`, `checksums` | The checksum as one number, and taken apart into its values |
//! | `edits` | What tells whether a slot has been edited between two ticks |
//! | `environment` | Fingerprints of what ticks depend on outside the simulation |
//! | `lineage` | Which branch of history a world or a snapshot is on |
//! | `frames/` | Keeps what the frame phases see in step with a restore |

pub(super) mod checksum_cache;
pub(super) mod checksums;
#[cfg(feature = "serde")]
pub(super) mod detached;
pub(super) mod edits;
pub(super) mod environment;
pub(super) mod frames;
pub(super) mod lineage;
#[cfg(feature = "serde")]
pub(super) mod loaded;
pub(super) mod snapshot;
