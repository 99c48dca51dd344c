//! A small game with a value of each kind that the inspector edits.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tickwork::glam::Vec2;
use tickwork::prelude::*;

use crate::client::Client;

#[derive(Checksum, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Mood {
    #[default]
    Calm,
    Cross,
    Chasing {
        speed: f64,
    },
}

#[derive(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Goat {
    pub name: String,
    pub age: u8,
    pub place: Vec2,
    pub mood: Mood,
    pub bell: Option<i32>,
    pub eaten: BTreeMap<String, (bool, u32)>,
}

#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Grass(pub u32);

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(sparse)]
pub struct Wet(pub f32);

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(relation)]
pub struct Follows(pub Entity);

/// A save forgets `guess`, so a trip through serde would too.
#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Forecast {
    pub rain: u8,
    #[serde(serialize_with = "tickwork_tests::as_zero")]
    pub guess: u8,
}

#[singleton]
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Milk(pub u32);

#[singleton(transient)]
#[derive(Default)]
pub struct Wind(pub f32);

#[system(group = FixedStep)]
pub fn wander(goat: &mut Goat, wind: &mut Wind, milk: &mut Milk) {
    goat.place.x += 1.0 + wind.0;
    milk.0 += 1;
}

#[system(group = Contacts, every = 25)]
fn herd(entity: Entity, goat: &Goat, commands: &mut Commands) {
    commands.insert(entity, Goat { place: Vec2::ZERO, ..goat.clone() });
}

pub fn builder() -> AppBuilder {
    App::builder().only(module_path!())
}

/// An inspected app with one goat.
pub fn pasture() -> (App, Client, Entity) {
    let mut app = builder().build().unwrap();
    let client = Client::of(&mut app);
    let eaten = [("a.b".to_owned(), (false, 1)), ("hay".to_owned(), (false, 2))].into();
    let goat = app.world_mut().spawn(Goat {
        name: "Old Billy".to_owned(),
        bell: Some(1),
        eaten,
        ..Goat::default()
    });
    (app, client, goat)
}
