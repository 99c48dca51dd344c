//! The built-in 2D transform.
//!
//! Its matrix is a rotation times an upper triangle, which holds the scale and the shear. Any 2×2
//! matrix can be written so, and so composing loses nothing, even where a parent stretches a turned
//! child.

use std::f32::consts::TAU;

use glam::{Affine2, Mat2, Quat, Vec2, Vec3};

use super::compose::Compose;
use super::lerp::Lerp;

/// Where an entity is in a plane, with a scale for each axis.
///
/// Write it in the ticks, and draw its [`Render`](super::Render), which is in world space. A negative
/// scale mirrors. A change of sign is drawn at once, while everything else is interpolated.
///
/// ```standalone_crate
/// # use tickwork::prelude::*;
/// use tickwork::transform::Transform2d;
///
/// #[system(group = FixedStep)]
/// fn walk_left(at: &mut Transform2d) {
///     at.position.x -= 4.0;
///     at.scale.x = -1.0;
/// }
///
/// let mut app = App::builder().singleton(FixedConfig::from_hz(16.0)).build()?;
/// let hero = app.world_mut().spawn(Transform2d::IDENTITY);
/// app.tick_fixed(1.25 / 16.0);
/// let drawn = app.world().get::<Render<Transform2d>>(hero).unwrap();
/// assert_eq!((drawn.position.x, drawn.scale.x), (-1.0, -1.0));
/// # Ok::<(), BuildError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[repr(C)]
pub struct Transform2d {
    /// The translation, applied last.
    pub position: Vec2,
    /// In radians, from x towards y. It is interpolated along the shorter arc.
    pub rotation: f32,
    /// The scale along the entity's own axes, applied first.
    pub scale: Vec2,
    /// How far the entity's y axis leans along its x axis, before the rotation. Leave it at zero: it
    /// is there for the world-space value of a turned child whose parent is scaled unevenly.
    #[cfg_attr(feature = "serde", serde(default))]
    pub shear: f32,
}

impl Transform2d {
    /// At the origin, unrotated, with scale 1.
    pub const IDENTITY: Self = Self::new(Vec2::ZERO, 0.0, Vec2::ONE);

    /// A transform with no shear.
    #[inline]
    pub const fn new(position: Vec2, rotation: f32, scale: Vec2) -> Self {
        Self { position, rotation, scale, shear: 0.0 }
    }

    /// The identity, moved to `position`.
    #[inline]
    pub const fn from_position(position: Vec2) -> Self {
        Self { position, ..Self::IDENTITY }
    }

    /// The identity, moved to `(x, y)`.
    #[inline]
    pub const fn from_xy(x: f32, y: f32) -> Self {
        Self::from_position(Vec2::new(x, y))
    }

    /// This transform with another rotation.
    #[inline]
    #[must_use]
    pub const fn with_rotation(self, rotation: f32) -> Self {
        Self { rotation, ..self }
    }

    /// This transform with another scale.
    #[inline]
    #[must_use]
    pub const fn with_scale(self, scale: Vec2) -> Self {
        Self { scale, ..self }
    }

    /// Takes a point from the entity's own space: scales and shears, rotates, then translates it.
    #[inline]
    pub fn transform_point(&self, point: Vec2) -> Vec2 {
        self.position + direction(self.rotation).rotate(self.stretch(point))
    }

    /// The matrix that does what [`transform_point`](Self::transform_point) does.
    #[inline]
    pub fn to_affine(&self) -> Affine2 {
        let [x_axis, y_axis] =
            Vec2::AXES.map(|axis| direction(self.rotation).rotate(self.stretch(axis)));
        Affine2::from_mat2_translation(Mat2::from_cols(x_axis, y_axis), self.position)
    }

    /// Applies the scale and the shear.
    #[inline]
    fn stretch(&self, point: Vec2) -> Vec2 {
        Vec2::new(self.scale.x * point.x + self.shear * point.y, self.scale.y * point.y)
    }

    /// Stretching by `self` after turning by `angle`, rewritten as a stretch and then a turn. The x
    /// scale keeps its sign, so a mirrored parent gives a mirrored child and not one upside down.
    #[inline]
    fn stretch_after_turn(&self, angle: f32) -> Self {
        let Vec2 { x: width, y: height } = self.scale;
        if angle == 0.0 || (self.shear == 0.0 && width.abs() == height.abs()) {
            return Self { rotation: if width == height { angle } else { -angle }, ..*self };
        }
        let turned = direction(angle);
        let (x_axis, y_axis) = (self.stretch(turned), self.stretch(turned.perp()));
        let along = (x_axis * width.signum()).normalize_or(turned);
        let scale = Vec2::new(along.dot(x_axis), along.perp_dot(y_axis));
        Self { rotation: along.to_angle(), scale, shear: along.dot(y_axis), ..*self }
    }
}

/// The unit vector at an angle. Most sprites are never turned, and need no sine.
#[inline]
fn direction(angle: f32) -> Vec2 {
    if angle == 0.0 { Vec2::X } else { Vec2::from_angle(angle) }
}

