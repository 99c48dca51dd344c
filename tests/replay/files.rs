//! The file: written as it grows, cut short, damaged, or too large.

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};

use serde::{Deserialize, Serialize};
use tickwork::prelude::*;
use tickwork::replay::{Recording, Replay, ReplayError};

use crate::fixture::{FIXTURE, FIXTURE_3};
use crate::{quarry, trial};

#[test]
fn a_growing_file_holds_every_tick_so_far() {
    let folder = crate::folder("growing");
    let path = folder.join("match.twr");
    let mut app = quarry::builder().record_to(&path).build().unwrap();
    for tick in 1..=25 {
        let checksum = quarry::play(&mut app, tick..=tick)[0];
        let recording = Recording::read_from(&path).unwrap();
        assert_eq!(
            (recording.last_tick(), recording.checksum(tick.into())),
            (tick.into(), Some(checksum))
        );
    }
    let whole = app.recording().unwrap();
    assert_eq!(Recording::read_from(&path).unwrap().to_bytes(), whole.to_bytes());

    // A power cut can leave zeros in place of the last writes.
    let mut bytes = fs::read(&path).unwrap();
    bytes.truncate(bytes.len() - 5);
    bytes.resize(bytes.len() + 4096, 0);
    assert_eq!(Recording::from_bytes(&bytes).unwrap().last_tick(), 24);

    whole.write_to(folder.join("whole.twr")).unwrap();
    assert_eq!(fs::read(folder.join("whole.twr")).unwrap(), whole.to_bytes());
}

#[test]
fn a_game_that_records_to_a_file_can_ask_for_its_recording_at_any_time() {
    let path = crate::folder("read back").join("match.twr");
    let mut to_file = quarry::builder().record_to(&path).build().unwrap();
    let mut in_memory = quarry::builder().record().build().unwrap();
    for round in 0..4 {
        let ticks = round * 20 + 1..=round * 20 + 20;
        let [ours, theirs] = [&mut to_file, &mut in_memory].map(|app| {
            let before = app.recording().unwrap().to_bytes();
            quarry::play(app, ticks.clone());
            (before, app.trace(1..=2).unwrap().to_string(), app.recording().unwrap().to_bytes())
        });
        assert!(ours == theirs, "round {round}");
        if round == 1 {
            fs::rename(&path, path.with_extension("moved")).unwrap();
        }
    }
    fs::File::create(path.with_extension("moved")).unwrap();
    let error = to_file.recording().unwrap_err().to_string();
    assert!(error.ends_with("match.twr`: something else has cut it short"), "{error}");
}

#[cfg(unix)]
#[test]
fn a_recording_to_a_device_stays_in_memory() {
    let mut app = quarry::builder().record_to("/dev/null").build().unwrap();
    quarry::play(&mut app, 1..=30);
    assert_eq!(app.recording().unwrap().last_tick(), 30);
}

#[test]
fn a_file_that_is_cut_anywhere_opens_up_to_its_last_whole_tick() {
    let mut app = quarry::builder().record().build().unwrap();
    let mut lengths = vec![app.recording().unwrap().to_bytes().len()];
    for tick in 1..=30 {
        quarry::play(&mut app, tick..=tick);
        lengths.push(app.recording().unwrap().to_bytes().len());
    }
    let file = app.recording().unwrap().to_bytes();
    for len in 0..=file.len() {
        let opened = Recording::from_bytes(&file[..len]);
        match lengths.iter().rposition(|&whole| whole <= len) {
            Some(tick) => assert_eq!(opened.unwrap().last_tick(), tick as u64, "at {len} bytes"),
            None => assert_eq!(opened.unwrap_err(), ReplayError::Empty, "at {len} bytes"),
        }
    }
    let cut = Recording::from_bytes(&file[..lengths[24] - 3]).unwrap();
    Replay::new(quarry::builder().build().unwrap(), cut).unwrap().verify().unwrap();
}

#[test]
fn every_flipped_bit_is_refused() {
    for (at, bit) in (0..FIXTURE.len()).flat_map(|at| [(at, at % 8), (at, (at + 3) % 8)]) {
        let mut file = FIXTURE.to_owned();
        file[at] ^= 1 << bit;
        assert!(Recording::from_bytes(&file).is_err(), "bit {bit} of byte {at}");
    }
}

