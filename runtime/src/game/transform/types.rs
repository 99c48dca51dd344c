//! The three transforms: the simulation's, the one a tick ago, and the one to draw.
//!
//! They share one layout on every platform: two groups of four floats, position with scale and
//! then rotation, each of which the kernels load as one vector.

use glam::{Mat4, Quat, Vec3};

/// Declares a transform, with the fields and methods that all three have.
macro_rules! transform {
    ($(#[$doc:meta])* $transform:ident) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        #[repr(C, align(16))]
        pub struct $transform {
            /// The translation, applied last.
            pub position: Vec3,
            /// The scale along every axis, applied first.
            pub scale: f32,
            /// The rotation, a unit quaternion.
            pub rotation: Quat,
        }

        impl $transform {
            /// Takes a point from the entity's own space: scales, rotates, then translates it.
            #[inline]
            pub fn transform_point(&self, point: Vec3) -> Vec3 {
                self.position + self.rotation * (point * self.scale)
            }

            /// Takes `child`, given in this transform's own space, to the space that this one is in.
            #[inline]
            #[must_use]
            pub fn compose(&self, child: &Self) -> Self {
                Self {
                    position: self.transform_point(child.position),
                    scale: self.scale * child.scale,
                    rotation: self.rotation * child.rotation,
                }
            }

            /// The matrix that does what [`transform_point`](Self::transform_point) does.
            #[inline]
            pub fn to_matrix(&self) -> Mat4 {
                let scale = Vec3::splat(self.scale);
                Mat4::from_scale_rotation_translation(scale, self.rotation, self.position)
            }
        }

        impl Default for $transform {
            /// The identity.
            #[inline]
            fn default() -> Self {
                Self { position: Vec3::ZERO, scale: 1.0, rotation: Quat::IDENTITY }
            }
        }

        const _: () = assert!(size_of::<$transform>() == 32);
    };
}

transform!(
    /// Where an entity is in the simulation. Systems read and write this one.
    ///
    /// ```
    /// use tickwork::glam::Vec3;
    /// use tickwork::transform::LocalTransform;
    ///
    /// let ship = LocalTransform::from_xyz(10.0, 0.0, 0.0).with_scale(2.0);
    /// assert_eq!(ship.transform_point(Vec3::Y), Vec3::new(10.0, 2.0, 0.0));
    /// ```
    LocalTransform
);

transform!(
    /// An entity's [`LocalTransform`] as it was when the latest tick began.
    PrevTransform
);

transform!(
    /// Where to draw an entity: between its [`PrevTransform`] and its [`LocalTransform`].
    ///
    /// It depends on the frame rate, so it is for display only.
    ///
    /// ```
    /// # use tickwork::prelude::*;
    /// #[system(group = LateUpdate)]
    /// fn draw(drawn: &RenderTransform) {
    ///     println!("a model at {}", drawn.to_matrix());
    /// }
    /// ```
    RenderTransform
);

impl LocalTransform {
    /// At the origin, unrotated, with scale 1.
    pub const IDENTITY: Self = Self::new(Vec3::ZERO, Quat::IDENTITY, 1.0);

    /// A transform from all three parts.
    #[inline]
    pub const fn new(position: Vec3, rotation: Quat, scale: f32) -> Self {
        Self { position, scale, rotation }
    }

    /// The identity, moved to `position`.
    #[inline]
    pub const fn from_position(position: Vec3) -> Self {
        Self::IDENTITY.with_position(position)
    }

    /// The identity, moved to `(x, y, z)`.
    #[inline]
    pub const fn from_xyz(x: f32, y: f32, z: f32) -> Self {
        Self::from_position(Vec3::new(x, y, z))
    }

    /// The identity, turned by `rotation`.
    #[inline]
    pub const fn from_rotation(rotation: Quat) -> Self {
        Self::IDENTITY.with_rotation(rotation)
    }

    /// The identity, scaled by `scale`.
    #[inline]
    pub const fn from_scale(scale: f32) -> Self {
        Self::IDENTITY.with_scale(scale)
    }

    /// This transform with another position.
    #[inline]
    #[must_use]
    pub const fn with_position(self, position: Vec3) -> Self {
        Self { position, ..self }
    }

    /// This transform with another rotation.
    #[inline]
    #[must_use]
    pub const fn with_rotation(self, rotation: Quat) -> Self {
        Self { rotation, ..self }
    }

    /// This transform with another scale.
    #[inline]
    #[must_use]
    pub const fn with_scale(self, scale: f32) -> Self {
        Self { scale, ..self }
    }

    /// The transform that undoes this one. A scale of zero has none, and gives non-finite values.
    #[inline]
    #[must_use]
    pub fn inverse(&self) -> Self {
        let rotation = self.rotation.conjugate();
        let scale = self.scale.recip();
        Self { position: rotation * -self.position * scale, scale, rotation }
    }
}

macro_rules! impl_from {
    ($($source:ident => $target:ident),*) => {$(
        impl From<&$source> for $target {
            #[inline]
            fn from(source: &$source) -> Self {
                Self { position: source.position, scale: source.scale, rotation: source.rotation }
            }
        }

        impl From<$source> for $target {
            #[inline]
            fn from(source: $source) -> Self {
                Self::from(&source)
            }
        }
    )*};
}

impl_from!(
    LocalTransform => PrevTransform,
    LocalTransform => RenderTransform,
    PrevTransform => LocalTransform,
    RenderTransform => LocalTransform
);

#[cfg(test)]
mod tests {
    use std::f32::consts::FRAC_PI_2;

    use super::*;

    /// Doubles, turns x into y, then moves by (1, 2, 3).
    fn parent() -> LocalTransform {
        LocalTransform::new(Vec3::new(1.0, 2.0, 3.0), Quat::from_rotation_z(FRAC_PI_2), 2.0)
    }

    #[track_caller]
    fn assert_near(found: Vec3, expected: [f32; 3]) {
        assert!(found.abs_diff_eq(expected.into(), 1e-5), "{found} is not {expected:?}");
    }

    #[test]
    fn a_point_is_scaled_then_rotated_then_moved() {
        assert_near(parent().transform_point(Vec3::X), [1.0, 4.0, 3.0]);
        assert_near(parent().to_matrix().transform_point3(Vec3::X), [1.0, 4.0, 3.0]);
    }

    #[test]
    fn composing_applies_the_child_first() {
        let child = LocalTransform::new(Vec3::X, Quat::from_rotation_x(FRAC_PI_2), 3.0);
        // The child takes y to (1, 0, 3), which the parent takes on.
        assert_near(parent().compose(&child).transform_point(Vec3::Y), [1.0, 4.0, 9.0]);
    }

    #[test]
    fn the_inverse_takes_a_point_back() {
        assert_near(parent().inverse().transform_point(Vec3::new(1.0, 4.0, 3.0)), [1.0, 0.0, 0.0]);
    }

    #[test]
    fn conversions_keep_every_field_and_defaults_are_the_identity() {
        assert_eq!(LocalTransform::from(PrevTransform::from(parent())), parent());
        assert_eq!(LocalTransform::from(RenderTransform::from(parent())), parent());
        assert_eq!(LocalTransform::default(), LocalTransform::IDENTITY);
        assert_eq!(RenderTransform::default().to_matrix(), Mat4::IDENTITY);
    }
}
