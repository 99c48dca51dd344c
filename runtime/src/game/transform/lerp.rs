//! Interpolation for a game's own components.

use std::ops::{Deref, DerefMut};

use glam::{DVec2, DVec3, Quat, Vec2, Vec3, Vec3A, Vec4};

use super::kernel::Blend;

/// A value that can be drawn part of the way between two ticks.
///
/// A component that has this trait is treated like `LocalTransform`: its entity gets a [`Prev`] and
/// a [`Render`] of it, and can be teleported. Deriving it interpolates each field. To make it relative
/// to its parent's too, implement [`Compose`](super::Compose).
///
/// ```standalone_crate
/// # use tickwork::{glam::Vec2, prelude::*};
/// #[derive(Component, Clone, Lerp)]
/// struct Position(Vec2);
///
/// #[system(group = FixedStep)]
/// fn drift(position: &mut Position) {
///     position.0.x += 8.0;
/// }
///
/// let mut app = App::new()?;
/// let cloud = app.world_mut().spawn(Position(Vec2::ZERO));
/// app.tick_fixed(1.25 / 60.0);
/// let drawn = app.world().get::<Render<Position>>(cloud).unwrap();
/// assert!((drawn.0.x - 2.0).abs() < 1e-4);
/// # Ok::<(), BuildError>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be interpolated",
    note = "derive or implement `Lerp` for it or, on a field, put `#[lerp(skip)]` to take the newer value"
)]
pub trait Lerp: Clone {
    /// Whether interpolating between a value and its own clone gives the same bits at every `alpha`.
    ///
    /// If so, an entity at rest is not interpolated again in each frame. It is true of the built-in
    /// types and of what is derived from them. In an impl of your own, set it if the formula is of
    /// the form `from + (to - from) * alpha`.
    const STILL_AT_REST: bool = false;

    /// The value at `alpha`, from 0 at `self` to 1 at `to`.
    #[must_use]
    fn interpolate(&self, to: &Self, alpha: f32) -> Self;
}

macro_rules! linear {
    ($scalar:ty: $($type:ty),*) => {$(
        impl Lerp for $type {
            const STILL_AT_REST: bool = true;

            /// Written so that equal ends give exactly that value, whatever the alpha.
            #[inline]
            fn interpolate(&self, to: &Self, alpha: f32) -> Self {
                *self + (*to - *self) * <$scalar>::from(alpha)
            }
        }
    )*};
}

linear!(f32: f32, Vec2, Vec3, Vec3A, Vec4);
linear!(f64: f64, DVec2, DVec3);

impl Lerp for Quat {
    const STILL_AT_REST: bool = true;

    /// By the shorter arc, at an even speed.
    fn interpolate(&self, to: &Self, alpha: f32) -> Self {
        Blend::new(alpha).rotation(*self, *to)
    }
}

impl<T: Lerp, const N: usize> Lerp for [T; N] {
    const STILL_AT_REST: bool = T::STILL_AT_REST;

    fn interpolate(&self, to: &Self, alpha: f32) -> Self {
        std::array::from_fn(|at| self[at].interpolate(&to[at], alpha))
    }
}

macro_rules! copy_of {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq)]
        // The layout is public, and `unsafe` code relies on it.
        #[repr(transparent)]
        pub struct $name<T> {
            // Named, so that `.0` reaches the field of a tuple struct inside.
            value: T,
        }

        impl<T> $name<T> {
            /// Wraps a value.
            pub const fn new(value: T) -> Self {
                Self { value }
            }
        }

        impl<T> Deref for $name<T> {
            type Target = T;

            fn deref(&self) -> &T {
                &self.value
            }
        }

        impl<T> DerefMut for $name<T> {
            fn deref_mut(&mut self) -> &mut T {
                &mut self.value
            }
        }
    };
}

copy_of! {
    /// What a [`Lerp`] component was when the last tick began. Spawn with one for a moving start.
    Prev
}

copy_of! {
    /// What to draw for a [`Lerp`] component in this frame.
    Render
}
