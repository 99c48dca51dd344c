//! Values as text and as data, the sizes of types, and how two worlds differ.

use std::collections::HashMap;

use tickwork::glam::Vec2;
use tickwork::inspect::Value;
use tickwork::prelude::*;

#[derive(Clone, Checksum)]
enum Shape {
    Dot,
    Box { size: Vec2 },
}

#[derive(Clone, Debug, Hash)]
struct OnlyDebug(u8);

#[derive(Clone, serde::Serialize)]
struct OnlySerde {
    level: i8,
}

#[derive(Clone)]
struct Nothing;

/// It has neither `Debug` nor `Serialize`.
#[derive(Component, Clone)]
struct Chest {
    r#type: &'static str,
    shapes: Vec<Shape>,
    owner: Option<Entity>,
    loot: HashMap<String, (u8, f64)>,
    lock: OnlyDebug,
    trap: OnlySerde,
    #[checksum(skip)]
    cache: Nothing,
    #[checksum(skip)]
    visits: u32,
}

#[derive(Component)]
#[component(transient)]
struct Glow(f32);

fn chest(owner: Entity) -> Chest {
    Chest {
        r#type: "oak",
        shapes: vec![Shape::Dot, Shape::Box { size: Vec2::new(1.0, 2.5) }],
        owner: Some(owner),
        loot: [("gold".to_owned(), (7, 0.5)), ("a.b".to_owned(), (1, -0.0))].into(),
        lock: OnlyDebug(3),
        trap: OnlySerde { level: -2 },
        cache: Nothing,
        visits: 0,
    }
}

#[test]
fn an_entity_is_listed_with_whatever_each_field_offers() {
    let mut world = World::new();
    let owner = world.spawn(());
    let entity = world.spawn((Glow(0.5), chest(owner)));
    let listing = world.inspect(entity).unwrap();
    assert_eq!(
        listing.to_string(),
        "Chest { type: \"oak\", shapes: [Dot, Box { size: Vec2 { x: 1.0, y: 2.5 } }], owner: Some(0v1), \
         loot: {\"a.b\": (1, -0.0), \"gold\": (7, 0.5)}, lock: OnlyDebug(3), trap: OnlySerde { level: -2 }, \
         cache: <Nothing>, visits: 0 }\nGlow(0.5)\n"
    );
    let field = |path| listing.get("Chest").unwrap().get(path).cloned();
    assert_eq!(field("shapes.1.size.y"), Some(Value::F32(2.5)));
    assert_eq!(field("owner.0"), Some(Value::Entity(owner)));
    assert_eq!(field("loot.\"a.b\".0"), Some(Value::Int(1)));
    assert_eq!((field("visits"), field("visit")), (Some(Value::Int(0)), None));

    assert_eq!(format!("{world:?}"), "World { entities: 2, .. }");
    assert!(format!("{world:#?}").contains("size: Vec2 {"));
    world.despawn(entity).unwrap();
    assert_eq!(world.inspect(entity).unwrap_err().entity(), entity);
}

#[singleton]
#[derive(Clone, Default)]
struct Purse(u64);

#[derive(States, Clone, Default, PartialEq)]
enum Door {
    #[default]
    Shut,
}

#[test]
fn singletons_are_listed_by_name() {
    let mut app = App::builder().only(module_path!()).singleton(Purse(12)).build().unwrap();
    app.step(3);
    let listing = app.world().inspect_singletons();
    assert_eq!(listing.get("Purse"), app.world().inspect_singleton::<Purse>().as_ref());
    assert_eq!(listing.get("Purse").unwrap().to_string(), "Purse(12)");
    assert_eq!(listing.get("EcsTime").unwrap().get("tick"), Some(&Value::Int(3)));
    assert_eq!(listing.get("State<Door>").unwrap().get("current").unwrap().to_string(), "Shut");
}

#[test]
fn entities_and_bytes_are_counted_by_type() {
    let mut world = World::new();
    world.spawn_batch((0..30).map(|_| Glow(0.0)));
    world.spawn_display((Glow(1.0), LocalTransform::IDENTITY));
    world.spawn(LocalTransform::IDENTITY);
    let usage: Vec<_> = world.usage().iter().map(ToString::to_string).collect();
    assert_eq!(usage, ["Glow: 31 entities, 124 bytes", "LocalTransform: 2 entities, 64 bytes"]);
}

#[test]
fn a_difference_shows_the_field_and_both_values_and_passes_over_what_no_checksum_covers() {
    let world_with = |change: fn(&mut Chest)| {
        let mut app = App::builder().only(module_path!()).build().unwrap();
        let mut chest = chest(app.world_mut().spawn(()));
        change(&mut chest);
        app.world_mut().spawn(chest);
        app
    };
    let differences = |change| {
        let (ours, theirs) = (world_with(|_| {}), world_with(change));
        let found = ours.world().differences(theirs.world()).unwrap();
        assert_eq!(
            ours.snapshot().unwrap().differences(&theirs.snapshot().unwrap()).unwrap(),
            found
        );
        found.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n")
    };
    assert_eq!(differences(|it| it.visits = 1), "");
    assert_eq!(
        differences(|it| it.trap.level = 4),
        "`Chest.trap.level` of entity 1v1 is -2 here and 4 there"
    );
    assert_eq!(
        differences(|it| it.owner = None),
        "`Chest.owner` of entity 1v1 is Some(..) here and None there"
    );
    assert_eq!(
        differences(|it| it.shapes.push(Shape::Dot)),
        "`Chest.shapes.2` of entity 1v1 is absent here and Dot there"
    );
    assert_eq!(
        differences(|it| it.loot.get_mut("a.b").unwrap().1 = 0.0),
        "`Chest.loot.\"a.b\".1` of entity 1v1 is -0.0 here and 0.0 there"
    );
}
