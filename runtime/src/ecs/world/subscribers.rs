//! Which slots are told of an event, or of a component that an entity loses.

use std::any::TypeId;

use rustc_hash::FxHashMap;

use super::World;
use super::slots::SlotId;
use super::slots::value::Slot;
use crate::ecs::entity::{Entity, Realm};
use crate::ecs::storage::{ComponentId, Location, RollbackPolicy};
use crate::order::{NodeRef, Phase};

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
pub(crate) struct RemovalListener {
    pub(crate) subscriber: Subscriber,
    pub(crate) on_remove: fn(&mut World, Subscriber, Entity),
    /// For a listener that reads the value. A restore can tell only afterwards what it took away, so it
    /// calls this beforehand, and then the result in place of `on_remove`.
    pub(crate) prepare_report: Option<fn(&World, Subscriber, Entity) -> RemovalNotice>,
}

/// Tells a subscriber of one removal.
pub(crate) type RemovalNotice = Box<dyn FnOnce(&mut World) + Send>;

/// A component that a restore or a load may take away, and whose removal a frame phase follows.
pub(super) struct Followed {
    pub(super) component: ComponentId,
    pub(super) entity: Entity,
    /// For a restore: the checksum of the component as the frame phases know it, if it has one.
    pub(super) value: Option<u64>,
    listener: RemovalListener,
    report: Option<RemovalNotice>,
}

impl Followed {
    pub(super) fn report(self, world: &mut World) {
        match self.report {
            Some(report) => report(world),
            None => (self.listener.on_remove)(world, self.listener.subscriber, self.entity),
        }
    }
}

/// Who sends the events that are sent outside a tick now.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Sender {
    /// Code that runs at a known tick: the game's set-up, a change of state, netcode within its
    /// frame, or a loop that has just stepped, restored or loaded.
    #[default]
    InStep,
    /// The game's loop, after a frame.
    Loop,
    Frame(Phase),
}

/// Watches an inbox that has dropped events. It gives a message once their loss has done harm.
pub(crate) type OverflowCheck = fn(&Slot) -> Option<String>;

/// The inboxes that have overflowed. One that has been reported has no check.
#[derive(Default)]
pub(crate) struct Overflows(pub(crate) Vec<(SlotId, Option<OverflowCheck>)>);

#[derive(Default)]
pub(crate) struct Subscribers {
    pub(crate) sender: Sender,
    /// For each plain event that the ticks read, its first such reader.
    pub(crate) tick_readers: FxHashMap<TypeId, NodeRef>,
    /// The first such event that has been sent from outside since the last tick, as a message.
    pub(crate) stray: Option<(Sender, String)>,
    /// While an app is starting: the host's inboxes that are filled before it has asked for them.
    pub(crate) unopened: Option<Vec<SlotId>>,
    /// By the type of the event.
    readers: FxHashMap<TypeId, Vec<Subscriber>>,
    /// By [`ComponentId::index`].
    removal_listeners: Vec<Vec<RemovalListener>>,
    /// The components that have a removal listener.
    followed: Vec<ComponentId>,
    /// Identifies the present batch of events. Each tick begins a new one, and so does each stretch
    /// of a frame between its ticks.
    batch_id: u64,
    /// Whether the listeners of the frame phases are told of no removal: in silent mode, and while
    /// an entity that they do not know is despawned.
    pub(super) frames_muted: bool,
    /// An app knows all of its readers from the start. A bare world meets them as they are run.
    pub(crate) in_app: bool,
    /// Gives the name of an order that was sent from outside a tick, for a session to report.
    pub(crate) local_order: Option<fn() -> String>,
}

impl Subscribers {
    pub(crate) fn batch_id(&self) -> u64 {
        self.batch_id
    }

    /// The loop has moved the simulation itself, so it knows which tick gets what it sends.
    pub(crate) fn take_loop_as_in_step(&mut self) {
        if self.sender == Sender::Loop {
            self.sender = Sender::InStep;
            self.stray.take_if(|(sender, _)| *sender == Sender::Loop);
        }
    }

    pub(super) fn next_batch(&mut self) {
        self.batch_id += 1;
    }

    pub(crate) fn readers(&self, event: TypeId) -> &[Subscriber] {
        self.readers.get(&event).map_or(&[], Vec::as_slice)
    }

    /// The ticks from one run of an inbox's reader to the next.
    pub(crate) fn period_of(&self, inbox: SlotId) -> u32 {
        let mut readers = self.readers.values().flatten();
        readers.find(|reader| reader.slot == inbox).map_or(1, |reader| reader.period)
    }

    /// Returns whether the reader is new.
    pub(crate) fn add_reader(&mut self, event: TypeId, subscriber: Subscriber) -> bool {
        let readers = self.readers.entry(event).or_default();
        let is_new = readers.iter().all(|reader| reader.slot != subscriber.slot);
        readers.extend(is_new.then_some(subscriber));
        is_new
    }

