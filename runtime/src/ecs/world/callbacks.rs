//! Callbacks: functions that a feature attaches to a type, and that the world calls at fixed points.
//!
//! This is how input, states, events and interpolation take part in a frame although the world does
//! not import them. A new kind of hook is a field of [`Callbacks`], a setter on [`Descriptor`], and a
//! call at the point where it applies.

use std::any::TypeId;
use std::ops::Range;

use super::World;
use super::links::LinksVersion;
use super::paced::RunKind;
use super::slots::SlotId;
use super::subscribers::Subscriber;
use crate::base::stamp::Stamp;
use crate::ecs::access::InterpolationRole;
use crate::ecs::data::{CallbackTable, Descriptor, WorldCallbacks};
use crate::ecs::entity::Entity;
use crate::ecs::storage::{
    Checkpoint, ComponentId, DataType, MatchedTables, Requirement, Storage, TableId,
};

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
    /// The sync test is about to replay some ticks, which the frame phases must not notice.
    SyncTestBegan,
    SyncTestEnded,
}

/// The steps of a change of state. Every kind of state takes one before any takes the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StateStep {
    /// Ends the last entry. It answers whether another change is under way or requested.
    Settle,
    /// Changes nothing, and answers whether a change of the simulation's state is requested.
    Peek,
    /// Takes up a request, so that the `on_exit` systems can run.
    Exit,
    /// Despawns what ends with the old state and sets the new, so that `on_enter` systems can run.
    Enter,
}

/// A game's `on_add` or `on_remove` function.
pub(crate) type ComponentHook = fn(&mut World, Entity);

/// Which links may be wrong, because entities have come or gone without hooks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Repair {
    /// Those that are not rolled back: of display entities, and of transient relations.
    FrameSide,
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
    pub(crate) repair: fn(&mut World, Repair) -> Vec<Entity>,
}

/// Reads a component from RON, into a column of one value. It also gives a hash of what it has read.
#[cfg(feature = "prefab")]
#[derive(Clone, Copy, Debug)]
pub struct Parser(pub(crate) ParseFn);

#[cfg(feature = "prefab")]
type ParseFn =
    fn(&str, &ron::Options) -> ron::error::SpannedResult<(crate::ecs::storage::Column, u64)>;

/// Without prefabs there is none.
#[cfg(not(feature = "prefab"))]
#[derive(Clone, Copy, Debug)]
pub enum Parser {}

/// The hooks of one type. Each is optional, and setting one leaves the others alone.
#[derive(Clone, Copy, Debug)]
pub struct Callbacks {
    /// For a singleton: called at each [`FrameEvent`], once the singleton has a value.
    pub(crate) on_frame_event: Option<fn(&mut World, SlotId, FrameEvent)>,
    /// For a `State`: takes one step of a change if it is due, and says whether it was.
    pub(crate) advance_state: Option<fn(&mut World, SlotId, StateStep) -> bool>,
    /// For a singleton that tells what is new: says which kind of run reads it next.
    pub(crate) set_run: Option<fn(&mut World, SlotId, RunKind)>,
    /// For an inbox: drops the waiting events.
    pub(crate) clear_inbox: Option<fn(&mut World, SlotId)>,
    /// For an event that the world itself sends: called for each new reader.
    pub(crate) on_subscribe: Option<fn(&mut World, Subscriber)>,
    /// For an interpolated component and for its two copies: the passes of that component.
    pub(crate) interpolation: Option<&'static Interpolation>,
    /// For an `Input`: how a recording reads and sets it.
    #[cfg(feature = "replay")]
    pub(crate) input: Option<&'static InputCallbacks>,
    /// For a component that is relative to its parent's.
    pub(crate) composition: Option<&'static Composition>,
    /// For a component: the game's own hooks, which `lifecycle.rs` calls.
    pub(crate) on_add: Option<ComponentHook>,
    pub(crate) on_remove: Option<ComponentHook>,
    pub(crate) relation: Option<&'static RelationCallbacks>,
    /// For a component: lists those that it requires. It is a function, since two may require each other.
    pub(crate) requires: Option<fn() -> Vec<Requirement>>,
    /// For a component that a prefab can hold.
    #[cfg_attr(not(feature = "prefab"), allow(dead_code, reason = "nothing is read"))]
    pub(crate) parser: Option<Parser>,
    /// For a derived singleton: rebuilds it.
    pub(crate) rebuild: Option<fn(&mut World)>,
    /// For a singleton that a world makes only when it needs it: checksums leave out its default.
    pub(crate) is_lazy: bool,
}

impl CallbackTable for WorldCallbacks {
    type Table = Callbacks;
    const EMPTY: Callbacks = Callbacks {
        on_frame_event: None,
        advance_state: None,
        set_run: None,
        clear_inbox: None,
        on_subscribe: None,
        interpolation: None,
        #[cfg(feature = "replay")]
        input: None,
        composition: None,
        on_add: None,
        on_remove: None,
        relation: None,
        requires: None,
        parser: None,
        rebuild: None,
        is_lazy: false,
    };
}

