//! Where entities are, and where to draw them between two ticks.

mod compose;
mod correction;
mod data;
mod interpolated;
mod jumps;
mod kernel;
mod lerp;
mod noted;
mod passes;
mod propagate;
mod registry;
mod reparent;
mod resting;
mod shift;
mod smoothing;
mod systems;
mod threads;
mod transform_2d;
mod traversal;
mod tree;
mod types;

pub use compose::Compose;
pub use interpolated::Interpolated;
pub(crate) use jumps::JumpCallbacks;
pub use kernel::{integrate_positions, integrate_rotations, interpolate_transforms};
pub use lerp::{Lerp, Prev, Render};
pub use passes::NoInterpolation;
pub(crate) use registry::{Composition, InterpolatedTypes, Interpolation};
pub use smoothing::Smoothing;
pub use systems::{CopyPrev, EnsurePrevRender, Interpolate, InterpolationMode};
pub(crate) use systems::{deferred_copy, ensure_copies};
pub use tickwork_macros::Lerp;
pub use transform_2d::Transform2d;
pub use types::{LocalTransform, PrevTransform, RenderTransform};
