//! Snapshots, checksums and the sync test. CI runs these under a sanitizer too.

mod checks;
mod checksums;
mod display;
mod frames;
mod herd;
mod skipping;
mod snapshots;
mod sync_test;
