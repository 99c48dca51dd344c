//! What the builder's `on_error` is given.

use crate::base::message::debug_as_display;
use crate::ecs::world::World;

/// Something went wrong while the app ran: most often, a system returned an `Err`.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{system}` failed at tick {tick}: {message}")]
pub struct SystemError {
    system: &'static str,
    tick: u64,
    message: String,
}

impl SystemError {
    pub(crate) fn new(world: &World, system: &'static str, message: String) -> Self {
        Self { system, tick: world.time().tick(), message }
    }

    /// The name of the system or, where no one system is to blame, of the phase.
    pub fn system(&self) -> &'static str {
        self.system
    }

    /// The number of ticks begun by then.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// What went wrong.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// What happens to an error unless the builder says otherwise.
    pub(crate) fn panic(self) {
        panic!("{self}");
    }
}

debug_as_display!(SystemError);
