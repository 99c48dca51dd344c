//! The list of a world's slots, each with its owner and its rollback policy.

pub(super) mod value;

use std::any::TypeId;
use std::cell::OnceCell;
use std::ops::{Index, IndexMut};

pub(super) use self::value::NewSlot;
use self::value::Slot;
use crate::base::hash::stable_hash;
use crate::ecs::access::Domain;
use crate::ecs::data::{Checksummer, Data};
use crate::ecs::storage::RollbackPolicy;
use crate::order::NodeRef;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SlotId(usize);

/// Every world makes these slots first, since a frame reaches them too often to look them up.
impl SlotId {
    pub(super) const HIERARCHY: Self = Self(0);
    pub(super) const FIXED_CONFIG: Self = Self(1);
    pub(super) const TIME: Self = Self(2);
}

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

/// The system that a slot is private to.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Owner {
    pub(crate) system: NodeRef,
    /// Which of that system's private slots this is.
    pub(crate) position: usize,
}

/// Whose a slot is, and what snapshots and checksums make of it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SlotMeta {
    pub(crate) key: SlotKey,
    pub(crate) owner: Option<Owner>,
    pub(crate) policy: RollbackPolicy,
    /// Whether it is a singleton that gets its default only if something reaches it. A snapshot carries
    /// this, so that it has the same checksum in any world that restores it.
    pub(crate) is_lazy: bool,
}

pub(crate) struct SlotEntry {
    pub(crate) meta: SlotMeta,
    /// Its name in checksums, which is the same in every build.
    pub(crate) label: String,
    /// What the checksum of its value starts from.
    pub(super) seed: u64,
    pub(crate) slot: Slot,
    /// For a lazy singleton: its default's checksum, once that has been needed.
    lazy_default: OnceCell<Option<u64>>,
}

impl SlotEntry {
    /// Whether it has no value, or is a lazy singleton that still holds its default. Checksums leave
    /// both out, so that reading a singleton changes nothing.
    #[inline]
    pub(crate) fn is_unset(&self) -> bool {
        !self.slot.is_filled() || (self.meta.is_lazy && self.holds_default())
    }

    fn holds_default(&self) -> bool {
        let checksum = |slot: &Slot| {
            let mut sum = Checksummer::new(0);
            slot.checksum(&mut sum);
            sum.result().ok().filter(|_| slot.is_filled() && slot.data_type().has_checksum)
        };
        let default = *self.lazy_default.get_or_init(|| checksum(&self.slot.new_empty()));
        default.is_some() && default == checksum(&self.slot)
    }

    /// Its name in messages, which differs from the label if its type has `name = …`.
    pub(crate) fn present_name(&self) -> String {
        let info = self.slot.data_type().info;
        self.label.replacen(&info.label(), &info.present_name(), 1)
    }

    /// Whether a snapshot or a save holds it now.
    #[inline]
    pub(crate) fn is_simulated(&self) -> bool {
        self.meta.policy != RollbackPolicy::Transient && self.slot.is_filled()
    }
}

#[derive(Default)]
pub(crate) struct Slots {
    entries: Vec<SlotEntry>,
    ids: FxHashMap<SlotKey, SlotId>,
    /// The slots whose type has an `on_frame_event` callback, in the order of their names.
    with_frame_callback: Vec<SlotId>,
    /// Those whose type has an extension, in the same order.
    with_extension: Vec<SlotId>,
    /// Those of derived singletons, in the same order.
    derived: Vec<SlotId>,
    /// Whether Startup is over, so that no `constant` singleton may change.
    pub(crate) constants_are_fixed: bool,
}

impl Slots {
    #[inline]
    pub(crate) fn find(&self, key: SlotKey) -> Option<SlotId> {
        self.ids.get(&key).copied()
    }

    #[inline]
    pub(crate) fn find_or_add(&mut self, meta: SlotMeta, slot: impl FnOnce() -> Slot) -> SlotId {
        self.find(meta.key).unwrap_or_else(|| self.add(meta, slot()))
    }

    pub(super) fn add(&mut self, meta: SlotMeta, slot: Slot) -> SlotId {
        let id = SlotId(self.entries.len());
        let mut label = slot.data_type().info.label();
        if let Some(Owner { system, position }) = meta.owner {
            label = format!("{label} of {}, state {}", system.name(), position + 1);
        }
        let callbacks = &slot.data_type().callbacks;
        let lists = [
            callbacks.on_frame_event.map(|_| &mut self.with_frame_callback),
            callbacks.has_extension().then_some(&mut self.with_extension),
            callbacks.rebuild.map(|_| &mut self.derived),
        ];
        for list in lists.into_iter().flatten() {
            let order = (&label, slot.data_type().info.tie_break());
            let at = list.partition_point(|other| {
                let other = &self.entries[other.0];
                (&other.label, other.slot.data_type().info.tie_break()) < order
            });
            list.insert(at, id);
        }
        let meta = SlotMeta { is_lazy: meta.is_lazy || callbacks.is_lazy, ..meta };
        self.ids.insert(meta.key, id);
        let seed = stable_hash(0, &[&label]);
        self.entries.push(SlotEntry { meta, label, seed, slot, lazy_default: OnceCell::new() });
        id
    }

    /// Panics if `S` is a constant, and Startup is over.
    #[inline]
    #[track_caller]
    pub(crate) fn assert_writable<S: Data>(&self) {
        assert!(
            !(const { matches!(S::DESCRIPTOR.info.domain, Domain::Constant) }
                && self.constants_are_fixed),
            "`{}` is a constant, so it cannot change after Startup; give it to \
             `App::builder().singleton(value)` or set it in Startup or, if it changes while the \
             game runs, remove `constant`",
            S::DESCRIPTOR.info.name
        );
    }

    /// Marks a singleton that the app makes only if something reaches it.
    pub(crate) fn mark_lazy(&mut self, id: SlotId) {
        self.entries[id.0].meta.is_lazy = true;
    }

    pub(crate) fn entry(&self, id: SlotId) -> &SlotEntry {
        &self.entries[id.0]
    }

    pub(crate) fn ids(&self) -> impl Iterator<Item = SlotId> {
        (0..self.entries.len()).map(SlotId)
    }

    pub(crate) fn entries(&self) -> &[SlotEntry] {
        &self.entries
    }

    pub(crate) fn entries_mut(&mut self) -> &mut [SlotEntry] {
        &mut self.entries
    }

    #[inline]
    pub(super) fn derived(&self) -> &[SlotId] {
        &self.derived
    }

    #[inline]
    pub(crate) fn with_frame_callback(&self) -> &[SlotId] {
        &self.with_frame_callback
    }

    /// Searches for the slots whose type has the extension `X`.
    pub(crate) fn extended<X: 'static>(&self) -> impl Iterator<Item = (SlotId, &'static X)> {
        let slots = self.with_extension.iter();
        slots.filter_map(|&id| Some((id, self[id].data_type().callbacks.extension()?)))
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
