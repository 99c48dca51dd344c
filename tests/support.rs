//! Helpers that several test targets include.
#![allow(dead_code, reason = "each target uses some of them")]

use std::panic::{AssertUnwindSafe, catch_unwind};

use tickwork::SystemList;
use tickwork::prelude::*;

pub const STEP: f64 = 1.0 / 60.0;

/// What the systems of a test have seen, in order.
#[singleton]
#[derive(Default)]
pub struct Log(pub Vec<String>);

impl Log {
    pub fn note(&mut self, line: impl std::fmt::Display) {
        self.0.push(line.to_string());
    }
}

pub fn app_of<Systems: SystemList>() -> App {
    App::builder().systems::<Systems>().build().unwrap()
}

/// Takes what has been logged since the last call.
pub fn log(app: &mut App) -> Vec<String> {
    std::mem::take(&mut app.world_mut().singleton_mut::<Log>().0)
}

pub fn set_paused(app: &mut App, paused: bool) {
    app.world_mut().singleton_mut::<EcsTime>().set_paused(paused);
}

/// The message with which `work` panics.
pub fn panic_of<T>(work: impl FnOnce() -> T) -> String {
    let payload = catch_unwind(AssertUnwindSafe(work)).err().expect("it should have panicked");
    let text = payload.downcast_ref::<&str>().map(ToString::to_string);
    text.or_else(|| payload.downcast_ref::<String>().cloned()).unwrap()
}
