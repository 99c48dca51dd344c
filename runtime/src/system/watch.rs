//! `added` and `changed`. A system remembers what it last saw, so the storage tracks nothing, and
//! a write that leaves a value as it was is no change.

use super::rows::Span;
use super::setup::Setup;
use crate::access::Kind;
use crate::data::{About, Cloning, Component, Declaration, Keeping, Saved};
use crate::entity::EntityMap;
use crate::storage::{ComponentId, ComponentType, Storage, Table};
use crate::world::{SlotId, World};

/// What a system remembers of one entity's component.
trait Memory: Clone + Saved + Send + 'static {
    const NAME: &'static str;

    fn of(storage: &Storage, id: ComponentId, table: &Table, row: usize) -> Option<Self>;
    fn still_holds(&self, storage: &Storage, id: ComponentId, table: &Table, row: usize) -> bool;
}

/// Only that it was there.
#[derive(Clone)]
struct Added;

impl Memory for Added {
    const NAME: &'static str = "Added";

    fn of(_: &Storage, _: ComponentId, _: &Table, _: usize) -> Option<Self> {
        Some(Self)
    }

    fn still_holds(&self, _: &Storage, _: ComponentId, _: &Table, _: usize) -> bool {
        true
    }
}

/// Its value.
#[derive(Clone)]
struct Changed<C>(C);

impl<C: Component + Clone + PartialEq> Memory for Changed<C> {
    const NAME: &'static str = "Changed";

    fn of(storage: &Storage, id: ComponentId, table: &Table, row: usize) -> Option<Self> {
        storage.get(id, table, row).cloned().map(Self)
    }

    fn still_holds(&self, storage: &Storage, id: ComponentId, table: &Table, row: usize) -> bool {
        storage.get(id, table, row) == Some(&self.0)
    }
}

#[derive(Clone)]
struct Seen<M>(EntityMap<M>);

/// One way of watching a component.
#[derive(Clone, Copy, Debug)]
pub struct Watch {
    pub(super) compares: bool,
    begin: fn(&ComponentType, ComponentId, &mut Setup<'_>) -> SlotId,
    mark_fresh: fn(&Watcher, &World, &Table, &mut [bool]),
    note_seen: fn(&Watcher, &mut World, &[Span]),
}

impl Watch {
    pub(super) const ADDED: Self = Self::of::<Added>(false);

    pub(crate) const fn changed<C: Component + Clone + PartialEq>() -> Self {
        Self::of::<Changed<C>>(true)
    }

    const fn of<M: Memory>(compares: bool) -> Self {
        Self { compares, begin: begin::<M>, mark_fresh: mark_fresh::<M>, note_seen: note_seen::<M> }
    }

    pub(super) fn begin(self, watched: &ComponentType, setup: &mut Setup<'_>) -> Watcher {
        let component = setup.world.storage.id_by_type(watched.facts.id);
        Watcher { watch: self, component, slot: (self.begin)(watched, component, setup) }
    }
}

/// A watch that one system keeps in one world.
pub(super) struct Watcher {
    watch: Watch,
    component: ComponentId,
    slot: SlotId,
}

impl Watcher {
    /// Sets the flag of each row that is new to the system.
    pub(super) fn mark_fresh(&self, world: &World, table: &Table, fresh: &mut [bool]) {
        (self.watch.mark_fresh)(self, world, table, fresh);
    }

    pub(super) fn note_seen(&self, world: &mut World, spans: &[Span]) {
        (self.watch.note_seen)(self, world, spans);
    }
}

fn begin<M: Memory>(
    watched: &ComponentType,
    component: ComponentId,
    setup: &mut Setup<'_>,
) -> SlotId {
    let declaration = Declaration::wrapping(M::NAME, watched.facts.key, watched.label);
    let about = About::new(
        Kind::Singleton,
        declaration,
        Keeping::new(Cloning::NEW, None).saved(Seen::CODEC),
    )
    .sent()
    .transient(component.is_loose())
    .default(Some(|| Seen::<M>(EntityMap::default())));
    let subscriber = setup.private_slot(&about, false);
    setup.world.subscribers.add_mourner(component, subscriber, |world, subscriber, entity| {
        world.filled::<Seen<M>>(subscriber.slot).0.remove(entity);
    });
    subscriber.slot
}

fn mark_fresh<M: Memory>(watcher: &Watcher, world: &World, table: &Table, fresh: &mut [bool]) {
    let Seen::<M>(seen) = world.slots[watcher.slot].get().expect("it has a default");
    for (row, (&entity, fresh)) in table.entities().iter().zip(fresh).enumerate() {
        let holds = |memory: &M| memory.still_holds(&world.storage, watcher.component, table, row);
        *fresh |= !seen.get(entity).is_some_and(holds);
    }
}

fn note_seen<M: Memory>(watcher: &Watcher, world: &mut World, spans: &[Span]) {
    let Seen::<M>(seen) = world.slots[watcher.slot].get_mut().expect("it has a default");
    for span in spans {
        let table = world.storage.table(span.table);
        for row in span.rows() {
            if let Some(memory) = M::of(&world.storage, watcher.component, table, row) {
                seen.insert(table.entities()[row], memory);
            }
        }
    }
}

#[cfg(feature = "serde")]
mod saved {
    use super::{Added, Changed, Component, EntityMap, Saved, Seen};
    use crate::codec::{Decoder, Fault};
    use crate::data::Codec;

    impl Saved for Added {
        const CODEC: Option<Codec<Self>> =
            Codec::new(|_, encoder| encoder.write(&()), |decoder| decoder.read().map(|()| Self));
    }

    impl<C: Component> Saved for Changed<C> {
        const CODEC: Option<Codec<Self>> = Codec::around(
            C::ABOUT.keeping.codec,
            |last, encoder| encoder.put(C::ABOUT.keeping.codec, &last.0),
            |decoder| decoder.take(C::ABOUT.keeping.codec).map(Self),
        );
    }

    impl<M: Saved> Saved for Seen<M> {
        const CODEC: Option<Codec<Self>> = Codec::around(
            M::CODEC,
            |seen, encoder| {
                encoder.list(|encoder| {
                    for (entity, memory) in seen.0.simulated() {
                        if encoder.living.get(entity).is_some() {
                            encoder.write(&entity)?;
                            encoder.put(M::CODEC, memory)?;
                        }
                    }
                    Ok(())
                })
            },
            |decoder| decoder.list(read),
        );
    }

    fn read<M: Saved>(decoder: &mut Decoder<'_>) -> Result<Seen<M>, Fault> {
        let (mut seen, mut places) = (EntityMap::default(), 0);
        while decoder.has_more() {
            let entity = decoder.living()?;
            let passed = entity.index().checked_sub(places);
            let passed = passed.ok_or_else(|| Fault::corrupt("its entities are out of order"))?;
            decoder.spend::<(u32, M)>(passed + 1)?;
            seen.insert(entity, decoder.take(M::CODEC)?);
            places = entity.index() + 1;
        }
        Ok(Seen(seen))
    }
}
