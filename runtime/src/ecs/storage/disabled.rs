//! The component that hides an entity from systems and queries.

use crate::ecs::data::{
    AsComponent, Component, Data, Declaration, Descriptor, FROZEN, Saved, StateVTable,
};

/// Makes systems and queries skip an entity, unless they name this component.
///
/// The entity keeps its id, its components and its links, and [`World::get`](crate::World::get)
/// still reaches them.
///
/// ```
/// # use tickwork::{Disabled, prelude::*};
/// let mut world = World::new();
/// let door = world.spawn(LocalTransform::IDENTITY);
///
/// world.insert(door, Disabled)?;
/// assert_eq!(world.query::<&LocalTransform>().count(), 0);
/// assert!(world.query_filtered::<Entity, With<Disabled>>().eq([door]));
///
/// world.remove::<Disabled>(door)?;
/// assert_eq!(world.query::<&LocalTransform>().count(), 1);
/// # Ok::<(), tickwork::DeadEntity>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Disabled;

impl Disabled {
    /// No game's type can have this name, so a `Disabled` of its own is still saved and loaded.
    const DECLARATION: Declaration = Declaration::built_in("Disabled").named("tickwork::Disabled");

    /// Whether `C` is this type.
    pub(crate) const fn is<C: Data>() -> bool {
        C::DESCRIPTOR.info.key.surely_is(Self::DECLARATION.key)
    }
}

impl Component for Disabled {}

impl Data for Disabled {
    type DeclaredAs = AsComponent;
    const DESCRIPTOR: Descriptor<Self> = Descriptor::component(
        Self::DECLARATION,
        StateVTable::with_checksum(|_, _| {}).frozen_if(FROZEN).saved(Self::CODEC),
    );
}

#[cfg(feature = "serde")]
impl Saved for Disabled {
    const CODEC: Option<crate::ecs::data::Codec<Self>> = crate::ecs::data::Codec::SERDE;
}
