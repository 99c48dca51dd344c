//! Systems that every crate of this package declares anew.

use tickwork::prelude::*;

/// Runs first.
#[system]
pub fn aim() {}

#[system(after = aim, before = walk)]
fn fire() {}

/// Runs last.
#[system]
pub fn walk() {}
