//! The list of everything that a program declares, which the macros fill through `inventory`.
//!
//! The list is in link order, which differs between builds, so no behaviour may depend on it.

use crate::ecs::data::{Component, Singleton};
use crate::ecs::storage::{DataType, HasDataType};
use crate::ecs::world::{SlotId, World};
use crate::order::NodeRef;

/// One declaration, as the macros submit it.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub enum Registration {
    /// A system or a group.
    Item(NodeRef),
    Type(DeclaredType),
}

/// A component or a singleton that is not generic, or that `instantiate!` names. Knowing it from the start lets a load
/// create it, and a check judge it, before the world has used it.
#[derive(Clone, Copy, Debug)]
pub struct DeclaredType {
    pub(crate) module: &'static str,
    pub(crate) data: fn() -> &'static DataType,
    /// For a singleton: adds its slot to a world.
    pub(crate) add_slot: Option<fn(&mut World) -> SlotId>,
}

#[doc(hidden)]
impl Registration {
    pub const fn component<C: Component>(module: &'static str) -> Self {
        Self::Type(DeclaredType { module, data: C::data_type, add_slot: None })
    }

    pub const fn singleton<S: Singleton>(module: &'static str) -> Self {
        let add_slot = Some(World::singleton_slot::<S> as _);
        Self::Type(DeclaredType { module, data: S::data_type, add_slot })
    }

    /// What `instantiate!` declares: the type, if it names one, and otherwise the system.
    pub const fn instance(system: NodeRef, ty: Option<Self>, module: &'static str) -> Self {
        match ty {
            Some(Self::Type(declared)) => Self::Type(DeclaredType { module, ..declared }),
            _ => Self::Item(system),
        }
    }
}

inventory::collect!(Registration);

/// The systems and groups, and the types, that the linker kept. The types are sorted by path, so
/// that the defaults of singletons are made in the same order in every build.
pub(crate) fn declared() -> (Vec<NodeRef>, Vec<DeclaredType>) {
    let (mut items, mut types) = (Vec::new(), Vec::new());
    for registration in inventory::iter::<Registration> {
        match *registration {
            Registration::Item(node) => items.push(node),
            Registration::Type(declared) => types.push(declared),
        }
    }
    types.sort_by_cached_key(|declared| ((declared.data)().info.path)());
    (items, types)
}
