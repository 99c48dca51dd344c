//! What the inspector tells of one thing over time, from the game's own ticks and from replays.

use fastrand::Rng;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use tickwork::prelude::*;
use tickwork::replay::Replay;

use crate::client::{Client, id, target};
use crate::game::{self, Goat, Wet, pasture};

fn place_of(goat: Entity, tab: u32) -> Json {
    let target = target(goat, "Goat", "place.x");
    json!({ "ask": "history", "tab": tab, "target": target, "from": 0, "to": u32::MAX })
}

/// The tick, the system and the new value of each write.
fn writes(history: &Json) -> Vec<Json> {
    let [stretch] = &history["stretches"].as_array().unwrap()[..] else { panic!("{history}") };
    let changes = stretch["changes"].as_array().unwrap().iter();
    changes.map(|change| json!([change[0], change[1], change[3][1]])).collect()
}

#[test]
fn whatever_the_host_edits_and_undoes_a_plot_agrees_with_a_replay_of_the_recording() {
    for seed in 0..8 {
        let (mut rng, (mut app, client, goat)) = (Rng::with_seed(seed), pasture());
        app.step(5);
        let mut snapshots = Vec::new();
        for _ in 0..40 {
            let now = app.world().singleton::<EcsTime>().tick();
            let request = match rng.u8(..8) {
                0 => place_of(goat, rng.u32(..3)),
                1 => json!({ "ask": "step", "ticks": rng.u8(1..4) }),
                2 => {
                    json!({ "ask": "rewind", "tick": rng.u64(now.saturating_sub(9).max(1)..=now) })
                }
                3 => {
                    let target = target(goat, "Goat", "place.x");
                    json!({ "ask": "edit", "target": target, "text": rng.u8(100..).to_string() })
                }
                4 if let Some(snapshot) = snapshots.pop() => {
                    app.restore(&snapshot).unwrap();
                    app.step(1);
                    continue;
                }
                _ => {
                    app.step(rng.u32(1..12));
                    snapshots.push(app.snapshot().unwrap());
                    continue;
                }
            };
            if request["ask"] == "rewind" {
                snapshots.clear();
            }
            client.ask(&mut app, request).unwrap();
        }
        app.step(1);

        let recording = app.recording().unwrap();
        let ticks = 1..=recording.last_tick();
        let mut replay = Replay::new(game::builder().build().unwrap(), recording).unwrap();
        let expected = replay.writes::<Goat>(goat, ticks).unwrap();
        let expected = expected.iter().map(|write| {
            let x = write.after().unwrap().get("place.x").unwrap().as_f64();
            json!([write.tick(), write.system(), x])
        });
        let expected: Vec<_> = expected.collect();
        for tab in 0..4 {
            let history = client.ask(&mut app, place_of(goat, tab)).unwrap();
            assert_eq!(writes(&history), expected, "seed {seed}, tab {tab}");
        }
    }
}

#[derive(Component, Clone, Serialize, Deserialize)]
struct Mayfly {
    age: u32,
}

#[system(group = FixedStep)]
fn hatch(time: &EcsTime, commands: &mut Commands) {
    if time.tick() == 500 {
        commands.spawn((Mayfly { age: 0 }, Transform2d::from_xy(0.0, 1.0)));
    }
}

#[system(group = Physics)]
fn flutter(entity: Entity, fly: &mut Mayfly, at: &mut Transform2d, commands: &mut Commands) {
    fly.age += 1;
    at.position.x += 2.0;
    match fly.age {
        10 => commands.insert(entity, Wet(1.0)),
        600 => commands.remove::<Wet>(entity),
        _ => {}
    }
}

#[system(group = Contacts)]
fn swallow(world: &mut World) {
    let old = world.query::<(Entity, &Mayfly)>().find(|(_, fly)| fly.age == 700).map(|it| it.0);
    if let Some(fly) = old {
        world.despawn(fly).unwrap();
    }
}

/// A pond at tick 505, and the fly that has just hatched there.
fn pond() -> (App, Client, Entity) {
    let mut app = App::builder().systems::<(hatch, flutter, swallow)>().build().unwrap();
    let client = Client::of(&mut app);
    app.step(505);
    let fly = app.world().query::<(Entity, &Mayfly)>().next().unwrap().0;
    (app, client, fly)
}

fn events(life: &Json) -> Json {
    let events = life["events"].as_array().unwrap().iter();
    let keys = ["tick", "kind", "system", "by_command", "added", "removed"];
    events.map(|event| json!(keys.map(|key| &event[key]))).collect()
}

fn whole_life() -> [Json; 4] {
    [
        json!([500, "spawned", "hatch", true, ["Mayfly", "Transform2d"], []]),
        json!([509, "changed", "flutter", true, ["Wet"], []]),
        json!([1099, "changed", "flutter", true, [], ["Wet"]]),
        json!([1199, "despawned", "swallow", false, [], ["Mayfly", "Transform2d"]]),
    ]
}

#[test]
fn a_life_is_found_from_any_tick_before_during_or_after_it() {
    let (mut app, client, fly) = pond();
    app.step(1500);
    for (tab, at) in [Some(3), Some(500), Some(1000), Some(1199), None].into_iter().enumerate() {
        let request =
            json!({ "ask": "life", "tab": tab, "at": at, "entity": id(fly), "replays": "allowed" });
        assert_eq!(events(&client.ask(&mut app, request).unwrap()), json!(whole_life()), "{at:?}");
    }
}

#[test]
fn a_life_and_a_trail_follow_the_running_game_without_a_replay() {
    let (mut app, client, fly) = pond();
    let life = json!({ "ask": "life", "entity": id(fly), "replays": "avoided" });
    let trail =
        |replays| json!({ "ask": "trail", "entity": id(fly), "ticks": 3, "replays": replays });
    client.ask(&mut app, life.clone()).unwrap();
    client.ask(&mut app, trail("avoided")).unwrap();
    app.step(1);
    let mut xs = |replays| -> Json {
        let answer = client.ask(&mut app, trail(replays)).unwrap();
        answer["points"].as_array().unwrap().iter().map(|point| point[0].clone()).collect()
    };
    assert_eq!(xs("avoided"), json!([12.0, 14.0]));
    assert_eq!(xs("allowed"), json!([8.0, 10.0, 12.0, 14.0]));

    app.step(700);
    let life = client.ask(&mut app, life).unwrap();
    assert_eq!(json!([events(&life), life["is_whole"]]), json!([whole_life()[1..], false]));
}

#[system(group = Physics)]
fn fidget(goat: &mut Goat, time: &EcsTime) {
    goat.age = u8::from(time.is_replay());
}

#[test]
fn the_sync_test_names_the_system_at_fault_while_a_field_is_followed() {
    let (report, reports) = std::sync::mpsc::channel();
    let builder = App::builder().systems::<(game::wander, fidget)>().sync_test();
    let mut app =
        builder.on_error(move |error| _ = report.send(error.to_string())).build().unwrap();
    let client = Client::of(&mut app);
    let goat = app.world_mut().spawn(Goat::default());
    client.ask(&mut app, place_of(goat, 0)).unwrap();
    app.step(1);
    let report = reports.try_recv().unwrap();
    assert!(report.contains("it begins with `fidget`"), "{report}");
    assert_eq!(
        writes(&client.ask(&mut app, place_of(goat, 0)).unwrap()),
        [json!([1, "wander", 1.0])]
    );
}
