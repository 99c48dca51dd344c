//! A recording compares the constants, the prefabs and the maths of the game that replays it.

use serde::{Deserialize, Serialize};
use tickwork::prefab::Prefabs;
use tickwork::prelude::*;
use tickwork::replay::{Recording, Replay, ReplayError};

const FIXTURE: &[u8] = include_bytes!("wages-v2.twr");

#[singleton(constant)]
#[derive(Default)]
struct Wage(u32);

#[derive(Component, Clone, Serialize, Deserialize)]
struct Gold(u32);

#[system(group = FixedStep, every = 10)]
fn hire(prefabs: &Prefabs, commands: &mut Commands) {
    commands.spawn_prefab(prefabs.get("miner").unwrap(), ());
}

#[system(group = FixedStep, every = 15)]
fn pay(gold: &mut Gold, wage: &Wage) {
    gold.0 += wage.0;
}

fn load(app: &mut App, name: &str, gold: u32) {
    let file =
        format!(r#"(version: 1, prefabs: {{ "{name}": (components: {{ "Gold": ({gold}) }}) }})"#);
    app.world_mut().load_prefabs(name, file).unwrap();
}

fn game(wage: u32, gold: u32) -> App {
    let mut app =
        App::builder().only(module_path!()).singleton(Wage(wage)).record().build().unwrap();
    load(&mut app, "miner", gold);
    app
}

fn recorded(ticks: u32) -> Recording {
    let mut app = game(5, 100);
    app.step(ticks);
    app.recording().unwrap()
}

fn verify(app: App, recording: Recording) -> Result<(), ReplayError> {
    Replay::new(app, recording)?.verify()
}

#[test]
fn a_replay_that_differs_names_the_constant_or_the_prefab() {
    for (app, tick, cause) in
        [(game(6, 100), 15, "the constant `Wage`"), (game(5, 101), 10, "the prefab `miner`")]
    {
        let error = verify(app, recorded(30)).unwrap_err();
        assert_eq!(error.tick(), Some(tick));
        assert!(error.to_string().contains(&format!("differs in {cause};")), "{error}");
    }
}

#[test]
fn other_data_fails_the_check_even_before_a_tick_has_used_it() {
    let expected = ["the constant `Wage`", "the prefab `miner`"].map(str::to_owned).into();
    assert_eq!(verify(game(6, 101), recorded(5)), Err(ReplayError::OtherData(expected)));
}

#[test]
fn prefabs_may_be_added_while_a_game_is_recorded_and_afterwards() {
    let mut app = game(5, 100);
    app.step(12);
    load(&mut app, "boss", 9);
    app.step(12);

    let mut later = game(5, 100);
    load(&mut later, "boss", 9);
    load(&mut later, "dragon", 1);
    assert_eq!(verify(later, app.recording().unwrap()), Ok(()));
}

#[test]
fn a_prefab_that_was_reloaded_while_recording_is_named_where_the_replay_differs() {
    let mut app = game(5, 100);
    app.step(12);
    load(&mut app, "miner", 7);
    app.step(12);
    let error = verify(game(5, 100), app.recording().unwrap()).unwrap_err();
    assert!(error.tick() == Some(20) && error.to_string().contains("`miner`"), "{error}");
}

/// The fixture was recorded without `portable-math`, and these tests run with and without it.
#[test]
fn the_second_format_still_replays_whatever_the_maths() {
    assert_eq!(FIXTURE[..12], *b"\x89TWRC\x1a\r\n\x02\0\0\0");
    let fixture = || Recording::from_bytes(FIXTURE).unwrap();
    assert_eq!((fixture().last_tick(), verify(game(5, 100), fixture())), (30, Ok(())));

    let error = verify(game(6, 100), fixture()).unwrap_err().to_string();
    assert!(error.contains("the constant `Wage`"), "{error}");
    // Its vectors are aligned to 4 bytes only with that feature.
    let is_portable = align_of::<tickwork::glam::Vec4>() == 4;
    assert!(!is_portable || error.contains("`portable-math`"), "{error}");
}
