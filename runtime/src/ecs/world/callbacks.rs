//! Callbacks: functions that the runtime attaches to a type, and that the world calls at fixed points.
//!
//! [`Callbacks`] has a field for each one that the ECS itself calls. A layer above the ECS attaches
//! an [`Extension`] instead: a table of its own, which the ECS carries without knowing its type.

use std::any::Any;

use super::World;
use super::paced::RunKind;
use super::slots::SlotId;
use super::subscribers::Subscriber;
use crate::ecs::data::{CallbackTable, Descriptor, WorldCallbacks};
use crate::ecs::entity::Entity;
use crate::ecs::storage::Requirement;

/// A point in the frame that a singleton can follow without a system of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FrameEvent {
    FrameBegan,
    /// ReadInput has run, and the frame's ticks come next.
    InputRead,
    TickBegan,
    TickEnded,
    /// The frame's ticks have run, and Update comes next.
    TicksEnded,
    FrameEnded,
    /// A state of the simulation is about to change at the end of a frame phase.
    StateChangeBegan,
    StateChangeEnded,
    /// A restore is about to replace the simulation.
    Restoring,
    /// A restore or a load has replaced the simulation.
    Replaced,
    /// Silent mode has begun, or is about to end with the present restored. A singleton that silent
    /// ticks change, and that no restore brings back, sets its state aside in between.
    SilenceBegan,
    SilenceEnded,
}

/// A game's `on_add` or `on_remove` function.
pub(crate) type ComponentHook = fn(&mut World, Entity);

/// Which links may be wrong, because entities have come or gone without hooks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Repair<'a> {
    /// Those that are not rolled back: of display entities, and of transient relations.
    FrameSide,
    /// Of those, the ones that begin or end at one of these entities.
    Of(&'a [Entity]),
    /// All of them. The save may be from a build in which the component was no relation.
    Load,
}

/// How the world keeps the index of one relation up to date.
#[derive(Debug)]
pub(crate) struct RelationCallbacks {
    /// Whether a source is despawned with its target. Otherwise it only loses the component.
    pub(crate) despawns: bool,
    pub(crate) add_slot: fn(&mut World) -> SlotId,
    /// Makes a source's link agree with its component. It answers whether the target is dead.
    pub(crate) sync: fn(&mut World, Entity) -> bool,
    pub(crate) unlink: fn(&mut World, Entity),
    pub(crate) first_source: fn(&mut World, Entity) -> Option<Entity>,
    /// What an entity's component points at, if it has one.
    pub(crate) target: fn(&World, Entity) -> Option<Entity>,
    /// Points the component of a source at a target, and leaves the index to `sync`.
    pub(crate) set_target: fn(&mut World, Entity, Entity),
    /// The first sources of a target, up to the given number.
    pub(crate) sources: fn(&World, Entity, usize) -> Vec<Entity>,
    /// Calls `sync` wherever it is needed, and returns the sources whose targets are dead.
    pub(crate) repair: fn(&mut World, Repair<'_>) -> Vec<Entity>,
}

/// A constant that a higher layer attaches to a type, and later finds by the constant's own type.
pub type Extension = &'static (dyn Any + Send + Sync);

/// The most extensions that one type can have. One more is an error at compile time.
const MAX_EXTENSIONS: usize = 3;

/// Declares the type in which the layer above the ECS lists the extensions that a world has met,
/// so that no frame searches for one. That layer implements this trait for [`World`].
pub(crate) trait IndexesExtensions {
    type Index: Default;
}

/// The callbacks of one type. Each is optional, and setting one leaves the others alone.
#[derive(Clone, Copy, Debug)]
pub struct Callbacks {
    /// For a singleton: called at each [`FrameEvent`], once the singleton has a value.
    pub(crate) on_frame_event: Option<fn(&mut World, SlotId, FrameEvent)>,
    /// For a singleton that tells what is new: says which kind of run reads it next.
    pub(crate) set_run: Option<fn(&mut World, SlotId, RunKind)>,
    /// For an inbox: drops the waiting events.
    pub(crate) clear_inbox: Option<fn(&mut World, SlotId)>,
    /// For an event that the world itself sends: called for each new reader.
    pub(crate) on_subscribe: Option<fn(&mut World, Subscriber)>,
    /// For a component: the game's own hooks, which `component_hooks.rs` calls.
    pub(crate) on_add: Option<ComponentHook>,
    pub(crate) on_remove: Option<ComponentHook>,
    pub(crate) relation: Option<&'static RelationCallbacks>,
    /// For a component: lists those that it requires. It is a function, since two may require each other.
    pub(crate) requires: Option<fn() -> Vec<Requirement>>,
    /// For a derived singleton: rebuilds it.
    pub(crate) rebuild: Option<fn(&mut World)>,
    /// For a singleton that a world makes only when it needs it: checksums leave out its default.
    pub(crate) is_lazy: bool,
    extensions: [Option<Extension>; MAX_EXTENSIONS],
}

impl Callbacks {
    pub(crate) fn has_extension(&self) -> bool {
        self.extensions[0].is_some()
    }

