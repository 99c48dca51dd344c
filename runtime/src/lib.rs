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

// The core offers some things that only an optional feature calls. A build with every feature finds
// those that nothing calls.
#![cfg_attr(
    not(all(
        feature = "netplay",
        feature = "inspector",
        feature = "physics2d",
        feature = "prefab"
    )),
    allow(dead_code, unused_imports)
)]

extern crate self as tickwork;

// The core, from the bottom up. `docs/architecture.md` has the map.
#[macro_use]
mod base;

mod order;
mod time;

mod ecs;

mod schedule;

mod game;

mod app;

mod diagnose;

// The optional features. Those that no other feature calls have no unused code in any build.
#[cfg(feature = "inspector")]
#[warn(dead_code, unused_imports)]
mod inspector;
mod interop;
#[cfg(feature = "netplay")]
#[warn(dead_code, unused_imports)]
pub mod netplay;
#[cfg(feature = "physics2d")]
#[path = "physics/two/mod.rs"]
#[warn(dead_code, unused_imports)]
pub mod physics2d;
#[cfg(feature = "physics3d")]
#[path = "physics/three/mod.rs"]
#[warn(dead_code, unused_imports)]
pub mod physics3d;
#[cfg(feature = "prefab")]
#[warn(dead_code, unused_imports)]
pub mod prefab;
#[cfg(feature = "replay")]
pub mod replay;
#[cfg(feature = "serde")]
mod save;

#[doc(hidden)]
#[path = "private/mod.rs"]
pub mod __private;

// Not API. The compiler names these traits in its errors, by the shortest path that reaches them.
#[doc(hidden)]
pub use {__private::StdMaths, ecs::RelationTarget, ecs::Requirable};

pub use app::{App, AppBuilder, BuildError, SystemList};
pub use base::{collections, math};
pub use diagnose::inspect;
pub use ecs::{
    Bundle, Cancelled, Checksum, Checksummer, Checksums, Chunks, CloneError, Commands, Component,
    Cost, DeadEntity, Difference, Disabled, Entity, Event, EventReader, EventWriter, Fetch, Filter,
    Hierarchy, HierarchyError, IsSystem, Local, NeverSkipped, Or, OwnTimings, OwnWork, PagedIter,
    PagedVec, ParallelCommands, Query, QueryError, Related, Relation, Removed, RemovedValue, Rows,
    RunIf, Singleton, Snapshot, SnapshotError, SystemError, With, Without, World,
};
pub use game::input::{Action, Controls, Input, PlayerInput};
pub use game::nearby::{Nearby, Point, Positioned, Within};
pub use game::state::{EndsWith, State, States, in_state, just_entered};
pub use game::{calendar, transform};
pub use glam;
pub use order::{Ordered, phase};
#[cfg(feature = "serde")]
pub use save::{SaveError, SaveOutcome, Saves};
pub use schedule::{Ambiguity, Schedule, Threads, Timing};
pub use tickwork_macros::{Action, Bundle, Checksum, Component, Event, States, SystemParam};
pub use tickwork_macros::{group, instantiate, singleton, system};
pub use time::{
    Delta, EcsTime, Firings, FixedConfig, FixedStepper, Frame, Stopwatch, TimeError, Timer,
};

/// What nearly every game uses. It holds no glam type, since a renderer's prelude may hold those.
pub mod prelude {
    pub use tickwork_macros::{group, instantiate, singleton, system};

    pub use crate::phase::{
        Contacts, FixedStep, LateUpdate, Physics, Presentation, ReadInput, Shutdown, Startup,
        Update,
    };
    #[doc(no_inline)]
    pub use crate::transform::{
        CopyPrev, EnsurePrevRender, Interpolate, Lerp, LocalTransform, NoInterpolation, Prev,
        PrevTransform, Render, RenderTransform, Transform2d,
    };
    pub use crate::{
        Action, App, AppBuilder, BuildError, Bundle, Checksum, Commands, Component, Disabled,
        EcsTime, EndsWith, Entity, Event, EventReader, EventWriter, FixedConfig, FixedStepper,
        Frame, Hierarchy, Input, Local, Nearby, Or, ParallelCommands, Query, Related, Removed,
        State, States, SystemParam, Timer, With, Without, World, in_state, just_entered, phase,
    };
    #[cfg(feature = "serde")]
    pub use crate::{SaveOutcome, Saves};
}
