//! The programs that must compile, in this package's edition.

extern crate sim as tickwork;

#[rustfmt::skip]
#[path = "../../tests/pass/main.rs"]
mod pass;

use pass::{app, trace, Trace};
