//! What a session compares and refuses besides the simulation, and how an app ends in one.

use std::collections::HashSet;

use tickwork::netplay::{Mismatch, SessionError};
use tickwork::prelude::*;
use tickwork::replay::ReloadError;

use crate::game::game;
use crate::lobby::{Lobby, Machine, Settings, settings};
use crate::net::Conditions;

#[singleton(constant, manual)]
struct Speed(u8);

#[derive(Component, Clone, serde::Deserialize)]
struct Armour(u8);

fn prefabs(armour: u8) -> String {
    format!(r#"(version: 1, prefabs: {{ "a": (components: {{ "Armour": ({armour}) }}) }})"#)
}

/// Two machines, each with its speed and its armour.
fn lobby(machines: [(u8, u8); 2]) -> Lobby {
    let mut lobby = Lobby::new(1, Conditions::GOOD);
    for (me, (speed, armour)) in (0..).zip(machines) {
        let mut app = game().singleton(Speed(speed)).build().unwrap();
        app.world_mut().load_prefabs("units.ron", prefabs(armour)).unwrap();
        lobby.open_with(app, me, settings(me, [0, 1]), Settings::connect);
    }
    lobby
}

#[test]
fn machines_with_other_constants_or_prefabs_are_refused_before_the_first_tick() {
    for (theirs, expected) in [((2, 1), Mismatch::Constants), ((1, 2), Mismatch::Prefabs)] {
        let mut lobby = lobby([(1, 1), theirs]);
        lobby.run(60);
        let is_refused = |(_, error): &(u8, SessionError)| matches!(error, SessionError::Refused { mismatch, .. } if *mismatch == expected);
        assert_eq!(
            (lobby.errors().iter().filter(|it| is_refused(it)).count(), lobby.at(0).tick()),
            (2, 0)
        );
        assert!(lobby.at(0).app.world_mut().load_prefabs("units.ron", prefabs(3)).is_ok());
    }
}

#[test]
fn no_prefab_is_loaded_during_a_session() {
    let mut lobby = lobby([(1, 1); 2]);
    lobby.run_until(Machine::has_started);
    let error = lobby.at(0).app.world_mut().load_prefabs("units.ron", prefabs(2)).unwrap_err();
    assert!(error.to_string().contains("during a session"), "{error}");
    assert_eq!(lobby.at(0).app.reload_prefabs().unwrap_err(), ReloadError::InSession);
}

#[test]
fn a_session_refuses_a_hash_table() {
    #[derive(Component, Clone, Default)]
    struct Seen(HashSet<u8>);

    let mut lobby = lobby([(1, 1); 2]);
    lobby.run_until(Machine::has_started);
    lobby.at(0).app.world_mut().spawn(Seen::default());
    lobby.run(20);
    assert!(lobby.at(0).message().starts_with("`Seen` holds a `HashMap` or a `HashSet`"));
}

#[test]
fn an_app_that_ends_in_a_session_shuts_down_at_the_confirmed_tick_unless_the_game_has_changed_it() {
    let mut lobby = Lobby::playing(2, |settings| settings.input_delay(0));
    lobby.run_until(|machine| {
        machine.tick() > 30 && machine.tick() > machine.session.confirmed_tick()
    });

    let untouched = lobby.at(0);
    untouched.app.shutdown();
    assert_eq!(untouched.tick(), untouched.session.confirmed_tick());

    let edited = lobby.at(1);
    let predicted = edited.tick();
    let reward = edited.app.world_mut().spawn(Armour(9));
    edited.app.shutdown();
    assert!(edited.tick() == predicted && edited.app.world().contains(reward));
}
