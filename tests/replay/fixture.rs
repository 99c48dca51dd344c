//! A recording of format 1, which every later release must replay.

use std::time::Duration;

use tickwork::replay::{Recording, Replay};

use crate::quarry::{self, Stone};

pub const FIXTURE: &[u8] = include_bytes!("quarry-v1.twr");

/// The game that the fixture holds: 60 ticks, in which the last five are played twice.
fn played() -> tickwork::App {
    let mut app = quarry::builder().record_save_period(Duration::from_millis(500)).build().unwrap();
    quarry::play(&mut app, 1..=55);
    let snapshot = app.snapshot().unwrap();
    app.step(5);
    app.restore(&snapshot).unwrap();
    quarry::play(&mut app, 56..=60);
    app
}

#[test]
fn the_first_format_still_replays_to_the_game_that_it_recorded() {
    let recording = Recording::from_bytes(FIXTURE).unwrap();
    assert_eq!((recording.first_tick(), recording.last_tick()), (0, 60));
    let mut replay = Replay::new(quarry::builder().build().unwrap(), recording).unwrap();
    replay.verify().unwrap();
    assert_eq!(replay.app().world().differences(played().world()).unwrap(), []);

    // The host adds 1,000 before ticks 15 and 45.
    replay.seek(45).unwrap();
    assert_eq!(replay.app().world().singleton::<Stone>().0 / 1000, 2);
}

#[test]
fn the_fixture_has_every_kind_of_entry_framed_as_the_page_says() {
    let (mut kinds, mut at) = (std::collections::BTreeSet::new(), 24);
    while at < FIXTURE.len() {
        kinds.insert(FIXTURE[at]);
        at += match FIXTURE[at] {
            1 => 1,
            2 => 11,
            _ => 9 + u32::from_le_bytes(*FIXTURE[at + 1..].first_chunk().unwrap()) as usize,
        };
    }
    assert_eq!((at, kinds), (FIXTURE.len(), (1..=9).collect()));
    assert_eq!(FIXTURE[..12], *b"\x89TWRC\x1a\r\n\x01\0\0\0");
    assert_eq!(crate::trial::with_valid_checks(FIXTURE.to_owned())[24..], FIXTURE[24..]);
}
