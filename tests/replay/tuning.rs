//! A running game loads its changed prefab files, and runs its recording again.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tickwork::prefab::{PrefabError, Prefabs};
use tickwork::prelude::*;
use tickwork::replay::{ReloadError, Replay, ReplayError};

use crate::folder;

#[derive(Action, Clone, Copy)]
enum Key {
    Spur,
}

#[derive(Component, Clone, Serialize, Deserialize)]
struct Horse {
    speed: u32,
    #[serde(default)]
    run: u32,
}

#[derive(Event, Clone, Serialize, Deserialize)]
#[event(input)]
struct Breed;

#[derive(Component)]
struct Camera;

#[singleton(transient)]
#[derive(Default)]
struct Files(PathBuf);

#[singleton(constant)]
#[derive(Default)]
struct Hurdles(Vec<u32>);

/// The horses that a renderer knows.
#[singleton(transient)]
#[derive(Default)]
struct Drawn(BTreeSet<Entity>);

#[system(group = Startup)]
fn open_stable(world: &mut World) -> Result<(), PrefabError> {
    world.load_prefab_file(world.singleton::<Files>().0.clone())?;
    world.singleton_mut::<Hurdles>().0.push(1);
    world.spawn_display(Camera);
    world.spawn_prefab(&world.prefab("horse")?, ());
    Ok(())
}

#[system(group = FixedStep)]
fn breed(
    orders: &mut EventReader<Breed>,
    prefabs: &Prefabs,
    commands: &mut Commands,
) -> Result<(), PrefabError> {
    for Breed in orders.read() {
        commands.spawn_prefab(prefabs.get("foal")?, ());
    }
    Ok(())
}

#[system(group = Physics)]
fn gallop(horse: &mut Horse, input: &Input<Key>, hurdles: &Hurdles) {
    assert_eq!(hurdles.0, [1]);
    horse.run += horse.speed * (1 + u32::from(input.held(Key::Spur)));
}

#[system(added = Horse, after = erase)]
fn draw(horse: Entity, drawn: &mut Drawn) {
    drawn.0.insert(horse);
}

#[system]
fn erase(removed: &mut EventReader<Removed<Horse>>, drawn: &mut Drawn) {
    removed.read().for_each(|horse| _ = drawn.0.remove(&horse.entity()));
}

fn write(file: &Path, horse: &str, foal: &str) {
    let entry = |name, fields| format!(r#""{name}": (components: {{ "Horse": ({fields}) }}),"#);
    let foal = if foal.is_empty() { String::new() } else { entry("foal", foal) };
    fs::write(file, format!("(version: 1, prefabs: {{\n{}\n{foal}\n}})", entry("horse", horse)))
        .unwrap();
}

fn builder(file: &Path) -> AppBuilder {
    App::builder().only(module_path!()).singleton(Files(file.to_owned()))
}

/// At tick 20. A foal was bred in tick 11, and the spur is held from tick 16 on.
fn stable(test: &str) -> (App, PathBuf) {
    let file = folder(test).join("horses.ron");
    write(&file, "speed: 2", "speed: 1");
    let mut app = builder(&file).resume(file.with_file_name("dev.twr")).build().unwrap();
    app.step(10);
    app.world_mut().send(Breed);
    app.step(5);
    app.world_mut().singleton_mut::<Input<Key>>().press(Key::Spur);
    app.step(5);
    (app, file)
}

fn runs(app: &App) -> Vec<u32> {
    app.world().query::<&Horse>().map(|horse| horse.run).collect()
}

#[test]
fn a_new_number_shows_at_once_as_if_the_game_had_always_had_it() {
    let (mut app, file) = stable("tune");
    assert!(app.reload_prefabs().unwrap().is_none());
    assert_eq!(runs(&app), [50, 15]);
    app.tick_fixed(0.0);

    write(&file, "speed: 2", "speed: 3");
    let resumed = app.reload_prefabs().unwrap().unwrap();
    assert_eq!((resumed.tick(), resumed.first_change(), runs(&app)), (20, Some(11), vec![50, 45]));
    assert!(resumed.to_string().contains("the prefab `foal`"), "{resumed}");

    write(&file, "speed: 10", "speed: 3");
    assert_eq!(app.reload_prefabs().unwrap().unwrap().first_change(), Some(0));
    assert_eq!(runs(&app), [250, 45]);
    assert!(app.reload_prefabs().unwrap().is_none());

    app.tick_fixed(0.0);
    assert_eq!(
        (app.world().singleton::<Drawn>().0.len(), app.world().query::<&Camera>().count()),
        (2, 1)
    );
    app.step(1);
    Replay::new(builder(&file).build().unwrap(), app.recording().unwrap())
        .unwrap()
        .verify()
        .unwrap();
    drop(app);
    let again = builder(&file).resume(file.with_file_name("dev.twr")).build().unwrap();
    assert_eq!(
        again.resumed().unwrap().to_string(),
        "resumed at tick 21\nevery tick came out as recorded"
    );
}

#[test]
fn the_pause_the_held_keys_and_a_waiting_order_outlast_a_reload() {
    let (mut app, file) = stable("outlast");
    app.world_mut().send(Breed);
    app.world_mut().singleton_mut::<EcsTime>().set_paused(true);
    write(&file, "speed: 2", "speed: 3");
    app.reload_prefabs().unwrap().unwrap();
    assert!(app.world().singleton::<EcsTime>().is_paused());
    app.step(2);
    assert_eq!(runs(&app), [58, 57, 12]);
}

#[test]
fn a_file_with_a_mistake_is_reported_and_changes_nothing() {
    let (mut app, file) = stable("mistake");
    let checksum = app.checksum().unwrap();
    for (foal, said) in [
        ("sped: 3", "horses.ron:3:34: in `Horse`: there is no field `sped`"),
        ("", "fails at tick 11: `breed` failed at tick 11: there is no prefab `foal`"),
    ] {
        write(&file, "speed: 7", foal);
        for _ in 0..2 {
            let error = app.reload_prefabs().unwrap_err().to_string();
            assert!(error.contains(said), "{error}");
            assert_eq!(app.checksum().unwrap(), checksum);
            assert_eq!(app.world().prefab("horse").unwrap().get::<Horse>().unwrap().speed, 2);
        }
    }
    write(&file, "speed: 7", "speed: 1");
    assert!(!app.reload_prefabs().unwrap().unwrap().may_hide_changes());
    assert_eq!(runs(&app), [175, 15]);
}

#[test]
fn an_app_that_records_nothing_cannot_reload() {
    let (_, file) = stable("unrecorded");
    let error = builder(&file).build().unwrap().reload_prefabs().unwrap_err();
    assert_eq!(error, ReloadError::Recording(ReplayError::NotRecording));
}

#[test]
fn a_startup_that_changes_a_constant_of_the_builder_does_not_run_twice() {
    let (_, file) = stable("constant");
    let builder = builder(&file).exclude::<gallop>().singleton(Hurdles(vec![5]));
    let mut app = builder.record().build().unwrap();
    app.step(3);
    write(&file, "speed: 9", "speed: 1");
    let resumed = app.reload_prefabs().unwrap().unwrap();
    assert!(resumed.to_string().contains("cannot run twice"), "{resumed}");
    assert_eq!(app.world().singleton::<Hurdles>().0, [5, 1]);
}
