//! The copies that the snapshots of one world have in common.
//!
//! [`Shared`] holds the latest copy of each page of rows, of each slot and of the unused ids. A
//! snapshot takes a reference to each that is still current, and copies only the rest.
//!
//! The snapshots own it, and the world has only a weak link. So once the last snapshot is dropped,
//! no copy is left, and the next snapshot copies everything. The exception is a world that saves in
//! the background, which holds no snapshot from one save to the next, and so keeps `Shared` itself.

use std::cell::{OnceCell, RefCell};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use super::issued::IssuedIds;
use crate::base::lists::entry;
use crate::base::spares::{Held, Reusable, Spares, TrimTimer};
use crate::base::stamp::Stamp;
use crate::ecs::entity::Ids;
use crate::ecs::storage::{DataType, SharedRows};
use crate::ecs::world::slots::value::Slot;

/// A `Clone` that panics leaves whatever it was writing marked as outdated, so poison means nothing.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A world's way to the [`Shared`] of its snapshots.
#[derive(Default)]
pub(crate) struct SharedLink {
    weak: RefCell<Weak<Mutex<Shared>>>,
    kept: OnceCell<Arc<Mutex<Shared>>>,
}

impl SharedLink {
    /// From now on, the latest copies stay even while there is no snapshot.
    pub(super) fn keep(&self) {
        self.kept.get_or_init(|| self.get_or_create());
    }

    pub(super) fn get_or_create(&self) -> Arc<Mutex<Shared>> {
        let mut link = self.weak.borrow_mut();
        link.upgrade().unwrap_or_else(|| {
            let shared = Arc::default();
            *link = Arc::downgrade(&shared);
            shared
        })
    }
}

#[derive(Default)]
pub(super) struct Shared {
    pub(super) rows: SharedRows,
    pub(super) issued: IssuedIds,
    ids: Latest<Ids>,
    /// By slot id.
    slots: Vec<Latest<SlotCopy>>,
    timer: TrimTimer,
}

impl Shared {
    /// Must be called once for each snapshot that is taken.
    pub(super) fn count_snapshot(&mut self) {
        if self.timer.is_due() {
            self.rows.trim();
            self.ids.spares.trim();
            self.slots.iter_mut().for_each(|slot| slot.spares.trim());
        }
    }

    pub(super) fn capture_ids(&mut self, held: &mut Held<Ids>, ids: &Ids) {
        let is_current = |copy: &Ids| copy.version() == ids.version();
        self.ids.capture(held, is_current, Ids::default, |copy| copy.copy_from(ids));
    }

    /// `index` is the slot's id. With `skip`, a copy that is known to be equal is not made again.
    pub(super) fn capture_slot(
        &mut self,
        held: &mut Held<SlotCopy>,
        (index, slot): (usize, &Slot),
        skip: bool,
    ) {
        let stamp = slot.stamp().filter(|_| skip);
        let is_current = |copy: &SlotCopy| stamp.is_some() && copy.stamp == stamp;
        let new =
            || SlotCopy { data: *slot.data_type(), stamp: None, slot: slot.new_empty().into() };
        entry(&mut self.slots, index).capture(held, is_current, new, |copy| {
            copy.stamp = None;
            let target = copy.slot.get_mut().unwrap_or_else(PoisonError::into_inner);
            target.copy_from(slot, false, skip);
            copy.stamp = stamp;
        });
    }
}

/// The latest copy of one value.
struct Latest<T> {
    copy: Held<T>,
    spares: Spares<T>,
}

impl<T> Default for Latest<T> {
    fn default() -> Self {
        Self { copy: None, spares: Spares::default() }
    }
}

// Both keep their contents, since the next copy onto them may skip the parts that are equal.
impl Reusable for Ids {}
impl Reusable for SlotCopy {}

impl<T: Reusable> Latest<T> {
    /// Makes this and `held` refer to a copy that is current. If neither has one, `write` makes it.
    fn capture(
        &mut self,
        held: &mut Held<T>,
        is_current: impl Fn(&T) -> bool,
        new: impl FnOnce() -> T,
        write: impl FnOnce(&mut T),
    ) {
        if self.copy.as_deref().is_some_and(&is_current) {
            self.spares.share(held, self.copy.as_ref());
        } else if held.as_deref().is_some_and(&is_current) {
            self.spares.share(&mut self.copy, held.as_ref());
        } else {
            self.spares.overwrite(held, &mut self.copy, new, |copy, _| write(copy));
        }
    }
}

/// The value of one slot, in one or more snapshots.
pub(super) struct SlotCopy {
    pub(super) data: DataType,
    /// That of the value, if it has one. A restore compares it without waiting for the lock.
    stamp: Option<Stamp>,
    /// The snapshots may be on several threads, and the value need not be `Sync`.
    slot: Mutex<Slot>,
}

impl SlotCopy {
    pub(super) fn new_empty(&self) -> Slot {
        lock(&self.slot).new_empty()
    }

    pub(super) fn clone_into(&self, target: &mut Slot) {
        target.copy_from(&lock(&self.slot), false, false);
    }

    /// With `skip`, it does nothing if the values are known to be equal.
    pub(super) fn restore(&self, target: &mut Slot, skip: bool) {
        if !skip || self.stamp.is_none() || self.stamp != target.stamp() {
            target.copy_from(&lock(&self.slot), true, skip);
        }
    }
}