impl Default for Transform2d {
    /// The identity.
    #[inline]
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl Lerp for Transform2d {
    const STILL_AT_REST: bool = true;

    #[inline]
    fn interpolate(&self, to: &Self, alpha: f32) -> Self {
        let mut turn = to.rotation - self.rotation;
        if turn.abs() > TAU / 2.0 {
            turn -= TAU * (turn / TAU).round();
        }
        // Passing through zero would squash a sprite that flips, so it starts with its new sign.
        let flipped = |from: f32, to: f32| if from * to < 0.0 { -from } else { from };
        let scale = Vec2::new(flipped(self.scale.x, to.scale.x), flipped(self.scale.y, to.scale.y));
        Self {
            position: self.position.interpolate(&to.position, alpha),
            rotation: self.rotation + turn * alpha,
            scale: scale.interpolate(&to.scale, alpha),
            shear: self.shear.interpolate(&to.shear, alpha),
        }
    }
}

impl Compose for Transform2d {
    #[inline]
    fn compose(&self, child: &Self) -> Self {
        let middle = self.stretch_after_turn(child.rotation);
        Self {
            position: self.transform_point(child.position),
            rotation: self.rotation + middle.rotation,
            scale: middle.scale * child.scale,
            shear: middle.scale.x * child.shear + middle.shear * child.scale.y,
        }
    }

    fn relative_to(&self, parent: &Self) -> Option<Self> {
        let scale = parent.scale.recip();
        let undo_stretch =
            Self { scale, shear: -parent.shear * scale.x * scale.y, ..Self::IDENTITY };
        let position = direction(-parent.rotation).rotate(self.position - parent.position);
        let unturned = Self { position, rotation: self.rotation - parent.rotation, ..*self };
        scale.is_finite().then(|| undo_stretch.compose(&unturned))
    }

    #[inline]
    fn translate(&mut self, offset: Vec3) {
        self.position += offset.truncate();
    }

    fn position_and_rotation(&self) -> Option<(Vec3, Quat)> {
        Some((self.position.extend(0.0), Quat::from_rotation_z(self.rotation)))
    }

    fn rotate_in_place(&mut self, rotation: Quat) {
        self.rotation += (rotation * Vec3::X).truncate().to_angle();
    }

    #[inline]
    fn is_known_to_equal(&self, other: &Self) -> bool {
        self == other
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    /// Often with the values that have a path of their own: no turn, an even scale, a scale of zero.
    fn random(rng: &mut Rng) -> Transform2d {
        let mut number = |special: &[f32]| match rng.usize(..2 * special.len()) {
            index if index < special.len() => special[index],
            _ => (0.3 + 2.7 * rng.f32()) * if rng.bool() { 1.0 } else { -1.0 },
        };
        let sizes = [1.0, 1.0, -1.0, -1.0, 0.0];
        Transform2d {
            position: Vec2::new(number(&[0.0]), number(&[0.0])),
            rotation: number(&[0.0]),
            scale: Vec2::new(number(&sizes), number(&sizes)),
            shear: number(&[0.0]),
        }
    }

    fn by_glam(transform: &Transform2d) -> Affine2 {
        let Transform2d { position, rotation, scale, shear } = *transform;
        Affine2::from_angle_translation(rotation, position)
            * Affine2::from_mat2(Mat2::from_cols_array(&[scale.x, 0.0, shear, scale.y]))
    }

    #[test]
    fn composing_multiplies_the_matrices_and_relative_to_undoes_it() {
        let mut rng = Rng::with_seed(2);
        for _ in 0..20_000 {
            let (parent, child) = (random(&mut rng), random(&mut rng));
            let (composed, product) = (parent.compose(&child), by_glam(&parent) * by_glam(&child));
            assert!(composed.to_affine().abs_diff_eq(product, 1e-4), "{parent:?} {child:?}");
            let point = composed.transform_point(Vec2::new(1.0, 2.0));
            assert!(point.abs_diff_eq(product.transform_point2(Vec2::new(1.0, 2.0)), 1e-4));

            let back = composed.relative_to(&parent);
            assert_eq!(back.is_none(), parent.scale.element_product() == 0.0);
            let is_child = |back| by_glam(&back).abs_diff_eq(by_glam(&child), 1e-3);
            assert!(back.is_none_or(is_child), "{parent:?} {child:?}");
        }
    }

    #[test]
    fn a_mirrored_parent_mirrors_its_child_and_reverses_its_turn() {
        let parent = Transform2d::IDENTITY.with_scale(Vec2::new(-2.0, 2.0));
        let child = Transform2d::from_xy(1.0, 1.0).with_rotation(0.5);
        let expected = Transform2d::new(Vec2::new(-2.0, 2.0), -0.5, Vec2::new(-2.0, 2.0));
        assert_eq!(parent.compose(&child), expected);
    }

    #[test]
    fn a_turn_takes_the_shorter_arc_and_a_shrinking_sprite_keeps_its_side() {
        let from = Transform2d::new(Vec2::ZERO, TAU - 0.1, Vec2::new(-1.0, 2.0));
        let halfway = from.interpolate(&Transform2d::new(Vec2::X, 0.3, Vec2::new(0.0, -4.0)), 0.5);
        assert!((halfway.rotation - TAU - 0.1).abs() < 1e-5, "{halfway:?}");
        assert_eq!(halfway.scale, Vec2::new(-0.5, -3.0));
    }
}
