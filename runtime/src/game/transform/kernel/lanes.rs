//! The SIMD abstraction that the kernels are written in, and its portable implementation.

use std::ops::{Add, Div, Mul, Neg, Sub};

use glam::{Mat4, Vec4};

/// The rows that a kernel takes at once.
pub(super) const WIDTH: usize = 8;

/// A loop over rows, written once and compiled for each implementation of [`Lanes`].
///
/// `run` must be `#[inline(always)]`: it is compiled with AVX2 only if it is inlined into the
/// function that enables that feature.
pub(super) trait Kernel {
    fn run<L: Lanes>(self);
}

/// One float or several, with only the operations that IEEE 754 defines to the bit.
pub(super) trait Real:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    fn splat(value: f32) -> Self;
    fn abs(self) -> Self;
    fn sqrt(self) -> Self;
    fn all_below(self, limit: f32) -> bool;
    /// `self` with its sign flipped wherever the sign bit of `other` is set.
    fn times_sign_of(self, other: Self) -> Self;
}

/// [`WIDTH`] floats, in two halves of four.
pub(super) trait Lanes: Real {
    fn from_halves(low: Vec4, high: Vec4) -> Self;
    fn halves(self) -> (Vec4, Vec4);
    /// Transposes the low halves as a 4×4 matrix, and likewise the high ones.
    fn transpose(rows: [Self; 4]) -> [Self; 4];
    /// Fills each half with its own element `LANE`.
    fn broadcast<const LANE: usize>(self) -> Self;
    /// A float for each row of two results of [`load`](Self::load): that of `same` if the row has the
    /// same bits in both, and otherwise that of `self`.
    fn unless_same(self, a: [Self; 4], b: [Self; 4], same: Self) -> Self;

    /// One vector from each row: result `i` holds those of rows `i` and `i + 4`.
    #[inline(always)]
    fn load<T>(rows: &[T; WIDTH], vector: impl Fn(&T) -> Vec4) -> [Self; 4] {
        [
            Self::from_halves(vector(&rows[0]), vector(&rows[4])),
            Self::from_halves(vector(&rows[1]), vector(&rows[5])),
            Self::from_halves(vector(&rows[2]), vector(&rows[6])),
            Self::from_halves(vector(&rows[3]), vector(&rows[7])),
        ]
    }

    /// The reverse of [`load`](Self::load).
    #[inline(always)]
    fn store<T>(vectors: [Self; 4], rows: &mut [T; WIDTH], set: impl Fn(&mut T, Vec4)) {
        for i in 0..4 {
            let (low, high) = vectors[i].halves();
            set(&mut rows[i], low);
            set(&mut rows[i + 4], high);
        }
    }
}

impl Real for f32 {
    #[inline(always)]
    fn splat(value: f32) -> Self {
        value
    }

    #[inline(always)]
    fn abs(self) -> Self {
        self.abs()
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        self.sqrt()
    }

    #[inline(always)]
    fn all_below(self, limit: f32) -> bool {
        self < limit
    }

    #[inline(always)]
    fn times_sign_of(self, other: Self) -> Self {
        Self::from_bits(self.to_bits() ^ (other.to_bits() & (-0.0_f32).to_bits()))
    }
}

/// Lanes made of glam's vectors, which are SSE2, NEON or wasm SIMD where the target has them.
#[derive(Clone, Copy)]
pub(super) struct Portable(Vec4, Vec4);

macro_rules! impl_operators {
    ($($operator:ident $method:ident),*) => {$(
        impl $operator for Portable {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0), self.1.$method(other.1))
            }
        }
    )*};
}

impl_operators!(Add add, Sub sub, Mul mul, Div div);

impl Neg for Portable {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self(-self.0, -self.1)
    }
}

impl Real for Portable {
    #[inline(always)]
    fn splat(value: f32) -> Self {
        Self(Vec4::splat(value), Vec4::splat(value))
    }

    #[inline(always)]
    fn abs(self) -> Self {
        Self(self.0.abs(), self.1.abs())
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        Self(self.0.map(f32::sqrt), self.1.map(f32::sqrt))
    }

    #[inline(always)]
    fn all_below(self, limit: f32) -> bool {
        (self.0.cmplt(Vec4::splat(limit)) & self.1.cmplt(Vec4::splat(limit))).all()
    }

    #[inline(always)]
    fn times_sign_of(self, other: Self) -> Self {
        self * Self(Vec4::ONE.copysign(other.0), Vec4::ONE.copysign(other.1))
    }
}

impl Lanes for Portable {
    #[inline(always)]
    fn from_halves(low: Vec4, high: Vec4) -> Self {
        Self(low, high)
    }

    #[inline(always)]
    fn halves(self) -> (Vec4, Vec4) {
        (self.0, self.1)
    }

    #[inline(always)]
    fn transpose(rows: [Self; 4]) -> [Self; 4] {
        let low = Mat4::from_cols(rows[0].0, rows[1].0, rows[2].0, rows[3].0).transpose();
        let high = Mat4::from_cols(rows[0].1, rows[1].1, rows[2].1, rows[3].1).transpose();
        [
            Self(low.x_axis, high.x_axis),
            Self(low.y_axis, high.y_axis),
            Self(low.z_axis, high.z_axis),
            Self(low.w_axis, high.w_axis),
        ]
    }

    #[inline(always)]
    fn broadcast<const LANE: usize>(self) -> Self {
        Self(Vec4::splat(self.0[LANE]), Vec4::splat(self.1[LANE]))
    }

    #[inline(always)]
    fn unless_same(self, a: [Self; 4], b: [Self; 4], same: Self) -> Self {
        let low = [0, 1, 2, 3].map(|row| same_bits(a[row].0, b[row].0));
        let high = [0, 1, 2, 3].map(|row| same_bits(a[row].1, b[row].1));
        Self(Vec4::select(low.into(), same.0, self.0), Vec4::select(high.into(), same.1, self.1))
    }
}

#[inline(always)]
pub(super) fn same_bits(a: Vec4, b: Vec4) -> bool {
    a.to_array().map(f32::to_bits) == b.to_array().map(f32::to_bits)
}
