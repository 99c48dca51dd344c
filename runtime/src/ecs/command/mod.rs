//! Changes to the world that a system asks for, and that are made once it has run.
#![expect(unsafe_code, reason = "the jobs of a wave take turns at the world's unused ids")]

mod queue;
mod turn;
mod verbs;

use std::fmt;
use std::marker::PhantomData;
use std::ptr::NonNull;

pub use queue::Queue;
pub(crate) use turn::Turns;

use self::queue::{Spawn, SpawnId};
use crate::ecs::entity::{Entity, Ids, PerRealm, Realm};

/// Spawns, despawns and changes entities from within a system.
///
/// Commands are applied in the order issued: at the end of every group, and before any system that
/// is ordered after the issuer by `before` or `after`. One whose entity is dead by then does nothing, and is counted
/// in [`World::skipped_commands`](crate::World::skipped_commands).
///
/// A method that spawns returns the id at once, for use in components and in later commands.
///
/// ```
/// # use tickwork::prelude::*;
/// # #[derive(Component)] struct Health(u32);
/// #[system(group = FixedStep)]
/// fn bury(entity: Entity, health: &Health, commands: &mut Commands) {
///     if health.0 == 0 {
///         commands.despawn(entity);
///     }
/// }
/// ```
pub struct Commands<'w> {
    queue: &'w mut Queue,
    /// It may be followed only once the queue's turn has come.
    ids: NonNull<PerRealm<Ids>>,
    issuer: &'static str,
    /// Makes `'w` invariant, so that safe code cannot swap these commands with another run's.
    borrow: PhantomData<fn(&'w ()) -> &'w ()>,
}

// SAFETY: the pointer stands for a `&mut` to the ids, which are `Send`.
unsafe impl Send for Commands<'_> {}

impl<'w> Commands<'w> {
    /// # Safety
    /// `ids` must be valid for `'w`. Nothing else may use them then, but for the commands of other
    /// jobs, each of which has another turn than this queue has.
    pub(crate) unsafe fn new(
        queue: &'w mut Queue,
        ids: NonNull<PerRealm<Ids>>,
        issuer: &'static str,
    ) -> Self {
        Self { queue, ids, issuer, borrow: PhantomData }
    }

    /// Takes an id now, for a command that must spawn it or release it.
    #[inline]
    pub(crate) fn spawn_with(&mut self, realm: Realm, spawn: impl Spawn) -> Entity {
        if let Some(turn) = &mut self.queue.turn {
            turn.wait();
        }
        // SAFETY: the earlier jobs have ended, and the later ones wait for this one.
        let entity = unsafe { self.ids.as_mut() }[realm].take();
        self.queue.push_spawn(SpawnId::Reserved(entity), spawn);
        entity
    }
}

/// The commands of a `parallel` system. They take effect in the order of its rows.
///
/// It has the methods of [`Commands`], but those that spawn return no id. Ids are given out in the
/// order of the rows too, once every row has run.
///
/// ```
/// # use tickwork::{ParallelCommands, prelude::*};
/// # #[derive(Component)] struct Fuse(u32);
/// #[system(group = FixedStep, parallel)]
/// fn burn(entity: Entity, fuse: &mut Fuse, commands: &mut ParallelCommands) {
///     fuse.0 -= 1;
///     if fuse.0 == 0 {
///         commands.despawn(entity);
///     }
/// }
/// ```
pub struct ParallelCommands {
    pub(crate) queue: Queue,
    issuer: &'static str,
}

impl ParallelCommands {
    pub(crate) fn new(issuer: &'static str) -> Self {
        Self { queue: Queue::default(), issuer }
    }

    /// Queues a command that gets its id later, and must spawn it or release it.
    #[inline]
    pub(crate) fn spawn_with(&mut self, realm: Realm, spawn: impl Spawn) {
        self.queue.push_spawn(SpawnId::Pending(realm), spawn);
    }
}

/// Gives the same methods to [`Commands`] and to [`ParallelCommands`].
///
/// In them, `Spawned` is what `spawn_with` returns and `SpawnedBatch` is a collection of those: ids
/// for `Commands`, and `()` for `ParallelCommands`.
macro_rules! impl_commands {
    ($($methods:tt)*) => {
        #[allow(dead_code, reason = "not every caller spawns")]
        const _: () = {
            type Spawned = $crate::ecs::Entity;
            type SpawnedBatch = Vec<Spawned>;
            impl $crate::ecs::Commands<'_> { $($methods)* }
        };
        #[allow(dead_code, reason = "not every caller spawns")]
        #[allow(clippy::semicolon_if_nothing_returned, reason = "`Commands` returns a value there")]
        const _: () = {
            type Spawned = ();
            type SpawnedBatch = ();
            impl $crate::ecs::ParallelCommands { $($methods)* }
        };
    };
}

pub(crate) use impl_commands;

impl fmt::Debug for Commands<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Commands").field("issuer", &self.issuer).finish_non_exhaustive()
    }
}

impl fmt::Debug for ParallelCommands {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ParallelCommands").field("issuer", &self.issuer).finish_non_exhaustive()
    }
}
