//! What makes a type a component, a singleton or an event, and what the runtime can do with it.

/// `Clone` and `Copy` for a struct of function pointers. A derive would require them of `T` too.
macro_rules! copy_for_any {
    ($name:ident) => {
        impl<T> Clone for $name<T> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<T> Copy for $name<T> {}
    };
}

#[cfg(feature = "serde")]
mod by_serde;
mod checksum;
mod checksum_impls;
mod describe;
mod descriptor;
mod excerpt;
mod field_filter;
mod freeze;
mod large_list;
mod leaves;
mod paged_vec;
mod path_hash;
#[cfg_attr(not(feature = "serde"), path = "no_saving.rs")]
mod saving;
mod value;
mod vtable;

pub(crate) use checksum::Summed;
pub use checksum::{Checksum, ChecksumFn, Checksummer};
pub(crate) use checksum_impls::checksum_by_hash;
pub(crate) use describe::describe_impls;
pub use describe::{Describe, DescribeFn};
pub use descriptor::{CallbackTable, Declaration, Descriptor, ThreadSafe, WorldCallbacks};
pub(crate) use descriptor::{Callbacks, StorageKind};
pub(crate) use field_filter::{FieldFilter, FieldName};
pub use freeze::{DeepFreeze, FieldType, FreezeFn, HoldsCopies, Visited};
pub(crate) use freeze::{FROZEN, Mutability, frozen};
pub use paged_vec::{PagedIter, PagedVec};
pub use saving::Codec;
pub(crate) use saving::Saved;
#[cfg(feature = "serde")]
pub(crate) use saving::Versions;
pub use value::Value;
pub use vtable::{CloneFns, StateVTable};

use crate::ecs::access::{DataKind, Label};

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
///
/// ```
/// # use tickwork::prelude::*;
/// #[singleton]
/// #[derive(Clone, Default)]
/// struct Score(u32);
///
/// let mut world = World::new();
/// world.singleton_mut::<Score>().0 += 10;
/// assert_eq!(world.singleton::<Score>().0, 10);
/// ```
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
    const DESCRIPTOR: Descriptor<Self>;
}

#[doc(hidden)]
pub enum AsComponent {}
#[doc(hidden)]
pub enum AsSingleton {}
#[doc(hidden)]
pub enum AsEvent {}

// The bound is `Component`, not `Send + Sync`, so that a type without those gives one error and not two.
#[doc(hidden)]
impl<T: Component> Descriptor<T> {
    pub const fn component(declaration: Declaration, vtable: StateVTable<T>) -> Self {
        Self::new(DataKind::Component, declaration, vtable).shared()
    }
}

pub(crate) fn label<T: Data>() -> Label {
    T::DESCRIPTOR.info.names()
}
