//! The filters `added` and `changed`.
//!
//! A system keeps the last value that it saw for each entity, in a slot of its own, and compares.
//! So a write that leaves a value as it was is no change, and snapshots and saves need nothing
//! special to bring the filters back.

use std::marker::PhantomData;

use super::range::RowRange;
use super::setup::Setup;
use crate::access::DataKind;
use crate::data::{CloneFns, Component, Data, Declaration, Descriptor, Saved, StateVTable, label};
use crate::entity::EntityMap;
use crate::storage::{ComponentId, RollbackPolicy, Table};
use crate::world::{RemoveHook, SlotId, Subscriber, World};

/// What a system keeps of one entity's component.
trait LastSeen: Clone + Saved + Send + 'static {
    /// The name of the slot, which saves hold.
    const NAME: &'static str;
    type Component: Component;

    fn of(value: &Self::Component) -> Self;
    fn matches(&self, value: &Self::Component) -> bool;
}

/// Only that the component was there.
struct Added<C>(PhantomData<C>);

impl<C> Clone for Added<C> {
    fn clone(&self) -> Self {
        Self(PhantomData)
    }
}

impl<C: Component> LastSeen for Added<C> {
    const NAME: &'static str = "Added";
    type Component = C;

    fn of(_: &C) -> Self {
        Self(PhantomData)
    }

    fn matches(&self, _: &C) -> bool {
        true
    }
}

/// The component's value.
#[derive(Clone)]
struct Changed<C>(C);

impl<C: Component + Clone + PartialEq> LastSeen for Changed<C> {
    const NAME: &'static str = "Changed";
    type Component = C;

    fn of(value: &C) -> Self {
        Self(value.clone())
    }

    fn matches(&self, value: &C) -> bool {
        *value == self.0
    }
}

/// The value in a watcher's slot.
#[derive(Clone)]
struct Seen<M>(EntityMap<M>);

/// `added` or `changed` for one component, with its type erased.
#[derive(Clone, Copy, Debug)]
pub struct Watch {
    /// Whether it reads the component's values.
    pub(super) compares: bool,
    pub(super) begin: fn(ComponentId, &mut Setup<'_>) -> Box<dyn Watcher>,
}

impl Watch {
    pub(crate) const fn added<C: Component>() -> Self {
        Self { compares: false, begin: begin::<Added<C>> }
    }

    pub(crate) const fn changed<C: Component + Clone + PartialEq>() -> Self {
        Self { compares: true, begin: begin::<Changed<C>> }
    }
}

/// A [`Watch`] of one system in one world.
pub(super) trait Watcher: Send {
    /// Sets the flag of each row whose component is not as the system last saw it.
    fn mark_unseen(&self, world: &World, table: &Table, unseen: &mut [bool]);
    fn record_seen(&self, world: &mut World, ranges: &[RowRange]);
}

/// The watched component, and the slot of its [`Seen`].
struct TypedWatcher<M>(ComponentId, SlotId, PhantomData<M>);

/// Makes the slot, and has it forget each entity that loses the component.
fn begin<M: LastSeen>(component: ComponentId, setup: &mut Setup<'_>) -> Box<dyn Watcher> {
    let key = M::Component::DESCRIPTOR.info.key;
    let declaration = Declaration::wrapping(M::NAME, key, label::<M::Component>);
    let vtable = StateVTable::new(CloneFns::NEW, None).saved(Seen::CODEC);
    let descriptor = Descriptor::new(DataKind::Singleton, declaration, vtable)
        .sent()
        .transient(setup.world.storage.types[component].policy == RollbackPolicy::Transient)
        .default(Some(|| Seen::<M>(EntityMap::default())));
    let subscriber = setup.private_slot(&descriptor, false);
    let on_remove = |world: &mut World, seen: Subscriber, entity| {
        world.slot_mut::<Seen<M>>(seen.slot).0.remove(entity);
    };
    setup.world.subscribers.add_remove_hook(component, RemoveHook { subscriber, on_remove });
    Box::new(TypedWatcher::<M>(component, subscriber.slot, PhantomData))
}

impl<M: LastSeen> Watcher for TypedWatcher<M> {
    fn mark_unseen(&self, world: &World, table: &Table, unseen: &mut [bool]) {
        let Seen::<M>(seen) = world.slots[self.1].get().expect("it has a default");
        for (row, (&entity, unseen)) in table.entities().iter().zip(unseen).enumerate() {
            let value = world.storage.get(self.0, table, row);
            *unseen |=
                !seen.get(entity).zip(value).is_some_and(|(last, value)| last.matches(value));
        }
    }

    fn record_seen(&self, world: &mut World, ranges: &[RowRange]) {
        let Seen::<M>(seen) = world.slots[self.1].get_mut().expect("it has a default");
        for range in ranges {
            let table = world.storage.table(range.table);
            for row in range.rows() {
                if let Some(value) = world.storage.get(self.0, table, row) {
                    seen.insert(table.entities()[row], M::of(value));
                }
            }
        }
    }
}

#[cfg(feature = "serde")]
mod saved {
    use super::{Added, Changed, Component, EntityMap, Saved, Seen};
    use crate::codec::{Decoder, Fault};
    use crate::data::Codec;

    impl<C> Saved for Added<C> {
        const CODEC: Option<Codec<Self>> = Codec::new(
            |_, encoder| encoder.write(&()),
            |decoder| decoder.read().map(|()| Self(super::PhantomData)),
        );
    }

    impl<C: Component> Saved for Changed<C> {
        const CODEC: Option<Codec<Self>> = Codec::around(
            C::DESCRIPTOR.vtable.codec,
            |last, encoder| encoder.put(C::DESCRIPTOR.vtable.codec, &last.0),
            |decoder| decoder.take(C::DESCRIPTOR.vtable.codec).map(Self),
        );
    }

    impl<M: Saved> Saved for Seen<M> {
        const CODEC: Option<Codec<Self>> = Codec::around(
            M::CODEC,
            |seen, encoder| {
                encoder.list(|encoder| {
                    for (entity, last) in seen.0.simulated() {
                        if encoder.living.get(entity).is_some() {
                            encoder.write(&entity)?;
                            encoder.put(M::CODEC, last)?;
                        }
                    }
                    Ok(())
                })
            },
            |decoder| decoder.list(read),
        );
    }

    fn read<M: Saved>(decoder: &mut Decoder<'_>) -> Result<Seen<M>, Fault> {
        let (mut seen, mut indexes) = (EntityMap::default(), 0);
        while decoder.has_more() {
            let entity = decoder.living()?;
            let passed = entity.index().checked_sub(indexes);
            let passed = passed.ok_or_else(|| Fault::corrupt("its entities are out of order"))?;
            decoder.spend::<(u32, M)>(passed + 1)?;
            seen.insert(entity, decoder.take(M::CODEC)?);
            indexes = entity.index() + 1;
        }
        Ok(Seen(seen))
    }
}
