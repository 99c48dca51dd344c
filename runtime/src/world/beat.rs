//! How a singleton such as the input follows frames and ticks without a system of its own.

use super::{SlotId, World};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Beat {
    FrameBegan,
    /// ReadInput has run, and the frame's ticks come next.
    InputRead,
    TickBegan,
    TickEnded,
    FrameEnded,
}

/// The behaviour of a singleton that follows the beat. It is called only once it has a value.
pub(crate) struct Driver(pub(crate) fn(&mut World, SlotId, Beat));

impl World {
    pub(crate) fn beat(&mut self, beat: Beat) {
        self.subscribers.next_moment();
        let mut index = 0;
        while let Some((slot, behaviour)) = self.slots.behaviour(index) {
            if let Some(Driver(drive)) = behaviour.downcast_ref()
                && self.slots[slot].is_filled()
            {
                drive(self, slot, beat);
            }
            index += 1;
        }
    }
}
