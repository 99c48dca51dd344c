//! Loads whatever the fuzzer makes of a save. The header is put right, so that the decoder is reached.
#![no_main]

#[path = "../../saves/harbour.rs"]
#[expect(dead_code, reason = "the tests use the rest")]
mod harbour;
#[path = "../../saves/trial.rs"]
mod trial;

use std::sync::{LazyLock, Mutex};

/// Most files are refused, and building an app for each would take most of the time.
static SIEVE: LazyLock<Mutex<tickwork::App>> = LazyLock::new(|| Mutex::new(trial::app()));

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((header, body)) = input.split_at_checked(24) else { return };
    let (len, sum) = (input.len() as u64, crc32fast::hash(body));
    let file = [&header[..12], &len.to_le_bytes(), &sum.to_le_bytes(), body].concat();
    if SIEVE.lock().unwrap().load(&file).is_ok() {
        trial::load_and_play(&file);
    }
});
