//! Finds what has changed a simulation between two ticks: the game's loop, a frame phase or an order.
//! Here all of those count as the *host*. A replay runs only the ticks, so a recording must hold the
//! host's changes.

mod borrowed;
mod changes;
mod tick_ends;

pub(super) use self::borrowed::BlockHashes;
use self::borrowed::Borrowed;
use self::changes::Changes;
use self::tick_ends::TickEnds;
use crate::ecs::{BorrowWatch, ChangeCursor, Checkpoint, SlotSum, SnapshotError, Structure, World};

/// Checksums and table versions from the end of a tick. The recorder compares them at the next
/// tick's start to find the host's edits.
#[derive(Default)]
pub(crate) struct Baseline {
    tick: u64,
    pub(crate) checksum: u64,
    pub(crate) taken_at: Checkpoint,
    structure: Structure,
    structure_at: Checkpoint,
    /// By slot id.
    slots: Vec<SlotSum>,
    borrowed: Borrowed,
    /// Spares the comparison when one tick follows another directly, as in a rollback.
    watch: BorrowWatch,
    /// Whether the structure has changed in a way that `structure` no longer shows.
    has_hidden_changes: bool,
    pub(crate) tick_ends: TickEnds,
}

impl Baseline {
    pub(crate) fn retake(&mut self, world: &World) -> Result<(), SnapshotError> {
        (self.tick, self.checksum) = (world.time().tick(), world.checksum()?);
        self.accept_structure(world);
        self.taken_at = self.structure_at;
        self.slots.clear();
        self.slots.extend(world.slot_sums());
        self.borrowed.retake(world);
        self.watch.reset(world);
        self.has_hidden_changes = false;
        Ok(())
    }

    /// Retakes it after a restore or a load. Returns whether the world follows from a recorded tick.
    pub(crate) fn follow_replacement(&mut self, world: &World) -> Result<bool, SnapshotError> {
        // The host may have edited the world after the last tick and then taken a snapshot, so the end
        // of that tick must be marked as changed if there were edits. If the restore has gone to
        // another tick, it has overwritten all signs of them, and they must be assumed.
        if self.tick == world.time().tick() {
            // Every restore counts as a change of structure, so only the rows' marks can tell.
            let (storage, changed) =
                (world.storage(), ChangeCursor::exact(world.storage(), self.structure_at));
            let mut tables = storage.simulation_tables().chain(storage.simulation_sets());
            self.has_hidden_changes |= tables.any(|table| changed.entities(table).any());
            self.accept_structure(world);
            self.find_edits(world)?;
        } else {
            self.tick_ends.mark_changed(self.tick);
        }
        self.retake(world)?;
        let end = self.tick_ends.find(world);
        // The snapshot may hold whatever the host did after that tick.
        self.has_hidden_changes = end.is_some_and(|end| end.checksum != Some(self.checksum));
        Ok(end.is_some())
    }

    /// All that the host may have changed, whether or not a checksum shows it.
    pub(crate) fn find_edits(&mut self, world: &World) -> Result<Changes, SnapshotError> {
        if !self.has_hidden_changes && self.watch.is_untouched(world) {
            return Ok(Changes::default());
        }
        let mut changes = self.changes(world)?;
        self.has_hidden_changes |= changes.structure;
        changes.structure = self.has_hidden_changes;
        self.borrowed.add_to(&mut changes, world);
        if changes.has_edits(world) {
            self.tick_ends.mark_changed(self.tick);
        }
        Ok(changes)
    }

    /// For a world whose rows have been moved and written, and then put back, as a restore of the
    /// present does. What [`find_edits`](Self::find_edits) found before that is kept.
    pub(crate) fn ignore_silent_ticks(&mut self, world: &World) {
        self.accept_structure(world);
        self.borrowed.ignore_so_far(world);
    }

    /// The changes of structure, and those that a checksum shows.
    pub(crate) fn changes(&self, world: &World) -> Result<Changes, SnapshotError> {
        let mut unexplained = world.checksum()?.wrapping_sub(self.checksum);
        let mut slots = Vec::new();
        for (index, (id, new)) in world.slots().ids().zip(world.slot_sums()).enumerate() {
            let old = self.slots.get(index).copied().unwrap_or_default();
            if old != new {
                unexplained = unexplained.wrapping_add(old.checked).wrapping_sub(new.checked);
                slots.push(id);
            }
        }
        Ok(Changes {
            structure: self.has_other_structure(world),
            components: unexplained != 0,
            slots,
        })
    }

    pub(crate) fn unchecked_sum(&self) -> u64 {
        self.slots.iter().fold(0, |total, sum| total.wrapping_add(sum.unchecked))
    }

    /// Makes each slot that is in no checksum count as changed.
    pub(crate) fn forget_unchecked(&mut self) {
        self.slots.iter_mut().for_each(|sum| sum.unchecked = 0);
        self.watch.forget();
    }

    fn has_other_structure(&self, world: &World) -> bool {
        let changed = ChangeCursor::exact(world.storage(), self.structure_at);
        self.structure != Structure::of(world)
            || world.storage().simulation_sets().any(|set| changed.entities(set).any())
    }

    fn accept_structure(&mut self, world: &World) {
        (self.structure_at, self.structure) =
            (world.storage().clock.checkpoint(), Structure::of(world));
    }
}
