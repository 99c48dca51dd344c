//! The built-in systems, which run the passes for every interpolated type.
#![expect(non_snake_case, reason = "the built-in systems are named like the phases")]

use std::any::TypeId;

use tickwork_macros::{singleton, system};

use super::interpolated::Passes;
use super::passes::can_skip;
use super::smoothing::Smoothing;
use super::types::{LocalTransform, PrevTransform};
use crate::ecs::{Checkpoint, World};
use crate::order::Ordered;
use crate::order::phase::{FixedStep, Presentation};
use crate::schedule::{CopiedEachTick, DeferredCopy};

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
    world.copy_prev_now();
}

#[expect(unsafe_code, reason = "a promise about two layouts")]
// SAFETY: both types are `repr(C)` with the same fields.
unsafe impl CopiedEachTick for LocalTransform {
    type Target = PrevTransform;

    fn copy(prev: &mut [PrevTransform], local: &[Self]) {
        Self::copy_to_prev(prev, local);
    }
}

/// [`CopyPrev`], with its copy of `LocalTransform` left for the executor to fuse with a system.
pub(crate) fn deferred_copy(world: &mut World) -> Option<DeferredCopy> {
    DeferredCopy::new::<LocalTransform>(world, CopyPrev::NODE, |world, deferred| {
        world.for_each_interpolated(|passes, world, state| {
            let can_defer = passes.source == TypeId::of::<LocalTransform>();
            (passes.copy_prev)(world, state, can_defer.then_some(&mut *deferred));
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
    world.for_each_interpolated(|passes, world, state| (passes.ensure_copies)(world, state));
}

/// The alpha that this frame draws at; `None` if interpolation is off.
#[inline]
pub(super) fn drawn_alpha(world: &World) -> Option<f32> {
    (world.get_singleton() != Some(&InterpolationMode::Off)).then(|| world.time().alpha())
}

/// Works out `RenderTransform`, in world space, and the `Render` of each [`Lerp`](super::Lerp)
/// component, for the moment that this frame draws.
#[system(group = Presentation, first, __built_in)]
pub fn Interpolate(world: &mut World) {
    let alpha = drawn_alpha(world);
    world.for_each_interpolated(|passes, world, state| {
        let skips = can_skip(world.storage(), state);
        // A game can put a clone in the place of the hierarchy, and that marks no row.
        let hierarchy = world.hierarchy().identity();
        if std::mem::replace(&mut state.hierarchy, hierarchy) != hierarchy {
            state.drawn_at = Checkpoint::default();
        }
        (passes.interpolate)(world, state, alpha);
        let composition = if world.hierarchy().is_empty() { None } else { passes.composition() };
        match composition {
            Some(it) if skips => (it.propagate)(world, state, alpha),
            _ => {
                state.links = None;
                composition.inspect(|it| (it.compose_all)(world));
            }
        }
        state.drawn_at =
            if skips { world.storage().clock.checkpoint() } else { Checkpoint::default() };
    });
    if alpha.is_some() {
        Smoothing::apply(world);
    }
}
