//! What a system touches, as far as threads are concerned: whether it may leave the caller's thread,
//! whether its rows may be split, and which systems it may run beside.
//!
//! It is made from the types that the system's loop was compiled with, since `unsafe` code relies on it.

use std::any::TypeId;
use std::fmt;

use super::condition::Condition;
use super::param_info::{ParamKind, Parameter};
use super::signature::{RowFilter, Signature};
use crate::ecs::access::{AccessMode, DataKind, SystemAccess, TypeAccess, TypeInfo};
use crate::ecs::world::{SlotEntry, World};
use crate::order::NodeRef;
use crate::time::EcsTime;

/// Why a system must run on the caller's thread, with no other beside it.
#[derive(Clone, Copy, Debug)]
pub(crate) enum WhySerial {
    Marked,
    TakesWorld,
    /// It takes both `Commands` and `ParallelCommands`, whose ids are given out at different times.
    TwoKindsOfCommands,
    NotSend(TypeInfo),
    NotSync(TypeInfo),
    /// It takes by `&` a type that may change through that.
    NotFrozen(TypeInfo),
    /// The type holds mutable state that another value may share.
    SharedState(TypeInfo),
    /// The clock decides whose tick it is, and how events are delivered.
    WritesClock,
}

impl fmt::Display for WhySerial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (info, problem) = match self {
            Self::Marked => return f.write_str("it, or a group around it, says `serial`"),
            Self::TakesWorld => return f.write_str("it takes `&mut World`"),
            Self::WritesClock => return f.write_str("it takes `&mut EcsTime`"),
            Self::TwoKindsOfCommands => {
                return f.write_str("it takes both `Commands` and `ParallelCommands`");
            }
            Self::NotSend(info) => (info, "is not `Send`"),
            Self::NotSync(info) => (info, "is not `Sync`"),
            Self::NotFrozen(info) => (
                info,
                "could change through `&`; if it holds no cell, lock or atomic, make each of its \
                 fields' types `Copy` or derive `Checksum` for it",
            ),
            Self::SharedState(info) => (info, "holds mutable state that other values may share"),
        };
        write!(f, "it takes `{}`, which {problem}", info.present_name())
    }
}

/// When a system's commands get their ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Issues {
    Nothing,
    /// While it runs.
    Commands,
    /// After it has run.
    ParallelCommands,
}

/// The footprint of a system that may run on any thread.
pub(crate) struct Footprint {
    access: SystemAccess,
    issues: Issues,
    sends_events: bool,
    /// Whether it takes a singleton that tells each system its own `delta()` or its own presses.
    pub(crate) sees_pace: bool,
    /// Whether it is called once for each row, and the calls share nothing that they can write.
    pub(crate) can_split: bool,
}

impl Footprint {
    /// Each struct in `signature` must have been replaced by its fields.
    pub(super) fn new(
        system: NodeRef,
        signature: &Signature<'_>,
        conditions: &[Condition],
        world: &World,
    ) -> Result<Self, WhySerial> {
        let infos = || signature.parameters.iter().map(|parameter| &parameter.info);
        let has = |test: fn(ParamKind) -> bool| infos().any(|info| test(info.kind));
        if has(|kind| matches!(kind, ParamKind::World)) {
            return Err(WhySerial::TakesWorld);
        }
        let issues = Issues::of(signature.parameters).ok_or(WhySerial::TwoKindsOfCommands)?;
        let borrows = signature.borrows();
        let tested = || conditions.iter().flat_map(|it| it.access.type_accesses());
        borrows.type_accesses().chain(tested()).try_for_each(|it| check(it, world))?;
        let is_own = |entry: &&SlotEntry| entry.meta.owner.is_some_and(|it| it.system == system);
        for SlotEntry { slot, .. } in world.slots.entries().iter().filter(is_own) {
            if slot.mutability.shared_state.is_some() {
                return Err(WhySerial::SharedState(slot.data_type().info));
            }
        }
        let sees_pace = borrows.type_accesses().any(|it| tells_pace(&it.info, world));

        // These are read around the run, on the caller's thread. No filter narrows them: an index
        // also reads the ancestors of the entities that it holds.
        let indexed = infos().filter(|info| !info.borrows_during_run());
        let indexed = indexed.flat_map(|info| info.access.type_accesses());
        let read = indexed.chain(tested()).filter(|it| it.mode.borrows()).map(|it| it.info);
        let compared = signature.filters.iter().filter_map(RowFilter::compared);
        let (mut access, mode) = (borrows.clone(), AccessMode::ReadIfPresent);
        access.add_view(read.chain(compared).map(|info| TypeAccess { info, mode }));

        let sends_events = has(|kind| matches!(kind, ParamKind::Buffered { commands: false }));
        let can_split = has(|kind| matches!(kind, ParamKind::Row))
            && signature.parameters.iter().all(can_be_duplicated);
        Ok(Self { access, issues, sends_events, sees_pace, can_split })
    }

