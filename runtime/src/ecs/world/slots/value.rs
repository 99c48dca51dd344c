//! One value of any type that a world keeps: a singleton, a `Local`, an inbox of events.
#![expect(unsafe_code, reason = "a checked downcast, and values that are bound to a thread")]

use std::any::{TypeId, type_name};
use std::cell::{Cell, OnceCell};
use std::mem;
use std::ops::Deref;
use std::thread::{self, ThreadId};

use crate::base::stamp::Stamp;
#[cfg(feature = "serde")]
use crate::ecs::codec::{Decoder, Encoder, Fault};
use crate::ecs::data::{Checksummer, Data, Descriptor, Mutability, StateVTable, Value};
use crate::ecs::storage::DataType;

/// What can be done to a slot without knowing its type.
pub(crate) trait Content {
    fn is_filled(&self) -> bool;
    /// Makes the default value if there is none yet, and returns whether there is a value now.
    fn fill(&self) -> bool;
    fn checksum(&self, sum: &mut Checksummer);
    /// The slot must be filled.
    fn describe(&self) -> Value;
    fn boxed_empty(&self) -> Box<dyn Content>;
    /// With `rewind`, it copies only the part of the value that belongs to the simulation.
    fn copy_onto(&self, target: &mut Slot, rewind: bool);
    /// Whether a restore leaves a part of the old value in place.
    fn rewinds_in_part(&self) -> bool;
    #[cfg(feature = "serde")]
    fn encode(&self, encoder: &mut Encoder) -> Result<(), Fault>;
    #[cfg(feature = "serde")]
    fn decode_onto(&self, target: &mut Slot, decoder: &mut Decoder<'_>) -> Result<(), Fault>;
    /// Whether a load leaves a part of the old value in place, as a restore does.
    #[cfg(feature = "serde")]
    fn loads_in_part(&self) -> bool;
}

/// The thread that a value was made on, if its type is not `Send`.
#[derive(Default)]
struct Home(Cell<Option<ThreadId>>);

impl Home {
    fn is_elsewhere(&self) -> bool {
        self.0.get() != Some(thread::current().id())
    }

    /// Panics if there is a value and it was made on another thread. A value that is made next is
    /// bound to this one.
    #[track_caller]
    fn check(&self, is_filled: bool, path: &str) {
        assert!(!(is_filled && self.is_elsewhere()), "{}", wrong_thread(path, "reached"));
        self.0.set(Some(thread::current().id()));
    }
}

fn wrong_thread(path: &str, verb: &str) -> String {
    format!(
        "the singleton `{path}` is not `Send`, and was {verb} on another thread than the one that \
         made it; keep this app on one thread, or make the type `Send`"
    )
}

fn report_leak(path: &str) {
    assert!(thread::panicking(), "{}", wrong_thread(path, "dropped"));
}

struct TypedSlot<T> {
    value: OnceCell<T>,
    default: Option<fn() -> T>,
    vtable: StateVTable<T>,
    send: bool,
    home: Home,
}

impl<T> TypedSlot<T> {
    fn new(default: Option<fn() -> T>, vtable: StateVTable<T>, send: bool) -> Self {
        Self { value: OnceCell::new(), default, vtable, send, home: Home::default() }
    }

    #[inline]
    fn is_on_other_thread(&self) -> bool {
        !self.send && self.value.get().is_some() && self.home.is_elsewhere()
    }

    /// Must come before every use of the value. It binds one that is not `Send` to this thread.
    #[inline]
    #[track_caller]
    fn check_thread(&self) {
        if !self.send {
            self.home.check(self.value.get().is_some(), type_name::<T>());
        }
    }

    #[inline]
    #[track_caller]
    fn get(&self) -> Option<&T> {
        if self.send && self.value.get().is_some() { self.value.get() } else { self.get_slow() }
    }