#[test]
fn a_damaged_length_in_a_growing_file_does_not_pass_for_a_crash() {
    let mut file = trial::with_valid_checks(FIXTURE.to_owned());
    file[27] ^= 1;
    let message = Recording::from_bytes(&file).unwrap_err().to_string();
    assert_eq!(message, "the recording is damaged: the entry at byte 24 fails its check");
}

#[test]
fn nonsense_with_valid_checks_never_panics() {
    let mut rng = fastrand::Rng::with_seed(18);
    let opened = [FIXTURE, FIXTURE_3].into_iter().cycle().take(200).filter(|fixture| {
        let mut file = fixture.to_vec();
        (0..rng.usize(1..4)).for_each(|_| file[rng.usize(24..fixture.len())] = rng.u8(..));
        trial::open_and_replay(&trial::with_valid_checks(file))
    });
    assert!(opened.count() > 50, "too few files got as far as the replay");
}

#[test]
fn other_files_later_formats_and_oversized_ones_are_refused_by_name() {
    let refusal = |bytes: &[u8]| Recording::from_bytes(bytes).unwrap_err();
    let save = quarry::builder().build().unwrap().save().unwrap();
    assert_eq!(refusal(&save), ReplayError::NotARecording);
    assert_eq!(
        refusal(&[&FIXTURE[..8], &[4], &FIXTURE[9..]].concat()),
        ReplayError::NewerFormat(4)
    );
    assert!(refusal(&[FIXTURE, &[1]].concat()).to_string().contains("goes on after"));

    let folder = crate::folder("oversized");
    let path = folder.join("huge.twr");
    assert!(matches!(Recording::read_from(&path), Err(ReplayError::Io { .. })));
    fs::write(&path, trial::with_valid_checks(FIXTURE.to_owned())).unwrap();
    fs::File::options().write(true).open(&path).unwrap().set_len((1 << 30) + 1).unwrap();
    assert!(matches!(Recording::read_from(&path), Err(ReplayError::TooLarge(_))));

    let small = quarry::builder().save_limit(100).build().unwrap();
    let error = Replay::new(small, Recording::from_bytes(FIXTURE).unwrap()).unwrap_err();
    assert!(error.to_string().contains("`save_limit` is 100"), "{error}");
}

#[test]
fn a_file_that_cannot_be_created_fails_the_build() {
    let folder = crate::folder("uncreatable");
    let error = quarry::builder().record_to(folder.join("missing/match.twr")).build().unwrap_err();
    assert!(error.to_string().contains("match.twr"), "{error}");
}

#[derive(Action, Clone, Copy)]
enum Lever {
    Pull,
}

#[derive(Component, Clone, Serialize, Deserialize)]
struct Trapdoor;

#[system(group = FixedStep)]
fn spring(_: &Trapdoor, input: &Input<Lever>) {
    assert!(!input.just_pressed(Lever::Pull), "the floor gave way");
}

#[test]
fn replaying_the_file_of_a_crash_reaches_the_panic_again() {
    let (builder, folder) = (|| App::builder().systems::<spring>(), crate::folder("crash"));
    let mut app = builder().record_to(folder.join("crash.twr")).build().unwrap();
    app.world_mut().spawn(Trapdoor);
    app.step(12);
    app.world_mut().singleton_mut::<Input<Lever>>().press(Lever::Pull);
    catch_unwind(AssertUnwindSafe(|| app.step(1))).unwrap_err();
    // Nothing is written at the end: a process that is killed gets no chance to.
    std::mem::forget(app);

    let recording = Recording::read_from(folder.join("crash.twr")).unwrap();
    assert_eq!((recording.last_tick(), recording.unfinished_tick()), (12, Some(13)));
    let mut replay = Replay::new(builder().build().unwrap(), recording).unwrap();
    let panic = catch_unwind(AssertUnwindSafe(|| replay.verify())).unwrap_err();
    assert_eq!(panic.downcast_ref(), Some(&"the floor gave way"));

    replay.seek(12).unwrap();
    assert_eq!(replay.app().checksum().ok(), replay.recording().checksum(12));
    catch_unwind(AssertUnwindSafe(|| replay.seek(13))).unwrap_err();
}
