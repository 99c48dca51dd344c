//! How a singleton such as the input follows frames and ticks without a system of its own.

use super::{SlotId, World};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Beat {
    FrameBegan,
    /// ReadInput has run, and the frame's ticks come next.
    InputRead,
    TickBegan,
    TickEnded,
    /// The frame's ticks have run, and Update comes next.
    TicksEnded,
    FrameEnded,
    /// A restore or a load has replaced the simulation.
    Replaced,
}

/// The behaviour of a singleton that follows the beat. It is called only once it has a value.
pub(crate) struct Driver {
    pub(crate) follow: fn(&mut World, SlotId, Beat),
    /// Moves a state on to its next stage, and says whether that stage has systems to run.
    pub(crate) advance: Option<fn(&mut World, SlotId) -> bool>,
}

impl Driver {
    pub(crate) const fn new(follow: fn(&mut World, SlotId, Beat)) -> Self {
        Self { follow, advance: None }
    }
}

impl World {
    pub(crate) fn beat(&mut self, beat: Beat) {
        self.subscribers.next_moment();
        // By index, since a driver may add another.
        let mut next = 0;
        while let Some(&(slot, driver)) = self.slots.drivers().get(next) {
            next += 1;
            if self.slots[slot].is_filled() {
                (driver.follow)(self, slot, beat);
            }
        }
    }
}
