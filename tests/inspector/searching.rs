//! What a search finds, what it says of a mistake, and how the list keeps its place.

use fastrand::Rng;
use serde_json::{Value as Json, json};
use tickwork::glam::Vec2;
use tickwork::prelude::*;

use crate::client::{Client, id};
use crate::game::{self, Follows, Goat, Grass, Mood, Wet, pasture};

fn listing(search: &str) -> Json {
    json!({ "ask": "entities", "search": search, "offset": 0, "limit": 100 })
}

fn ids(answer: &Json) -> Vec<String> {
    let rows = answer["rows"].as_array().unwrap().iter();
    rows.map(|row| row["id"].as_str().unwrap().to_owned()).collect()
}

#[derive(States, Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
enum Season {
    #[default]
    Summer,
}

/// Old Billy, a wet kid who follows him, and three blades of grass.
fn small_herd() -> (App, Client) {
    let (mut app, client, billy) = pasture();
    let mood = Mood::Chasing { speed: 2.6 };
    let kid =
        Goat {
            name: "Zoë's kid".to_owned(), place: Vec2::new(-2.6, 1e3), mood, ..Goat::default()
        };
    app.world_mut().spawn((kid, Wet(2.6), Follows(billy), EndsWith(Season::Summer)));
    app.world_mut().spawn_batch((0..3).map(Grass));
    app.world_mut().spawn_display(Grass(1000));
    (app, client)
}

#[test]
fn a_search_can_be_written_as_people_type_it() {
    let (mut app, client) = small_herd();
    let searches: [(&[&str], u64); 12] = [
        (&["", " \t", "goat or grass", "(goat)|| gra", "goat | -goat"], 6),
        (&["\u{feff} GOAT\u{a0}", "ｇｏａｔ", "-grass", "not grass", "!!goat", "goat.bell"], 2),
        (&["goat and wet", "goat, wet", "goat,wet", "goat&&wet", "-(grass or -wet)"], 1),
        (&["grass>1", "grass >1", "grass> 1", "grass.0 >= 2", "grass ≥ +2", "grass>1.5"], 2),
        (&["grass=1_000", "grass==1e3", "grass = 1000.0", "display 0v1", "display 0"], 1),
        (&["grass!=0", "grass ≠ 0", "grass -grass=0", "grass=1 or grass>=2"], 3),
        (&["wet=2.6", "goat.place.x=−2.6", "goat.mood.speed<=2.6", "goat.mood=CHASING"], 1),
        (&["wet<2.6", "wet>2.6", "goat.place.x>-2.6 wet", "1v2", "\"name\"", "grass=0.5"], 0),
        (&["1v1", "1", "#1v1", "follows=0v1", "follows=0", "endswith<season>=summer"], 1),
        (&["goat.bell=1", "goat.bell>0", "goat.bell=none", "goat.bell=some", "goat.bell!=1"], 1),
        (&["“old billy”", "'OLD BILLY'", "\"zoë's", "goat.name=\"old billy\"", "goat.name~ZOË"], 1),
        (&["goat.eaten.hay.1=2", "goat.eaten[\"a.b\"][0]=false", "EndsWith<Season>"], 1),
    ];
    for (spellings, total) in searches {
        for typed in spellings {
            let answer = client.ask(&mut app, listing(typed));
            assert_eq!(answer.map(|it| it["total"].clone()), Ok(json!(total)), "{typed}");
        }
    }
}

