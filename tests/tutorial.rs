//! The tutorial's game, with the tests that the tutorial gives it.
#![expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "it draws in columns")]

include!(concat!(env!("OUT_DIR"), "/tutorial.rs"));

#[test]
fn the_game_runs_to_its_end() -> Result<(), BuildError> {
    main()
}
