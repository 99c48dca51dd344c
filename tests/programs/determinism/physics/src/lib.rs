//! A scene with every shape and every joint, in two dimensions and in three.

mod three;
mod two;

use tickwork::prelude::*;

const ROUNDS: u32 = 6;
const TICKS_IN_A_ROUND: u32 = 25;

/// Covers the simulation after each tick, and the bytes of a save after each round. Platforms that agree
/// on it can therefore go on from each other's saves, as a player who joins a match does.
///
/// # Panics
/// If a loaded game does not go on as the saved one does.
pub fn checksum() -> u64 {
    let new_app = || App::new().expect("the game builds");
    let (mut played, mut sum) = (new_app(), crc32fast::Hasher::new());
    for _ in 0..ROUNDS {
        let save = played.save().expect("all of it can be saved");
        sum.update(&save);
        let mut loaded = new_app();
        loaded.load(&save).expect("it is this game's");
        for _ in 0..TICKS_IN_A_ROUND {
            played.step(1);
            sum.update(&played.checksum().expect("all of it has a checksum").to_le_bytes());
        }
        loaded.step(TICKS_IN_A_ROUND);
        assert_eq!(loaded.checksum(), played.checksum(), "after a load");
    }
    assert!(two::bumps(&played) > 10 && three::bumps(&played) > 10, "too little has happened");
    sum.finalize().into()
}
