//! The mode of a tick: how much of what the tick does may reach the frame phases.

use crate::ecs::world::{FrameEvent, Slot, SlotId, World};

/// A tick does the same to the simulation in every mode. The modes differ in what leaves the
/// simulation: events for the frame phases, display entities, shifts of the origin, requests to save.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum TickMode {
    /// The tick runs for the first time, and the frame phases get all that it makes. This is also the
    /// mode between ticks.
    #[default]
    Live,
    /// The tick runs again after a restore. The frame phases get only what no earlier run gave them.
    Replayed,
    /// A tool runs past ticks to examine them, and will then restore the present. The frame phases
    /// get nothing. The mode lasts until the present is back, so it covers restores and loads too.
    Silent,
}

impl World {
    #[inline]
    pub(crate) fn tick_mode(&self) -> TickMode {
        self.history.mode
    }

    #[inline]
    pub(crate) fn is_silent(&self) -> bool {
        self.history.mode == TickMode::Silent
    }

    /// Enters silent mode. No tick may be running.
    pub(crate) fn begin_silence(&mut self) {
        self.history.mode = TickMode::Silent;
        self.subscribers.frames_muted = true;
        self.emit(FrameEvent::SilenceBegan);
    }

    /// Leaves silent mode. The present must have been restored.
    pub(crate) fn end_silence(&mut self) {
        self.emit(FrameEvent::SilenceEnded);
        self.history.mode = TickMode::Live;
        self.subscribers.frames_muted = false;
        self.storage.unpark_transient(&mut self.display.components);
        self.doubt_all_links();
    }

    /// Takes out the hierarchy and the indexes of relations, and leaves copies without the links
    /// of display entities. [`put_slots_back`](Self::put_slots_back) undoes that.
    ///
    /// An id may have meant another entity before a load. A silent tick that despawns that one must
    /// not take along the display entities that are linked to the present one.
    pub(crate) fn set_display_links_aside(&mut self) -> Vec<(SlotId, Slot)> {
        let relations = self.storage.types.known().filter_map(|(data, _)| data.callbacks.relation);
        let relations: Vec<_> = relations.collect();
        let indexes = relations.into_iter().map(|relation| (relation.add_slot)(self));
        let mut ids: Vec<_> = indexes.chain([SlotId::HIERARCHY]).collect();
        ids.retain(|&id| self.slots[id].is_filled());
        let set_aside = |id| {
            let mut stand_in = self.slots[id].new_empty();
            stand_in.fill();
            stand_in.copy_from(&self.slots[id], true, false);
            (id, std::mem::replace(&mut self.slots[id], stand_in))
        };
        ids.into_iter().map(set_aside).collect()
    }
}
