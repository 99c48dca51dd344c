//! Recordings of formats 1 and 3, which every later release must replay.

use std::time::Duration;

use tickwork::replay::{Recording, Replay};

use crate::quarry::{self, Cart, Stone};

pub const FIXTURE: &[u8] = include_bytes!("quarry-v1.twr");
pub const FIXTURE_3: &[u8] = include_bytes!("quarry-v3.twr");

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

/// The kind and the payload of each entry, by the format's page alone.
pub fn entries(file: &[u8]) -> Vec<(u8, &[u8])> {
    let (mut entries, mut rest) = (Vec::new(), &file[24..]);
    while let Some(&kind) = rest.first() {
        let (before, len, after) = match kind {
            1 => (1, 0, 0),
            2 => (1, 8, 2),
            _ => (7, u32::from_le_bytes(*rest[1..].first_chunk().unwrap()) as usize, 2),
        };
        entries.push((kind, &rest[before..before + len]));
        rest = &rest[before + len + after..];
    }
    entries
}

#[test]
fn the_fixture_has_every_kind_of_entry_framed_as_the_page_says() {
    let kinds: std::collections::BTreeSet<_> = entries(FIXTURE).iter().map(|it| it.0).collect();
    assert_eq!(kinds, (1..=9).collect());
    assert_eq!(FIXTURE[..12], *b"\x89TWRC\x1a\r\n\x01\0\0\0");
    assert_eq!(crate::trial::with_valid_checks(FIXTURE.to_owned())[24..], FIXTURE[24..]);
}

/// The game that the fixture of format 3 holds, up to a tick. It has enough carts for deltas to pay.
fn played_with_parked_carts(ticks: u32) -> tickwork::App {
    let mut app = quarry::builder().record_save_period(Duration::from_secs(1)).build().unwrap();
    let parked = (0..300_u16).map(|n| Cart { load: 0, speed: f32::from(n).sqrt() });
    app.world_mut().spawn_batch(parked.map(|cart| (cart, tickwork::Disabled)));
    quarry::play(&mut app, 1..=ticks);
    app
}

#[test]
fn the_third_format_still_seeks_through_its_late_keyframes_and_its_deltas() {
    assert_eq!(FIXTURE_3[..12], *b"\x89TWRC\x1a\r\n\x03\0\0\0");
    let has_delta = |kind, prefix: usize| {
        entries(FIXTURE_3).iter().any(|it| it.0 == kind && it.1[prefix..].starts_with(&[0xff; 4]))
    };
    assert!(has_delta(5, 0) && has_delta(11, 8));

    let recording = Recording::from_bytes(FIXTURE_3).unwrap();
    let mut replay = Replay::new(quarry::builder().build().unwrap(), recording).unwrap();
    replay.verify().unwrap();
    for tick in [120, 60] {
        replay.seek(tick.into()).unwrap();
        let played = played_with_parked_carts(tick);
        assert_eq!(replay.app().world().differences(played.world()).unwrap(), []);
    }
}
