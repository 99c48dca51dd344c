//! Looking at a world without knowing its types: values, sizes, and how two simulations differ.
//!
//! ```
//! # use tickwork::prelude::*;
//! #[derive(Component)]
//! struct Health {
//!     points: u32,
//! }
//!
//! let mut world = World::new();
//! let hero = world.spawn(Health { points: 3 });
//!
//! let listing = world.inspect(hero)?;
//! assert_eq!(listing.to_string(), "Health { points: 3 }\n");
//! assert_eq!(listing.get("Health").unwrap().get("points").unwrap().as_f64(), Some(3.0));
//! # Ok::<(), tickwork::DeadEntity>(())
//! ```

mod blame;
mod change;
mod difference;
mod listing;
mod place;
mod usage;

pub(crate) use blame::{StepSums, explain};
pub use change::Change;
pub(crate) use change::{Follower, Origin};
pub use listing::Listing;
pub(crate) use place::{Place, PlaceKind, alive};
pub use usage::TypeUsage;

pub use crate::ecs::Value;
