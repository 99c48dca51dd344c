//! Loads whatever the fuzzer makes of a save. The header is put right, so that the decoder is reached.
#![no_main]

#[path = "../tests/saves/harbour.rs"]
#[expect(dead_code, reason = "the tests use the rest")]
mod harbour;
#[path = "../tests/saves/trial.rs"]
mod trial;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((header, body)) = input.split_at_checked(24) else { return };
    let (len, sum) = (input.len() as u64, crc32fast::hash(body));
    let file = [&header[..12], &len.to_le_bytes(), &sum.to_le_bytes(), body].concat();
    trial::load_and_play(&file);
});
