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

mod difference;
mod listing;
mod usage;

pub use difference::FieldDifference;
pub use listing::Listing;
pub use usage::TypeUsage;

pub use crate::ecs::data::Value;
