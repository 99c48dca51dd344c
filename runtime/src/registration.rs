//! The one reader of `inventory`. What it returns is in link order, which must decide nothing.

use crate::data::{Component, Singleton};
use crate::order::NodeRef;
use crate::storage::DataType;
use crate::world::{SlotId, World};

/// One declaration, as the macros submit it.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub enum Registration {
    Item(NodeRef),
    Singleton(DeclaredSingleton),
}

#[derive(Clone, Copy, Debug)]
pub struct DeclaredSingleton {
    pub(crate) module: &'static str,
    pub(crate) data: fn() -> DataType,
    pub(crate) register: fn(&mut World) -> SlotId,
}

#[doc(hidden)]
impl Registration {
    pub const fn singleton<S: Singleton>(module: &'static str) -> Self {
        let (data, register) = (DataType::of::<S>, World::singleton_slot::<S>);
        Self::Singleton(DeclaredSingleton { module, data, register })
    }
}

inventory::collect!(Registration);

/// Every system and group that the linker kept.
pub(crate) fn items() -> impl Iterator<Item = NodeRef> {
    inventory::iter::<Registration>().filter_map(|registration| match registration {
        Registration::Item(node) => Some(*node),
        Registration::Singleton(_) => None,
    })
}

/// Every singleton that the linker kept, by path, so that their defaults are made in one order.
pub(crate) fn singletons() -> Vec<DeclaredSingleton> {
    let mut singletons: Vec<_> = inventory::iter::<Registration>()
        .filter_map(|registration| match registration {
            Registration::Singleton(singleton) => Some(*singleton),
            Registration::Item(_) => None,
        })
        .collect();
    singletons.sort_by_cached_key(|singleton| ((singleton.data)().info.path)());
    singletons
}

/// A component that a load can make, or a check can judge, before the world has met its type.
#[derive(Clone, Copy, Debug)]
pub struct DeclaredComponent {
    pub(crate) module: &'static str,
    pub(crate) data: fn() -> DataType,
}

#[doc(hidden)]
impl DeclaredComponent {
    pub const fn new<C: Component>(module: &'static str) -> Self {
        Self { module, data: DataType::of::<C> }
    }
}

inventory::collect!(DeclaredComponent);

/// Every component without generic parameters that the linker kept.
pub(crate) fn components() -> impl Iterator<Item = &'static DeclaredComponent> {
    inventory::iter::<DeclaredComponent>()
}
