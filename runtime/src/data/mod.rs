//! What makes a type a component, a singleton or an event, and what the runtime can do with it.

#[cfg(feature = "serde")]
mod by_serde;
mod checksum;
mod checksum_impls;
mod keeping;
#[cfg_attr(not(feature = "serde"), path = "no_saving.rs")]
mod saving;

use std::any::Any;
use std::marker::PhantomData;

pub use checksum::{Checksum, Checksummer, Feed};
pub(crate) use checksum_impls::checksum_by_hash;
pub use keeping::{Cloning, Keeping};
pub use saving::Codec;
pub(crate) use saving::Saved;
#[cfg(feature = "serde")]
pub(crate) use saving::Versions;

use crate::access::{Facts, Key, Kind, Naming, Role};
use crate::hash::stable_hash;

/// A value that entities have. Derive it.
///
/// ```
/// # use tickwork::prelude::*;
/// #[derive(Component, Clone)]
/// struct Health(u32);
///
/// // Snapshots, checksums and saves leave it alone.
/// #[derive(Component)]
/// #[component(transient)]
/// struct Sprite(usize);
/// ```
///
/// Snapshots need it to be `Clone`. One that implements [`Lerp`](crate::transform::Lerp) is
/// interpolated. Of a generic type only what its declared bounds prove is known, so write
/// `struct Tag<T: Clone>`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a component",
    label = "not a component",
    note = "put `#[derive(Component)]` on its declaration"
)]
pub trait Component: Data<DeclaredAs = AsComponent> + Send + Sync {}

/// A value of which an app has one. Declare it with [`#[singleton]`](macro@crate::singleton).
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a singleton",
    label = "not a singleton",
    note = "put `#[singleton]` on its declaration"
)]
pub trait Singleton: Data<DeclaredAs = AsSingleton> {}

/// A message that systems send to each other. Derive it, and `Clone`.
///
/// See [`EventWriter`](crate::EventWriter) and [`EventReader`](crate::EventReader).
///
/// A player's order is an event marked `input`. The host or a frame phase sends it, and it waits
/// for the next tick through a pause of any length:
///
/// ```standalone_crate
/// # use tickwork::prelude::*;
/// #[derive(Event, Clone)]
/// #[event(input)]
/// struct Build(LocalTransform);
///
/// #[system(group = FixedStep)]
/// fn build(orders: &mut EventReader<Build>, commands: &mut Commands) {
///     for Build(at) in orders.read() {
///         commands.spawn(at);
///     }
/// }
///
/// let mut app = App::new()?;
/// app.world_mut().send(Build(LocalTransform::IDENTITY));
/// app.tick_fixed(0.05); // three ticks, of which the first builds
/// assert_eq!(app.world().len(), 1);
/// # Ok::<(), BuildError>(())
/// ```
///
/// A component or a singleton cannot be an event too:
///
/// ```compile_fail,E0271
/// # use tickwork::prelude::*;
/// #[derive(Component, Clone)]
/// struct Health(u32);
///
/// impl Event for Health {}
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an event",
    label = "not an event",
    note = "put `#[derive(Event, Clone)]` on its declaration"
)]
pub trait Event: Data<DeclaredAs = AsEvent> + Clone + Send {}

/// A type that a system can take by reference. One impl gives one kind, so no type has two.
#[doc(hidden)]
pub trait Data: Sized + 'static {
    /// Seals the three public traits: a type can have only the one that it was declared with.
    type DeclaredAs;
    const ABOUT: About<Self>;
}

#[doc(hidden)]
pub enum AsComponent {}
#[doc(hidden)]
pub enum AsSingleton {}
#[doc(hidden)]
pub enum AsEvent {}

pub(crate) fn label<T: Data>() -> String {
    T::ABOUT.facts.label()
}

/// What a higher layer attaches to a type, such as how to interpolate it.
pub type Behaviour = &'static (dyn Any + Send + Sync);

/// Proof that `T` is `Send`, or that it is `Sync`; `unsafe` code trusts it.
#[derive(Debug)]
pub struct Proof<T, const SYNC: bool>(PhantomData<fn(T) -> T>);

impl<T: Send> Proof<T, false> {
    pub(crate) const SEND: Option<Self> = Some(Self(PhantomData));
}

impl<T: Sync> Proof<T, true> {
    pub(crate) const SYNC: Option<Self> = Some(Self(PhantomData));
}

