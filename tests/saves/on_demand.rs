//! The state of systems that a tick runs through `World::run`.

use serde::{Deserialize, Serialize};
use tickwork::prelude::*;
use tickwork::{AppBuilder, SaveError};

#[singleton]
#[derive(Clone, Default, Serialize, Deserialize)]
struct Tolls(Vec<(u32, usize)>);

#[derive(Event, Clone, Serialize, Deserialize)]
struct Knock;

#[system(group = Update, run_if = || false)]
fn open_gate(opened: &mut Local<u32>, knocks: &mut EventReader<Knock>, tolls: &mut Tolls) {
    **opened += 1;
    tolls.0.push((**opened, knocks.read().count()));
}

#[system(group = FixedStep)]
fn gatekeeper(world: &mut World) {
    world.send(Knock);
    world.run::<open_gate>();
    world.send(Knock);
}

fn scheduled() -> AppBuilder {
    App::builder().only(module_path!())
}

fn excluded() -> AppBuilder {
    scheduled().exclude::<open_gate>()
}

fn listed() -> AppBuilder {
    App::builder().systems::<gatekeeper>()
}

#[test]
fn a_fresh_app_goes_on_with_the_state_however_either_app_selects_the_system() {
    let builders = [scheduled, excluded, listed];
    for (saving, loading) in builders.into_iter().flat_map(|a| builders.map(|b| (a, b))) {
        let (mut app, mut fresh) = (saving().build().unwrap(), loading().build().unwrap());
        app.step(2);
        fresh.load(&app.save().unwrap()).unwrap();
        assert_eq!(fresh.checksum(), app.checksum());
        fresh.step(1);
        assert_eq!(fresh.world().singleton::<Tolls>().0, [(1, 0), (2, 2), (3, 2)]);
    }
}

#[test]
fn a_save_from_before_the_first_run_takes_the_state_away() {
    let mut app = scheduled().build().unwrap();
    let (save, checksum) = (app.save().unwrap(), app.checksum());
    app.step(2);
    app.load(&save).unwrap();
    assert_eq!(app.checksum(), checksum);
}

#[test]
fn a_refused_load_makes_no_state_for_the_system() {
    let mut app = scheduled().build().unwrap();
    app.step(1);
    let mut save = app.save().unwrap();
    save.push(0);
    let mut fresh = scheduled().build().unwrap();
    let before = fresh.save().unwrap();
    assert!(matches!(fresh.load(&crate::forge::seal(&save[24..])), Err(SaveError::Corrupt(_))));
    assert_eq!(fresh.save().unwrap(), before);
}
