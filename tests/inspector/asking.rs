//! What the inspector answers, and what it does to the game.

use std::panic::{AssertUnwindSafe, catch_unwind};

use serde_json::{Value as Json, json};
use tickwork::glam::Vec2;
use tickwork::prelude::*;
use tickwork::replay::Replay;

use crate::client::{Client, id, target};
use crate::game::{self, Follows, Forecast, Goat, Milk, Mood, Wet, Wind, pasture};

fn verify(app: &App) -> Replay {
    let mut replay =
        Replay::new(game::builder().build().unwrap(), app.recording().unwrap()).unwrap();
    replay.verify().unwrap();
    replay
}

#[test]
fn details_show_the_links_in_both_directions() {
    let (mut app, client, goat) = pasture();
    let kid = app.world_mut().spawn((Goat::default(), Follows(goat)));
    app.world_mut().set_parent(kid, goat).unwrap();
    let mut details =
        |entity| client.ask(&mut app, json!({ "ask": "details", "entity": id(entity) })).unwrap();
    let links = |details: &Json| -> Vec<_> {
        let lists = details["links"].as_array().unwrap().iter();
        lists
            .map(|it| format!("{} {}", it["name"].as_str().unwrap(), it["entities"][0]["label"]))
            .collect()
    };
    assert_eq!(links(&details(goat)), ["children \"1v1\"", "target of Follows \"1v1\""]);
    let of_kid = details(kid);
    assert_eq!(links(&of_kid), ["parent \"0v1\""]);
    assert_eq!(of_kid["cards"][1]["value"]["parts"][0][1]["id"], id(goat));
}

#[test]
fn the_past_and_its_writers_are_shown_and_the_game_is_left_as_it_was() {
    let (mut app, client, goat) = pasture();
    app.step(1000);
    let (checksum, size) = (app.checksum().unwrap(), app.recording().unwrap().to_bytes().len());
    for tick in [990, 3, 480, 700, 0] {
        let singletons = client.ask(&mut app, json!({ "ask": "singletons", "at": tick })).unwrap();
        assert_eq!(singletons["rows"][0]["summary"], format!("Milk({tick})"));
    }
    let error = client.ask(&mut app, json!({ "ask": "types", "at": 1001 })).unwrap_err();
    assert!(error.contains("does not hold tick 1001"), "{error}");

    let mut history = |from: u64, to: u64| {
        let request = json!({ "ask": "history", "target": target(goat, "Goat", "place.x"), "from": from, "to": to });
        let answer = &client.ask(&mut app, request).unwrap()["stretches"][0];
        (answer["start"].clone(), answer["changes"].clone())
    };
    let around_525 = json!([
        [525, "wander", false, ["25.0", 25.0]],
        [525, "herd", true, ["0.0", 0.0]],
        [526, "wander", false, ["1.0", 1.0]],
    ]);
    // Afresh, after an earlier window that ends in it, and within a wider one.
    for (from, to) in [(524, 526), (400, 525), (100, 900)] {
        assert_eq!(
            history(from, to).1.as_array().unwrap().len() as u64,
            to - from + to / 25 - from / 25
        );
        assert_eq!(history(524, 526), (json!(["24.0", 24.0]), around_525.clone()));
    }

    assert_eq!(app.checksum().unwrap(), checksum);
    assert!(app.take_timings().is_empty(), "the host has not asked for any");
    app.step(1);
    assert_eq!(app.recording().unwrap().to_bytes().len(), size + 12);
}

#[test]
fn a_past_that_does_not_replay_as_it_was_played_is_flagged() {
    let (mut app, client, _) = pasture();
    app.step(10);
    app.world_mut().singleton_mut::<Wind>().0 = 1.0;
    client.ask(&mut app, json!({ "ask": "types", "at": 5 })).unwrap();
    assert_eq!(
        client.ask(&mut app, json!({ "ask": "status", "since": 0 })).unwrap()["diverged"],
        5
    );
}

#[test]
fn the_history_of_a_past_that_replays_differently_is_flagged() {
    let (mut app, client, goat) = pasture();
    app.step(10);
    app.world_mut().singleton_mut::<Wind>().0 = 1.0;
    let target = target(goat, "Goat", "place.x");
    let request = json!({ "ask": "history", "target": target, "from": 0, "to": 10 });
    assert_eq!(client.ask(&mut app, request).unwrap()["diverged"], 1);
}

#[test]
fn a_recording_that_only_the_inspector_wants_stops_without_a_panic() {
    #[derive(Component, Clone)]
    struct Unsaved;

    let (mut app, client, _) = pasture();
    app.step(10);
    app.world_mut().spawn(Unsaved);
    app.step(10);
    let status = client.ask(&mut app, json!({ "ask": "status", "since": 0 })).unwrap();
    assert!(status["recording_error"].as_str().unwrap().contains("`Unsaved` cannot be saved"));
    assert_eq!(status["recorded"], json!([0, 10]));
    client.ask(&mut app, json!({ "ask": "types", "at": 5 })).unwrap();
}

