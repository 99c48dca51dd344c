//! What makes an interpolated component a transform: it is relative to its parent's.

use glam::{Quat, Vec3};

use super::interpolated::Interpolated;
use super::types::LocalTransform;

/// An interpolated component whose value is relative to its parent's.
///
/// Implement it for a [`Lerp`](super::Lerp) component, and that type is treated like
/// `LocalTransform`: its [`Render`](super::Render) is in world space, and it follows
/// [`shift_origin`](crate::World::shift_origin) and
/// [`set_parent_in_place`](crate::World::set_parent_in_place). If it also has
/// [`position_and_rotation`](Self::position_and_rotation), [`Smoothing`](super::Smoothing) applies to it.
///
/// ```standalone_crate
/// # use tickwork::{glam::Vec3, prelude::*};
/// use tickwork::transform::Compose;
///
/// #[derive(Component, Clone, Lerp)]
/// struct Height(f32);
///
/// impl Compose for Height {
///     fn compose(&self, child: &Self) -> Self {
///         Self(self.0 + child.0)
///     }
///
///     fn relative_to(&self, parent: &Self) -> Option<Self> {
///         Some(Self(self.0 - parent.0))
///     }
///
///     fn translate(&mut self, offset: Vec3) {
///         self.0 += offset.y;
///     }
/// }
///
/// let mut app = App::new()?;
/// let [lift, rider] = [10.0, 1.0].map(|height| app.world_mut().spawn(Height(height)));
/// app.world_mut().set_parent(rider, lift)?;
/// app.tick_fixed(0.02);
/// assert_eq!(app.world().get::<Render<Height>>(rider).unwrap().0, 11.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a transform",
    note = "implement `tickwork::transform::Compose` for it, so that it is relative to its parent's"
)]
pub trait Compose: Interpolated {
    /// Takes `child`, given in this transform's own space, to the space that this one is in.
    #[must_use]
    fn compose(&self, child: &Self) -> Self;

    /// The child that [composes](Self::compose) with `parent` to this transform. `None` if `parent`
    /// cannot be undone, as with a scale of zero.
    fn relative_to(&self, parent: &Self) -> Option<Self>;

    /// Moves it within the space that it is in, so its own rotation and scale do not apply.
    fn translate(&mut self, offset: Vec3);

    /// Its position and rotation within the space that it is in, from which
    /// [`Smoothing`](super::Smoothing) measures a correction. With the default, `None`, a correction
    /// is drawn as a jump.
    fn position_and_rotation(&self) -> Option<(Vec3, Quat)> {
        None
    }

    /// Turns it about its own position, by a rotation in the space that it is in. The default does
    /// nothing, so that [`Smoothing`](super::Smoothing) affects only the position.
    fn rotate_in_place(&mut self, _rotation: Quat) {}

    /// Whether the two are equal, as `self == other` tells. It only saves work, and may always return
    /// `false`. With it, a parent that counts as written but has not moved spares its children being
    /// composed again.
    fn is_known_to_equal(&self, _other: &Self) -> bool {
        false
    }
}

impl Compose for LocalTransform {
    #[inline]
    fn compose(&self, child: &Self) -> Self {
        Self::compose(self, child)
    }

    fn relative_to(&self, parent: &Self) -> Option<Self> {
        let inverse = parent.inverse();
        // Subtracting first keeps the precision of two entities that are far from the origin.
        let position = inverse.rotation * (self.position - parent.position) * inverse.scale;
        let rotation = (inverse.rotation * self.rotation).normalize();
        inverse.scale.is_finite().then(|| Self::new(position, rotation, self.scale / parent.scale))
    }

    #[inline]
    fn translate(&mut self, offset: Vec3) {
        self.position += offset;
    }

    #[inline]
    fn position_and_rotation(&self) -> Option<(Vec3, Quat)> {
        Some((self.position, self.rotation))
    }

    fn rotate_in_place(&mut self, rotation: Quat) {
        self.rotation = rotation * self.rotation;
    }

    #[inline]
    fn is_known_to_equal(&self, other: &Self) -> bool {
        self == other
    }
}
