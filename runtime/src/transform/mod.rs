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
pub(crate) use passes::Interpolation;
pub use passes::{Interpolated, NoInterpolation};
pub(crate) use systems::COPY_PREV_DEFERRED;
pub use systems::{CopyPrev, EnsurePrevRender, Interpolate, InterpolationMode};
pub use tickwork_macros::Lerp;
pub use types::{LocalTransform, PrevTransform, RenderTransform};
