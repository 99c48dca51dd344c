//! States such as menu, playing and paused, and what happens when one changes.

use std::hash::{Hash, Hasher};
use std::mem;

use crate::ecs::{
    AsComponent, AsSingleton, Checksum, Checksummer, Component, Condition, Data, Declaration,
    Descriptor, Entity, EvenDisabled, FrameEvent, Realm, RollbackPolicy, RunIf, Saved, Singleton,
    SlotId, StateChange, StateVTable, Value, World, describe_impls,
};

/// One kind of state: an enum that derives this trait, `Clone`, `PartialEq` and `Default`.
///
/// An app is in one state of each kind, starting with the default. Kinds are independent, so a
/// game can be both playing and paused. A kind that only the interface reads is marked
/// `#[states(transient)]`, and snapshots, checksums and saves leave it alone.
///
/// ```standalone_crate
/// # use tickwork::prelude::*;
/// #[derive(States, Clone, PartialEq, Default)]
/// enum Screen {
///     #[default]
///     Menu,
///     Playing,
/// }
///
/// #[system(on_enter = Screen::Playing)]
/// fn build_level(commands: &mut Commands) {
///     commands.spawn((LocalTransform::IDENTITY, EndsWith(Screen::Playing)));
/// }
///
/// #[system(group = FixedStep, run_if = in_state(Screen::Menu))]
/// fn start(screen: &mut State<Screen>) {
///     screen.set(Screen::Playing);
/// }
///
/// let mut app = App::new()?;
/// app.step(1);
/// assert_eq!(app.world().len(), 1);
/// # Ok::<(), BuildError>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a kind of state",
    note = "put `#[derive(States, Clone, PartialEq, Default)]` on its declaration"
)]
pub trait States: Checksum + Clone + PartialEq + Default + Send + Sync + 'static {
    #[doc(hidden)]
    const DECLARATION: Declaration;
    #[doc(hidden)]
    const VTABLE: StateVTable<Self>;
    #[doc(hidden)]
    const TRANSIENT: bool;
}

/// The steps of a change of state. Every kind of state takes one step before any takes the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StateStep {
    /// Finishes entering the current state. Returns `true` if another change of state is running or
    /// has been requested.
    Settle,
    /// Changes nothing. Returns `true` if a change of the simulation's state has been requested.
    Peek,
    /// Takes up a request, so that the `on_exit` systems can run.
    Exit,
    /// Despawns what ends with the old state and sets the new, so that `on_enter` systems can run.
    Enter,
}

/// The extension of each `State`. It takes one step of a change, and returns whether that was due.
struct AdvanceState(fn(&mut World, SlotId, StateStep) -> bool);

/// The kinds of state that a world has, in the order of their names.
#[derive(Default)]
pub(super) struct StateKinds {
    list: Vec<(SlotId, &'static AdvanceState)>,
    /// How many slots had a frame callback when the list was made.
    scanned: usize,
}

impl World {
    /// Has each kind of state take `step`, in the order of their names. Returns whether any did.
    #[inline]
    pub(crate) fn advance_states(&mut self, step: StateStep) -> bool {
        // By index, since a step can run an `on_remove` hook, which may add a kind of state.
        let (mut next, mut any) = (0, false);
        loop {
            if self.extensions.states.scanned < self.slots().with_frame_callback().len() {
                self.find_states();
            }
            let Some(&(slot, advance)) = self.extensions.states.list.get(next) else { return any };
            next += 1;
            any |= self.slots()[slot].is_filled() && advance.0(self, slot, step);
        }
    }

    #[cold]
    fn find_states(&mut self) {
        let scanned = self.slots().with_frame_callback().len();
        self.extensions.states = StateKinds { list: self.slots().extended().collect(), scanned };
    }
}

/// The step that a change of state has reached.
#[derive(Clone, Debug)]
enum Stage<S> {
    NotEntered,
    Entering,
    Settled,
    Leaving { to: S },
}

/// Whether the frame phases have seen the present entry into a state, for [`just_entered`]. It is
/// not rolled back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum EntryStatus {
    /// A restore or a load has brought a different entry. The display entities of the old one
    /// have yet to be despawned.
    Stale,
    /// `just_entered` will hold in the next frame.
    Due,
    /// `just_entered` holds now.
    Showing,
    Shown,
}

/// The present state of one kind: a singleton. [`States`] has an example.
#[derive(Clone, Debug)]
pub struct State<S> {
    current: S,
    requested: Option<S>,
    stage: Stage<S>,
    /// The number of changes so far, so that a restore can tell a restart from the same entry.
    entries: u64,
    status: EntryStatus,
    /// `status` from before silent mode, to be put back at its end.
    real_status: EntryStatus,
}

impl<S> State<S> {
    /// A state to start in, for `App::builder().singleton(…)`.
    pub fn new(initial: S) -> Self {
        Self {
            current: initial,
            requested: None,
            stage: Stage::NotEntered,
            entries: 0,
            status: EntryStatus::Due,
            real_status: EntryStatus::Due,
        }
    }

