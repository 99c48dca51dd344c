//! The event that the world sends when an entity loses a component.

use std::fmt;
use std::marker::PhantomData;

use super::reader::EventReader;
use crate::ecs::access::InterpolationRole;
#[cfg(feature = "serde")]
use crate::ecs::data::Codec;
use crate::ecs::data::{
    AsEvent, Checksum, Component, Data, Declaration, Descriptor, Event, Saved, StateVTable, label,
};
use crate::ecs::entity::Entity;
use crate::ecs::world::{RemovalListener, Subscriber, World};

/// An entity lost its `C`, or was despawned with one. Read it with `&mut EventReader<Removed<C>>`.
///
/// A reader in a frame phase also hears of what a restore or a load takes away, and hears again of
/// a removal that a replayed tick repeats. So a renderer that forgets an entity on this event, and
/// then learns of new ones through `added`, always mirrors the world.
///
/// ```
/// # use tickwork::prelude::*;
/// # #[derive(Component)] struct Sprite;
/// #[system(group = LateUpdate)]
/// fn forget_sprites(removed: &mut EventReader<Removed<Sprite>>) {
///     for event in removed.read() {
///         println!("stop drawing {:?}", event.entity());
///     }
/// }
/// ```
pub struct Removed<C> {
    entity: Entity,
    component: PhantomData<fn() -> C>,
}

impl<C: Component> Removed<C> {
    /// The entity. It may be dead by now.
    pub fn entity(self) -> Entity {
        self.entity
    }

    fn connect(world: &mut World, subscriber: Subscriber) {
        let component = world.storage.register::<C>();
        let on_remove = |world: &mut World, subscriber: Subscriber, entity| {
            world.put_in_inbox(subscriber, [Self { entity, component: PhantomData }], None);
        };
        world.subscribers.add_removal_listener(
            component,
            RemovalListener { subscriber, on_remove, prepare_report: None },
        );

        // On a bare world a new reader starts with the removals so far. In an app there are none.
        let past = world.past_removals(component).filter(|it| it.realm() <= subscriber.side);
        let past: EventReader<_> =
            past.map(|entity| Self { entity, component: PhantomData }).collect();
        if !past.is_empty() {
            *world.slot_mut(subscriber.slot) = past;
        }
    }
}

impl<C: Component> Event for Removed<C> {}

impl<C: Component> Data for Removed<C> {
    type DeclaredAs = AsEvent;
    const DESCRIPTOR: Descriptor<Self> = Descriptor::event(
        Declaration::wrapping("Removed", C::DESCRIPTOR.info.key, label::<C>),
        StateVTable::with_checksum(|this: &Self, sum| this.entity.checksum(sum)).saved(Self::CODEC),
    )
    .transient_with(&C::DESCRIPTOR)
    // A previous or drawn copy is removed by the next frame or tick, whichever comes first. That
    // depends on the frame rate, so this role keeps tick systems from reading its removal.
    .role(if matches!(C::DESCRIPTOR.info.role, InterpolationRole::Copy) {
        InterpolationRole::Copy
    } else {
        InterpolationRole::Plain
    })
    .on_subscribe(Self::connect);
}

#[cfg(feature = "serde")]
impl<C> Saved for Removed<C> {
    const CODEC: Option<Codec<Self>> = Codec::new(
        |this, encoder| encoder.write(&this.entity),
        |decoder| Ok(Self { entity: decoder.read()?, component: PhantomData }),
    );
}

impl<C> Clone for Removed<C> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<C> Copy for Removed<C> {}

impl<C> fmt::Debug for Removed<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Removed").field(&self.entity).finish()
    }
}
