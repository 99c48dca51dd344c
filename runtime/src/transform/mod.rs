//! Where entities are, and where to draw them between two ticks.

mod kernel;
mod types;

pub use kernel::{integrate_positions, integrate_rotations, interpolate_transforms};
pub use types::{LocalTransform, PrevTransform, RenderTransform};