    /// The present state.
    pub fn get(&self) -> &S {
        &self.current
    }

    /// Whether the app is in the given state.
    #[expect(clippy::needless_pass_by_value, reason = "it is written like `set`")]
    pub fn is(&self, state: S) -> bool
    where
        S: PartialEq,
    {
        self.current == state
    }

    /// Asks for a change, which comes at the end of this tick or, outside ticks, of this phase.
    ///
    /// Then the `on_exit` systems run, the entities that [end with](EndsWith) the old state are
    /// despawned, and the `on_enter` systems run. Asking for the present state does all that too,
    /// and so restarts it. Of several requests the last wins. If several kinds of state change
    /// together, all their exits come before any entry.
    pub fn set(&mut self, next: S) {
        self.requested = Some(next);
    }
}

impl<S: States> State<S> {
    fn advance(world: &mut World, slot: SlotId, step: StateStep) -> bool {
        let is_simulated = world.slots().entry(slot).meta.policy != RollbackPolicy::Transient;
        let state: &mut Self = world.slot_mut(slot);
        match (step, &state.stage) {
            (StateStep::Settle, Stage::Entering | Stage::Settled) => {
                state.stage = Stage::Settled;
                state.requested.is_some()
            }
            (StateStep::Settle, _) => true,
            (StateStep::Peek, _) => is_simulated && state.requested.is_some(),
            (StateStep::Exit, Stage::Settled) => {
                let Some(to) = state.requested.take() else { return false };
                state.stage = Stage::Leaving { to };
                true
            }
            (StateStep::Enter, Stage::NotEntered | Stage::Leaving { .. }) => {
                if let Stage::Leaving { to } = mem::replace(&mut state.stage, Stage::Entering) {
                    (state.entries, state.status) = (state.entries + 1, EntryStatus::Due);
                    let left = mem::replace(&mut state.current, to);
                    despawn_ended(world, is_simulated, |_, _, ends_with: &S| *ends_with == left);
                }
                true
            }
            (StateStep::Exit | StateStep::Enter, _) => false,
        }
    }

    fn on_frame_event(world: &mut World, slot: SlotId, event: FrameEvent) {
        let Self { current, status, real_status, .. } = world.slot_mut(slot);
        match (event, *status) {
            (FrameEvent::TicksEnded, EntryStatus::Due) => *status = EntryStatus::Showing,
            (FrameEvent::FrameEnded | FrameEvent::FrameBegan, EntryStatus::Showing) => {
                *status = EntryStatus::Shown;
            }
            (FrameEvent::Replaced, EntryStatus::Stale) => {
                *status = EntryStatus::Due;
                // `just_entered` remakes what frames made. What the simulation made for the
                // restored state must stay, since its `on_enter` systems do not run again.
                let current = current.clone();
                despawn_ended(world, true, |world, entity, ends_with: &S| {
                    entity.is_display()
                        && !(*ends_with == current && world.follows_simulation(entity))
                });
            }
            (FrameEvent::SilenceBegan, _) => *real_status = *status,
            (FrameEvent::SilenceEnded, _) => *status = *real_status,
            _ => {}
        }
    }

    fn rewind(&mut self, to: &Self) {
        let same_entry = self.entries == to.entries && self.current == to.current;
        let status = if same_entry { self.status } else { EntryStatus::Stale };
        *self = Self { status, real_status: self.real_status, ..to.clone() };
    }
}

/// Despawns the entities whose `EndsWith` passes the test. If the state `is_simulated`, a restore
/// may come back to it, and want its display entities again.
fn despawn_ended<S: States>(
    world: &mut World,
    is_simulated: bool,
    has_ended: impl Fn(&World, Entity, &S) -> bool,
) {
    let realm = if world.is_silent() { Realm::Simulation } else { Realm::Display };
    world.with_visible(realm, |world| {
        let rows = world.query_filtered::<(Entity, &EndsWith<S>), EvenDisabled>();
        let ended = rows.filter(|(entity, ends_with)| has_ended(world, *entity, &ends_with.0));
        for entity in ended.map(|(entity, _)| entity).collect::<Vec<_>>() {
            if is_simulated && entity.is_display() {
                world.end_display(entity);
            } else {
                // It may have gone with its parent already.
                _ = world.despawn(entity);
            }
        }
    });
}

impl<S: States> Default for State<S> {
    fn default() -> Self {
        Self::new(S::default())
    }
}

impl<S: States> Checksum for State<S> {
    fn checksum(&self, sum: &mut Checksummer) {
        (&self.current, &self.requested).checksum(sum);
    }
}

impl<S: States> Singleton for State<S> {}

