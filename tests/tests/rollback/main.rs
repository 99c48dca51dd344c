//! Snapshots, checksums and the sync test. CI runs these under a sanitizer too.

mod checksums;
mod display;
mod herd;
mod snapshots;
mod sync_test;