#[test]
fn an_edit_changes_one_field_and_is_recorded() {
    let (mut app, client, goat) = pasture();
    app.world_mut().insert(goat, Wet(0.0)).unwrap();
    app.step(3);
    let edits = [
        ("name", "<b>Nanny</b> "),
        ("age", " +12 "),
        ("place.y", "−1_000.5"),
        ("mood", "Cross"),
        ("bell.0", "-4"),
        ("eaten.\"a.b\".0", "TRUE"),
    ];
    for (field, text) in edits {
        client
            .ask(
                &mut app,
                json!({ "ask": "edit", "target": target(goat, "Goat", field), "text": text }),
            )
            .unwrap();
    }
    client
        .ask(&mut app, json!({ "ask": "edit", "target": target(goat, "Wet", "0"), "text": "2e-1" }))
        .unwrap();
    client.ask(&mut app, json!({ "ask": "step", "ticks": 1 })).unwrap();

    let expected = Goat {
        name: "<b>Nanny</b> ".to_owned(),
        age: 12,
        place: Vec2::new(4.0, -1000.5),
        mood: Mood::Cross,
        bell: Some(-4),
        eaten: [("a.b".to_owned(), (true, 1)), ("hay".to_owned(), (false, 2))].into(),
    };
    let replay = verify(&app);
    for world in [app.world(), replay.app().world()] {
        assert_eq!((world.get(goat), world.get::<Wet>(goat).unwrap().0), (Some(&expected), 0.2));
    }
    assert!(app.world().singleton::<EcsTime>().is_paused());

    app.world_mut().get_mut::<Goat>(goat).unwrap().mood = Mood::Chasing { speed: 1.0 };
    client
        .ask(
            &mut app,
            json!({ "ask": "edit", "target": target(goat, "Goat", "mood.speed"), "text": "3" }),
        )
        .unwrap();
    assert_eq!(app.world().get::<Goat>(goat).unwrap().mood, Mood::Chasing { speed: 3.0 });
}

#[test]
fn a_wrong_edit_says_why_and_changes_nothing() {
    let (mut app, client, goat) = pasture();
    app.world_mut().insert(goat, (Follows(goat), Forecast { rain: 1, guess: 2 })).unwrap();
    let before = app.checksum().unwrap();
    let refusals = [
        (target(goat, "Goat", "age"), "300", "expected u8"),
        (target(goat, "Goat", "age"), "1.5", "`1.5` is not a whole number"),
        (target(goat, "Goat", "place.x"), "1,5", "`1,5` is not a number"),
        (target(goat, "Goat", "place.x"), "1e60", "fits an `f32`"),
        (target(goat, "Goat", "mood"), "Glum", "unknown variant `Glum`"),
        (target(goat, "Goat", "place"), "1", "only a number"),
        (target(goat, "Goat", "horns"), "2", "no such field"),
        (target(goat, "Grass", "0"), "2", "no `Grass`"),
        (target(goat, "Follows", "0"), "2", "only by `insert`"),
        (target(goat, "Forecast", "rain"), "2", "not serialized as it is declared"),
        (json!({ "name": "EcsTime", "field": "tick" }), "2", "keeps this value itself"),
        (json!({ "name": "Wind", "field": "0" }), "2", "that a save can hold"),
    ];
    for (target, text, reason) in refusals {
        let error = client
            .ask(&mut app, json!({ "ask": "edit", "target": target, "text": text }))
            .unwrap_err();
        assert!(error.contains(reason), "{target}: {error}");
    }
    let age = target(goat, "Goat", "age");
    let in_the_past = json!({ "ask": "edit", "at": 0, "target": age, "text": "1" });
    assert!(client.ask(&mut app, in_the_past).unwrap_err().contains("the past cannot be edited"));
    assert_eq!(app.checksum().unwrap(), before);
}

#[test]
fn a_rewind_makes_a_past_tick_the_present_and_the_old_future_is_forgotten() {
    let (mut app, client, _) = pasture();
    app.step(40);
    let milk_at = |app: &mut App, tick: u64| {
        client.ask(app, json!({ "ask": "singletons", "at": tick })).unwrap()["rows"][0]["summary"]
            .clone()
    };
    client.ask(&mut app, json!({ "ask": "rewind", "tick": 10 })).unwrap();
    assert_eq!(milk_at(&mut app, 12), "Milk(12)");
    app.world_mut().singleton_mut::<Milk>().0 += 100;
    app.step(5);
    assert_eq!(milk_at(&mut app, 12), "Milk(112)");
    assert_eq!(verify(&app).recording().last_tick(), 15);
}

#[test]
fn the_status_tells_each_frames_ticks_spills_and_rollbacks_and_each_systems_runs() {
    let (mut app, client, _) = pasture();
    app.tick_fixed(0.05);
    let snapshot = app.snapshot().unwrap();
    app.tick_fixed(1.0 / 30.0);
    app.restore(&snapshot).unwrap();
    let last = app.tick_fixed(10.0);
    let status = client.ask(&mut app, json!({ "ask": "status", "since": 1 })).unwrap();
    let frame = |at: usize| status["frames"][at].as_array().unwrap()[2..5].to_vec();
    assert_eq!(json!([frame(0), frame(1)]), json!([[2, false, 0], [last.ticks(), true, 2]]));

    let schedule = client.ask(&mut app, json!({ "ask": "schedule" })).unwrap();
    let wander = &schedule[0]["steps"][1];
    assert_eq!(
        (&wander["name"], &wander["writes"]),
        (&json!("wander"), &json!(["Goat", "Milk", "Wind"]))
    );
    assert_eq!(status["timings"][wander["key"].as_str().unwrap()][0], 5 + last.ticks());
}

#[system(group = Physics)]
fn bolt(goat: &Goat) {
    assert!(goat.place.x < 8.0, "over the fence");
}

#[test]
fn after_a_tick_has_panicked_the_ticks_before_it_can_be_looked_at() {
    let mut app = App::builder().systems::<(game::wander, bolt)>().build().unwrap();
    let client = Client::of(&mut app);
    app.world_mut().spawn(Goat::default());
    catch_unwind(AssertUnwindSafe(|| app.step(10))).unwrap_err();
    let mut milk_at = |tick: u64| client.ask(&mut app, json!({ "ask": "singletons", "at": tick }));
    assert_eq!(milk_at(7).unwrap()["rows"][0]["summary"], "Milk(7)");
    assert!(milk_at(8).is_err());
}
