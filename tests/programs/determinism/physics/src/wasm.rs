//! The same for a JavaScript host.

#[expect(unsafe_code, reason = "the host finds the function by name")]
#[unsafe(no_mangle)]
extern "C" fn replay_checksum() -> u64 {
    determinism_physics::checksum()
}