#[test]
fn a_wrong_search_says_what_is_wrong_and_which_names_exist() {
    let (mut app, client) = small_herd();
    let mistakes = [
        ("gaot.age>0", "there is no component `gaot`; did you mean `Goat`? There are: "),
        ("unicorn", "there is no component `unicorn`; there are: "),
        ("goat.agee>0", "no `Goat` has a field `agee`; did you mean `age`? There are: age, bell,"),
        ("goat.place.z", "no `Goat.place` has a field `z`; there are: x, y"),
        ("goat.place=0", "`Goat.place` is not one value, so name a field of it; there are: x, y"),
        ("goat.age=old", "`Goat.age` is a number, and `old` is not"),
        ("wet<2,6", "`Wet` is a number, and `2,6` is not"),
        ("grass=1 000", "write a number without spaces"),
        ("goat.name>3", "`Goat.name` is no number"),
        ("g=1", "`g` could be any of Goat, Grass"),
        ("goat.age=>1", "compare with one of"),
        ("goat.age>", "expected a value after `>` at the end"),
        ("goat and", "expected a component, an id or a text in quotes at the end"),
        ("goat:age", "and found `:age`"),
        ("(goat", "a `(` is not closed"),
        ("goat)", "a `)` has no `(`"),
        (&"(".repeat(5000), "at most 32 terms"),
    ];
    for (typed, message) in mistakes {
        let refusal = client.ask(&mut app, listing(typed)).unwrap_err();
        assert!(refusal.contains(message), "{typed}: {refusal}");
    }
    // No goat has these now, but one could.
    let doubts = [
        (
            "goat.mood=clam",
            "no `Goat.mood` is `clam`; did you mean `Calm`? There are: Calm, Chasing",
        ),
        (
            "goat.mood.sped>1",
            "no `Goat.mood` has a field `sped`; did you mean `speed`? There are: speed",
        ),
    ];
    for (typed, hint) in doubts {
        let answer = client.ask(&mut app, listing(typed)).unwrap();
        assert_eq!(json!([answer["total"], answer["hint"]]), json!([0, hint]));
    }
}

#[test]
fn a_search_is_completed_and_its_rows_show_the_fields_that_it_names() {
    let (mut app, client) = small_herd();
    let completions = [
        ("wet -Gr", json!(["Grass"])),
        ("wet goat.", json!(["age", "bell", "eaten", "mood", "name", "place"])),
        ("goat.e", json!(["eaten", "age", "bell", "name", "place"])),
        ("age>1 (goat.place.", json!(["x", "y"])),
        ("goat.mood != c", json!(["Calm", "Chasing"])),
        ("EndsWith<Season>=", json!(["Summer"])),
        ("goat.age>1", json!([])),
        ("goat", json!([])),
    ];
    for (typed, options) in completions {
        let answer = client.ask(&mut app, json!({ "ask": "completions", "search": typed }));
        assert_eq!(answer.unwrap()["options"], options, "{typed}");
    }
    let answer = client.ask(&mut app, listing("wet>0 wet<9 goat.place.y!=0")).unwrap();
    assert_eq!(answer["rows"][0]["fields"], json!([["Wet", "2.6"], ["Goat.place.y", "1000.0"]]));
}

type Filter = Box<dyn Fn(&World, Entity) -> bool>;
type Comparison<T> = fn(&T, &T) -> bool;

/// Numbers that an `f32` cannot hold exactly.
const DECIMALS: [&str; 5] = ["-0.1", "0", "0.3", "2.6", "16777217"];

fn random_comparison<T: PartialOrd + 'static>(
    rng: &mut Rng,
    (field, text, operand): (&str, &str, T),
    read: fn(&World, Entity) -> Option<T>,
) -> (String, Filter) {
    let operators: [(&str, Comparison<T>); 6] =
        [("=", T::eq), ("!=", T::ne), ("<", T::lt), ("<=", T::le), (">", T::gt), (">=", T::ge)];
    let (sign, holds) = rng.choice(operators).unwrap();
    let [before, after] = [(); 2].map(|()| if rng.bool() { " " } else { "" });
    let filter = move |world: &World, it| read(world, it).is_some_and(|own| holds(&own, &operand));
    (format!("{field}{before}{sign}{after}{text}"), Box::new(filter))
}

