//! The same game for a JavaScript host.

use std::time::Duration;

#[expect(unsafe_code, reason = "the host finds the function by name")]
#[unsafe(no_mangle)]
extern "C" fn replay_checksum(fps: u32) -> u64 {
    let mut app = determinism::game(0).build().expect("the game builds");
    determinism::play(&mut app, &[Duration::from_secs(1) / fps], determinism::END);
    app.checksum().expect("all of its state has a checksum")
}
