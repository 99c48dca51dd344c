//! The values of which a world has one.

use std::fmt;

use super::slots::NewSlot;
use super::{SlotId, SlotKey, SlotMeta, World};
use crate::ecs::access::TypeInfo;
use crate::ecs::data::{Data, Singleton};
use crate::ecs::storage::HasDataType;

/// A singleton without a default that nobody has set.
#[derive(Clone, Copy, Debug)]
pub struct MissingSingleton(fn() -> &'static str);

impl MissingSingleton {
    pub(crate) fn of(info: &TypeInfo) -> Self {
        Self(info.path)
    }
}

impl fmt::Display for MissingSingleton {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = crate::ecs::access::without_modules((self.0)());
        write!(
            f,
            "the singleton `{name}` has no value; give it one with \
             `App::builder().singleton(value)` or `world.set_singleton(value)`"
        )
    }
}

impl World {
    /// A singleton.
    ///
    /// # Panics
    /// If it is `manual` and has not been set, or this is a bare world that has not met it yet.
    #[inline]
    #[track_caller]
    pub fn singleton<S: Singleton>(&self) -> &S {
        match self.get_singleton() {
            Some(value) => value,
            None => panic!("{}", MissingSingleton::of(&S::DESCRIPTOR.info)),
        }
    }

    /// A singleton, to change.
    ///
    /// # Panics
    /// If it is `manual` and has not been set, or if it is `constant` and Startup is over.
    #[inline]
    #[track_caller]
    pub fn singleton_mut<S: Singleton>(&mut self) -> &mut S {
        match self.get_singleton_mut() {
            Some(value) => value,
            None => panic!("{}", MissingSingleton::of(&S::DESCRIPTOR.info)),
        }
    }

    /// A singleton, if it has a value.
    #[inline]
    #[track_caller]
    pub fn get_singleton<S: Singleton>(&self) -> Option<&S> {
        self.slots[self.slots.find(SlotKey::singleton::<S>())?].get()
    }

    /// A singleton to change, if it has a value.
    ///
    /// # Panics
    /// If it is `constant` and Startup is over.
    #[inline]
    #[track_caller]
    pub fn get_singleton_mut<S: Singleton>(&mut self) -> Option<&mut S> {
        self.slots.assert_writable::<S>();
        let slot = self.singleton_slot::<S>();
        self.slots[slot].get_mut()
    }

    /// Sets a singleton, and returns the value that it had.
    ///
    /// # Panics
    /// If it is `constant` and Startup is over.
    #[track_caller]
    pub fn set_singleton<S: Singleton>(&mut self, value: S) -> Option<S> {
        self.slots.assert_writable::<S>();
        let slot = self.singleton_slot::<S>();
        self.slots[slot].set(value)
    }

    #[inline]
    pub(crate) fn singleton_slot<S: Data>(&mut self) -> SlotId {
        let key = SlotKey::singleton::<S>();
        self.slots.find(key).unwrap_or_else(|| {
            let policy = self.storage.types.policy(S::data_type());
            self.slots.add(SlotMeta { key, owner: None, policy, is_lazy: false }, S::new_slot())
        })
    }

    /// The value in a slot whose type has a default.
    #[inline]
    pub(crate) fn slot_mut<T: 'static>(&mut self, slot: SlotId) -> &mut T {
        self.slots[slot].get_mut().expect("the slot has a default")
    }

    /// Like [`slot_mut`](Self::slot_mut), for a change that is not to count as a borrow.
    #[inline]
    pub(crate) fn edit_slot_unstamped<T: 'static>(
        &mut self,
        slot: SlotId,
        edit: impl FnOnce(&mut T),
    ) {
        self.slots[slot].edit_unstamped(edit);
    }
}
