//! A program written against the first release, with the results that the release gave it.
//!
//! Never edit `program.rs`: if it fails, the change under test breaks released games. `.ci/released`
//! checks its hash. It is included, which keeps rustfmt out of it, and no lint applies to it.
#![allow(warnings, clippy::all, clippy::pedantic)]

include!("program.rs");
