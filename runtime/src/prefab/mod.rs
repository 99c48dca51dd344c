//! Prefabs: entities that are described in RON files, and spawned by name.
//!
//! ```standalone_crate
//! use serde::Deserialize;
//! use tickwork::prelude::*;
//!
//! #[derive(Component, Clone, Deserialize)]
//! struct Health(u32);
//!
//! let mut app = App::new()?;
//! let world = app.world_mut();
//! world.load_prefabs("units.ron", r#"(
//!     version: 1,
//!     prefabs: { "soldier": (components: { "Health": (10) }) },
//! )"#)?;
//! let soldier = world.spawn_prefab(&world.prefab("soldier")?, LocalTransform::IDENTITY);
//! assert_eq!(world.get::<Health>(soldier).unwrap().0, 10);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The manual's page on prefabs describes the format.

// A load goes through these in turn: `syntax` reads a file's outline, `components` finds each type by
// name, `value` reads its value, and `resolve` applies `extends` to make the trees that worlds spawn.
mod components;
mod disk;
mod error;
mod handle;
mod reading;
mod resolve;
mod set;
mod slips;
mod source;
mod spawn;
mod strict;
mod syntax;
#[cfg(test)]
mod tests;
mod transforms;
mod value;

pub use error::PrefabError;
pub use handle::Prefab;
pub use set::Prefabs;
pub(crate) use value::parser;