/// A search, and the same test as plain Rust.
fn random_search(rng: &mut Rng, depth: u32) -> (String, Filter) {
    let (decimal, small) = (rng.choice(DECIMALS).unwrap(), rng.u8(..4));
    let (float, whole) = (decimal.parse::<f32>().unwrap(), small.to_string());
    let of_goat = |text: &str, holds: fn(&Goat) -> bool| -> (String, Filter) {
        (text.to_owned(), Box::new(move |world, it| world.get(it).is_some_and(holds)))
    };
    match rng.u8(if depth == 0 { 3..13 } else { 0..4 }) {
        0 => {
            let (text, filter) = random_search(rng, depth - 1);
            (format!("-({text})"), Box::new(move |world, it| !filter(world, it)))
        }
        1 => {
            let [(left, one), (right, other)] = [(); 2].map(|()| random_search(rng, depth - 1));
            let and = rng.choice([" ", " and ", ", "]).unwrap();
            (left + and + &right, Box::new(move |world, it| one(world, it) && other(world, it)))
        }
        2 => {
            let [(left, one), (right, other)] = [(); 2].map(|()| random_search(rng, depth - 1));
            let filter = move |world: &World, it| one(world, it) || other(world, it);
            (format!("({left} or {right})"), Box::new(filter))
        }
        3 => random_comparison(rng, ("wet", decimal, float), |w, it| Some(w.get::<Wet>(it)?.0)),
        4 => random_comparison(rng, ("Goat.place.x", decimal, float), |world, it| {
            Some(world.get::<Goat>(it)?.place.x)
        }),
        5 => random_comparison(
            rng,
            ("goat.mood.speed", decimal, decimal.parse().unwrap()),
            |w, it| {
                if let Mood::Chasing { speed } = w.get::<Goat>(it)?.mood {
                    Some(speed)
                } else {
                    None
                }
            },
        ),
        6 => random_comparison(rng, ("grass", &whole, small.into()), |world, it| {
            Some(world.get::<Grass>(it)?.0)
        }),
        7 => ("wet".to_owned(), Box::new(|world, it| world.get::<Wet>(it).is_some())),
        8 => of_goat("goat", |_| true),
        9 => of_goat("goat.mood!=cross", |goat| goat.mood != Mood::Cross),
        10 => of_goat("goat.bell>=1", |goat| goat.bell >= Some(1)),
        11 => of_goat("goat.name=ann", |goat| goat.name == "Ann"),
        _ => of_goat("\"nn\"", |goat| goat.name.contains("nn")),
    }
}

fn random_entity(rng: &mut Rng, world: &mut World) -> Entity {
    let entity = if rng.u8(..8) == 0 { world.spawn_display(()) } else { world.spawn(()) };
    let decimal = |rng: &mut Rng| rng.choice(DECIMALS).unwrap();
    if rng.bool() {
        let chasing = Mood::Chasing { speed: decimal(rng).parse().unwrap() };
        let goat = Goat {
            name: rng.choice(["Ann", "Nanny", "Bo"]).unwrap().to_owned(),
            place: Vec2::splat(decimal(rng).parse().unwrap()),
            mood: rng.choice([Mood::Calm, Mood::Cross, chasing]).unwrap(),
            bell: rng.bool().then(|| rng.i32(-1..3)),
            ..Goat::default()
        };
        world.insert(entity, goat).unwrap();
    }
    if rng.bool() {
        world.insert(entity, Grass(rng.u32(..4))).unwrap();
    }
    if rng.bool() {
        let wetness = if rng.u8(..8) == 0 { "NaN" } else { decimal(rng) };
        world.insert(entity, Wet(wetness.parse().unwrap())).unwrap();
    }
    entity
}

#[test]
fn random_searches_agree_with_a_plain_filter_over_the_same_values() {
    let mut telling = 0;
    for seed in 0..4 {
        let (mut rng, mut app) = (Rng::with_seed(seed), game::builder().build().unwrap());
        let client = Client::of(&mut app);
        let mut all: Vec<_> = (0..90).map(|_| random_entity(&mut rng, app.world_mut())).collect();
        for _ in 0..75 {
            let replaced = rng.usize(..all.len());
            app.world_mut().despawn(all[replaced]).unwrap();
            all[replaced] = random_entity(&mut rng, app.world_mut());
            all.sort();

            let depth = rng.u32(..4);
            let (text, filter) = random_search(&mut rng, depth);
            let expected: Vec<_> =
                all.iter().filter(|&&it| filter(app.world(), it)).map(|&it| id(it)).collect();
            let answer = client.ask(&mut app, listing(&text)).unwrap();
            assert_eq!(
                (ids(&answer), &answer["total"]),
                (expected.clone(), &json!(expected.len())),
                "{text}"
            );
            telling += usize::from((1..all.len()).contains(&expected.len()));
        }
    }
    assert!(telling > 200, "only {telling} searches found some entities and not all");
}

