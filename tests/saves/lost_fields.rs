//! A load keeps each saved field, or is refused and says how to keep or discard it.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tickwork::prelude::*;
use tickwork::{AppBuilder, SaveError};

/// Declares one release of a game, whose `Hero` holds the given fields in each of serde's shapes.
macro_rules! release {
    ($module:ident { $($fields:tt)* }) => {
        mod $module {
            use std::collections::BTreeMap;

            use serde::{Deserialize, Serialize};
            use tickwork::prelude::*;

            #[derive(Clone, Serialize, Deserialize)]
            pub struct Gear { $($fields)* }

            #[derive(Clone, Serialize, Deserialize)]
            pub struct Flat {
                #[serde(flatten)]
                gear: Gear,
            }

            #[derive(Clone, Serialize, Deserialize)]
            #[serde(tag = "type")]
            pub enum Tagged {
                Knight(Gear),
            }

            #[derive(Clone, Serialize, Deserialize)]
            #[serde(untagged)]
            pub enum Untagged {
                Party(Vec<Gear>),
            }

            #[derive(Clone, Serialize, Deserialize)]
            #[serde(tag = "type")]
            pub struct Labelled {
                gear: Gear,
            }

            #[derive(Component, Clone, Serialize, Deserialize)]
            pub enum Hero {
                Plain(Gear),
                Inline { $($fields)* },
                Nested(BTreeMap<String, Vec<Option<Gear>>>),
                Flat(Flat),
                Tagged(Tagged),
                Untagged(Untagged),
                Labelled(Labelled),
            }

            #[derive(Event, Clone, Serialize, Deserialize)]
            pub struct Looted(pub Gear);

            #[system(group = FixedStep, every = 9)]
            fn loot(_: &mut EventReader<Looted>) {}
        }
    };
}

release!(first { level: u8, weapon: Option<String> });
release!(renamed { level: u8, main_hand: Option<String> });
release!(removed { level: u8 });
release!(aliased { level: u8, #[serde(alias = "weapon")] main_hand: Option<String> });

fn builder(module: &str) -> AppBuilder {
    App::builder().only(&format!("{}::{module}", module_path!()))
}

/// A hero in each shape, as JSON.
fn heroes(gear: &str) -> Vec<String> {
    let shapes = [
        r#"{"Plain":{GEAR}}"#,
        r#"{"Inline":{GEAR}}"#,
        r#"{"Nested":{"weapon":[null,{GEAR}]}}"#,
        r#"{"Flat":{GEAR}}"#,
        r#"{"Tagged":{"type":"Knight",GEAR}}"#,
        r#"{"Untagged":[{GEAR},{GEAR}]}"#,
        r#"{"Labelled":{"type":"Labelled","gear":{GEAR}}}"#,
    ];
    shapes.map(|shape| shape.replace("GEAR", gear)).into()
}

fn parse<T: DeserializeOwned>(json: &str) -> T {
    serde_json::from_str(json).unwrap()
}

fn save_of(hero: &str) -> Vec<u8> {
    let mut app = builder("first").build().unwrap();
    for _ in 0..3 {
        app.world_mut().spawn(parse::<first::Hero>(hero));
    }
    app.save().unwrap()
}

fn loaded<H: Component + Serialize>(builder: AppBuilder, save: &[u8]) -> Vec<String> {
    let mut app = builder.build().unwrap();
    app.load(save).unwrap();
    app.world().query::<&H>().map(|hero| serde_json::to_string(hero).unwrap()).collect()
}

const ARMED: &str = r#""level":3,"weapon":"Excalibur""#;

#[test]
fn a_renamed_or_removed_field_is_refused_in_every_shape() {
    for hero in heroes(ARMED) {
        for module in ["renamed", "removed"] {
            let mut app = builder(module).discard_saved("Other.weapon").build().unwrap();
            assert_eq!(
                app.load(&save_of(&hero)).expect_err(&hero).to_string(),
                "the saved `Hero` has a field `weapon`, whose value would be lost; give the field \
                 `#[serde(alias = \"weapon\")]` if it has another name now, or call \
                 `discard_saved(\"Hero.weapon\")` on the builder if the game has dropped it"
            );
        }
    }
}

#[test]
fn an_alias_keeps_the_value_in_every_shape() {
    for (old, new) in heroes(ARMED).iter().zip(heroes(r#""level":3,"main_hand":"Excalibur""#)) {
        assert_eq!(loaded::<aliased::Hero>(builder("aliased"), &save_of(old)), [&*new; 3]);
    }
}

#[test]
fn a_discard_drops_only_a_field_that_the_type_has_lost() {
    let discarding = |module| builder(module).discard_saved("Hero.weapon");
    for (old, new) in heroes(ARMED).iter().zip(heroes(r#""level":3"#)) {
        assert_eq!(loaded::<removed::Hero>(discarding("removed"), &save_of(old)), [&*new; 3]);
        assert_eq!(loaded::<first::Hero>(discarding("first"), &save_of(old)), [&**old; 3]);
    }
}

#[test]
fn a_field_that_was_empty_needs_nothing() {
    for (old, new) in heroes(r#""level":3,"weapon":null"#).iter().zip(heroes(r#""level":3"#)) {
        assert_eq!(loaded::<removed::Hero>(builder("removed"), &save_of(old)), [&*new; 3]);
    }
}

#[test]
fn a_field_of_an_unread_event_goes_by_the_event_s_name() {
    let mut app = builder("first").build().unwrap();
    app.world_mut().send(first::Looted(parse(&format!("{{{ARMED}}}"))));
    let save = app.save().unwrap();
    let error = builder("removed").build().unwrap().load(&save).unwrap_err();
    assert!(error.to_string().contains(r#"discard_saved("Looted.weapon")"#), "{error}");
    builder("removed").discard_saved("Looted.weapon").build().unwrap().load(&save).unwrap();
}

#[test]
fn a_value_that_its_own_build_would_load_without_a_field_is_not_saved() {
    #[derive(Component, Serialize, Deserialize)]
    #[serde(untagged)]
    enum Shape {
        Line { length: u8 },
        Box { length: u8, width: u8 },
    }

    let mut app = builder("first").build().unwrap();
    app.world_mut().spawn(Shape::Line { length: 1 });
    app.save().unwrap();
    app.world_mut().spawn(Shape::Box { length: 1, width: 2 });
    let Err(SaveError::Unwritable { name, cause, .. }) = app.save() else { panic!("it was saved") };
    assert_eq!(name, "Shape");
    assert!(cause.contains("its field `width` is lost"), "{cause}");
}

#[test]
fn a_replay_opens_a_recording_whose_fields_this_build_lacks() {
    let mut app = builder("first").record().build().unwrap();
    let hero = app.world_mut().spawn(parse::<first::Hero>(&heroes(ARMED)[0]));
    app.step(2);
    let later = builder("removed").build().unwrap();
    let mut replay = tickwork::replay::Replay::new(later, app.recording().unwrap()).unwrap();
    replay.allow_divergence();
    replay.seek(2).unwrap();
    assert!(replay.app().world().get::<removed::Hero>(hero).is_some());
}
