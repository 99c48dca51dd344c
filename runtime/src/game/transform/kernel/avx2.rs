//! Lanes in one AVX2 register.
//!
//! [`Avx2`] is private, and only [`try_run`] hands it to a kernel, after asking the processor. So
//! wherever one of its methods runs, AVX2 is there: every `unsafe` block below rests on that.

#![expect(unsafe_code, reason = "processor intrinsics")]

use std::arch::x86_64::{
    __m128, __m256, _CMP_LT_OQ, _mm256_add_ps, _mm256_and_ps, _mm256_andnot_ps, _mm256_blendv_ps,
    _mm256_castps_si256, _mm256_castps256_ps128, _mm256_castsi256_ps, _mm256_cmp_ps,
    _mm256_cmpeq_epi32, _mm256_div_ps, _mm256_extractf128_ps, _mm256_movemask_ps, _mm256_mul_ps,
    _mm256_packs_epi16, _mm256_packs_epi32, _mm256_permute_ps, _mm256_set_m128, _mm256_set1_epi32,
    _mm256_set1_ps, _mm256_shuffle_ps, _mm256_sqrt_ps, _mm256_sub_ps, _mm256_unpackhi_ps,
    _mm256_unpacklo_ps, _mm256_xor_ps,
};
use std::mem::transmute;
use std::ops::{Add, Div, Mul, Neg, Sub};

use glam::Vec4;

use super::lanes::{Kernel, Lanes, Real};
use crate::base::cpu::has_avx2;

/// Runs `kernel` with AVX2, or gives it back if the processor has none.
#[inline]
pub(super) fn try_run<K: Kernel>(kernel: K) -> Result<(), K> {
    #[target_feature(enable = "avx2")]
    fn run(kernel: impl Kernel) {
        kernel.run::<Avx2>();
    }

    if !has_avx2() {
        return Err(kernel);
    }
    // SAFETY: the processor has AVX2.
    unsafe { run(kernel) };
    Ok(())
}

#[derive(Clone, Copy)]
struct Avx2(__m256);

macro_rules! impl_operators {
    ($($operator:ident $method:ident $intrinsic:ident),*) => {$(
        impl $operator for Avx2 {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                // SAFETY: `Avx2` is used only with AVX2.
                Self(unsafe { $intrinsic(self.0, other.0) })
            }
        }
    )*};
}

impl_operators!(
    Add add _mm256_add_ps,
    Sub sub _mm256_sub_ps,
    Mul mul _mm256_mul_ps,
    Div div _mm256_div_ps
);

impl Neg for Avx2 {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        self.times_sign_of(Self::splat(-1.0))
    }
}

impl Real for Avx2 {
    #[inline(always)]
    fn splat(value: f32) -> Self {
        // SAFETY: `Avx2` is used only with AVX2.
        Self(unsafe { _mm256_set1_ps(value) })
    }

    #[inline(always)]
    fn abs(self) -> Self {
        // SAFETY: `Avx2` is used only with AVX2.
        Self(unsafe { _mm256_andnot_ps(_mm256_set1_ps(-0.0), self.0) })
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        // SAFETY: `Avx2` is used only with AVX2.
        Self(unsafe { _mm256_sqrt_ps(self.0) })
    }

    #[inline(always)]
    fn all_below(self, limit: f32) -> bool {
        // SAFETY: `Avx2` is used only with AVX2.
        unsafe {
            _mm256_movemask_ps(_mm256_cmp_ps::<_CMP_LT_OQ>(self.0, _mm256_set1_ps(limit))) == 0xFF
        }
    }

    #[inline(always)]
    fn times_sign_of(self, other: Self) -> Self {
        // SAFETY: `Avx2` is used only with AVX2.
        Self(unsafe { _mm256_xor_ps(self.0, _mm256_and_ps(_mm256_set1_ps(-0.0), other.0)) })
    }
}

impl Lanes for Avx2 {
    #[inline(always)]
    fn from_halves(low: Vec4, high: Vec4) -> Self {
        // SAFETY: `Avx2` is used only with AVX2, and a `Vec4` is four floats in every build of glam.
        Self(unsafe {
            _mm256_set_m128(transmute::<Vec4, __m128>(high), transmute::<Vec4, __m128>(low))
        })
    }

    #[inline(always)]
    fn halves(self) -> (Vec4, Vec4) {
        // SAFETY: as in `from_halves`.
        unsafe {
            let (low, high) = (_mm256_castps256_ps128(self.0), _mm256_extractf128_ps::<1>(self.0));
            (transmute::<__m128, Vec4>(low), transmute::<__m128, Vec4>(high))
        }
    }

    #[inline(always)]
    fn transpose([a, b, c, d]: [Self; 4]) -> [Self; 4] {
        // SAFETY: `Avx2` is used only with AVX2.
        unsafe {
            let front = (_mm256_unpacklo_ps(a.0, b.0), _mm256_unpacklo_ps(c.0, d.0));
            let back = (_mm256_unpackhi_ps(a.0, b.0), _mm256_unpackhi_ps(c.0, d.0));
            [
                Self(_mm256_shuffle_ps::<0b01_00_01_00>(front.0, front.1)),
                Self(_mm256_shuffle_ps::<0b11_10_11_10>(front.0, front.1)),
                Self(_mm256_shuffle_ps::<0b01_00_01_00>(back.0, back.1)),
                Self(_mm256_shuffle_ps::<0b11_10_11_10>(back.0, back.1)),
            ]
        }
    }

    #[inline(always)]
    fn unless_same(self, a: [Self; 4], b: [Self; 4], same: Self) -> Self {
        // SAFETY: `Avx2` is used only with AVX2.
        Self(unsafe {
            let equal = |i: usize| {
                _mm256_cmpeq_epi32(_mm256_castps_si256(a[i].0), _mm256_castps_si256(b[i].0))
            };
            // Packing twice leaves each element's answer in a byte, and each row's four in a lane.
            let front = _mm256_packs_epi32(equal(0), equal(1));
            let bytes = _mm256_packs_epi16(front, _mm256_packs_epi32(equal(2), equal(3)));
            let rows = _mm256_cmpeq_epi32(bytes, _mm256_set1_epi32(-1));
            _mm256_blendv_ps(self.0, same.0, _mm256_castsi256_ps(rows))
        })
    }

    #[inline(always)]
    fn broadcast<const LANE: usize>(self) -> Self {
        // SAFETY: `Avx2` is used only with AVX2.
        Self(unsafe {
            match LANE {
                0 => _mm256_permute_ps::<0b00_00_00_00>(self.0),
                1 => _mm256_permute_ps::<0b01_01_01_01>(self.0),
                2 => _mm256_permute_ps::<0b10_10_10_10>(self.0),
                _ => _mm256_permute_ps::<0b11_11_11_11>(self.0),
            }
        })
    }
}
