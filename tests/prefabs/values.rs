//! A value is read whole or refused, however its type uses serde.

use std::collections::BTreeMap;

use serde::Deserialize;
use tickwork::glam::Quat;
use tickwork::prelude::*;

use crate::file;

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Checksum)]
#[serde(default)]
struct Stats {
    #[serde(alias = "plate")]
    armor: u32,
    speed: f32,
    reach: f64,
    shield: Option<Box<Stats>>,
}

#[derive(Component, Clone, Debug, PartialEq, Deserialize)]
struct Knight {
    rank: Option<u8>,
    #[serde(flatten)]
    stats: Stats,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Checksum)]
#[serde(tag = "kind")]
enum Step {
    Rest,
    Walk { pace: Option<u8> },
    Jump { height: Option<u8> },
}

#[derive(Component, Clone, Debug, PartialEq, Deserialize)]
struct Dance(Vec<Step>);

#[derive(Component, Clone, Debug, PartialEq, Deserialize)]
#[serde(untagged)]
enum Armour {
    Points(u32),
    Full(Stats),
}

/// Every key is welcome.
#[derive(Component, Clone, Debug, PartialEq, Deserialize)]
struct Purse {
    #[serde(flatten)]
    coins: BTreeMap<String, u32>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
enum Tile {
    Home,
    At(u8, u8),
}

#[derive(Component, Clone, Debug, PartialEq, Deserialize)]
struct Tolls(BTreeMap<Tile, u32>);

/// Loads a prefab with one component, given as `"Name": value`.
fn read<C: Component + Clone>(component: &str) -> Result<C, String> {
    let mut world = World::new();
    let contents = file(&format!("\"a\": (components: {{ {component} }})"));
    world.load_prefabs("a.ron", contents).map_err(|error| error.to_string())?;
    Ok(world.prefab("a").unwrap().get::<C>().unwrap().clone())
}

#[track_caller]
fn assert_refused<C: Component + Clone + std::fmt::Debug>(component: &str, words: &str) {
    let error = read::<C>(component).unwrap_err();
    assert!(error.starts_with("a.ron:2:") && error.contains(words), "{error}");
}

#[test]
fn a_flattened_struct_takes_its_own_fields_and_refuses_any_other() {
    let knight = r#""Knight": {"rank": 2, "plate": 3, "speed": 0, "reach": 1e40, "shield": None}"#;
    let stats = Stats { armor: 3, reach: 1e40, ..Stats::default() };
    assert_eq!(read(knight), Ok(Knight { rank: Some(2), stats }));

    assert_refused::<Knight>(r#""Knight": {"armour": 3}"#, "there is no field `armour`");
    assert_refused::<Knight>(r#""Knight": {"rnak": 1, "armor": 3}"#, "no field `rnak`");
    assert_refused::<Knight>(r#""Knight": {"shield": (sped: 1)}"#, "no field `sped`");
    assert_refused::<Knight>(r#""Knight": {"speed": 1e40}"#, "too large for its type");
}

#[test]
fn so_do_tagged_and_untagged_enums() {
    let dance = read(r#""Dance": ([(kind: "Rest"), (pace: 2, kind: "Walk")])"#);
    assert_eq!(dance, Ok(Dance(vec![Step::Rest, Step::Walk { pace: Some(2) }])));
    let of_another_variant = r#""Dance": ([(kind: "Walk", pace: 1), (kind: "Jump", pace: 1)])"#;
    assert_refused::<Dance>(of_another_variant, "no field `pace`");

    assert_eq!(read(r#""Armour": 4"#), Ok(Armour::Points(4)));
    assert_eq!(read(r#""Armour": (armor: 0)"#), Ok(Armour::Full(Stats::default())));
    assert_refused::<Armour>(r#""Armour": (armour: 4)"#, "no field `armour`");
}

#[test]
fn a_misspelt_field_is_found_at_the_end_of_a_long_list() {
    let steps = r#"(kind: "Walk", pace: 1),"#.repeat(400);
    let dance = format!(r#""Dance": ([{steps} (kind: "Walk", paec: 1)])"#);
    assert_refused::<Dance>(&dance, "no field `paec`");
}

#[test]
fn a_map_takes_any_key_once() {
    let coins = [("gold".to_owned(), 1), ("tin".to_owned(), 0)].into();
    assert_eq!(read(r#""Purse": {"gold": 1, "tin": 0}"#), Ok(Purse { coins }));
    assert_refused::<Purse>(r#""Purse": {"gold": 1, "gold": 2}"#, r#"key "gold" is given twice"#);

    let tolls = [(Tile::Home, 1), (Tile::At(1, 11), 2), (Tile::At(11, 1), 3)].into();
    assert_eq!(read(r#""Tolls": ({Home: 1, At(1, 11): 2, At(11, 1): 3})"#), Ok(Tolls(tolls)));
    assert_refused::<Tolls>(r#""Tolls": ({Home: 1, Home: 2})"#, "is given twice");
    assert_refused::<Tolls>(r#""Tolls": ({At(1, 16): 1, At(1, 0x10): 2})"#, "is given twice");
}

#[test]
fn an_infinity_that_is_spelt_out_does_not_excuse_a_number_that_overflows() {
    let knight = read::<Knight>(r#""Knight": {"speed": inf}"#).unwrap();
    assert!(knight.stats.speed.is_infinite());
    assert_refused::<Knight>(r#""Knight": {"speed": inf, "reach": 1e400}"#, "too large");
}

#[test]
fn a_finely_rounded_rotation_is_kept_and_a_roughly_rounded_one_is_normalised() {
    let rotation = |part: &str| {
        let transform = format!(r#""LocalTransform": (rotation: (0, {part}, 0, {part}))"#);
        read::<LocalTransform>(&transform).unwrap().rotation
    };
    assert_eq!(rotation("0.707"), Quat::from_xyzw(0.0, 0.707, 0.0, 0.707));
    assert!(rotation("0.7").abs_diff_eq(Quat::from_rotation_y(90_f32.to_radians()), 1e-6));
}

#[test]
fn a_prefab_can_start_at_a_scale_of_zero() {
    let seed = read(r#""LocalTransform": (scale: 0)"#);
    assert_eq!(seed, Ok(LocalTransform { scale: 0.0, ..LocalTransform::IDENTITY }));
}
