//! Which slots are told of an event, or of a component that an entity loses.

use std::any::TypeId;

use rustc_hash::FxHashMap;

use super::World;
use super::slots::SlotId;
use crate::entity::{Entity, Realm};
use crate::storage::{ComponentId, Location, RollbackPolicy};

/// A slot that is told of something: a reader's inbox, or what `added` or `changed` last saw.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Subscriber {
    pub(crate) slot: SlotId,
    /// `Simulation` if its system runs in ticks, and so must not hear of display entities.
    pub(crate) side: Realm,
    /// The number of ticks from one run of its system to the next.
    pub(crate) period: u32,
}

/// Called just before an entity loses a component, whether by a removal or a despawn.
#[derive(Clone, Copy)]
pub(crate) struct RemoveHook {
    pub(crate) subscriber: Subscriber,
    pub(crate) on_remove: fn(&mut World, Subscriber, Entity),
}

#[derive(Default)]
pub(crate) struct Subscribers {
    /// By the type of the event.
    readers: FxHashMap<TypeId, Vec<Subscriber>>,
    /// By [`ComponentId::index`].
    remove_hooks: Vec<Vec<RemoveHook>>,
    /// The components that have any.
    hooked: Vec<ComponentId>,
    /// Identifies the present batch of events. Each tick begins a new one, and so does each stretch
    /// of a frame between its ticks.
    batch_id: u64,
    /// Whether a tick is running again after a restore.
    pub(crate) replaying: bool,
    /// An app knows all of its readers from the start. A bare world meets them as they are run.
    pub(crate) in_app: bool,
    /// Gives the name of an order that was sent from outside a tick, for a session to report.
    #[cfg(feature = "ggrs")]
    pub(crate) local_order: Option<fn() -> String>,
}

impl Subscribers {
    pub(crate) fn batch_id(&self) -> u64 {
        self.batch_id
    }

    pub(super) fn next_batch(&mut self) {
        self.batch_id += 1;
    }

    pub(crate) fn readers(&self, event: TypeId) -> &[Subscriber] {
        self.readers.get(&event).map_or(&[], Vec::as_slice)
    }

    /// Returns whether the reader is new.
    pub(crate) fn add_reader(&mut self, event: TypeId, subscriber: Subscriber) -> bool {
        let readers = self.readers.entry(event).or_default();
        let is_new = readers.iter().all(|reader| reader.slot != subscriber.slot);
        readers.extend(is_new.then_some(subscriber));
        is_new
    }

    /// Does nothing if that slot has a hook on `component` already.
    pub(crate) fn add_remove_hook(&mut self, component: ComponentId, hook: RemoveHook) {
        self.remove_hooks.resize_with(self.remove_hooks.len().max(component.index() + 1), Vec::new);
        let hooks = &mut self.remove_hooks[component.index()];
        self.hooked.extend(hooks.is_empty().then_some(component));
        if hooks.iter().all(|other| other.subscriber.slot != hook.subscriber.slot) {
            hooks.push(hook);
        }
    }

    #[inline]
    fn remove_hooks(&self, component: ComponentId) -> &[RemoveHook] {
        self.remove_hooks.get(component.index()).map_or(&[], Vec::as_slice)
    }
}

/// Before a restore or a load: each entity with a component whose removal a frame phase follows.
pub(super) struct Holders(Vec<(ComponentId, RemoveHook, Entity)>);

impl World {
    /// Calls the hooks of one component, if the entity at `at` has it.
    #[inline]
    pub(super) fn on_remove(&mut self, entity: Entity, at: Location, component: ComponentId) {
        let count = self.subscribers.remove_hooks(component).len();
        if count > 0 && self.has_at(at, component) {
            for index in 0..count {
                let RemoveHook { subscriber, on_remove } =
                    self.subscribers.remove_hooks(component)[index];
                if entity.realm() <= subscriber.side && self.slots[subscriber.slot].is_filled() {
                    on_remove(self, subscriber, entity);
                }
            }
        }
    }

    /// Calls the hooks of every component that the entity at `at` has.
    #[inline]
    pub(super) fn on_despawn(&mut self, entity: Entity, at: Location) {
        for index in 0..self.subscribers.hooked.len() {
            self.on_remove(entity, at, self.subscribers.hooked[index]);
        }
    }

    fn has_at(&self, at: Location, component: ComponentId) -> bool {
        self.storage.has(component, self.storage.table(at.table), at.row())
    }

    /// A subscriber in the ticks is rolled back itself, so only those of the frame phases count.
    pub(super) fn holders(&self) -> Holders {
        let mut holders = Vec::new();
        for &component in &self.subscribers.hooked {
            for &hook in self.subscribers.remove_hooks(component) {
                if self.slots.entry(hook.subscriber.slot).meta.policy != RollbackPolicy::Transient {
                    continue;
                }
                for table in self.storage.simulation_tables() {
                    let rows = table.entities().iter().enumerate();
                    let holding = rows.filter(|&(row, _)| self.storage.has(component, table, row));
                    holders.extend(holding.map(|(_, &entity)| (component, hook, entity)));
                }
            }
        }
        Holders(holders)
    }

    /// Tells the frame phases of the components that a restore or a load took away, so that a
    /// renderer's copy of the world stays true. Unless ids are `comparable` with those from before,
    /// every component counts as taken away.
    pub(super) fn report_losses(&mut self, before: Holders, comparable: bool) {
        for (component, hook, entity) in before.0 {
            let at = self.storage.locate_any(entity).filter(|_| comparable);
            if !at.is_some_and(|at| self.has_at(at, component)) {
                (hook.on_remove)(self, hook.subscriber, entity);
            }
        }
    }
}
