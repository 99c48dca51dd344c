//! The result of comparing a world with the end of its last tick.

use crate::ecs::{SlotId, World};

/// What has changed since a baseline.
#[derive(Default)]
pub(crate) struct Changes {
    /// Entities or components were added or removed.
    pub(crate) structure: bool,
    /// Components have other values.
    pub(crate) components: bool,
    pub(crate) slots: Vec<SlotId>,
}

impl Changes {
    pub(crate) fn is_empty(&self) -> bool {
        !self.structure && !self.components && self.slots.is_empty()
    }

    /// Whether there is more than orders and other events.
    pub(crate) fn has_edits(&self, world: &World) -> bool {
        self.structure || self.components || !self.slots.iter().all(|&id| world.is_inbox(id))
    }
}
