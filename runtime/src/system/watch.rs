//! `added` and `changed`. A system remembers what it last saw, so the storage tracks nothing, and
//! a write that leaves a value as it was is no change.

use super::body::Setup;
use super::rows::Span;
use crate::access::{Key, Kind};
use crate::data::{About, Cloning, Component, Declaration, Keeping};
use crate::entity::EntityMap;
use crate::storage::{ComponentId, Storage, Table};
use crate::world::{SlotId, World};

/// What a system remembers of one entity's component.
trait Memory: Clone + Send + 'static {
    fn of(storage: &Storage, id: ComponentId, table: &Table, row: usize) -> Option<Self>;
    fn still_holds(&self, storage: &Storage, id: ComponentId, table: &Table, row: usize) -> bool;
}

/// Only that it was there.
#[derive(Clone)]
struct Added;

impl Memory for Added {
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
    begin: fn(ComponentId, &mut Setup<'_>) -> SlotId,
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

    pub(super) fn begin(self, component: ComponentId, setup: &mut Setup<'_>) -> Watcher {
        Watcher { watch: self, component, slot: (self.begin)(component, setup) }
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

fn begin<M: Memory>(component: ComponentId, setup: &mut Setup<'_>) -> SlotId {
    let declaration = Declaration { name: "Seen", key: Key::Family(0) };
    let about = About::new(Kind::Singleton, declaration, Keeping::new(Cloning::NEW, None))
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
        for row in span.rows(table) {
            if let Some(memory) = M::of(&world.storage, watcher.component, table, row) {
                seen.insert(table.entities()[row], memory);
            }
        }
    }
}
