//! Makes the `Hash` of a `Path` give on a 32-bit platform what it gives on a 64-bit one.
//!
//! `Path` writes the bytes of each component, and then a `usize` in which it has mixed their
//! lengths: add one length, rotate right by two bits. Only that last word depends on the platform.
//! A path can be anywhere inside a type that derives `Hash`, so the hasher is the one place to see it.

use std::hash::Hasher;

/// Passes everything on, but replaces a path's 32-bit mix of lengths with the 64-bit one.
pub(super) struct WidenPaths<'a, H> {
    hasher: &'a mut H,
    /// The mix of the lengths of the byte strings since the last integer, at both widths. The second
    /// entry leaves out the first string, which may be a `[u8]` that stands just before the path.
    mixes: [Option<(u32, u64)>; 2],
}

impl<'a, H> WidenPaths<'a, H> {
    pub(super) fn new(hasher: &'a mut H) -> Self {
        Self { hasher, mixes: [None; 2] }
    }
}

macro_rules! integers {
    ($($method:ident($integer:ty))*) => {$(
        #[inline]
        fn $method(&mut self, value: $integer) {
            self.mixes = [None; 2];
            self.hasher.$method(value);
        }
    )*};
}

impl<H: Hasher> Hasher for WidenPaths<'_, H> {
    fn finish(&self) -> u64 {
        self.hasher.finish()
    }

    #[expect(clippy::cast_possible_truncation, reason = "it is used where a length has 32 bits")]
    fn write(&mut self, bytes: &[u8]) {
        let mix = |so_far: Option<(u32, u64)>| {
            let (narrow, wide) = so_far.unwrap_or_default();
            let narrow = narrow.wrapping_add(bytes.len() as u32).rotate_right(2);
            (narrow, wide.wrapping_add(bytes.len() as u64).rotate_right(2))
        };
        let [all, later] = self.mixes;
        self.mixes = [Some(mix(all)), all.map(|_| mix(later))];
        self.hasher.write(bytes);
    }

    fn write_usize(&mut self, value: usize) {
        let mix = self.mixes.into_iter().flatten().find(|&(narrow, _)| narrow as usize == value);
        self.write_u64(mix.map_or(value as u64, |(_, wide)| wide));
    }

    integers! {
        write_u8(u8) write_u16(u16) write_u32(u32) write_u64(u64) write_u128(u128)
        write_i8(i8) write_i16(i16) write_i32(i32) write_i64(i64) write_isize(isize)
    }
}

#[cfg(all(test, unix, target_pointer_width = "64"))]
mod tests {
    use std::hash::{Hash, Hasher};
    use std::path::Path;

    use super::WidenPaths;
    use crate::ecs::data::Checksummer;

    #[test]
    fn what_a_32_bit_path_writes_gives_the_checksum_of_the_64_bit_one() {
        let mut wide = Checksummer::new(0);
        (&b"map"[..], Path::new("maps/north/1.ron"), 7_usize).hash(&mut wide);

        let mut narrow = Checksummer::new(0);
        let mut hasher = WidenPaths::new(&mut narrow);
        b"map".hash(&mut hasher);
        for component in ["maps", "north", "1.ron"] {
            hasher.write(component.as_bytes());
        }
        // The lengths 4, 5 and 5 mix to 1, then to 0x8000_0001, and then to this.
        hasher.write_usize(0xa000_0001);
        hasher.write_usize(7);
        assert_eq!(narrow.finish(), wide.finish());
    }
}
