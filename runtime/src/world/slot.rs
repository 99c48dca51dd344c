//! One value of any type that a world keeps: a singleton, a `Local`, an inbox of events.
#![expect(unsafe_code, reason = "a checked downcast, and values that are bound to a thread")]

use std::any::TypeId;
use std::cell::{Cell, OnceCell};
use std::mem;
use std::thread::{self, ThreadId};

use crate::access::Facts;
use crate::data::{About, Behaviour, Checksummer, Keeping};

/// What can be done to a slot without knowing its type.
trait Content {
    fn is_filled(&self) -> bool;
    fn fill(&self) -> bool;
    fn empty(&mut self);
    fn feed(&self, sum: &mut Checksummer);
    fn empty_twin(&self) -> Box<dyn Content>;
    fn copy_onto(&self, target: &mut Slot, rewind: bool);
}

struct Typed<T> {
    value: OnceCell<T>,
    default: Option<fn() -> T>,
    keeping: Keeping<T>,
    send: bool,
    /// For a type that is not `Send`, the thread that the value was made on.
    home: Cell<Option<ThreadId>>,
}

impl<T> Typed<T> {
    fn new(default: Option<fn() -> T>, keeping: Keeping<T>, send: bool) -> Self {
        Self { value: OnceCell::new(), default, keeping, send, home: Cell::new(None) }
    }

    fn is_away(&self) -> bool {
        self.value.get().is_some() && self.home.get() != Some(thread::current().id())
    }

    /// Comes before every use of the value.
    #[inline]
    #[track_caller]
    fn visit(&self) {
        if !self.send {
            assert!(!self.is_away(), "{}", Self::away("reached"));
            self.home.set(Some(thread::current().id()));
        }
    }

    fn away(verb: &str) -> String {
        format!(
            "the singleton `{}` is not `Send`, and was {verb} on another thread than the one that \
             made it; keep this app on one thread, or make the type `Send`",
            std::any::type_name::<T>()
        )
    }

    #[inline]
    #[track_caller]
    fn get(&self) -> Option<&T> {
        if self.send && self.value.get().is_some() { self.value.get() } else { self.get_slowly() }
    }

    #[cold]
    #[inline(never)]
    #[track_caller]
    fn get_slowly(&self) -> Option<&T> {
        self.visit();
        self.value.get().or_else(|| Some(self.value.get_or_init(self.default?)))
    }
}

impl<T> Drop for Typed<T> {
    fn drop(&mut self) {
        if !self.send && self.is_away() {
            mem::forget(self.value.take());
            assert!(thread::panicking(), "{}", Self::away("dropped"));
        }
    }
}

impl<T: 'static> Content for Typed<T> {
    fn is_filled(&self) -> bool {
        self.value.get().is_some()
    }

    fn fill(&self) -> bool {
        self.get().is_some()
    }

    fn empty(&mut self) {
        self.visit();
        self.value.take();
    }

    fn feed(&self, sum: &mut Checksummer) {
        if let (Some(feed), Some(value)) = (self.keeping.feed, self.get()) {
            feed(value, sum);
        }
    }

    fn empty_twin(&self) -> Box<dyn Content> {
        Box::new(Self::new(self.default, self.keeping, self.send))
    }

    fn copy_onto(&self, target: &mut Slot, rewind: bool) {
        let cloning = self.keeping.cloning.expect("only cloneable slots are copied");
        let source = self.get().expect("only filled slots are copied");
        let onto = self.keeping.rewind.filter(|_| rewind).unwrap_or(cloning.onto);
        if target.is_filled() {
            onto(target.get_mut().expect("it is filled"), source);
        } else {
            target.set((cloning.one)(source));
        }
    }
}

/// What the rest of the runtime needs to know about a slot's type.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SlotType {
    pub(crate) facts: Facts,
    pub(crate) send: bool,
    pub(crate) clones: bool,
    pub(crate) feeds: bool,
    #[cfg(feature = "serde")]
    pub(crate) codec: Option<super::SlotCodec>,
    pub(crate) behaviour: Option<Behaviour>,
}

/// A place for one value. While empty, it fills itself from its default when first reached.
pub(crate) struct Slot {
    about: SlotType,
    content: Box<dyn Content>,
}

// SAFETY: `About` proves that the value is `Send`; otherwise `Typed` refuses to lend or drop it on
// any thread but its own.
unsafe impl Send for Slot {}

impl Slot {
    pub(crate) fn new<T: 'static>(about: &About<T>) -> Self {
        let &About { facts, send, default, keeping, behaviour, .. } = about;
        let (clones, feeds) = (keeping.cloning.is_some(), keeping.feed.is_some());
        let about = SlotType {
            facts,
            send,
            clones,
            feeds,
            #[cfg(feature = "serde")]
            codec: super::SlotCodec::of(&keeping),
            behaviour,
        };
        Self { about, content: Box::new(Typed::new(default, keeping, send)) }
    }

    pub(crate) fn about(&self) -> &SlotType {
        &self.about
    }

    #[inline]
    fn typed<T: 'static>(&self) -> &Typed<T> {
        assert!(self.about.facts.id == TypeId::of::<T>(), "a slot holds one type");
        // SAFETY: `new` boxed a `Typed` of the type that `facts` describes.
        unsafe { &*(&raw const *self.content).cast() }
    }

    #[inline]
    fn typed_mut<T: 'static>(&mut self) -> &mut Typed<T> {
        assert!(self.about.facts.id == TypeId::of::<T>(), "a slot holds one type");
        // SAFETY: as in `typed`.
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
        typed.visit();
        mem::replace(&mut typed.value, value.into()).into_inner()
    }

    #[cfg(feature = "serde")]
    pub(super) fn keeping<T: 'static>(&self) -> &Keeping<T> {
        &self.typed().keeping
    }

    pub(crate) fn is_filled(&self) -> bool {
        self.content.is_filled()
    }

    /// Makes the default value if there is none yet, and says whether there is a value now.
    pub(crate) fn fill(&self) -> bool {
        self.content.fill()
    }

    pub(crate) fn empty(&mut self) {
        self.content.empty();
    }

    pub(crate) fn feed(&self, sum: &mut Checksummer) {
        self.content.feed(sum);
    }

    pub(crate) fn empty_twin(&self) -> Self {
        Self { about: self.about, content: self.content.empty_twin() }
    }

    pub(crate) fn copy_from(&mut self, source: &Self) {
        source.content.copy_onto(self, false);
    }

    /// Takes from `source` the part of the value that belongs to the simulation.
    pub(crate) fn rewind_to(&mut self, source: &Self) {
        source.content.copy_onto(self, true);
    }
}