    /// Whether one of the two systems must have ended before the other begins.
    pub(crate) fn conflicts_with(&self, other: &Self) -> bool {
        let issue_differently =
            self.issues != other.issues && ![self.issues, other.issues].contains(&Issues::Nothing);
        issue_differently || self.access.conflicts_with(&other.access)
    }

    /// Whether it has commands or events, which must be handed over in the order of the systems.
    pub(crate) fn has_ordered_output(&self) -> bool {
        self.issues != Issues::Nothing || self.sends_events
    }
}

impl Issues {
    /// `None` if there are both kinds.
    pub(super) fn of(parameters: &[Parameter]) -> Option<Self> {
        let mut kinds = parameters.iter().filter_map(|parameter| match parameter.info.kind {
            ParamKind::Commands => Some(Self::Commands),
            ParamKind::Buffered { commands: true } => Some(Self::ParallelCommands),
            _ => None,
        });
        let first = kinds.next().unwrap_or(Self::Nothing);
        kinds.next().is_none().then_some(first)
    }
}

/// Whether each job of a split run can be given a value of its own for this parameter.
fn can_be_duplicated(Parameter { info, .. }: &Parameter) -> bool {
    match info.kind {
        ParamKind::Row | ParamKind::Index | ParamKind::Commands | ParamKind::Buffered { .. } => {
            true
        }
        ParamKind::Singleton | ParamKind::Query => {
            !info.access.type_accesses().any(|access| access.mode.writes())
        }
        ParamKind::Chunk
        | ParamKind::World
        | ParamKind::Local
        | ParamKind::EventReader
        | ParamKind::Struct(_)
        | ParamKind::Event
        | ParamKind::Invalid => false,
    }
}

/// Refuses an access that another thread could not make, or whose effects its mode does not show.
fn check(&TypeAccess { info, mode }: &TypeAccess, world: &World) -> Result<(), WhySerial> {
    let (is_send, is_frozen, shared_state) = match info.kind {
        _ if !mode.borrows() => return Ok(()),
        // Each reader and writer has a buffer of its own, and every event is `Send`. `System::footprint`
        // has refused a reader of events that hold shared state.
        DataKind::Event => return Ok(()),
        DataKind::Component => {
            let registered = &world.storage.types[world.storage.types.id(info.id)];
            (registered.data.send, registered.is_frozen, registered.shared_state)
        }
        DataKind::Singleton => match singleton(&info, world) {
            Some(SlotEntry { slot, .. }) if info.is_built_in => (slot.data_type().send, true, None),
            Some(SlotEntry { slot, .. }) => {
                (slot.data_type().send, slot.mutability.is_frozen, slot.mutability.shared_state)
            }
            None => (false, false, None),
        },
    };
    match mode.writes() {
        _ if !is_send => Err(WhySerial::NotSend(info)),
        _ if shared_state.is_some() => Err(WhySerial::SharedState(info)),
        true if info.id == TypeId::of::<EcsTime>() => Err(WhySerial::WritesClock),
        false if !info.sync => Err(WhySerial::NotSync(info)),
        false if !is_frozen => Err(WhySerial::NotFrozen(info)),
        _ => Ok(()),
    }
}

/// Whether `World::set_pace` writes this type.
fn tells_pace(info: &TypeInfo, world: &World) -> bool {
    info.id == TypeId::of::<EcsTime>()
        || singleton(info, world).is_some_and(|it| it.slot.data_type().callbacks.set_run.is_some())
}

fn singleton<'w>(info: &TypeInfo, world: &'w World) -> Option<&'w SlotEntry> {
    let mut entries = world.slots.entries().iter();
    let is_it = |it: &&SlotEntry| it.meta.owner.is_none() && it.slot.data_type().info.id == info.id;
    (info.kind == DataKind::Singleton).then(|| entries.find(is_it)).flatten()
}
