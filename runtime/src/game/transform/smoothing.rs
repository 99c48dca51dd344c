//! The singleton that hides the jump when a rollback moves an entity. `correction.rs` has the
//! geometry; this file says when each part of it runs.

use std::any::TypeId;
use std::mem;
use std::time::Duration;

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::correction::{Corrections, Limits, SmoothingStep};
use crate::ecs::{
    AsSingleton, Data, Declaration, Descriptor, FrameEvent, Singleton, SlotId, StateVTable, World,
};

/// Blends a rollback's correction into the drawn copy of each transform, which would otherwise jump.
///
/// It covers `LocalTransform`, `Transform2d`, and each type of the game's that implements
/// [`Compose::position_and_rotation`](super::Compose::position_and_rotation).
///
/// It is a transient singleton, and there is no smoothing until it is set. The simulation is
/// untouched, so players need not agree on it.
///
/// ```standalone_crate
/// use std::time::Duration;
/// use tickwork::prelude::*;
/// use tickwork::transform::Smoothing;
///
/// let smoothing = Smoothing::over(Duration::from_millis(100)).max_distance(3.0);
/// let app = App::builder().singleton(smoothing).build()?;
/// # Ok::<(), BuildError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Smoothing {
    limits: Limits,
    /// The tick that a rollback has left and not yet come back to, and the origin there.
    left: Option<(u64, DVec3)>,
    /// By the type of the transform.
    corrections: FxHashMap<TypeId, Corrections>,
}

impl Smoothing {
    /// Spreads each correction evenly over this much real time. Zero turns smoothing off.
    pub fn over(duration: Duration) -> Self {
        let limits = Limits { seconds: duration.as_secs_f32(), max_distance: f32::INFINITY };
        Self { limits, left: None, corrections: FxHashMap::default() }
    }

    /// Lets an entity jump if it would be drawn further than this from its true position, as after
    /// a wrongly predicted respawn. There is no such limit at first.
    ///
    /// # Panics
    /// If the distance is negative or NaN.
    #[must_use]
    #[track_caller]
    pub fn max_distance(mut self, distance: f32) -> Self {
        assert!(distance >= 0.0, "`max_distance` is {distance}; give a distance of 0 or more");
        self.limits.max_distance = distance;
        self
    }

    /// Calls `work` with the singleton taken out of the world, if it is set and turned on.
    fn with(world: &mut World, work: impl FnOnce(&mut Self, &mut World)) {
        if world.get_singleton::<Self>().is_some_and(|it| it.limits.seconds > 0.0) {
            let mut this = mem::replace(world.singleton_mut(), Self::over(Duration::ZERO));
            work(&mut this, world);
            *world.singleton_mut() = this;
        }
    }

    fn on_frame_event(world: &mut World, _: SlotId, event: FrameEvent) {
        if !world.is_silent() {
            Self::with(world, |this, world| this.follow(event, world));
        }
    }

    fn follow(&mut self, event: FrameEvent, world: &mut World) {
        let (tick, origin) = (world.time().tick(), DVec3::from(world.history.origin.offset));
        match (event, self.left) {
            (FrameEvent::Restoring, None) => {
                self.left = Some((tick, origin));
                self.run(world, SmoothingStep::Note);
            }
            (FrameEvent::Replaced, Some(_)) => self.run(world, SmoothingStep::ForgetUndone),
            (FrameEvent::TickEnded, Some((left, old_origin))) if left == tick => {
                self.left = None;
                let shift = (origin - old_origin).as_vec3();
                self.run(world, SmoothingStep::Measure { shift, limits: self.limits });
            }
            (FrameEvent::TicksEnded, None) => {
                let elapsed = world.time().unscaled_delta();
                self.corrections.values_mut().for_each(|it| it.shrink(elapsed));
            }
            // A load, or a restore that this frame has not replayed, is a jump in time.
            (FrameEvent::Replaced, None) | (FrameEvent::TicksEnded, Some(_)) => {
                self.left = None;
                self.corrections.clear();
            }
            _ => {}
        }
    }

    /// Takes one step for each type of transform.
    fn run(&mut self, world: &mut World, step: SmoothingStep) {
        world.for_each_composed(|it, world| {
            (it.smooth)(self.corrections.entry(it.source).or_default(), world, step);
        });
    }

    /// Moves the drawn transforms, which must be in world space.
    pub(super) fn apply(world: &mut World) {
        Self::with(world, |this, world| this.run(world, SmoothingStep::Apply));
    }
}

impl Singleton for Smoothing {}

impl Data for Smoothing {
    type DeclaredAs = AsSingleton;
    const DESCRIPTOR: Descriptor<Self> =
        Descriptor::singleton(Declaration::built_in("Smoothing"), StateVTable::NOTHING)
            .shared()
            .transient(true)
            .default(Some(|| Self::over(Duration::ZERO)))
            .on_frame_event(Self::on_frame_event);
}