    /// The extension of type `X`. This searches, so code that runs often keeps the answer.
    pub(crate) fn extension<X: Any>(&self) -> Option<&'static X> {
        self.extensions.iter().flatten().find_map(|&extension| extension.downcast_ref())
    }
}

impl CallbackTable for WorldCallbacks {
    type Table = Callbacks;
    const EMPTY: Callbacks = Callbacks {
        on_frame_event: None,
        set_run: None,
        clear_inbox: None,
        on_subscribe: None,
        on_add: None,
        on_remove: None,
        relation: None,
        requires: None,
        rebuild: None,
        is_lazy: false,
        extensions: [None; MAX_EXTENSIONS],
    };
}

#[doc(hidden)]
impl<T: 'static> Descriptor<T> {
    pub(crate) const fn on_frame_event(
        mut self,
        callback: fn(&mut World, SlotId, FrameEvent),
    ) -> Self {
        self.callbacks.on_frame_event = Some(callback);
        self
    }

    pub(crate) const fn set_run(mut self, callback: fn(&mut World, SlotId, RunKind)) -> Self {
        self.callbacks.set_run = Some(callback);
        self
    }

    pub(crate) const fn clear_inbox(mut self, callback: fn(&mut World, SlotId)) -> Self {
        self.callbacks.clear_inbox = Some(callback);
        self
    }

    pub(crate) const fn on_subscribe(mut self, callback: fn(&mut World, Subscriber)) -> Self {
        self.callbacks.on_subscribe = Some(callback);
        self
    }

    #[must_use]
    pub const fn on_add(mut self, hook: fn(&mut World, Entity)) -> Self {
        (self.callbacks.on_add, self.is_hooked) = (Some(hook), true);
        self
    }

    #[must_use]
    pub const fn on_remove(mut self, hook: fn(&mut World, Entity)) -> Self {
        (self.callbacks.on_remove, self.is_hooked) = (Some(hook), true);
        self
    }

    #[must_use]
    pub const fn requires(mut self, list: fn() -> Vec<Requirement>) -> Self {
        self.callbacks.requires = Some(list);
        self
    }

    #[must_use]
    pub const fn derived(mut self, rebuild: fn(&mut World)) -> Self {
        self.callbacks.rebuild = Some(rebuild);
        self.transient(true)
    }

    pub(crate) const fn lazy(mut self) -> Self {
        self.callbacks.is_lazy = true;
        self
    }

    /// Attaches an extension. The macros pass `None` for a type that lacks the traits for it.
    #[must_use]
    pub const fn extended(mut self, extension: Option<Extension>) -> Self {
        let mut free = 0;
        while self.callbacks.extensions[free].is_some() {
            free += 1;
        }
        self.callbacks.extensions[free] = extension;
        self
    }
}

impl World {
    /// Calls the `on_frame_event` callbacks, in the order of their types' names.
    pub(crate) fn emit(&mut self, event: FrameEvent) {
        self.subscribers.next_batch();
        if matches!(event, FrameEvent::TicksEnded | FrameEvent::Replaced) {
            self.repair_frame_links();
        }
        if event == FrameEvent::TicksEnded {
            // The repair may have parked sources, and the frame phases are about to run.
            self.announce_parked();
        }
        // By index, since a callback may add a slot.
        let mut next = 0;
        while let Some(&slot) = self.slots.with_frame_callback().get(next) {
            next += 1;
            if let Some(callback) = self.slots[slot].data_type().callbacks.on_frame_event
                && self.slots[slot].is_filled()
            {
                callback(self, slot, event);
            }
        }
    }
}
