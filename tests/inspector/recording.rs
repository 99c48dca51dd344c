//! A player's recording, opened with no game running.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::mpsc::channel;
use std::thread;

use serde_json::{Value as Json, json};
use tickwork::AppBuilder;
use tickwork::prelude::*;
use tickwork::replay::ReplayError;

use crate::client::{Client, target};
use crate::game::{self, Goat, Milk};

#[system(group = Physics)]
fn spill(milk: &Milk) {
    assert!(milk.0 < 700, "the pail is full");
}

fn builder() -> AppBuilder {
    App::builder().systems::<(game::wander, spill)>()
}

#[test]
fn a_crash_opens_at_the_tick_before_its_panic_and_nothing_can_be_changed() {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("inspected-crash.twr");
    let mut played = builder().record().build().unwrap();
    let goat = played.world_mut().spawn(Goat::default());
    catch_unwind(AssertUnwindSafe(|| played.step(1000))).unwrap_err();
    std::fs::write(&path, played.recording().unwrap().to_bytes()).unwrap();

    let (announce, address) = channel();
    thread::spawn(move || {
        let on_ready = |address: &str| announce.send(address.to_owned()).unwrap();
        builder().build().unwrap().inspect_recording(path, on_ready).unwrap();
    });
    let client = Client::at(&address.recv().unwrap());
    let ask = |request: Json| client.ask_during(&request, || {});

    assert_eq!(ask(json!({ "ask": "singletons" })).unwrap()["rows"][0]["summary"], "Milk(699)");
    let status = ask(json!({ "ask": "status", "since": 0 })).unwrap();
    let seen = ["tick", "crashed_in", "recorded", "diverged"].map(|key| &status[key]);
    assert_eq!(json!(seen), json!([699, 700, [0, 699], null]));
    assert!(ask(json!({ "ask": "crash" })).unwrap_err().ends_with("panicked: the pail is full"));

    let place = target(goat, "Goat", "place.x");
    let history =
        ask(json!({ "ask": "history", "target": place, "from": 698, "to": 700 })).unwrap();
    assert_eq!(
        history["stretches"][0]["changes"],
        json!([[699, "wander", false, ["699.0", 699.0]]])
    );
    let first = ask(json!({ "ask": "first_match", "search": "goat.place.x>500" })).unwrap();
    assert_eq!(first["tick"], 501);
    let refusal = ask(json!({ "ask": "edit", "target": place, "text": "1" })).unwrap_err();
    assert!(refusal.contains("this is a recording"), "{refusal}");
}

#[test]
fn a_file_that_is_no_recording_is_refused_with_the_cause() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml");
    let Err(error) =
        builder().build().unwrap().inspect_recording(path, |_| panic!("it was opened"));
    assert_eq!(error.downcast::<ReplayError>().unwrap(), ReplayError::NotARecording);
}
