//! All that a world keeps besides entities. Snapshots and checksums treat it all alike.

use std::any::TypeId;
use std::ops::{Index, IndexMut};

use super::Driver;
use super::slot::Slot;
use crate::hash::QuickMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SlotId(usize);

/// Tells slots apart within one process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SlotKey {
    type_id: TypeId,
    /// The address of the system that the slot is private to; zero for a singleton.
    system: usize,
    position: usize,
}

impl SlotKey {
    #[inline]
    pub(crate) fn singleton<T: 'static>() -> Self {
        Self::private::<T>(0, 0)
    }

    #[inline]
    pub(crate) fn private<T: 'static>(system: usize, position: usize) -> Self {
        Self { type_id: TypeId::of::<T>(), system, position }
    }

    #[cfg(feature = "serde")]
    pub(crate) fn system(self) -> usize {
        self.system
    }
}

/// How far a value belongs to the simulation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Standing {
    Transient,
    /// Rolled back, but two machines that agree may still differ in it.
    Unchecked,
    Checked,
}

/// The system that a slot is private to.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Owner {
    pub(crate) system: &'static str,
    #[cfg(feature = "serde")]
    pub(crate) module: &'static str,
    /// Which of that system's private slots this is.
    pub(crate) position: usize,
}

/// Whose a slot is, and what snapshots and checksums make of it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tenancy {
    pub(crate) key: SlotKey,
    pub(crate) owner: Option<Owner>,
    pub(crate) standing: Standing,
}

pub(crate) struct Entry {
    pub(crate) tenancy: Tenancy,
    /// The same in every build.
    pub(crate) label: String,
    pub(crate) slot: Slot,
}

impl Entry {
    pub(crate) fn is_simulated(&self) -> bool {
        self.tenancy.standing != Standing::Transient && self.slot.is_filled()
    }
}

#[derive(Default)]
pub(crate) struct Slots {
    entries: Vec<Entry>,
    ids: QuickMap<SlotKey, SlotId>,
    /// The slots whose type follows the beat, by name.
    drivers: Vec<(SlotId, &'static Driver)>,
}

impl Slots {
    #[inline]
    pub(crate) fn find(&self, key: SlotKey) -> Option<SlotId> {
        self.ids.get(&key).copied()
    }

    #[inline]
    pub(crate) fn find_or_add(&mut self, tenancy: Tenancy, slot: impl FnOnce() -> Slot) -> SlotId {
        self.find(tenancy.key).unwrap_or_else(|| self.add(tenancy, slot()))
    }

    fn add(&mut self, tenancy: Tenancy, slot: Slot) -> SlotId {
        let id = SlotId(self.entries.len());
        let mut label = slot.about().facts.label();
        if let Some(Owner { system, position, .. }) = tenancy.owner {
            label = format!("{label} of {system}, state {}", position + 1);
        }
        if let Some(driver) = slot.about().behaviour.and_then(|it| it.downcast_ref()) {
            let order = (&label, slot.about().facts.tie_break());
            let at = self.drivers.partition_point(|(other, _)| {
                let other = &self.entries[other.0];
                (&other.label, other.slot.about().facts.tie_break()) < order
            });
            self.drivers.insert(at, (id, driver));
        }
        self.ids.insert(tenancy.key, id);
        self.entries.push(Entry { tenancy, label, slot });
        id
    }

    pub(crate) fn entry(&self, id: SlotId) -> &Entry {
        &self.entries[id.0]
    }

    pub(crate) fn ids(&self) -> impl Iterator<Item = SlotId> {
        (0..self.entries.len()).map(SlotId)
    }

    pub(crate) fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub(crate) fn entries_mut(&mut self) -> &mut [Entry] {
        &mut self.entries
    }

    #[inline]
    pub(crate) fn drivers(&self) -> &[(SlotId, &'static Driver)] {
        &self.drivers
    }
}

impl Index<SlotId> for Slots {
    type Output = Slot;

    #[inline]
    fn index(&self, id: SlotId) -> &Slot {
        &self.entries[id.0].slot
    }
}

impl IndexMut<SlotId> for Slots {
    #[inline]
    fn index_mut(&mut self, id: SlotId) -> &mut Slot {
        &mut self.entries[id.0].slot
    }
}
