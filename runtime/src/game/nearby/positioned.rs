//! The components that [`Nearby`](super::Nearby) can index, and the types of their positions.

use glam::{Vec2, Vec3};

use super::space::Axes;
use crate::ecs::Component;
use crate::game::transform::{LocalTransform, Transform2d};

/// A component that says where its entity is, so that [`Nearby`](super::Nearby) can index it.
///
/// If the type also implements [`Compose`](crate::transform::Compose), a child counts at its place in
/// the world. Any other type is in world space already, whatever the entity's parent.
///
/// ```
/// # use tickwork::{Positioned, glam::{IVec2, Vec2}, prelude::*};
/// #[derive(Component)]
/// struct Tile(IVec2);
///
/// impl Positioned for Tile {
///     type Point = Vec2;
///
///     fn position(&self) -> Vec2 {
///         self.0.as_vec2()
///     }
/// }
///
/// #[system]
/// fn count_near_the_origin(tiles: &Nearby<Tile>) {
///     println!("{}", tiles.within(Vec2::ZERO, 1.5).len());
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no position",
    note = "implement `tickwork::Positioned` for it"
)]
pub trait Positioned: Component {
    /// `Vec2` or `Vec3`.
    type Point: Point;

    /// Where it is. The answer must depend on nothing but `self`.
    fn position(&self) -> Self::Point;

    /// All of a transform's bits. While a parent's stay the same, its children need no second look.
    #[doc(hidden)]
    fn bits(&self) -> Option<[u32; 8]> {
        None
    }
}

impl Positioned for Transform2d {
    type Point = Vec2;

    #[inline]
    fn position(&self) -> Vec2 {
        self.position
    }

    #[inline]
    fn bits(&self) -> Option<[u32; 8]> {
        let Self { position, rotation, scale, shear } = *self;
        let fields = [position.x, position.y, rotation, scale.x, scale.y, shear, 0.0, 0.0];
        Some(fields.map(f32::to_bits))
    }
}

impl Positioned for LocalTransform {
    type Point = Vec3;

    #[inline]
    fn position(&self) -> Vec3 {
        self.position
    }

    #[inline]
    fn bits(&self) -> Option<[u32; 8]> {
        let Self { position: at, scale, rotation: turn } = *self;
        Some([at.x, at.y, at.z, scale, turn.x, turn.y, turn.z, turn.w].map(f32::to_bits))
    }
}

/// The type of a position: `Vec2` or `Vec3`.
#[diagnostic::on_unimplemented(message = "a position is a `Vec2` or a `Vec3`, and not `{Self}`")]
pub trait Point: Copy + 'static {
    #[doc(hidden)]
    const AXES: Axes;

    #[doc(hidden)]
    fn to_vec3(self) -> Vec3;

    #[doc(hidden)]
    fn from_axes(coordinate: impl Fn(usize) -> f32) -> Self;
}

impl Point for Vec2 {
    const AXES: Axes = Axes::Two;

    #[inline]
    fn to_vec3(self) -> Vec3 {
        self.extend(0.0)
    }

    #[inline]
    fn from_axes(coordinate: impl Fn(usize) -> f32) -> Self {
        Self::new(coordinate(0), coordinate(1))
    }
}

impl Point for Vec3 {
    const AXES: Axes = Axes::Three;

    #[inline]
    fn to_vec3(self) -> Vec3 {
        self
    }

    #[inline]
    fn from_axes(coordinate: impl Fn(usize) -> f32) -> Self {
        Self::new(coordinate(0), coordinate(1), coordinate(2))
    }
}