#[test]
fn among_100_000_the_rare_come_first_and_the_list_holds_on_to_its_entities() {
    let mut app = game::builder().build().unwrap();
    let client = Client::of(&mut app);
    app.world_mut().singleton_mut::<EcsTime>().set_paused(true);
    let grass = app.world_mut().spawn_batch((0..100_000).map(Grass));
    let goat = app.world_mut().spawn(Goat::default());
    let list = |app: &mut App, mut sight: Json| {
        (sight["ask"], sight["search"]) = (json!("entities"), json!(""));
        client.ask(app, sight).unwrap()
    };
    let top = list(&mut app, json!({ "offset": 0, "limit": 1_000_000 }));
    assert_eq!((&top["total"], ids(&top).len(), &ids(&top)[0]), (&json!(100_001), 100, &id(goat)));

    let near_end = list(&mut app, json!({ "offset": 99_990, "limit": 3 }));
    let shown = [99_989, 99_990, 99_991].map(|at| id(grass[at]));
    assert_eq!(ids(&near_end), shown);
    app.world_mut().spawn_batch([Goat::default(), Goat::default()]);
    let keys = [0, 1, 2].map(|at| &near_end["rows"][at]["key"]);
    assert_eq!(ids(&list(&mut app, json!({ "anchor": keys[0], "offset": 0, "limit": 3 }))), shown);

    app.world_mut().despawn(grass[99_990]).unwrap();
    let held = list(&mut app, json!({ "held": keys, "offset": 0, "limit": 3 }));
    assert_eq!((ids(&held), &held["rows"][1]["alive"]), (shown.to_vec(), &json!(false)));
}

#[test]
fn a_search_that_takes_many_frames_lists_no_dead_entity_and_two_tabs_each_finish_theirs() {
    let mut app = game::builder().build().unwrap();
    let client = Client::of(&mut app);
    let mut grass = app.world_mut().spawn_batch((0..5000).map(Grass)).into_iter();
    let mut totals = [None, None];
    while totals.contains(&None) {
        let first = grass.next().unwrap();
        app.world_mut().despawn(first).unwrap();
        for (tab, search) in ["grass>=0", "grass>=4990"].into_iter().enumerate() {
            let mut request = listing(search);
            request["tab"] = json!(tab);
            let answer = client.ask_once(&request, || _ = app.tick_fixed(0.0)).unwrap();
            let answer: Json = serde_json::from_slice(&answer).unwrap();
            assert!(!ids(&answer).contains(&id(first)));
            totals[tab] = answer["total"].as_u64().filter(|_| answer["is_complete"] == true);
        }
    }
    assert_eq!(totals[1], Some(10));
}

#[test]
fn a_search_over_time_finds_the_first_tick_at_which_it_holds() {
    let (mut app, client, goat) = pasture();
    app.step(600);
    app.world_mut().insert(goat, Wet(1.0)).unwrap();
    app.step(30);
    app.world_mut().remove::<Wet>(goat).unwrap();
    app.step(30);
    let mut first = |search: &str| {
        let answer = client.ask(&mut app, json!({ "ask": "first_match", "search": search }))?;
        Ok::<_, String>(
            (answer["entity"]["id"] == id(goat)).then(|| answer["tick"].as_u64().unwrap()),
        )
    };
    // The goat walks one step in each tick, and every 25th tick puts it back.
    assert_eq!(first("goat"), Ok(Some(0)));
    assert_eq!(first("goat.place.x>=17"), Ok(Some(17)));
    assert_eq!(first("wet"), Ok(Some(601)));
    assert_eq!(first("wet goat.place.x=0"), Ok(Some(625)));
    assert_eq!(first("goat.place.x>24"), Ok(None));
    assert!(first("goat.plaec.x>1").unwrap_err().contains("did you mean `place`?"));
}
