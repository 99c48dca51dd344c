//! What an entry's state comes to, for comparing it with the other entries'.

use tickwork::glam::Vec3;

/// A summary of the work that an entry has done.
#[derive(Debug, Clone, Copy, Default)]
pub struct Checksum {
    /// Of the simulation, which every engine must get right to the bit.
    pub exact: u64,
    /// Of interpolation, where engines round differently.
    pub near: f64,
}

impl Checksum {
    /// Of rows of floats, in any order of rows.
    pub fn of<R: IntoIterator<Item = f32>>(rows: impl IntoIterator<Item = R>) -> Self {
        let hash = |row: R| {
            row.into_iter().fold(1_u64, |hash, value| {
                assert!(value.is_finite(), "a workload overflowed, which would hide a difference");
                (hash ^ u64::from(value.to_bits()))
                    .wrapping_mul(0x9E37_79B9_7F4A_7C15)
                    .rotate_left(29)
            })
        };
        Self::exactly(rows.into_iter().map(hash).fold(0, u64::wrapping_add))
    }

    pub fn of_vectors(vectors: impl IntoIterator<Item = Vec3>) -> Self {
        Self::of(vectors.into_iter().map(|vector| vector.to_array()))
    }

    pub fn exactly(exact: u64) -> Self {
        Self { exact, near: 0.0 }
    }

    /// This summary followed by another.
    #[must_use]
    pub fn then(self, next: Self) -> Self {
        Self { exact: self.exact.rotate_left(1) ^ next.exact, near: self.near + next.near }
    }

    pub fn agrees_with(self, other: Self) -> bool {
        self.exact == other.exact && (self.near - other.near).abs() <= 2e-3 * other.near.abs()
    }
}