impl<S: States> Data for State<S> {
    type DeclaredAs = AsSingleton;
    const DESCRIPTOR: Descriptor<Self> = Descriptor::singleton(
        Declaration::wrapping("State", S::DECLARATION.key, || S::DECLARATION.label::<S>()),
        StateVTable::WHOLE.rewind(Self::rewind).saved(Self::CODEC).described(),
    )
    .shared()
    .declared_transient(S::TRANSIENT)
    .default(Some(Self::default))
    .on_frame_event(Self::on_frame_event)
    .extended(Some(&AdvanceState(Self::advance)));
}

/// A component whose entity is despawned when the app leaves the given state.
///
/// [`States`] has an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EndsWith<S>(pub S);

impl<S: States> Component for EndsWith<S> {}

impl<S: States> Data for EndsWith<S> {
    type DeclaredAs = AsComponent;
    const DESCRIPTOR: Descriptor<Self> = Descriptor::component(
        Declaration::wrapping("EndsWith", S::DECLARATION.key, || S::DECLARATION.label::<S>()),
        StateVTable::with_checksum(|ends: &Self, sum| ends.0.checksum(sum))
            .frozen_if(S::VTABLE.is_frozen)
            .described()
            .saved(Self::CODEC),
    )
    .transient_with(&<State<S>>::DESCRIPTOR);
}

describe_impls! {
    [S: States] EndsWith<S>: |ends| S::VTABLE.describe(&ends.0);
    [S: States] State<S>: |state| {
        let requested = state.requested.as_ref().map(|next| S::VTABLE.describe(next));
        Value::of_struct("State", [
            ("current", S::VTABLE.describe(&state.current)),
            ("requested", requested.unwrap_or_else(|| Value::of_variant("None", []))),
        ])
    };
}

/// A condition for `run_if` that holds while the app is in the given state.
pub fn in_state<S: States>(state: S) -> impl Fn(&State<S>) -> bool {
    move |present| present.current == state
}

/// The condition behind `on_exit` or, if not `is_exit`, behind `on_enter`.
pub(crate) fn on_change<S: States>(state: S, is_exit: bool) -> Condition {
    let mut sum = Checksummer::new(is_exit.into());
    <State<S>>::DESCRIPTOR.info.label().hash(&mut sum);
    state.checksum(&mut sum);
    let change = StateChange { is_exit, hash: (!S::TRANSIENT).then(|| sum.finish()) };
    let test = move |present: &State<S>| match present.stage {
        Stage::Leaving { .. } => is_exit && present.current == state,
        Stage::Entering => !is_exit && present.current == state,
        Stage::NotEntered | Stage::Settled => false,
    };
    Condition { change: Some(change), ..test.into_condition() }
}

/// A condition for a system in Update, Presentation or LateUpdate that builds a state's interface.
///
/// It holds for one frame after the app has come into the given state, whether by a change, a
/// restore or a load. By then the display entities that ended with the old state are gone.
pub fn just_entered<S: States>(state: S) -> impl Fn(&State<S>) -> bool {
    move |present| present.status == EntryStatus::Showing && present.current == state
}

#[cfg(feature = "serde")]
mod saved {
    use super::{EndsWith, EntryStatus, Saved, Stage, State, States};
    use crate::ecs::Codec;
    use crate::ecs::codec::{Decoder, Encoder, Fault};

    impl<S: States> Saved for EndsWith<S> {
        const CODEC: Option<Codec<Self>> = Codec::around(
            S::VTABLE.codec,
            |ends, encoder| encoder.put(S::VTABLE.codec, &ends.0),
            |decoder| decoder.take(S::VTABLE.codec).map(Self),
        );
    }

    /// Whether the state has been entered, the state, and then the request if there is one.
    impl<S: States> Saved for State<S> {
        const CODEC: Option<Codec<Self>> = Codec::around(
            S::VTABLE.codec,
            |state, encoder| encoder.list(|encoder| write(state, encoder)),
            |decoder| decoder.list(read),
        );
    }

    fn write<S: States>(state: &State<S>, encoder: &mut Encoder) -> Result<(), Fault> {
        encoder.write(&!matches!(state.stage, Stage::NotEntered))?;
        encoder.put(S::VTABLE.codec, &state.current)?;
        // Only a panic leaves a change half made. It is then made again.
        let unfinished = if let Stage::Leaving { to } = &state.stage { Some(to) } else { None };
        let next = state.requested.as_ref().or(unfinished);
        next.map_or(Ok(()), |next| encoder.put(S::VTABLE.codec, next))
    }

    fn read<S: States>(decoder: &mut Decoder<'_>) -> Result<State<S>, Fault> {
        let stage = if decoder.read()? { Stage::Settled } else { Stage::NotEntered };
        let current = decoder.take(S::VTABLE.codec)?;
        let requested = decoder.has_more().then(|| decoder.take(S::VTABLE.codec)).transpose()?;
        Ok(State { requested, stage, status: EntryStatus::Stale, ..State::new(current) })
    }
}
