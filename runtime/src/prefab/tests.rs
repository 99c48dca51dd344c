//! The fingerprint of the loaded prefabs.

use std::collections::BTreeSet;

use serde::Deserialize;
use tickwork_macros::Component;

use crate::ecs::{Fingerprints, World};

/// It has no trait through which a checksum could see it.
#[derive(Clone, Deserialize)]
#[expect(dead_code, reason = "it is only read")]
enum Edge {
    Blunt,
    Rusty,
    Sharp(f32),
}

#[derive(Component, Clone, Deserialize)]
#[expect(dead_code, reason = "it is only read")]
struct Blade {
    edge: Edge,
    runes: Vec<String>,
    charges: Option<u8>,
}

const SWORD: &str = r#""sword": (components: {
    "Blade": (edge: Sharp(1.5), runes: ["a", "b"], charges: 16),
    "Transform2d": (position: (1, 23)),
})"#;
const KNIGHT: &str = r#""knight": (children: [(extends: "sword", without: ["Blade"]), ()])"#;

/// Loads each file, given as its name and its prefabs.
fn fingerprint(files: &[(&str, &str)]) -> Fingerprints {
    let mut world = World::new();
    for (name, prefabs) in files {
        world.load_prefabs(name, format!("(version: 1, prefabs: {{ {prefabs} }})")).unwrap();
    }
    world.environment().unwrap().assets
}

#[test]
fn a_file_that_is_loaded_again_leaves_no_fingerprint_of_what_it_has_dropped() {
    let reloaded = fingerprint(&[("a", r#""a": ()"#), ("b", r#""b": ()"#), ("a", r#""c": ()"#)]);
    assert!(reloaded.keys().eq(["prefab `b`", "prefab `c`"]));
}

#[test]
fn the_fingerprint_is_the_same_however_the_prefabs_are_written_and_loaded() {
    let respelt = r#"sword: (components: { // Drawn first.
        "tickwork::Transform2d": Transform2d(position: (1.0, 2.3e1)),
        Blade: (charges: Some(0x10), runes: [r"a","b",], /* keen */ edge: Sharp(1.50)) })"#;
    let all = fingerprint(&[("all.ron", &format!("{KNIGHT}, {SWORD}, \"rock\": ()"))]);
    let rock = ("c.ron", r#""rock": ()"#);
    assert_eq!(fingerprint(&[("a.ron", SWORD), ("b.ron", KNIGHT), rock]), all);
    assert_eq!(fingerprint(&[("c.ron", r#""old": ()"#), rock, ("x", respelt), ("y", KNIGHT)]), all);
    assert!(fingerprint(&[("empty.ron", "")]).is_empty());
}

#[test]
fn the_fingerprint_differs_with_any_name_value_or_order_of_children() {
    let edits = [
        ("", ""),
        ("knight", "squire"),
        ("1.5", "1.5000001"),
        ("Sharp(1.5)", "Blunt"),
        ("Sharp(1.5)", "Rusty"),
        (r#""a", "b""#, r#""b", "a""#),
        (r#""a", "b""#, r#""ab""#),
        (r#""a", "b""#, r#""a\",\"b""#),
        ("16", "None"),
        ("(1, 23)", "(12, 3)"),
        ("position", "scale"),
        (r#"["Blade"]"#, r#"["Transform2d"]"#),
        (r#", without: ["Blade"]"#, ""),
        (r#"extends: "sword", without: ["Blade"]"#, ""),
        (
            r#"(extends: "sword", without: ["Blade"]), ()"#,
            r#"(), (extends: "sword", without: ["Blade"])"#,
        ),
        ("), ()]", ", children: [()])]"),
    ];
    let edited =
        |(from, to)| fingerprint(&[("a", &format!("{SWORD}, {KNIGHT}").replace(from, to))]);
    assert_eq!(BTreeSet::from(edits.map(edited)).len(), edits.len());
}
