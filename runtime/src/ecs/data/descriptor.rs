//! What the derive macros record about a type, as one constant.

use std::fmt::Debug;
use std::marker::PhantomData;

use super::StateVTable;
use crate::base::hash::stable_hash;
use crate::ecs::access::{
    ConstTypeId, DataKind, Domain, InterpolationRole, Label, Naming, TypeInfo,
};

/// Declares the type of a [`Descriptor`]'s table of callbacks, without defining it.
///
/// Callbacks take a `World`, which is defined above this module. So `world::callbacks` implements this
/// trait for [`WorldCallbacks`], and the layers in between carry the table without importing it.
pub trait CallbackTable {
    type Table: Copy + Debug;
    const EMPTY: Self::Table;
}

/// The one implementor of [`CallbackTable`].
pub enum WorldCallbacks {}

/// The table that `world::callbacks` defines.
pub(crate) type Callbacks = <WorldCallbacks as CallbackTable>::Table;

/// Where the values of a component are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StorageKind {
    /// In a column of the entity's table. Iterating is fastest, and adding one moves the row.
    Table,
    /// In a sparse set beside the tables. Adding one moves no row.
    Sparse,
}

/// Evidence that `T` is `Send` or, if `SYNC`, that it is `Sync`.
///
/// It can be made only where that bound holds, so `unsafe` code may trust the flags that it sets.
#[derive(Debug)]
pub struct ThreadSafe<T, const SYNC: bool>(PhantomData<fn(T) -> T>);

impl<T: Send> ThreadSafe<T, false> {
    pub(crate) const SEND: Option<Self> = Some(Self(PhantomData));
}

impl<T: Sync> ThreadSafe<T, true> {
    pub(crate) const SYNC: Option<Self> = Some(Self(PhantomData));
}

/// Everything that the runtime knows about `T`. The macros build it with the `const` methods below.
#[derive(Debug)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent arguments of the macros")]
pub struct Descriptor<T> {
    pub(crate) info: TypeInfo,
    pub(crate) send: bool,
    /// Whether it was declared `transient`. An app's builder can make more types transient.
    pub(crate) transient: bool,
    pub(crate) storage: StorageKind,
    /// Whether the world has work to do when an entity gains or loses one: a hook, or a relation.
    pub(crate) is_hooked: bool,
    /// Whether it is an event that comes to the ticks from outside, as a player's order does.
    pub(crate) input: bool,
    /// Whether it is an event that the frame phases get only once its tick is confirmed.
    pub(crate) confirmed: bool,
    pub(crate) default: Option<fn() -> T>,
    pub(crate) vtable: StateVTable<T>,
    pub(crate) callbacks: Callbacks,
}

/// A type's name and identity, as its declaration gives them.
#[derive(Clone, Copy, Debug)]
pub struct Declaration {
    pub(crate) name: &'static str,
    pub(crate) key: ConstTypeId,
    naming: Naming,
}

#[doc(hidden)]
impl Declaration {
    /// `seed` tells apart the types that have one name, module and name of a file. No argument changes
    /// when a declaration moves in its file, or all code that uses the type would be compiled again.
    pub const fn new(name: &'static str, module: &str, file: &str, seed: u64) -> Self {
        Self {
            name,
            key: ConstTypeId::Exact(stable_hash(seed, &[module, name, file])),
            naming: Naming::Declared,
        }
    }

    #[must_use]
    pub const fn generic(self) -> Self {
        let (ConstTypeId::Exact(key) | ConstTypeId::Family(key)) = self.key;
        Self { key: ConstTypeId::Family(key), ..self }
    }

    #[must_use]
    pub const fn named(self, name: &'static str) -> Self {
        Self { naming: Naming::Renamed(name), ..self }
    }

    /// For the type of a value that is private to a system or to the runtime.
    pub(crate) const fn private(name: &'static str) -> Self {
        Self { name, key: ConstTypeId::Family(0), naming: Naming::Declared }
    }

    pub(crate) const fn built_in(name: &'static str) -> Self {
        Self::new(name, "tickwork", "", 0)
    }

