//! Opens and replays whatever the fuzzer makes of a recording: as it is, and with its checks put right.
#![no_main]

#[path = "../../replay/quarry.rs"]
#[expect(dead_code, reason = "the tests use the rest")]
mod quarry;
#[path = "../../replay/trial.rs"]
mod trial;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    _ = tickwork::replay::Recording::from_bytes(input);
    trial::open_and_replay(&trial::with_valid_checks(input.to_owned()));
});