    #[cold]
    #[inline(never)]
    #[track_caller]
    fn get_slow(&self) -> Option<&T> {
        self.check_thread();
        self.value.get().or_else(|| Some(self.value.get_or_init(self.default?)))
    }
}

impl<T> Drop for TypedSlot<T> {
    fn drop(&mut self) {
        if self.is_on_other_thread() {
            mem::forget(self.value.take());
            report_leak(type_name::<T>());
        }
    }
}

impl<T: 'static> Content for TypedSlot<T> {
    fn is_filled(&self) -> bool {
        self.value.get().is_some()
    }

    fn fill(&self) -> bool {
        self.get().is_some()
    }

    fn checksum(&self, sum: &mut Checksummer) {
        if let (Some(checksum), Some(value)) = (self.vtable.checksum, self.get()) {
            checksum(value, sum);
        }
    }

    fn describe(&self) -> Value {
        if self.is_on_other_thread() {
            return Value::unknown(type_name::<T>());
        }
        self.vtable.describe(self.get().expect("only filled slots are described"))
    }

    fn boxed_empty(&self) -> Box<dyn Content> {
        Box::new(Self::new(self.default, self.vtable, self.send))
    }

    fn copy_onto(&self, target: &mut Slot, rewind: bool) {
        let clone_fns = self.vtable.clone_fns.expect("only cloneable slots are copied");
        let source = self.get().expect("only filled slots are copied");
        let onto = match self.vtable.rewind {
            Some(in_part) if rewind => in_part,
            _ => clone_fns.clone_from,
        };
        if target.is_filled() {
            onto(target.get_mut().expect("it is filled"), source);
        } else {
            target.set((clone_fns.clone)(source));
        }
    }

    fn rewinds_in_part(&self) -> bool {
        self.vtable.rewind.is_some()
    }

    #[cfg(feature = "serde")]
    fn encode(&self, encoder: &mut Encoder) -> Result<(), Fault> {
        encoder.put(self.vtable.codec, self.get().expect("only filled slots are saved"))
    }

    #[cfg(feature = "serde")]
    fn decode_onto(&self, target: &mut Slot, decoder: &mut Decoder<'_>) -> Result<(), Fault> {
        target.set(attempt!(decoder.take(self.vtable.codec)));
        Ok(())
    }

    #[cfg(feature = "serde")]
    fn loads_in_part(&self) -> bool {
        self.vtable.rewind.is_some() && matches!(self.vtable.codec, Some(codec) if !codec.whole)
    }
}

/// Holds one value, or none. An empty slot takes its default, if it has one, when first read.
pub(crate) struct Slot {
    data: DataType,
    content: Box<dyn Content>,
    pub(crate) mutability: Mutability,
    /// Identifies the value. A mutable borrow resets it, and the next one to ask gets a new stamp.
    stamp: Cell<Stamp>,
}

// SAFETY: `Descriptor` proves that the value is `Send`; otherwise `TypedSlot` refuses to borrow or drop it on
// any thread but its own.
unsafe impl Send for Slot {}

/// A trait, so that the functions in a type's descriptor are compiled once, beside the type.
pub(crate) trait NewSlot: Data {
    #[inline(never)]
    fn new_slot() -> Slot {
        Slot::new(&Self::DESCRIPTOR)
    }
}

impl<T: Data> NewSlot for T {}

