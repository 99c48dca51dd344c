//! Tests of what the compiler says to a game's author. `tests/README.md` tells how to add a case.
//!
//! | Path | Holds |
//! |---|---|
//! | `fail/` | One program for each mistake, and a snapshot of its error |
//! | `tests/errors/` | Checks our part of each of those errors, and of the manual's. Checks cycles across crates and across builds |
//! | `tests/snapshots.rs` | Compares each whole error with its snapshot |
//! | `tests/pass/` | Programs that must compile with no warning, and run |
//! | `renamed/` | Those again in edition 2021, and every macro under another crate name |
//! | `namesake/` | A library, a program and tests that share a name, as cargo builds them |
