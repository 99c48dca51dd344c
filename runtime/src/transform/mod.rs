//! Where entities are, and where to draw them between two ticks.

mod data;
mod jumps;
mod kernel;
mod lerp;
mod passes;
mod systems;
mod tree;
mod types;

pub use kernel::{integrate_positions, integrate_rotations, interpolate_transforms};
pub use lerp::{Lerp, Prev, Render};
pub use passes::{Interpolated, NoInterpolation};
pub use systems::{CopyPrev, EnsurePrevRender, Interpolate, InterpolationMode};
pub(crate) use systems::{deferred_copy, ensure_copies};
pub use tickwork_macros::Lerp;
pub use types::{LocalTransform, PrevTransform, RenderTransform};
