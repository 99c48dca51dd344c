//! How each interpolated component is copied and blended.

use std::slice;

use super::kernel::{Blend, copy_to_prev};
use super::lerp::{Lerp, Prev, Render};
use super::threads::in_stretches;
use super::types::{LocalTransform, PrevTransform, RenderTransform};
use crate::ecs::Component;

/// A component that is interpolated: `LocalTransform`, or any that implements [`Lerp`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not interpolated",
    note = "only `LocalTransform`, and components that derive or implement `Lerp`, are"
)]
pub trait Interpolated: Passes {}

impl<T: Passes> Interpolated for T {}

/// What the passes need of a component. It seals [`Interpolated`]: no other crate can name it.
pub trait Passes: Component + Clone {
    type Prev: Component;
    type Render: Component;
    /// As [`Lerp::STILL_AT_REST`].
    const SKIPS_AT_REST: bool;

    fn to_prev(&self) -> Self::Prev;
    fn to_render(&self) -> Self::Render;
    fn of_prev(prev: &Self::Prev) -> Self;
    fn of_render(render: &Self::Render) -> Self;

    /// Whether it is known to equal whatever lies between it and itself.
    fn is_exact_at_rest(&self) -> bool {
        false
    }

    fn blend_one(prev: &Self::Prev, present: &Self, alpha: f32) -> Self {
        let mut drawn = [present.to_render()];
        Self::blender(alpha)(slice::from_ref(prev), slice::from_ref(present), &mut drawn);
        Self::of_render(&drawn[0])
    }

    fn copy_to_prev(prev: &mut [Self::Prev], present: &[Self]) {
        prev.iter_mut().zip(present).for_each(|(prev, present)| *prev = present.to_prev());
    }

    /// The function that interpolates each chunk of a frame.
    #[expect(clippy::type_complexity, reason = "an `impl Fn` cannot have an alias")]
    fn blender(alpha: f32) -> impl Fn(&[Self::Prev], &[Self], &mut [Self::Render]);
}

impl Passes for LocalTransform {
    type Prev = PrevTransform;
    type Render = RenderTransform;
    const SKIPS_AT_REST: bool = true;

    #[inline]
    fn to_prev(&self) -> PrevTransform {
        self.into()
    }

    #[inline]
    fn to_render(&self) -> RenderTransform {
        self.into()
    }

    #[inline]
    fn of_prev(prev: &PrevTransform) -> Self {
        prev.into()
    }

    #[inline]
    fn of_render(render: &RenderTransform) -> Self {
        render.into()
    }

    #[inline]
    fn is_exact_at_rest(&self) -> bool {
        self.position.extend(self.scale).is_finite() && self.rotation.is_finite()
    }

    fn copy_to_prev(prev: &mut [PrevTransform], present: &[Self]) {
        in_stretches(prev, |at, prev| copy_to_prev(prev, &present[at..at + prev.len()]));
    }

    fn blender(alpha: f32) -> impl Fn(&[PrevTransform], &[Self], &mut [RenderTransform]) {
        let blend = Blend::new(alpha);
        move |prev, local, render| {
            in_stretches(render, |at, render| {
                let rows = at..at + render.len();
                blend.apply(&prev[rows.clone()], &local[rows], render);
            });
        }
    }
}

impl<T: Component + Lerp> Passes for T {
    type Prev = Prev<T>;
    type Render = Render<T>;
    const SKIPS_AT_REST: bool = T::STILL_AT_REST;

    fn to_prev(&self) -> Prev<T> {
        Prev::new(self.clone())
    }

    fn to_render(&self) -> Render<T> {
        Render::new(self.clone())
    }

    fn of_prev(prev: &Prev<T>) -> T {
        T::clone(prev)
    }

    fn of_render(render: &Render<T>) -> T {
        T::clone(render)
    }

    fn blender(alpha: f32) -> impl Fn(&[Prev<T>], &[T], &mut [Render<T>]) {
        move |prev, present, render| {
            for ((prev, present), render) in prev.iter().zip(present).zip(render) {
                **render = T::interpolate(prev, present, alpha);
            }
        }
    }
}
