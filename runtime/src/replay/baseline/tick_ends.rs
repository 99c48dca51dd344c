//! Tells whether a restored snapshot is of a recorded tick.
//!
//! The checksum cannot tell, since it leaves out the order of rows and of children. So the recorder
//! keeps the point of history at which each recent tick ended, and asks whether the snapshot descends from it.

use std::collections::VecDeque;

use crate::ecs::{Point, World};

/// A restore of an older snapshot is recorded as a save.
const MOST_KEPT: usize = 4096;

pub(super) struct TickEnd {
    tick: u64,
    point: Point,
    /// The tick's checksum; `None` if the host changed something afterwards, which a snapshot may
    /// or may not hold.
    pub(super) checksum: Option<u64>,
}

/// The ends of the recorded ticks of which there may be a snapshot, oldest first.
#[derive(Default)]
pub(crate) struct TickEnds(VecDeque<TickEnd>);

impl TickEnds {
    /// Adds the present, which is later than all others.
    pub(crate) fn push(&mut self, world: &World, checksum: u64) {
        let point = world.history.lineage.tip();
        // The point is the same only if no snapshot has been taken since.
        self.0.pop_back_if(|last| last.point == point);
        if self.0.len() == MOST_KEPT {
            self.0.pop_front();
        }
        self.0.push_back(TickEnd { tick: world.time().tick(), point, checksum: Some(checksum) });
    }

    pub(crate) fn forget_from(&mut self, tick: u64) {
        while self.0.pop_back_if(|end| end.tick >= tick).is_some() {}
    }

    pub(super) fn mark_changed(&mut self, tick: u64) {
        let index = self.index_of(tick);
        if let Some(end) = self.0.get_mut(index).filter(|end| end.tick == tick) {
            end.checksum = None;
        }
    }

    /// The recorded tick from which a world that has just been restored descends, if it is still
    /// at that tick.
    pub(super) fn find(&self, world: &World) -> Option<&TickEnd> {
        let tick = world.time().tick();
        let end = self.0.get(self.index_of(tick))?;
        (end.tick == tick && world.history.lineage.includes(end.point) == Some(true)).then_some(end)
    }

    fn index_of(&self, tick: u64) -> usize {
        self.0.partition_point(|end| end.tick < tick)
    }
}