/// One player's input for one tick, with each action as its number.
#[cfg(feature = "replay")]
pub(crate) struct RawInput {
    /// A bit for each action that is held, just pressed, and just released.
    pub(crate) buttons: [u64; 3],
    /// The axes and the motions that are not zero.
    pub(crate) values: [Vec<(u8, f32)>; 2],
}

#[cfg(feature = "replay")]
impl RawInput {
    pub(crate) const MAX_ACTIONS: usize = 64;
}

/// A tick's input is *implied* if it holds what the last tick held, with no press, release or motion.
#[cfg(feature = "replay")]
#[derive(Debug)]
pub(crate) struct InputCallbacks {
    pub(crate) actions: &'static [&'static str],
    /// Gives each player whose input for the next tick is not the implied one.
    pub(crate) read_next: fn(&World, SlotId, &mut dyn FnMut(u8, RawInput)),
    /// Sets one player's input for the next tick or, with `None`, gives all the implied one.
    pub(crate) set_next: fn(&mut World, SlotId, Option<(u8, &RawInput)>),
}

/// The passes that the built-in systems run for one interpolated component.
#[derive(Debug)]
pub struct Interpolation {
    pub(crate) source: TypeId,
    /// The component, its previous copy and its drawn copy.
    pub(crate) types: fn() -> [DataType; 3],
    /// The hook of the component. A function, since its descriptor refers to these passes.
    pub(crate) composition: fn() -> Option<&'static Composition>,
    /// Gives the ids for a [`PassState`].
    pub(crate) register: fn(&mut Storage) -> [ComponentId; 4],
    /// Adds the copies that an entity lacks, and removes those whose component is gone.
    pub(crate) ensure_copies: fn(&mut World, &mut PassState),
    /// If it is given a list, it adds the tables that need a whole copy to that, and leaves them.
    pub(crate) copy_prev: fn(&mut World, &mut PassState, Option<&mut Vec<TableId>>),
    /// Sets the drawn copies for an alpha or, without one, to the present values.
    pub(crate) interpolate: fn(&mut World, &mut PassState, Option<f32>),
}

/// What the hierarchy and the origin do with one interpolated component that is a transform.
#[derive(Debug)]
pub struct Composition {
    /// Puts the drawn copies into world space, below the rows that interpolation has just drawn.
    pub(crate) propagate: fn(&mut World, &mut PassState, Option<f32>),
    /// Does so for every linked entity.
    pub(crate) compose_all: fn(&mut World),
    /// Moves every visible entity by an offset.
    pub(crate) shift_all: fn(&mut World, [f32; 3]),
    pub(crate) shift_one: fn(&mut World, Entity, [f32; 3]),
    /// Makes a child's value relative to another parent, and says whether that can be done.
    pub(crate) rebase: fn(&mut World, Entity, Option<Entity>, Rebase) -> bool,
}

/// Every type of transform is checked before any is changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rebase {
    Check,
    Apply,
}

/// What the passes of one component keep between runs. A new one makes them skip nothing.
#[derive(Default)]
pub(crate) struct PassState {
    /// Of the component, its previous copy, its drawn copy, and `NoInterpolation`.
    pub(crate) ids: [ComponentId; 4],
    /// Set if the component is a transform.
    pub(crate) composition: Option<&'static Composition>,
    /// The tables that each pass visits, so that the others cost it nothing.
    pub(crate) orphaned: MatchedTables,
    pub(crate) without_prev: MatchedTables,
    pub(crate) without_render: MatchedTables,
    pub(crate) with_prev: MatchedTables,
    pub(crate) with_both: MatchedTables,
    /// The end of the last copy, and of the last drawing.
    pub(crate) copied_at: Checkpoint,
    pub(crate) drawn_at: Checkpoint,
    /// Whether that drawing had an alpha, and the identity of the hierarchy that it used.
    pub(crate) blended: bool,
    pub(crate) hierarchy: Stamp,
    /// The version of the links that it propagated along, if it did.
    pub(crate) links: Option<LinksVersion>,
    /// The rows that it drew.
    pub(crate) drawn: Vec<(TableId, Range<usize>)>,
    /// Kept for its buffer.
    pub(crate) found: Vec<Entity>,
}

