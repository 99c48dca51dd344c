//! Snapshots, checksums and the sync test. CI runs these under a sanitizer too.

mod checks;
mod checksums;
mod display;
mod drawing;
mod events;
mod frames;
mod herd;
mod paged_vec;
mod relations;
mod sharing;
mod skipping;
mod smoothing;
mod snapshots;
mod sync_test;
mod young;
