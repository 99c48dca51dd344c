//! Sines, powers and logarithms that give the same bits on every platform.
//!
//! The methods of `f32` and `f64` call the platform's own library, whose last bits vary. These
//! functions have the same names and arguments, and use the crate `libm`. `sqrt`, `abs`, `floor`,
//! `mul_add` and the operators are exact everywhere, so they are not here.
//!
//! ```
//! use tickwork::math;
//!
//! assert_eq!(math::powf(2.0_f32, 10.0), 1024.0);
//! assert_eq!(math::atan2(1.0_f64, 0.0), std::f64::consts::FRAC_PI_2);
//! ```

use std::hint::black_box;
use std::ops::{Div, Mul};

use glam::{Mat4, Quat, Vec2, Vec3, Vec4};

/// `f32` or `f64`.
pub trait Float:
    sealed::Functions + Copy + Mul<Output = Self> + Div<Output = Self> + From<u8>
{
}

impl Float for f32 {}
impl Float for f64 {}

macro_rules! functions {
    ($($(#[$doc:meta])* $name:ident($($argument:ident),+) = $libm:ident;)*) => {
        mod sealed {
            pub trait Functions: Sized {
                $(fn $name($($argument: Self),+) -> Self;)*
            }

            impl Functions for f32 {
                $(#[inline] fn $name($($argument: Self),+) -> Self { libm::Libm::<Self>::$libm($($argument),+) })*
            }

            impl Functions for f64 {
                $(#[inline] fn $name($($argument: Self),+) -> Self { libm::Libm::<Self>::$libm($($argument),+) })*
            }
        }

        $(
            $(#[$doc])*
            #[inline]
            pub fn $name<F: Float>($($argument: F),+) -> F {
                F::$name($($argument),+)
            }
        )*
    };
}

functions! {
    /// The sine of an angle in radians.
    sin(x) = sin;
    /// The cosine of an angle in radians.
    cos(x) = cos;
    /// The tangent of an angle in radians.
    tan(x) = tan;
    /// The angle whose sine is `x`.
    asin(x) = asin;
    /// The angle whose cosine is `x`.
    acos(x) = acos;
    /// The angle whose tangent is `x`.
    atan(x) = atan;
    /// The angle of the point (`x`, `y`), from -π to π.
    atan2(y, x) = atan2;
    /// The hyperbolic sine.
    sinh(x) = sinh;
    /// The hyperbolic cosine.
    cosh(x) = cosh;
    /// The hyperbolic tangent.
    tanh(x) = tanh;
    /// The inverse of [`sinh`].
    asinh(x) = asinh;
    /// The inverse of [`cosh`].
    acosh(x) = acosh;
    /// The inverse of [`tanh`].
    atanh(x) = atanh;
    /// e to the power of `x`.
    exp(x) = exp;
    /// 2 to the power of `x`.
    exp2(x) = exp2;
    /// `exp(x) - 1`, which stays accurate near 0.
    exp_m1(x) = expm1;
    /// The natural logarithm.
    ln(x) = log;
    /// `ln(1 + x)`, which stays accurate near 0.
    ln_1p(x) = log1p;
    /// The logarithm to the base 2.
    log2(x) = log2;
    /// The logarithm to the base 10.
    log10(x) = log10;
    /// `x` to the power of `exponent`.
    powf(x, exponent) = pow;
    /// The cube root.
    cbrt(x) = cbrt;
    /// The length of the vector (`x`, `y`).
    hypot(x, y) = hypot;
}

/// The sine and the cosine of an angle in radians.
#[inline]
pub fn sin_cos<F: Float>(x: F) -> (F, F) {
    (sin(x), cos(x))
}

/// The logarithm to any base.
#[inline]
pub fn log<F: Float>(x: F, base: F) -> F {
    ln(x) / ln(base)
}

/// `x` to a whole power, by repeated squaring.
#[inline]
pub fn powi<F: Float>(x: F, exponent: i32) -> F {
    let (mut product, mut square, mut bits) = (F::from(1), x, exponent.unsigned_abs());
    while bits != 0 {
        if bits & 1 == 1 {
            product = product * square;
        }
        (square, bits) = (square * square, bits >> 1);
    }
    if exponent < 0 { F::from(1) / product } else { product }
}

/// A hash of what glam computes in this build, on this processor. With the feature `portable-math`
/// it is the same everywhere.
pub(crate) fn fingerprint() -> u64 {
    let results = (1..=16_u8).flat_map(|step| {
        // Otherwise the compiler might compute it, with the maths of the machine that builds.
        let x = black_box(f32::from(step) * 0.37);
        let turn = Quat::from_axis_angle(Vec3::new(x, 1.0, -0.3).normalize(), x);
        let blend = (turn * Quat::from_rotation_y(0.9 * x)).normalize().slerp(turn, 0.3);
        let matrix = Mat4::from_rotation_translation(blend, Vec3::splat(x)).inverse();
        let point = (matrix * Vec4::new(x, 0.1, 2.3, 1.0)).normalize();
        let turned = (blend * Vec3::new(x, 0.7, 0.2)).extend(Vec2::from_angle(x).to_angle());
        [blend.into(), point, turned, Vec4::splat(x).exp().powf(0.3)].map(|it| it.to_array())
    });
    results
        .flatten()
        .fold(0, |hash, result| (hash ^ u64::from(result.to_bits())).wrapping_mul(0x100_0000_01b3))
}
