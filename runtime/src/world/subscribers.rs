//! Who is to be told of an event, or of a component that an entity loses.

use std::any::TypeId;

use super::{SlotId, World};
use crate::entity::{Entity, Realm};
use crate::hash::QuickMap;
use crate::storage::{ComponentId, Location};

/// A slot that wants to be told.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Subscriber {
    pub(crate) slot: SlotId,
    /// `Simulation` if it belongs to a system of the ticks.
    pub(crate) side: Realm,
    /// The ticks between two runs of its system.
    pub(crate) period: u32,
}

pub(crate) type Notify = fn(&mut World, Subscriber, Entity);

#[derive(Clone, Copy)]
struct Mourner {
    component: ComponentId,
    subscriber: Subscriber,
    notify: Notify,
}

#[derive(Default)]
pub(crate) struct Subscribers {
    readers: QuickMap<TypeId, Vec<Subscriber>>,
    mourners: Vec<Mourner>,
    /// Changes with each tick, and with each stretch of a frame outside its ticks.
    moment: u64,
    /// Whether a tick is running again after a restore.
    pub(crate) replaying: bool,
    /// An app knows its readers from the start. A bare world meets them as they are run.
    pub(crate) in_app: bool,
}

impl Subscribers {
    pub(crate) fn moment(&self) -> u64 {
        self.moment
    }

    pub(super) fn next_moment(&mut self) {
        self.moment += 1;
    }

    pub(crate) fn readers(&self, event: TypeId) -> &[Subscriber] {
        self.readers.get(&event).map_or(&[], Vec::as_slice)
    }

    /// Says whether the reader is new.
    pub(crate) fn add_reader(&mut self, event: TypeId, subscriber: Subscriber) -> bool {
        let readers = self.readers.entry(event).or_default();
        let is_new = readers.iter().all(|reader| reader.slot != subscriber.slot);
        readers.extend(is_new.then_some(subscriber));
        is_new
    }

    /// Has `notify` called whenever an entity is about to lose `component`.
    pub(crate) fn add_mourner(
        &mut self,
        component: ComponentId,
        subscriber: Subscriber,
        notify: Notify,
    ) {
        if self.mourners.iter().all(|mourner| mourner.subscriber.slot != subscriber.slot) {
            self.mourners.push(Mourner { component, subscriber, notify });
        }
    }
}

/// Which entities had the components that the frame phases follow, before a restore or a load.
pub(super) struct Holders(Vec<(Mourner, Entity)>);

impl World {
    /// Announces that an entity is losing one component, or all of them.
    #[inline]
    pub(super) fn announce_loss(
        &mut self,
        entity: Entity,
        at: Location,
        lost: Option<ComponentId>,
    ) {
        for index in 0..self.subscribers.mourners.len() {
            let Mourner { component, subscriber, notify } = self.subscribers.mourners[index];
            if lost.is_none_or(|lost| lost == component)
                && entity.realm() <= subscriber.side
                && self.slots[subscriber.slot].is_filled()
                && self.storage.has(component, self.storage.table(at.table), at.row())
            {
                notify(self, subscriber, entity);
            }
        }
    }

    pub(super) fn holders(&self) -> Holders {
        let mut holders = Vec::new();
        for &mourner in &self.subscribers.mourners {
            let Mourner { component, subscriber, .. } = mourner;
            if self.slots.entry(subscriber.slot).tenancy.standing != super::Standing::Transient {
                continue;
            }
            for table in self.storage.simulated() {
                let rows = table.entities().iter().enumerate();
                let holding = rows.filter(|&(row, _)| self.storage.has(component, table, row));
                holders.extend(holding.map(|(_, &entity)| (mourner, entity)));
            }
        }
        Holders(holders)
    }

    #[cfg(feature = "serde")]
    pub(super) fn announce_all_lost(&mut self, before: Holders) {
        for (Mourner { subscriber, notify, .. }, entity) in before.0 {
            notify(self, subscriber, entity);
        }
    }

    /// Announces the components that a restore took away, so that a renderer's copy stays true.
    pub(super) fn announce_losses(&mut self, before: Holders) {
        for (Mourner { component, subscriber, notify }, entity) in before.0 {
            let has =
                |at: Location| self.storage.has(component, self.storage.table(at.table), at.row());
            if !self.storage.locate_any(entity).is_some_and(has) {
                notify(self, subscriber, entity);
            }
        }
    }
}
