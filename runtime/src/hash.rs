//! Two hashes: one of text, which never changes, and a quick one for maps.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

/// FNV-1a over `pieces`. `const` code compares these in place of addresses or `TypeId`s, and peers
/// compare them with each other.
pub(crate) const fn stable_hash(mut state: u64, mut pieces: &[&str]) -> u64 {
    state ^= 0xcbf2_9ce4_8422_2325;
    while let [piece, rest @ ..] = pieces {
        let mut bytes = piece.as_bytes();
        while let [byte, tail @ ..] = bytes {
            state = (state ^ *byte as u64).wrapping_mul(0x0100_0000_01b3);
            bytes = tail;
        }
        // No text holds this byte, so it keeps the pieces apart.
        state = (state ^ 0xff).wrapping_mul(0x0100_0000_01b3);
        pieces = rest;
    }
    state
}

/// For keys that are already well mixed, such as a `TypeId`. Its order is never observed.
pub(crate) type QuickMap<K, V> = HashMap<K, V, BuildHasherDefault<QuickHasher>>;

#[derive(Debug, Default)]
pub(crate) struct QuickHasher(u64);

impl Hasher for QuickHasher {
    #[inline]
    fn write_u64(&mut self, word: u64) {
        self.0 = (self.0 ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(26);
    }

    #[inline]
    fn write_u32(&mut self, word: u32) {
        self.write_u64(word.into());
    }

    #[inline]
    fn write_usize(&mut self, word: usize) {
        self.write_u64(word as u64);
    }

    fn write(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.write_u64(byte.into());
        }
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }
}