impl Slot {
    pub(crate) fn new<T: 'static>(descriptor: &Descriptor<T>) -> Self {
        let &Descriptor { send, default, vtable, .. } = descriptor;
        let content = Box::new(TypedSlot::new(default, vtable, send));
        let data = DataType::erase(descriptor);
        Self { data, content, mutability: data.mutability(), stamp: Cell::default() }
    }

    #[inline]
    pub(crate) fn data_type(&self) -> &DataType {
        &self.data
    }

    #[inline]
    fn typed<T: 'static>(&self) -> &TypedSlot<T> {
        assert!(self.data.info.id == TypeId::of::<T>(), "a slot holds one type");
        // SAFETY: `new` boxed a `TypedSlot` of the type that `info` describes.
        unsafe { &*(&raw const *self.content).cast() }
    }

    #[inline]
    fn typed_mut<T: 'static>(&mut self) -> &mut TypedSlot<T> {
        self.typed::<T>();
        self.stamp.take();
        // SAFETY: `typed` has checked the type.
        unsafe { &mut *(&raw mut *self.content).cast() }
    }

    #[inline]
    #[track_caller]
    pub(crate) fn get<T: 'static>(&self) -> Option<&T> {
        self.typed().get()
    }

    #[inline]
    #[track_caller]
    pub(crate) fn get_mut<T: 'static>(&mut self) -> Option<&mut T> {
        let typed = self.typed_mut();
        typed.get()?;
        typed.value.get_mut()
    }

    #[track_caller]
    pub(crate) fn set<T: 'static>(&mut self, value: T) -> Option<T> {
        let typed = self.typed_mut();
        typed.check_thread();
        mem::replace(&mut typed.value, value.into()).into_inner()
    }

    /// Takes away the simulation's value, for a restore of a time when there was none.
    pub(crate) fn empty(&mut self) {
        let empty = self.new_empty();
        if self.keeps_part_when_emptied() {
            empty.content.copy_onto(self, true);
        } else {
            *self = empty;
        }
    }

    /// A lazy singleton at its default counts as having no value. So it can go back to that, and
    /// keep the part that belongs to the frame phases, as `Related` keeps display entities' links.
    fn keeps_part_when_emptied(&self) -> bool {
        self.data.callbacks.is_lazy && self.content.rewinds_in_part() && self.is_filled()
    }

    pub(crate) fn new_empty(&self) -> Self {
        Self {
            data: self.data,
            content: self.content.boxed_empty(),
            mutability: self.mutability,
            stamp: Cell::default(),
        }
    }

    /// For a change to a part of the value that checksums leave out, and that snapshots either leave
    /// out or never skip.
    #[inline]
    pub(crate) fn edit_unstamped<T: 'static, R>(&mut self, edit: impl FnOnce(&mut T) -> R) -> R {
        let stamp = self.stamp.get();
        let result = edit(self.get_mut().expect("the slot has a default"));
        self.stamp.set(stamp);
        result
    }

    /// Two slots with one stamp hold equal values. A type with interior mutability never has one.
    pub(crate) fn stamp(&self) -> Option<Stamp> {
        self.mutability.is_frozen.then(|| self.borrow_stamp())
    }

    /// Changes with each mutable borrow. Unlike [`stamp`](Self::stamp), it does not prove that the
    /// value is the same.
    pub(crate) fn borrow_stamp(&self) -> Stamp {
        if self.stamp.get() == Stamp::default() {
            self.stamp.set(Stamp::new());
        }
        self.stamp.get()
    }

    /// With `rewind`, it takes only the part of the value that belongs to the simulation. With `skip`,
    /// it does nothing if the values are known to be equal.
    pub(crate) fn copy_from(&mut self, source: &Self, rewind: bool, skip: bool) {
        let stamp = source.stamp();
        if !skip || stamp != Some(self.stamp.get()) {
            source.content.copy_onto(self, rewind);
            self.stamp.set(stamp.unwrap_or_default());
        }
    }
}

impl Deref for Slot {
    type Target = dyn Content;

    fn deref(&self) -> &Self::Target {
        &*self.content
    }
}

#[cfg(feature = "serde")]
impl Slot {
    /// Reads a value of this slot's type into a new slot.
    pub(crate) fn decode(&self, decoder: &mut Decoder<'_>) -> Result<Self, Fault> {
        let mut slot = self.new_empty();
        self.content.decode_onto(&mut slot, decoder).map(|()| slot)
    }

    /// Takes on what a load has read, and leaves whatever is to be dropped in `loaded`.
    pub(crate) fn load(&mut self, loaded: &mut Self) {
        if self.content.loads_in_part() && (loaded.is_filled() || self.keeps_part_when_emptied()) {
            loaded.content.copy_onto(self, true);
        } else {
            mem::swap(self, loaded);
        }
    }
}
