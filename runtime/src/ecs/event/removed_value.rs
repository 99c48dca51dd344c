//! The event that tells of a removal, with a clone of the value that was removed.

use super::removed::Removed;
use crate::ecs::data::{
    AsEvent, Checksum, Checksummer, CloneFns, Component, Data, Declaration, Descriptor, Event,
    Saved, StateVTable, label,
};
use crate::ecs::entity::Entity;
use crate::ecs::world::{RemovalListener, RemovalNotice, Subscriber, World};

/// Like [`Removed`], with the value that the entity had. Each reader gets a clone of it.
///
/// ```
/// # use tickwork::{RemovedValue, prelude::*};
/// #[derive(Component, Clone)]
/// struct Bounty(u32);
///
/// #[system(group = FixedStep)]
/// fn pay(removed: &mut EventReader<RemovedValue<Bounty>>) {
///     for event in removed.read() {
///         println!("{:?} was worth {}", event.entity(), event.value().0);
///     }
/// }
/// ```
///
/// On a bare world, values are kept only once something has asked for them. So a test runs the
/// reader, or calls [`World::events`], before it removes anything.
#[derive(Clone, Debug)]
pub struct RemovedValue<C> {
    entity: Entity,
    value: C,
}

impl<C: Component + Clone> RemovedValue<C> {
    /// The entity. It may be dead by now.
    pub fn entity(&self) -> Entity {
        self.entity
    }

    /// What the entity had just before the removal.
    pub fn value(&self) -> &C {
        &self.value
    }

    /// The same, by value.
    pub fn into_value(self) -> C {
        self.value
    }

    /// The event for an entity that has not lost its `C` yet.
    fn of(world: &World, entity: Entity) -> Option<Self> {
        Some(Self { entity, value: world.storage.get_any::<C>(entity)?.clone() })
    }

    fn connect(world: &mut World, subscriber: Subscriber) {
        let on_remove = |world: &mut World, subscriber, entity| {
            world.put_in_inbox(subscriber, Self::of(world, entity), None);
        };
        let prepare_report = |world: &World, subscriber, entity| -> RemovalNotice {
            let event = Self::of(world, entity);
            Box::new(move |world| world.put_in_inbox(subscriber, event, None))
        };
        let listener =
            RemovalListener { subscriber, on_remove, prepare_report: Some(prepare_report) };
        let component = world.storage.register::<C>();
        world.subscribers.add_removal_listener(component, listener);
    }

    fn feed(&self, sum: &mut Checksummer) {
        self.entity.checksum(sum);
        sum.field(&self.value, C::DESCRIPTOR.vtable.checksum, C::DESCRIPTOR.info.name);
    }
}

impl<C: Component + Clone> Event for RemovedValue<C> {}

impl<C: Component + Clone> Data for RemovedValue<C> {
    type DeclaredAs = AsEvent;
    const DESCRIPTOR: Descriptor<Self> = {
        let feed =
            if C::DESCRIPTOR.vtable.checksum.is_some() { Some(Self::feed as _) } else { None };
        Descriptor::event(
            Declaration::wrapping("RemovedValue", C::DESCRIPTOR.info.key, label::<C>),
            StateVTable::new(CloneFns::NEW, feed)
                .frozen_if(C::DESCRIPTOR.vtable.is_frozen)
                .saved(Self::CODEC),
        )
        .transient_with(&C::DESCRIPTOR)
        .role(Removed::<C>::DESCRIPTOR.info.role)
        .on_subscribe(Self::connect)
    };
}

#[cfg(feature = "serde")]
impl<C: Component> Saved for RemovedValue<C> {
    const CODEC: Option<crate::ecs::data::Codec<Self>> = crate::ecs::data::Codec::around(
        C::DESCRIPTOR.vtable.codec,
        |this, encoder| {
            encoder.list(|list| {
                list.write(&this.entity)?;
                list.put(C::DESCRIPTOR.vtable.codec, &this.value)
            })
        },
        |decoder| {
            decoder.list(|list| {
                Ok(Self { entity: list.read()?, value: list.take(C::DESCRIPTOR.vtable.codec)? })
            })
        },
    );
}