    /// Does nothing if that slot has a listener on `component` already.
    pub(crate) fn add_removal_listener(
        &mut self,
        component: ComponentId,
        listener: RemovalListener,
    ) {
        self.removal_listeners
            .resize_with(self.removal_listeners.len().max(component.index() + 1), Vec::new);
        let listeners = &mut self.removal_listeners[component.index()];
        self.followed.extend(listeners.is_empty().then_some(component));
        if listeners.iter().all(|other| other.subscriber.slot != listener.subscriber.slot) {
            listeners.push(listener);
        }
    }

    /// Whether any slot is told of any removal.
    pub(super) fn follows_removals(&self) -> bool {
        !self.followed.is_empty()
    }

    /// Whether any slot is told when an entity loses this component.
    #[inline]
    pub(super) fn follows_removal(&self, component: ComponentId) -> bool {
        !self.removal_listeners(component).is_empty()
    }

    #[inline]
    fn removal_listeners(&self, component: ComponentId) -> &[RemovalListener] {
        self.removal_listeners.get(component.index()).map_or(&[], Vec::as_slice)
    }
}

/// The entities that a restore or a load may despawn, or take a component from.
#[derive(Default)]
pub(super) struct Displaced {
    pub(super) entities: Vec<Entity>,
    pub(super) followed: Vec<Followed>,
}

impl World {
    /// Calls the listeners of one component, if the entity at `at` has it.
    #[inline]
    pub(super) fn on_remove(&mut self, entity: Entity, at: Location, component: ComponentId) {
        if self.subscribers.follows_removal(component) {
            self.call_removal_listeners(entity, at, component);
        }
    }

    #[inline(never)]
    fn call_removal_listeners(&mut self, entity: Entity, at: Location, component: ComponentId) {
        if self.has_at(at, component) {
            for index in 0..self.subscribers.removal_listeners(component).len() {
                let RemovalListener { subscriber, on_remove, .. } =
                    self.subscribers.removal_listeners(component)[index];
                let is_muted = self.subscribers.frames_muted && subscriber.side == Realm::Display;
                if !is_muted
                    && entity.realm() <= subscriber.side
                    && self.slots[subscriber.slot].is_filled()
                {
                    on_remove(self, subscriber, entity);
                }
            }
        }
    }

    /// Calls the listeners of every component that the entity at `at` has.
    #[inline]
    pub(super) fn on_despawn(&mut self, entity: Entity, at: Location) {
        for index in 0..self.subscribers.followed.len() {
            self.on_remove(entity, at, self.subscribers.followed[index]);
        }
    }

    fn has_at(&self, at: Location, component: ComponentId) -> bool {
        self.storage.has(component, self.storage.table(at.table), at.row())
    }

    /// The removal listeners of a component that a restore must tell. Those of the ticks are rolled
    /// back themselves.
    fn frame_listeners(&self, component: ComponentId) -> impl Iterator<Item = RemovalListener> {
        let all = self.subscribers.removal_listeners(component).iter().copied();
        all.filter(|it| {
            self.slots.entry(it.subscriber.slot).meta.policy == RollbackPolicy::Transient
        })
    }

    /// Records which components the displaced entities have, of those that a frame phase follows.
    pub(super) fn record_followed(&self, Displaced { entities, followed }: &mut Displaced) {
        followed.clear();
        for &component in self.subscribers.followed.iter().filter(|_| !entities.is_empty()) {
            for listener in self.frame_listeners(component) {
                for &entity in entities.iter().filter(|&&it| self.has(it, component)) {
                    let report =
                        listener.prepare_report.map(|it| it(self, listener.subscriber, entity));
                    followed.push(Followed { component, entity, value: None, listener, report });
                }
            }
        }
    }

    /// Adds the entities that a failed restore has wiped, each with a component that it had.
    #[cold]
    pub(super) fn record_wiped(&self, displaced: &mut Displaced, wiped: &[(ComponentId, Entity)]) {
        let Displaced { entities, followed } = displaced;
        let mut known = entities.clone();
        known.sort_unstable();
        for &(component, entity) in wiped.iter().filter(|it| known.binary_search(&it.1).is_err()) {
            entities.extend((component == ComponentId::UNKNOWN).then_some(entity));
            for listener in self.frame_listeners(component) {
                followed.push(Followed { component, entity, value: None, listener, report: None });
            }
        }
    }

    /// Whether an entity has a component, even if it is not visible.
    pub(super) fn has(&self, entity: Entity, component: ComponentId) -> bool {
        self.storage.locate_any(entity).is_some_and(|at| self.has_at(at, component))
    }

    /// Tells the frame phases of the recorded components that a restore took away, so that a
    /// renderer's copy of the world stays true.
    pub(super) fn report_lost(&mut self, displaced: &mut Displaced) {
        for followed in displaced.followed.drain(..) {
            if !self.has(followed.entity, followed.component) {
                followed.report(self);
            }
        }
    }
}
