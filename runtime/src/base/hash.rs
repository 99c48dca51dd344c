//! A hash of text that is the same in every release and on every platform.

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