    /// One of the runtime's generic types, applied to the type with the given key and label.
    pub(crate) const fn wrapping(
        name: &'static str,
        inner: ConstTypeId,
        label: fn() -> Label,
    ) -> Self {
        Self { name, key: inner.within(name), naming: Naming::Wrapper(label) }
    }

    pub(crate) const fn info<T: 'static>(self, kind: DataKind) -> TypeInfo {
        TypeInfo { naming: self.naming, ..TypeInfo::of::<T>(kind, self.name, self.key) }
    }

    pub(crate) fn label<T: 'static>(self) -> Label {
        self.info::<T>(DataKind::Singleton).names()
    }
}

#[doc(hidden)]
impl<T: 'static> Descriptor<T> {
    pub(crate) const fn new(
        kind: DataKind,
        declaration: Declaration,
        vtable: StateVTable<T>,
    ) -> Self {
        Self {
            info: declaration.info::<T>(kind),
            send: false,
            transient: false,
            storage: StorageKind::Table,
            is_hooked: false,
            input: false,
            confirmed: false,
            default: None,
            vtable,
            callbacks: WorldCallbacks::EMPTY,
        }
    }

    pub const fn singleton(declaration: Declaration, vtable: StateVTable<T>) -> Self {
        Self::new(DataKind::Singleton, declaration, vtable)
    }

    pub const fn event(declaration: Declaration, vtable: StateVTable<T>) -> Self {
        Self::new(DataKind::Event, declaration, vtable)
    }

    #[must_use]
    pub const fn threads(
        mut self,
        send: &Option<ThreadSafe<T, false>>,
        sync: &Option<ThreadSafe<T, true>>,
    ) -> Self {
        (self.send, self.info.sync) = (send.is_some(), sync.is_some());
        self
    }

    /// For a type that a game has declared `transient`, if `transient` is true.
    #[must_use]
    pub const fn declared_transient(self, transient: bool) -> Self {
        if transient { self.transient(true).domain(Domain::Frames) } else { self }
    }

    #[must_use]
    pub const fn constant(self) -> Self {
        self.transient(true).domain(Domain::Constant)
    }

    /// For one of tickwork's own types, which a tick may read although no snapshot holds it.
    pub(crate) const fn transient(self, transient: bool) -> Self {
        if transient { Self { transient, ..self }.domain(Domain::Shared) } else { self }
    }

    pub(crate) const fn domain(mut self, domain: Domain) -> Self {
        self.info.domain = domain;
        self
    }

    #[must_use]
    pub const fn sparse(self) -> Self {
        Self { storage: StorageKind::Sparse, ..self }
    }

    #[must_use]
    pub const fn input(self) -> Self {
        Self { input: true, ..self }
    }

    #[must_use]
    pub const fn confirmed(self) -> Self {
        Self { confirmed: true, ..self }
    }

    #[must_use]
    pub const fn default(self, default: Option<fn() -> T>) -> Self {
        Self { default, ..self }
    }

    /// Makes the type transient in every app where `inner` is, and sparse if `inner` is.
    pub(crate) const fn transient_with<Inner>(mut self, inner: &Descriptor<Inner>) -> Self {
        (self.info.origin, self.storage) = (inner.info.id, inner.storage);
        self.transient(inner.transient).domain(inner.info.domain)
    }

    /// Whether it was declared `sparse`. A transient component is stored so too, without that.
    pub(crate) const fn is_sparse(&self) -> bool {
        matches!(self.storage, StorageKind::Sparse)
    }

    pub(crate) const fn role(mut self, role: InterpolationRole) -> Self {
        self.info.role = role;
        self
    }

    pub(crate) const fn drawn(mut self, is_drawn: bool) -> Self {
        self.info.is_drawn = is_drawn;
        self
    }
}

impl<T: Send + 'static> Descriptor<T> {
    /// Records that the type is `Send`.
    pub(crate) const fn sent(self) -> Self {
        Self { send: true, ..self }
    }
}

impl<T: Send + Sync + 'static> Descriptor<T> {
    /// Records that a component, or one of tickwork's own singletons, is `Send` and `Sync`.
    pub(crate) const fn shared(mut self) -> Self {
        self.info.is_built_in = matches!(self.info.kind, DataKind::Singleton);
        self.threads(&ThreadSafe::SEND, &ThreadSafe::SYNC)
    }
}
