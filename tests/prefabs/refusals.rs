//! Each mistake is refused when its file is read, at its place, and changes nothing.

use serde::Deserialize;
use tickwork::prefab::{PrefabError, Prefabs};
use tickwork::prelude::*;

use crate::{FIXTURE, Health, file, world};

#[derive(Component)]
struct Opaque;

#[singleton]
#[derive(Default)]
struct Score;

#[derive(Component, Clone, Deserialize)]
struct Nested(#[expect(dead_code, reason = "it is only read")] Vec<Nested>);

mod one {
    #[derive(tickwork::Component, Clone, serde::Deserialize)]
    pub struct Twin;
}

mod other {
    #[derive(tickwork::Component, Clone, serde::Deserialize)]
    pub struct Twin;
}

#[track_caller]
fn refusal(name: &str, contents: impl AsRef<[u8]>) -> PrefabError {
    let mut world = world();
    let error = world.load_prefabs(name, contents).unwrap_err();
    assert!(world.singleton::<Prefabs>().names().eq(["captain", "soldier", "sword"]));
    assert_eq!(world.prefab("captain").unwrap().get(), Some(&Health(25)));
    error
}

/// A `^` in the prefabs marks where the error must point.
#[test]
fn a_mistake_is_named_with_its_line_its_column_and_the_nearest_name() {
    let components = [
        (r#"^"Helth": (1)"#, "there is no component `Helth`; the nearest is `Health`"),
        (r#""LocalTransform": (^translation: (1, 2, 3))"#, "here it is called `position`"),
        (r#"^"Transform": ()"#, "here it is called `LocalTransform`"),
        (r#""Title": ("äöü"), ^"weapon": ()"#, "the nearest is `Weapon`"),
        (
            r#""Weapon": (^damge: 1)"#,
            "in `Weapon`: there is no field `damge`; the nearest is `damage`",
        ),
        ("\"Weapon\": (\n  damage: 1,\n  ^rnage: 2)", "the nearest is `range`"),
        (r#""LocalTransform": (^positon: (1, 2, 3))"#, "the nearest is `position`"),
        (r#""Team": Blue(^sqad: 1)"#, "the nearest is `squad`"),
        (r#""Team": ^Bleu"#, "there is no variant `Bleu`; the nearest is `Blue`"),
        (r#""Team": Blue(^)"#, "the field `squad` is missing"),
        (r#""Health": (^"ten")"#, "in `Health`: Expected integer"),
        (r#""Health": ^10"#, "Expected opening `(`"),
        (r#""Weapon": (range: 1e40^)"#, "too large for its type"),
        (r#""Health": (1), ^"Health": (2)"#, "`Health` is given twice"),
        (r#""Health": (1) ^"Recruit": ()"#, "Expected comma"),
        (r#"^"Opaque": ()"#, "put `#[derive(Clone, Deserialize)]` on it"),
        (r#"^"Score": ()"#, "is a singleton"),
        (r#"^"OwnedBy": ((1, 0))"#, "give it as an override"),
        (
            r#"^"Twin": ()"#,
            "write `prefabs::refusals::one::Twin` or `prefabs::refusals::other::Twin`",
        ),
        (r#"^"Tag<Player>": ()"#, "`instantiate!`"),
        (r#""Health": (10^.0)"#, "must be a whole number"),
        (r#""Weapon": (damage: 1^e3)"#, "must be a whole number"),
        ("\"Health\":^\u{a0}(1)", "special space here, U+00A0"),
        ("\"Weapon\": (^\u{200b}damage: 1)", "invisible character here, U+200B"),
        (r#""Weapon": (range: 1,^5)"#, "a fraction takes a point"),
        (r#""Health": (1,^5)"#, "a fraction takes a point"),
        (r#""Weapon": (damage ^= 1)"#, "not a `=`"),
        (r#""Weapon": ("damage"^: 1)"#, "takes no quotes"),
        (r#""Title": ('S^ir')"#, "goes in double quotes"),
        (r#""Weapon": (range: 50^%)"#, "but found `%`"),
        (r#""Title": (^“Sir”)"#, "typographic quote"),
        (r#""Weapon": (range: ^−1)"#, "typographic dash"),
        ("\n ^# strong\n \"Health\": (1)", "a comment begins with `//`"),
        (r#""Weapon": (/* infantry */ range: 1e40^)"#, "too large for its type"),
        (r#""LocalTransform": (rotation: (0, 0, 0, 0)^)"#, "length is 0.00"),
        (r#""LocalTransform": (rotation: (0, 90, 0, 0)^)"#, "length is 90.00"),
        (r#""LocalTransform": (rotation: (0, NaN, 0, 1)^)"#, "must be finite"),
        (r#""LocalTransform": (position: (0, inf, 0)^)"#, "must be finite"),
        (r#""LocalTransform": (scale: NaN^)"#, "must be finite"),
        (r#""Transform2d": (position: (NaN, 0)^)"#, "must be finite"),
        (r#""Transform2d": (rotation: -inf^)"#, "must be finite"),
        (r#""Transform2d": (scale: (1, inf)^)"#, "must be finite"),
        (r#""Transform2d": (shear: NaN^)"#, "must be finite"),
    ];
    let prefabs = [
        (r#""a": (extends: ^"solder")"#, "there is no prefab `solder`; the nearest is `soldier`"),
        (r#""a": (extends: ^["soldier", "sword"])"#, "expected one name"),
        (r#""a": (^componets: {})"#, "the nearest is `components`"),
        (r#""a": (extends: "sword", without: [^"Health"])"#, "`Health` is not inherited"),
        (r#""a": (extends: "b"), "b": (children: [(extends: ^"a")])"#, "itself: a → b → a"),
        (r#""a": (), ^"a": ()"#, "there is a prefab `a` already, at bad.ron:2:1"),
        (r#"^"sword": ()"#, "already, at units.ron:28:9"),
    ];
    let components =
        components.map(|(text, words)| (format!("\"a\": (components: {{ {text} }})"), words));
    let mut wrong = Vec::new();
    for (text, words) in
        prefabs.map(|(text, words)| (text.to_owned(), words)).into_iter().chain(components)
    {
        let marked = file(&text);
        let before = &marked[..marked.find('^').unwrap()];
        let (line, column) =
            (before.split('\n').count(), before.rsplit('\n').next().unwrap().chars().count() + 1);
        let error = refusal("bad.ron", marked.replace('^', ""));
        let shown = error.to_string();
        let is_right = (error.file(), error.line(), error.column())
            == (Some("bad.ron"), Some(line), Some(column))
            && shown.starts_with(&format!("bad.ron:{line}:{column}: "))
            && shown.contains(words);
        wrong.extend(
            (!is_right).then(|| format!("{text}\n  expected {line}:{column}, got {shown}")),
        );
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_full_path_tells_two_types_of_one_name_apart() {
    let mut world = World::new();
    world
        .load_prefabs("a.ron", file(r#""a": (components: { "prefabs::refusals::one::Twin": () })"#))
        .unwrap();
    assert!(world.prefab("a").unwrap().get::<one::Twin>().is_some());
}

#[test]
fn a_reload_that_breaks_another_file_is_refused_at_that_files_line() {
    let mut world = world();
    world.load_prefabs("elite.ron", file(r#""elite": (extends: "soldier")"#)).unwrap();
    let error = world.load_prefabs("units.ron", FIXTURE.replace("soldier", "trooper")).unwrap_err();
    assert!(
        error.to_string().starts_with("elite.ron:2:20: there is no prefab `soldier`"),
        "{error}"
    );
    assert!(world.singleton::<Prefabs>().names().eq(["captain", "elite", "soldier", "sword"]));
}

#[test]
fn a_file_that_is_not_of_this_format_says_why() {
    let message = |contents: &[u8]| refusal("units.ron", contents).to_string();
    assert!(message(b"(version: 2, scenes: [])").starts_with("units.ron:1:11: this release reads"));
    assert!(message(b"(prefabs: {})").contains("the field `version` is missing"));
    assert!(message(b"(\n\"K\xe4pt'n\")").starts_with("units.ron:2:3: this is not UTF-8"));
    assert!(message(b"\xff\xfe(\0").contains("this is not UTF-8"));
    assert!(message(b"(\0v\0").contains("UTF-16") && message(b"\0(\0v").contains("UTF-16"));
    assert!(message(b" \n").starts_with("units.ron:1:1: the file is empty"));
    assert!(message(b"(version: 1, prefabs: {").contains("ends too soon"));

    let missing = World::new().load_prefab_file("no/such.ron").unwrap_err();
    assert!(missing.to_string().starts_with("cannot read `no/such.ron`: "), "{missing}");
}

#[test]
fn an_unknown_prefab_gives_the_nearest_name() {
    let message = |world: World| world.prefab("Captian").unwrap_err().to_string();
    assert_eq!(message(world()), "there is no prefab `Captian`; the nearest is `captain`");
    assert!(message(World::new()).ends_with("call `World::load_prefabs` first"));
}

/// Prefabs `p1` to `p{count}`, each made by `body` from the name of the one before.
fn ladder(count: usize, body: impl Fn(&str) -> String) -> Vec<String> {
    let rung = |at: usize| format!("\"p{at}\": ({}),", body(&format!("\"p{}\"", at - 1)));
    ["\"p0\": (),".to_owned()].into_iter().chain((1..=count).map(rung)).collect()
}

#[track_caller]
fn assert_limit(at_limit: &str, beyond: &str, words: &str) {
    World::new().load_prefabs("big.ron", at_limit).unwrap();
    let error = refusal("big.ron", beyond).to_string();
    assert!(error.contains(words), "{error}");
}

#[test]
fn each_limit_is_reached_and_what_lies_beyond_is_refused() {
    let padded = |len: usize| file("") + &" ".repeat(len - file("").len());
    assert_limit(&padded(4 << 20), &padded((4 << 20) + 1), "at most 4 MiB");

    let chain = |count| ladder(count, |base| format!("extends: {base}"));
    let reversed = |count| chain(count).into_iter().rev().collect::<String>();
    assert_limit(&file(&chain(32).concat()), &file(&chain(33).concat()), "more than 32 levels");
    assert_limit(&file(&reversed(32)), &file(&reversed(5000)), "more than 32 levels");

    let wide = |count| format!("\"w\": (children: [{}]),", "(),".repeat(count));
    assert_limit(&file(&wide(9_999)), &file(&wide(10_000)), "`w` has more than 10,000 entities");
    let doubling =
        |count| ladder(count, |half| format!("children: [(extends: {half}), (extends: {half})]"));
    assert_limit(
        &file(&doubling(12).concat()),
        &file(&doubling(60).concat()),
        "`p13` has more than",
    );

    let copies =
        |count| wide(9_999) + &ladder(count, |_| "extends: \"w\"".to_owned())[1..].concat();
    assert_limit(&file(&copies(24)), &file(&copies(25)), "more than 250,000 entities");

    let nested = |depth: usize| {
        file(&format!(
            "\"a\": (components: {{ \"Nested\": {}{} }})",
            "([".repeat(depth),
            "])".repeat(depth)
        ))
    };
    assert_limit(&nested(28), &nested(2_000), "nested too deeply");
}

#[test]
fn a_damaged_file_is_read_or_refused_at_a_place_within_it_and_never_panics() {
    let (mut rng, mut refused) = (fastrand::Rng::with_seed(16), 0);
    for _ in 0..300 {
        let mut bytes = FIXTURE.as_bytes().to_vec();
        let (at, other) = (rng.usize(..bytes.len()), bytes[rng.usize(..bytes.len())]);
        match rng.u8(..4) {
            0 => bytes.truncate(at),
            1 => _ = bytes.remove(at),
            2 => bytes.insert(at, other),
            _ => bytes[at] = rng.u8(..),
        }
        if let Err(error) = World::new().load_prefabs("units.ron", &bytes) {
            assert!((1..=FIXTURE.lines().count() + 2).contains(&error.line().unwrap()), "{error}");
            refused += 1;
        }
    }
    assert!(refused > 100, "only {refused} were refused");
}
