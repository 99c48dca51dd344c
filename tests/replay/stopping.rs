//! A recording that cannot go on is reported, and keeps what it has.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use tickwork::prelude::*;
use tickwork::replay::{Recording, ReplayError};

use crate::{folder, quarry, replay_of};

/// It cannot be saved.
#[derive(Component, Clone)]
struct Rumour;

struct Whisper;

/// It has no checksum either.
#[derive(Component)]
struct Secret(Whisper);

#[system(group = FixedStep, every = 5)]
fn spread_rumour(commands: &mut Commands) {
    commands.spawn(Rumour);
}

#[system(group = FixedStep, every = 5)]
fn keep_secret(commands: &mut Commands) {
    commands.spawn(Secret(Whisper));
}

#[system(group = Startup)]
fn start_rumour(commands: &mut Commands) {
    commands.spawn(Rumour);
}

fn with_errors(builder: AppBuilder) -> (App, Receiver<String>) {
    let (sender, errors) = mpsc::channel();
    let report = move |error: tickwork::SystemError| _ = sender.send(error.message().to_owned());
    (builder.on_error(report).build().unwrap(), errors)
}

fn assert_one(errors: &Receiver<String>, start: &str, cause: &str) {
    let errors: Vec<_> = errors.try_iter().collect();
    let is_right = matches!(&errors[..], [it] if it.starts_with(start) && it.contains(cause));
    assert!(is_right, "{errors:?}");
}

#[test]
fn an_app_that_does_not_record_says_so() {
    let app = quarry::builder().build().unwrap();
    assert_eq!(app.recording().unwrap_err(), ReplayError::NotRecording);
}

#[test]
fn a_start_that_cannot_be_recorded_fails_the_build() {
    let error = App::builder().systems::<start_rumour>().record().build().unwrap_err();
    assert!(error.to_string().contains("`Rumour` cannot be saved"), "{error}");
}

#[test]
fn a_recording_that_stops_is_reported_once_and_keeps_its_whole_ticks() {
    let rumours: fn() -> AppBuilder = || App::builder().systems::<spread_rumour>();
    let secrets: fn() -> AppBuilder = || App::builder().systems::<keep_secret>();
    for (builder, last, cause) in [(rumours, 12, "Rumour"), (secrets, 4, "Secret")] {
        let path = folder("stopped").join("last.twr");
        let recorded = builder().record_to(&path).record_save_period(Duration::from_millis(200));
        let (mut app, errors) = with_errors(recorded);
        app.step(30);
        assert_one(&errors, &format!("the recording has stopped after tick {last}"), cause);
        assert!(app.recording_error().is_some());
        for recording in [app.recording().unwrap(), Recording::read_from(&path).unwrap()] {
            assert_eq!((recording.last_tick(), recording.unfinished_tick()), (last, None));
        }
        replay_of(&app, builder()).verify().unwrap();
    }
}

#[test]
fn by_default_a_recording_that_stops_panics_after_the_tick() {
    let mut app = quarry::builder().record().build().unwrap();
    app.step(1);
    app.world_mut().spawn(Rumour);
    let panic = catch_unwind(AssertUnwindSafe(|| app.step(5))).unwrap_err();
    let message: &String = panic.downcast_ref().unwrap();
    assert!(message.contains("`Rumour` cannot be saved"), "{message}");
    app.step(1);
    assert_eq!(app.world().singleton::<EcsTime>().tick(), 3);
    assert_eq!(app.recording().unwrap().last_tick(), 1);
}

#[test]
fn a_file_that_cannot_be_written_is_reported_and_the_recording_goes_on() {
    let folder = folder("vanished");
    let (mut app, errors) = with_errors(quarry::builder().record_to(folder.join("last.twr")));
    std::fs::remove_dir(&folder).unwrap();
    app.step(10);
    assert_one(&errors, "the recording goes on only in memory", "last.twr");
    assert_eq!(app.recording().unwrap().last_tick(), 10);
}