/// Everything that the derives found out about `T`.
#[derive(Debug)]
pub struct About<T> {
    pub(crate) facts: Facts,
    pub(crate) send: bool,
    pub(crate) transient: bool,
    /// Whether it is an event that comes to the ticks from outside, as a player's order does.
    pub(crate) input: bool,
    pub(crate) default: Option<fn() -> T>,
    pub(crate) keeping: Keeping<T>,
    pub(crate) behaviour: Option<Behaviour>,
}

/// Where a type was declared.
#[derive(Clone, Copy, Debug)]
pub struct Declaration {
    pub(crate) name: &'static str,
    pub(crate) key: Key,
    naming: Naming,
}

#[doc(hidden)]
impl Declaration {
    pub const fn new(name: &'static str, module: &str, line: u32, column: u32) -> Self {
        let position = (line as u64) << 32 | column as u64;
        Self {
            name,
            key: Key::Exact(stable_hash(position, &[module, name])),
            naming: Naming::Declared,
        }
    }

    #[must_use]
    pub const fn generic(self) -> Self {
        let (Key::Exact(key) | Key::Family(key)) = self.key;
        Self { key: Key::Family(key), ..self }
    }

    #[must_use]
    pub const fn named(self, kept: &'static str) -> Self {
        Self { naming: Naming::Kept(kept), ..self }
    }

    /// The type of a slot that no parameter can name.
    pub(crate) const fn private(name: &'static str) -> Self {
        Self { name, key: Key::Family(0), naming: Naming::Declared }
    }

    pub(crate) const fn built_in(name: &'static str) -> Self {
        Self::new(name, "tickwork", 0, 0)
    }

    /// One of the runtime's generic types, applied to the type with the given key and label.
    pub(crate) const fn wrapping(name: &'static str, inner: Key, label: fn() -> String) -> Self {
        Self { name, key: inner.within(name), naming: Naming::Around(label) }
    }

    pub(crate) const fn facts<T: 'static>(self, kind: Kind) -> Facts {
        Facts { naming: self.naming, ..Facts::of::<T>(kind, self.name, self.key) }
    }

    pub(crate) fn label<T: 'static>(self) -> String {
        self.facts::<T>(Kind::Singleton).label()
    }
}

#[doc(hidden)]
impl<T: 'static> About<T> {
    pub(crate) const fn new(kind: Kind, declaration: Declaration, keeping: Keeping<T>) -> Self {
        let facts = declaration.facts::<T>(kind);
        Self {
            facts,
            send: false,
            transient: false,
            input: false,
            default: None,
            keeping,
            behaviour: None,
        }
    }

    pub const fn component(declaration: Declaration, keeping: Keeping<T>) -> Self
    where
        T: Component,
    {
        Self::new(Kind::Component, declaration, keeping).shared()
    }

    pub const fn singleton(declaration: Declaration, keeping: Keeping<T>) -> Self {
        Self::new(Kind::Singleton, declaration, keeping)
    }

    pub const fn event(declaration: Declaration, keeping: Keeping<T>) -> Self {
        Self::new(Kind::Event, declaration, keeping)
    }

    #[must_use]
    pub const fn threads(
        mut self,
        send: &Option<Proof<T, false>>,
        sync: &Option<Proof<T, true>>,
    ) -> Self {
        (self.send, self.facts.sync) = (send.is_some(), sync.is_some());
        self
    }

    pub(crate) const fn sent(self) -> Self
    where
        T: Send,
    {
        self.threads(&Proof::SEND, &None)
    }

    pub(crate) const fn shared(self) -> Self
    where
        T: Send + Sync,
    {
        self.threads(&Proof::SEND, &Proof::SYNC)
    }

    #[must_use]
    pub const fn transient(self, transient: bool) -> Self {
        Self { transient, ..self }
    }

    #[must_use]
    pub const fn input(self) -> Self {
        Self { input: true, ..self }
    }

    #[must_use]
    pub const fn default(self, default: Option<fn() -> T>) -> Self {
        Self { default, ..self }
    }

    /// Makes it transient wherever `Inner` is.
    pub(crate) const fn transient_with<Inner: Data>(mut self) -> Self {
        self.facts.origin = Inner::ABOUT.facts.id;
        self.transient(Inner::ABOUT.transient)
    }

    pub(crate) const fn behaviour(self, behaviour: Behaviour) -> Self {
        Self { behaviour: Some(behaviour), ..self }
    }

    pub(crate) const fn role(mut self, role: Role) -> Self {
        self.facts.role = role;
        self
    }
}
