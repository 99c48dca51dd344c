//! A game's simulation from plain functions: exact fixed steps, interpolation, and an order that
//! the compiler checks. The game keeps its own window, renderer and loop.
//!
//! ```standalone_crate
//! use tickwork::glam::Vec3;
//! use tickwork::prelude::*;
//!
//! #[derive(Component)]
//! struct Velocity(Vec3);
//!
//! #[system(group = FixedStep, before = Interpolate)]
//! fn integrate(transform: &mut LocalTransform, velocity: &Velocity, time: &EcsTime) {
//!     transform.position += velocity.0 * time.delta();
//! }
//!
//! let mut app = App::new()?;
//! let ball = app.world_mut().spawn((LocalTransform::IDENTITY, Velocity(Vec3::X)));
//! for _ in 0..144 {
//!     app.tick_fixed(1.0 / 144.0);
//! }
//! assert_eq!(app.world().singleton::<EcsTime>().tick(), 60);
//! println!("draw it at {}", app.world().get::<RenderTransform>(ball).unwrap().position);
//! # Ok::<(), BuildError>(())
//! ```
//!
//! Start with [`system`], [`App`] and [`World`]. The [`phase`] module shows what a frame runs.

extern crate self as tickwork;

#[macro_use]
mod tuples;

mod access;
mod app;
pub mod calendar;
#[cfg(feature = "serde")]
mod codec;
pub mod collections;
mod command;
mod cpu;
mod data;
mod entity;
mod event;
mod hash;
mod input;
pub mod inspect;
#[cfg(feature = "inspector")]
mod inspector;
pub mod math;
mod message;
#[cfg(feature = "ggrs")]
pub mod netplay;
mod order;
#[cfg(feature = "prefab")]
pub mod prefab;
mod query;
#[cfg(feature = "replay")]
mod recording;
mod registration;
mod relation;
#[cfg(feature = "replay")]
pub mod replay;
#[cfg(feature = "serde")]
mod save;
mod schedule;
mod stamp;
mod state;
mod storage;
mod system;
mod time;
mod trace;
pub mod transform;
mod world;

#[doc(hidden)]
#[path = "private/mod.rs"]
pub mod __private;

// Not API. The compiler names these traits in its errors, by the shortest path that reaches them.
#[doc(hidden)]
pub use {__private::StdMaths, relation::RelationTarget, storage::Requirable};

pub use app::{App, AppBuilder, BuildError, SystemList};
pub use command::{Commands, ParallelCommands};
pub use data::{Checksum, Checksummer, Component, Event, Singleton};
pub use entity::{DeadEntity, Entity};
pub use event::{Cancelled, EventReader, EventWriter, Removed, RemovedValue};
pub use glam;
pub use input::{Action, Controls, Input, PlayerInput};
pub use order::{Ordered, phase};
pub use query::{Chunks, Fetch, Filter, Or, Query, QueryError, Rows, With, Without};
pub use relation::{Related, Relation};
#[cfg(feature = "serde")]
pub use save::{SaveError, SaveOutcome, Saves};
pub use schedule::{Ambiguity, Schedule, Timing};
pub use state::{EndsWith, State, States, in_state, just_entered};
pub use storage::{Bundle, Disabled};
pub use system::{IsSystem, Local, RunIf, SystemError};
pub use tickwork_macros::{Action, Bundle, Checksum, Component, Event, States, SystemParam};
pub use tickwork_macros::{group, instantiate, singleton, system};
pub use time::{
    Delta, EcsTime, Firings, FixedConfig, FixedStepper, Frame, Stopwatch, TimeError, Timer,
};
pub use world::CloneError;
pub use world::{Checksums, Difference, Hierarchy, HierarchyError, Snapshot, SnapshotError, World};

/// What nearly every game uses. It holds no glam type, since a renderer's prelude may hold those.
pub mod prelude {
    pub use tickwork_macros::{group, singleton, system};

    pub use crate::phase::{
        Contacts, FixedStep, LateUpdate, Physics, Presentation, ReadInput, Shutdown, Startup,
        Update,
    };
    pub use crate::transform::{CopyPrev, EnsurePrevRender, Interpolate};
    pub use crate::transform::{
        Lerp, LocalTransform, NoInterpolation, Prev, PrevTransform, Render, RenderTransform,
    };
    pub use crate::{
        Action, App, AppBuilder, BuildError, Bundle, Checksum, Commands, Component, EcsTime,
        EndsWith, Entity,
    };
    pub use crate::{
        Event, EventReader, EventWriter, FixedConfig, FixedStepper, Frame, Hierarchy, Input, Local,
    };
    pub use crate::{
        ParallelCommands, Query, Removed, State, States, Timer, With, Without, World, in_state,
        just_entered, phase,
    };
}
