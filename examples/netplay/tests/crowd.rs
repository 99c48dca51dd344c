//! The crowd, with few bots and no demand on how many ticks they keep, which depends on the machine.

use std::path::Path;

use netplay::crowd::mishaps;

#[test]
fn a_crowd_agrees_after_one_bot_has_stalled_and_another_was_killed() {
    let outcome = mishaps::play(Path::new(env!("CARGO_BIN_EXE_netplay")), 4).unwrap();
    assert!(outcome.tick >= 13 * 60, "{outcome:?}");
}