#[doc(hidden)]
impl<T: 'static> Descriptor<T> {
    pub(crate) const fn on_frame_event(mut self, hook: fn(&mut World, SlotId, FrameEvent)) -> Self {
        self.callbacks.on_frame_event = Some(hook);
        self
    }

    pub(crate) const fn advance_state(
        mut self,
        hook: fn(&mut World, SlotId, StateStep) -> bool,
    ) -> Self {
        self.callbacks.advance_state = Some(hook);
        self
    }

    pub(crate) const fn set_run(mut self, hook: fn(&mut World, SlotId, RunKind)) -> Self {
        self.callbacks.set_run = Some(hook);
        self
    }

    pub(crate) const fn clear_inbox(mut self, hook: fn(&mut World, SlotId)) -> Self {
        self.callbacks.clear_inbox = Some(hook);
        self
    }

    pub(crate) const fn on_subscribe(mut self, hook: fn(&mut World, Subscriber)) -> Self {
        self.callbacks.on_subscribe = Some(hook);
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

    /// The macros pass `None` for a component that is not both `Deserialize` and `Clone`.
    #[must_use]
    pub const fn parsed(mut self, parser: Option<Parser>) -> Self {
        self.callbacks.parser = parser;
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

    #[cfg(feature = "replay")]
    pub(crate) const fn recorded(mut self, hook: &'static InputCallbacks) -> Self {
        self.callbacks.input = Some(hook);
        self
    }

    /// The macros pass `None` for a component that does not implement `Lerp`.
    #[must_use]
    pub const fn interpolated(mut self, passes: Option<&'static Interpolation>) -> Self {
        self.callbacks.interpolation = passes;
        if passes.is_some() { self.role(InterpolationRole::Source) } else { self }
    }

    /// The macros pass `None` for a component that does not implement `Compose`.
    #[must_use]
    pub const fn composed(mut self, composition: Option<&'static Composition>) -> Self {
        self.callbacks.composition = composition;
        self
    }

    /// For the previous or the drawn copy. It carries its component's passes, so they also run in a
    /// world that has met only the copy, in a snapshot or a save.
    pub(crate) const fn copy_of(self, passes: &'static Interpolation) -> Self {
        self.interpolated(Some(passes)).role(InterpolationRole::Copy)
    }
}

/// The interpolated components that a world uses, in the order of their names.
#[derive(Default)]
pub(super) struct InterpolatedTypes {
    /// A state is taken out while its pass runs, so after a panic the passes begin anew.
    list: Vec<(&'static Interpolation, Option<Box<PassState>>)>,
    /// How many of the registered components have been looked at.
    scanned: usize,
}

impl World {
    /// Calls the `on_frame_event` hooks, in the order of their types' names.
    pub(crate) fn emit(&mut self, event: FrameEvent) {
        self.subscribers.next_batch();
        if matches!(event, FrameEvent::TicksEnded | FrameEvent::Replaced) {
            self.repair_links(Repair::FrameSide);
        }
        // By index, since a hook may add a slot.
        let mut next = 0;
        while let Some(&slot) = self.slots.with_frame_callback().get(next) {
            next += 1;
            if let Some(hook) = self.slots[slot].data_type().callbacks.on_frame_event
                && self.slots[slot].is_filled()
            {
                hook(self, slot, event);
            }
        }
    }

    /// Has each kind of state take `step`, in the order of their names. Returns whether any did.
    #[inline]
    pub(crate) fn advance_states(&mut self, step: StateStep) -> bool {
        let (mut next, mut any) = (0, false);
        while let Some(&slot) = self.slots.with_frame_callback().get(next) {
            next += 1;
            if let Some(advance) = self.slots[slot].data_type().callbacks.advance_state {
                any |= self.slots[slot].is_filled() && advance(self, slot, step);
            }
        }
        any
    }

    /// Calls `pass` for each interpolated component in use, in the order of their names.
    pub(crate) fn for_each_interpolated(
        &mut self,
        mut pass: impl FnMut(&Interpolation, &mut Self, &mut PassState),
    ) {
        if self.interpolated.scanned < self.storage.types.registered().len() {
            self.find_interpolated();
        }
        for index in 0..self.interpolated.list.len() {
            let (passes, state) = &mut self.interpolated.list[index];
            let passes = *passes;
            let mut state = state.take().unwrap_or_else(|| {
                Box::new(PassState {
                    ids: (passes.register)(&mut self.storage),
                    composition: (passes.composition)(),
                    ..PassState::default()
                })
            });
            pass(passes, self, &mut state);
            self.interpolated.list[index].1 = Some(state);
        }
    }

    /// Calls `visit` for each type of transform in use, in the order of their names.
    pub(crate) fn for_each_composed(&mut self, mut visit: impl FnMut(&Composition, &mut Self)) {
        if self.interpolated.scanned < self.storage.types.registered().len() {
            self.find_interpolated();
        }
        for index in 0..self.interpolated.list.len() {
            if let Some(composition) = (self.interpolated.list[index].0.composition)() {
                visit(composition, self);
            }
        }
    }

    /// Makes the previous copies equal to the present values, as after a load of a keyframe.
    #[cfg(feature = "replay")]
    pub(crate) fn copy_prev_now(&mut self) {
        self.for_each_interpolated(|passes, world, state| (passes.copy_prev)(world, state, None));
    }

    #[cold]
    fn find_interpolated(&mut self) {
        let InterpolatedTypes { list, scanned } = &mut self.interpolated;
        let registered = self.storage.types.registered();
        let new = registered[*scanned..].iter().filter_map(|it| it.data.callbacks.interpolation);
        list.extend(new.map(|passes| (passes, None)));
        list.sort_by_cached_key(|(passes, _)| {
            let [source, ..] = (passes.types)();
            (source.info.label(), source.info.tie_break())
        });
        list.dedup_by_key(|(passes, _)| passes.source);
        *scanned = registered.len();
    }
}
