//! Rigid bodies. Each file of `cases/` is compiled for both dimensions.

#[path = "../support.rs"]
mod support;

mod three;
mod two;
