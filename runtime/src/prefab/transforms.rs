//! The transforms as a file writes them: a field that is left out is the identity's, and a value that
//! would spoil the places of the entity's children is refused.

use glam::{DVec4, Quat, Vec2, Vec3};
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use crate::game::transform::{LocalTransform, Transform2d};

/// How far from 1 the length of a rotation may be, to be kept as written. Rounding a unit quaternion
/// to three decimals stays within this.
const KEPT: f64 = 0.001;
/// How far from 1 it may be, to be normalised. Beyond this it is no rounded quaternion, but more
/// likely angles, or an axis and an angle.
const NORMALISED: f64 = 0.1;

/// Declares a twin of a transform, with the function that reads each field.
macro_rules! partial {
    ($partial:ident: $transform:ident as $name:literal { $($field:ident: $type:ty = $read:literal,)* }) => {
        #[derive(Deserialize)]
        #[serde(rename = $name, default)]
        pub(super) struct $partial {
            $(#[serde(deserialize_with = $read)] $field: $type),*
        }

        impl Default for $partial {
            fn default() -> Self {
                Self { $($field: $transform::IDENTITY.$field),* }
            }
        }

        impl From<$partial> for $transform {
            fn from($partial { $($field),* }: $partial) -> Self {
                Self { $($field),* }
            }
        }
    };
}

partial!(Partial3d: LocalTransform as "LocalTransform" {
    position: Vec3 = "finite_vec3",
    scale: f32 = "finite_f32",
    rotation: Quat = "unit_quaternion",
});

partial!(Partial2d: Transform2d as "Transform2d" {
    position: Vec2 = "finite_vec2",
    rotation: f32 = "finite_f32",
    scale: Vec2 = "finite_vec2",
    shear: f32 = "finite_f32",
});

macro_rules! finite {
    ($($function:ident: $type:ty),*) => {$(
        fn $function<'de, D: Deserializer<'de>>(deserializer: D) -> Result<$type, D::Error> {
            let value = Some(<$type>::deserialize(deserializer)?).filter(|it| it.is_finite());
            value.ok_or_else(|| Error::custom("a transform's numbers must be finite, not NaN or inf"))
        }
    )*};
}

finite!(finite_f32: f32, finite_vec2: Vec2, finite_vec3: Vec3, finite_quat: Quat);

fn unit_quaternion<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Quat, D::Error> {
    let written = finite_quat(deserializer)?;
    // glam's `f64` vectors never use SIMD, so every processor gets the same bits.
    let exact = DVec4::from(written.to_array().map(f64::from));
    let length = exact.length();
    match (length - 1.0).abs() {
        ..=KEPT => Ok(written),
        ..=NORMALISED => Ok(Quat::from_vec4((exact / length).as_vec4())),
        _ => Err(Error::custom(format_args!(
            "a rotation is a quaternion (x, y, z, w) of length 1, and this one's length is {length:.2}; \
             (0, 0, 0, 1) is no turn, and (0, 0.7071, 0, 0.7071) is a quarter turn around y"
        ))),
    }
}
