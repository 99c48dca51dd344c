//! What a world refuses.

use crate::base::message::debug_as_display;
use crate::ecs::entity::{DeadEntity, Entity};

/// Why an entity could not be given a parent.
#[derive(Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum HierarchyError {
    /// The child or the parent is dead.
    #[error(transparent)]
    Dead(DeadEntity),
    /// The child would be its own ancestor.
    #[error(
        "{parent:?} cannot be the parent of {child:?}, which would then be its own \
         ancestor; call `remove_parent` on one of the entities between them first"
    )]
    #[non_exhaustive]
    Loop {
        /// The entity that was to be the child.
        child: Entity,
        /// The child itself, or one of its descendants.
        parent: Entity,
    },
    /// The simulation would depend on a display entity.
    #[error(
        "{parent:?} cannot be the parent of the simulation entity {child:?}; spawn the \
         parent with `spawn`, or the child with `spawn_display`"
    )]
    #[non_exhaustive]
    DisplayParent {
        /// The simulation entity.
        child: Entity,
        /// The display entity.
        parent: Entity,
    },
    /// The child was to stay in place, but no transform under that parent would put it there.
    #[error(
        "{child:?} cannot stay in place as a child of {parent:?}, whose scale in world space \
         is zero; give that entity and its ancestors another scale first, or call `set_parent`"
    )]
    #[non_exhaustive]
    ZeroScale {
        /// The entity that was to be the child.
        child: Entity,
        /// The entity whose scale in world space is zero.
        parent: Entity,
    },
}

debug_as_display!(HierarchyError);

const TRANSIENT: &str = "if the simulation does not depend on it, mark it `transient`, where it is \
    declared or with `App::builder().transient::<T>()`";

/// Why the simulation could not be copied, restored or checksummed. Nothing has changed.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SnapshotError {
    /// The named state is not `Clone`. The list has all such, by name.
    #[error(
        "`{names}` cannot be put in a snapshot without `Clone`; derive that for each type (a \
         generic one must also declare `T: Clone`) or, {TRANSIENT}", names = .0.join("`, `")
    )]
    NotClone(Vec<String>),
    /// The named singletons are not `Send`. The list has all such, by name.
    #[error(
        "`{names}` cannot be put in a snapshot without `Send`; {TRANSIENT}", names = .0.join("`, `")
    )]
    NotSend(Vec<String>),
    /// The named state holds a part that can change, and that a clone shares with the original.
    #[error(
        "`{name}` cannot be put in a snapshot, because a clone shares its `{part}` and a \
         restore would leave that changed; hold the value itself or, if no result depends \
         on that field, mark it `#[checksum(skip)]`"
    )]
    #[non_exhaustive]
    SharedState {
        /// The component, the singleton or the state of a system.
        name: String,
        /// The type of that part, such as `Arc<Mutex<u32>>`.
        part: String,
    },
    /// The named state holds a `HashMap` or a `HashSet` of the standard library, and this run must
    /// agree with another: in a session, a recording or the sync test.
    #[error(
        "`{0}` holds a `HashMap` or a `HashSet`, whose order differs from run to run, so \
         two runs of the game could differ; use `IndexMap` or `IndexSet` of \
         `tickwork::collections`, which old saves load into"
    )]
    HashTable(String),
    /// The named state, or the named field, has no [`Checksum`](crate::Checksum).
    #[error(
        "`{0}` cannot be checksummed; derive `Checksum` for each type of yours in it, add \
         `T: Checksum` to the declaration if it holds a generic `T`, put \
         `#[checksum(skip)]` on the field or, {TRANSIENT}"
    )]
    NoChecksum(String),
    /// The snapshot holds the named type, which this app's builder made transient.
    #[error(
        "the snapshot holds `{0}`, which is transient in this app; build both apps \
         with the same calls to `transient`"
    )]
    TransientHere(String),
    /// The snapshot was never filled, or a `Clone` panicked while it was.
    #[error("the snapshot is empty; fill it with `App::snapshot_into`")]
    Empty,
}

debug_as_display!(SnapshotError);
