//! The filters `added` and `changed`.
//!
//! A system keeps the last value that it saw for each entity, in a slot of its own, and compares.
//! So a write that leaves a value as it was is no change, and snapshots and saves need nothing
//! special to bring the filters back. Only the rows that may have been written since the system last
//! ran are compared.

use std::marker::PhantomData;

use super::range::RowRange;
use super::setup::Setup;
use crate::ecs::access::DataKind;
use crate::ecs::data::{
    Checksummer, CloneFns, Component, Data, Declaration, Descriptor, Saved, StateVTable, label,
};
use crate::ecs::entity::{PagedMap, PerRealm, Realm};
use crate::ecs::storage::{ChangeCursor, Checkpoint, ComponentId, RollbackPolicy, Table};
use crate::ecs::world::{RemovalListener, SlotId, Subscriber, World};

/// What a system keeps of one entity's component.
trait LastSeen: Clone + Saved + Send + Sync + 'static {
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
        #[expect(clippy::eq_op, reason = "a value that holds a NaN differs from itself")]
        let both_hold_nan = || *value != *value && self.0 != self.0;
        // A checksum counts all NaNs as one, so it tells whether anything else differs.
        let sum = |value| {
            let mut sum = Checksummer::new(0);
            C::DESCRIPTOR.vtable.checksum?(value, &mut sum);
            sum.result().ok()
        };
        *value == self.0
            || (both_hold_nan() && sum(value).is_some_and(|it| Some(it) == sum(&self.0)))
    }
}

/// The value in a watcher's slot.
struct Seen<M> {
    values: PagedMap<M>,
    /// For each realm, a checkpoint at which `values` matched every row that the system selects. Only
    /// rows written after it need comparing. A restore brings it back together with `values`.
    complete_at: PerRealm<Checkpoint>,
}

impl<M> Default for Seen<M> {
    fn default() -> Self {
        Self { values: PagedMap::default(), complete_at: PerRealm::default() }
    }
}

impl<M: Clone> Clone for Seen<M> {
    fn clone(&self) -> Self {
        Self { values: self.values.clone(), complete_at: self.complete_at.clone() }
    }

    fn clone_from(&mut self, source: &Self) {
        // If a `Clone` panics halfway, no checkpoint may vouch for the mixed values.
        self.complete_at = PerRealm::default();
        self.values.clone_from(&source.values);
        self.complete_at = source.complete_at.clone();
    }
}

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
    /// Adds the rows whose component is not as the system last saw it, in ascending order.
    fn find_unseen(&self, world: &World, table: &Table, unseen: &mut Vec<usize>);

    /// The same for one row, whether or not it has been written.
    fn is_unseen(&self, world: &World, table: &Table, row: usize) -> bool;

    /// Records the values in `ranges`. If those held every unseen row, `complete_at` is the moment at
    /// which they were found.
    fn record_seen(&self, world: &mut World, ranges: &[RowRange], complete_at: Option<Checkpoint>);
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
        .default(Some(Seen::<M>::default));
    let subscriber = setup.private_slot(&descriptor, false);
    let on_remove = |world: &mut World, seen: Subscriber, entity| {
        world.slot_mut::<Seen<M>>(seen.slot).values.remove(entity);
    };
    setup.world.subscribers.add_removal_listener(
        component,
        RemovalListener { subscriber, on_remove, prepare_report: None },
    );
    Box::new(TypedWatcher::<M>(component, subscriber.slot, PhantomData))
}

impl<M: LastSeen> Watcher for TypedWatcher<M> {
    fn find_unseen(&self, world: &World, table: &Table, unseen: &mut Vec<usize>) {
        let (Self(id, slot, _), storage) = (self, &world.storage);
        let seen: &Seen<M> = world.slots[*slot].get().expect("it has a default");
        let cursor = ChangeCursor::since(storage, seen.complete_at[table.realm()]);
        let is_unseen = |row: usize, value| {
            !seen.values.get(table.entities()[row]).is_some_and(|last| last.matches(value))
        };
        if let Some(changed) = cursor.component(table, *id) {
            return changed.for_each(|rows| {
                let values = table.column(*id).expect("it has a log").values();
                unseen.extend(rows.filter(|&row| is_unseen(row, &values[row])));
            });
        }
        // The rows of a sparse set are not the table's, so it is skipped whole or not at all.
        let set = storage.sparse_table(*id, table.realm());
        if cursor.column(set, 0).any() || cursor.entities(table).any() {
            let values =
                (0..table.len()).filter_map(|row| Some((row, storage.get(*id, table, row)?)));
            unseen.extend(values.filter(|&(row, value)| is_unseen(row, value)).map(|(row, _)| row));
        }
    }

    fn is_unseen(&self, world: &World, table: &Table, row: usize) -> bool {
        let seen: &Seen<M> = world.slots[self.1].get().expect("it has a default");
        let (last, value) =
            (seen.values.get(table.entities()[row]), world.storage.get(self.0, table, row));
        !last.zip(value).is_some_and(|(last, value)| last.matches(value))
    }

    fn record_seen(
        &self,
        world: &mut World,
        ranges: &[RowRange],
        mut complete_at: Option<Checkpoint>,
    ) {
        let (Self(id, slot, _), storage) = (self, &world.storage);
        let seen: &mut Seen<M> = world.slots[*slot].get_mut().expect("it has a default");
        for range in ranges {
            let table = storage.table(range.table);
            for (row, value) in
                range.rows().filter_map(|row| Some((row, storage.get(*id, table, row)?)))
            {
                let last = M::of(value);
                // A value that does not equal its own clone is unseen again without any write.
                complete_at = complete_at.filter(|_| last.matches(value));
                seen.values.insert(table.entities()[row], last);
            }
        }
        if let Some(moment) = complete_at {
            seen.complete_at[Realm::Simulation] = moment;
            seen.complete_at[storage.visible_realm()] = moment;
        }
    }
}

#[cfg(feature = "serde")]
mod saved {
    use super::{Added, Changed, Component, Realm, Saved, Seen};
    use crate::ecs::codec::{Decoder, Fault};
    use crate::ecs::data::Codec;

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
                    for (entity, last) in seen.values.iter(Realm::Simulation) {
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
        let (mut seen, mut indexes) = (Seen::default(), 0);
        while decoder.has_more() {
            let entity = decoder.living()?;
            if entity.index() < indexes {
                return Err(Fault::corrupt("its entities are out of order"));
            }
            decoder.spend::<u8>(seen.values.bytes_for(entity))?;
            seen.values.insert(entity, decoder.take(M::CODEC)?);
            indexes = entity.index() + 1;
        }
        Ok(seen)
    }
}
