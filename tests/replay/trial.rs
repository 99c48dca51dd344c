//! What the tests and the fuzzer do to a recording that has been tampered with.

use tickwork::replay::{Recording, Replay};

/// Rewrites the header and every check, from the format's page alone, so that the reader goes on.
pub fn with_valid_checks(mut file: Vec<u8>) -> Vec<u8> {
    if file.len() < 24 {
        return file;
    }
    file[12..20].fill(0);
    let header = crc32fast::hash(&file[..20]);
    file[20..24].copy_from_slice(&header.to_le_bytes());

    let (mut crc, mut at) = (crc32fast::Hasher::new(), 24);
    while let Some(&kind) = file.get(at) {
        let payload =
            file.get(at + 1..).and_then(<[u8]>::first_chunk).map(|it| u32::from_le_bytes(*it));
        let pieces = match (kind, payload) {
            (1, _) => {
                crc.update(&[1]);
                at += 1;
                continue;
            }
            (2, _) => vec![9],
            (_, Some(len)) => vec![5, len as usize],
            (_, None) => break,
        };
        for len in pieces {
            let Some(piece) = file.get_mut(at..at + len + 2) else { return file };
            crc.update(&piece[..len]);
            piece[len..].copy_from_slice(&crc.clone().finalize().to_le_bytes()[..2]);
            at += len + 2;
        }
    }
    file
}

/// Opens the file, and asks every question of it. Each may fail, and none may panic.
pub fn open_and_replay(file: &[u8]) -> bool {
    let Ok(recording) = Recording::from_bytes(file) else { return false };
    let again = Recording::from_bytes(&recording.to_bytes()).expect("what it writes, it reads");
    let (first, last) = (recording.first_tick(), recording.last_tick());
    assert_eq!((again.first_tick(), again.last_tick()), (first, last));

    let app = super::quarry::builder().save_limit(1 << 20).on_error(drop).build().unwrap();
    let Ok(mut replay) = Replay::new(app, recording) else { return false };
    _ = replay.verify();
    _ = replay.seek(last);
    _ = replay.seek(first.midpoint(last));
    _ = replay.trace(last.saturating_sub(2)..=last).map(|trace| trace.to_string());
    true
}
