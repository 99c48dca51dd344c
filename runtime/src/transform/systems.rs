//! The built-in systems, which run the passes for every interpolated type.
#![expect(non_snake_case, reason = "the built-in systems are named like the phases")]

use std::any::TypeId;

use tickwork_macros::{singleton, system};

use super::kernel::copy_to_prev;
use super::tree::compose_drawn;
use super::types::{LocalTransform, PrevTransform};
use crate::order::Ordered;
use crate::order::phase::{FixedStep, Presentation};
use crate::schedule::{CopiedEachTick, DeferredCopy};
use crate::world::World;

/// Whether anything is interpolated: a singleton, for a game's options menu.
///
/// Unlike [`NoInterpolation`](super::NoInterpolation) on each entity, it is no part of the
/// simulation, so any phase can change it and two players need not agree on it.
#[singleton(transient)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum InterpolationMode {
    /// Entities are drawn between their last two ticks.
    #[default]
    On,
    /// Entities are drawn where the last tick left them: up to a step sooner, and in jumps.
    Off,
}

/// Copies `LocalTransform` to `PrevTransform`, and each [`Lerp`](super::Lerp) component to its
/// `Prev`, at the start of every tick.
#[system(group = FixedStep, first, __built_in)]
pub fn CopyPrev(world: &mut World) {
    world.for_each_interpolated(|passes, world| (passes.copy_prev)(world));
}

#[expect(unsafe_code, reason = "a promise about two layouts")]
// SAFETY: both types are `repr(C)` with the same fields.
unsafe impl CopiedEachTick for LocalTransform {
    type Target = PrevTransform;

    fn copy(prev: &mut [PrevTransform], local: &[Self]) {
        copy_to_prev(prev, local);
    }
}

/// [`CopyPrev`], with its copy of `LocalTransform` left for the executor to fuse with a system.
pub(crate) fn deferred_copy(world: &mut World) -> Option<DeferredCopy> {
    DeferredCopy::new::<LocalTransform>(world, CopyPrev::NODE, |world| {
        world.for_each_interpolated(|passes, world| {
            if passes.source != TypeId::of::<LocalTransform>() {
                (passes.copy_prev)(world);
            }
        });
    })
}

/// Gives an entity with a `LocalTransform`, or a [`Lerp`](super::Lerp) component, whichever of the
/// previous and the drawn copy it lacks, so that it is first drawn where it was spawned. It takes
/// both from an entity that has lost the component.
///
/// The app also runs it at the head of each tick, so that no row's place depends on the frame rate.
#[system(group = Presentation, before = Interpolate, __built_in)]
pub fn EnsurePrevRender(world: &mut World) {
    ensure_copies(world);
}

/// The work of [`EnsurePrevRender`]. Each tick begins with it, whatever the builder has selected.
pub(crate) fn ensure_copies(world: &mut World) {
    world.for_each_interpolated(|passes, world| (passes.ensure_copies)(world));
}

/// Works out `RenderTransform`, in world space, and the `Render` of each [`Lerp`](super::Lerp)
/// component, for the moment that this frame draws.
#[system(group = Presentation, first, __built_in)]
pub fn Interpolate(world: &mut World) {
    let on = world.get_singleton() != Some(&InterpolationMode::Off);
    let alpha = on.then(|| world.time().alpha());
    world.for_each_interpolated(|passes, world| (passes.interpolate)(world, alpha));
    compose_drawn(world);
}
