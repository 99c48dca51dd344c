//! Titles, large values and the map.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde::{Deserialize, Serialize, Serializer};
use serde_json::json;
use tickwork::glam::{Quat, Vec2, Vec3};
use tickwork::prelude::*;
use tickwork::transform::Compose;

use crate::client::id;
use crate::game::{Forecast, Goat, Wet, pasture};

#[test]
fn an_entity_keeps_its_title_when_another_of_its_components_becomes_rarer() {
    let (mut app, client, goat) = pasture();
    let forecast = Forecast { rain: 0, guess: 0 };
    app.world_mut().insert(goat, forecast.clone()).unwrap();
    let others = app.world_mut().spawn_batch([forecast.clone(), forecast]);
    let title = |app: &mut App| {
        client.ask(app, json!({ "ask": "details", "entity": id(goat) })).unwrap()["title"].clone()
    };
    assert_eq!(title(&mut app), "Goat");
    for other in others {
        app.world_mut().despawn(other).unwrap();
        app.world_mut().spawn(Goat::default());
    }
    app.world_mut().insert(goat, Wet(1.0)).unwrap();
    assert_eq!(title(&mut app), "Goat");
    app.world_mut().despawn(goat).unwrap();
    assert_eq!(title(&mut app), "Goat");
}

static TILES_SERIALIZED: AtomicUsize = AtomicUsize::new(0);

/// Only its `Serialize` can show it, and that counts its calls.
#[derive(Clone, Hash)]
struct Tile(u32);

impl Serialize for Tile {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        TILES_SERIALIZED.fetch_add(1, Ordering::Relaxed);
        self.0.serialize(serializer)
    }
}

#[singleton(transient)]
#[derive(Default)]
struct Terrain {
    rows: Vec<Vec<Tile>>,
    wells: BTreeMap<String, Vec<u32>>,
}

#[test]
fn any_part_of_a_large_value_is_shown_and_the_rest_is_not_looked_at() {
    let (mut app, client, _) = pasture();
    let rows = (0..1000).map(|y| (0..1000).map(|x| Tile(1000 * y + x)).collect()).collect();
    let wells = (0..200).map(|n| (format!("no. {n:03}"), (n..n + 100).collect())).collect();
    app.world_mut().set_singleton(Terrain { rows, wells });

    let pages = [("rows", 700), ("rows.702", 990), ("wells", 150), ("wells.\"no. 151\"", 60)]
        .map(|(field, first)| json!({ "name": "Terrain", "field": field, "first": first }));
    let request = json!({ "ask": "details", "name": "Terrain", "pages": pages });
    let terrain = &client.ask(&mut app, request).unwrap()["cards"][0]["value"]["parts"];
    let (row, well) = (&terrain[0][1]["parts"][2], &terrain[1][1]["parts"][1]);
    assert_eq!(json!([row[0], row[1]["first"], row[1]["len"]]), json!(["702", 990, 1000]));
    assert_eq!(row[1]["parts"][9][1]["text"], "702999");
    assert_eq!(json!([well[0], well[1]["parts"][0][1]["text"]]), json!(["\"no. 151\"", "211"]));

    let target = json!({ "name": "Terrain", "field": "rows.999.5" });
    let field = client.ask(&mut app, json!({ "ask": "field", "target": target })).unwrap();
    assert_eq!(field["text"], "999005");
    client.ask(&mut app, json!({ "ask": "singletons" })).unwrap();
    assert!(TILES_SERIALIZED.load(Ordering::Relaxed) < 10_000, "of a million");
}

#[derive(Component, Clone, Lerp, Serialize, Deserialize)]
struct Rail(f32);

impl Compose for Rail {
    fn compose(&self, child: &Self) -> Self {
        Self(self.0 + child.0)
    }

    fn relative_to(&self, parent: &Self) -> Option<Self> {
        Some(Self(self.0 - parent.0))
    }

    fn translate(&mut self, offset: Vec3) {
        self.0 += offset.x;
    }

    fn position_and_rotation(&self) -> Option<(Vec3, Quat)> {
        Some((Vec3::X * self.0, Quat::IDENTITY))
    }
}

#[test]
fn the_map_has_each_kind_of_transform_in_world_space_and_marks_the_matches() {
    let (mut app, client, goat) = pasture();
    let world = app.world_mut();
    world.insert(goat, Transform2d::from_xy(10.0, 20.0).with_scale(Vec2::splat(2.0))).unwrap();
    let bell = world.spawn(Transform2d::from_xy(1.0, 2.0));
    world.set_parent(bell, goat).unwrap();
    let cart = world.spawn(Rail(7.0));
    world.spawn(Goat::default());
    let bird = world.spawn_display(LocalTransform::from_xyz(3.0, 4.0, 5.0));

    let mut map = |up: &str| {
        let request = json!({ "ask": "map", "search": "goat.name~billy", "up": up });
        let answers =
            std::iter::repeat_with(|| client.ask_once(&request, || _ = app.tick_fixed(0.0)));
        let bytes = answers.map(Result::unwrap).find(|it| !it.starts_with(b"{\"pending")).unwrap();
        let (rest, legend_len) = bytes.split_last_chunk().unwrap();
        let records = &rest[..rest.len() - u32::from_le_bytes(*legend_len) as usize];
        let float = |bytes: &[u8]| f32::from_le_bytes(*bytes.first_chunk().unwrap());
        let entity = |bytes: &[u8]| Entity::from_bits(u64::from_le_bytes(*bytes.first_chunk()?));
        let read =
            |it: &[u8]| (entity(&it[8..]).unwrap(), float(it), float(&it[4..]), it[16] >= 128);
        records.chunks(17).map(read).collect::<Vec<_>>()
    };
    let expected = [
        (goat, 10.0, 20.0, true),
        (bell, 12.0, 24.0, false),
        (cart, 7.0, 0.0, false),
        (bird, 3.0, 4.0, false),
    ];
    assert_eq!(map("y"), expected);
    assert_eq!(map("z")[3], (bird, 3.0, 5.0, false));
}
