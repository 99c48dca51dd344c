//! Systems in another crate than the tests that order against them.

use tickwork::prelude::*;

/// Holds [`blow`] and [`pour`].
#[group(parent = LateUpdate)]
pub struct Weather;

/// Runs before [`pour`].
#[system(group = Weather)]
pub fn blow() {}

/// Runs after [`blow`].
#[system(group = Weather, after = blow)]
pub fn pour() {}
