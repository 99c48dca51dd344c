//! What a prefab spawns.

use std::panic::{AssertUnwindSafe, catch_unwind};

use serde::{Deserialize, Serialize};
use tickwork::glam::{Vec2, Vec3};
use tickwork::prefab::Prefabs;
use tickwork::prelude::*;
use tickwork::transform::Transform2d;
use tickwork::{Disabled, Related};

use crate::{FIXTURE, Health, OwnedBy, Recruit, Team, Title, Weapon};
use crate::{children, file, spawn, title, world};

#[track_caller]
fn assert_spawns_the_captain(world: &mut World) {
    let captain = spawn(world, "captain", ());
    assert_eq!(world.get(captain), Some(&Health(25)));
    assert_eq!(world.get(captain), Some(&Team::Blue { squad: 7 }));
    assert_eq!(world.get(captain), Some(&LocalTransform::IDENTITY.with_scale(2.0)));
    assert_eq!(world.get::<Recruit>(captain), None);
    assert_eq!(title(world, captain), "Käpt'n \"Eisen\"");

    let [sword, banner] = children(world, captain)[..] else { panic!("it has two children") };
    assert_eq!(world.get(sword), Some(&Weapon { damage: 3, range: Some(1.5) }));
    assert_eq!(world.get(sword), Some(&LocalTransform::from_xyz(0.5, 1.0, 0.0)));
    assert_eq!((title(world, banner), world.get(banner)), ("banner", Some(&Disabled)));
    assert_eq!(title(world, children(world, sword)[0]), "gem");
    assert_eq!(world.len(), 4);
}

#[test]
fn the_fixture_of_version_1_gives_its_values_from_the_disk() {
    let mut world = World::new();
    world.load_prefab_file(concat!(env!("CARGO_MANIFEST_DIR"), "/prefabs/units-v1.ron")).unwrap();
    assert!(world.singleton::<Prefabs>().names().eq(["captain", "soldier", "sword"]));
    assert_eq!(world.prefab("soldier").unwrap().get(), Some(&Recruit));
    assert_spawns_the_captain(&mut world);
}

#[test]
fn a_file_gives_the_same_however_an_editor_saved_it() {
    let forms = [
        format!("\u{feff}{FIXTURE}"),
        FIXTURE.replace('\n', "\r\n"),
        FIXTURE.replace('\n', "\r"),
        FIXTURE.replace("    ", "\t"),
        FIXTURE.replace("\"Health\"", "Health"),
        FIXTURE.replace("\": ", "\" /* a note */ : /* another */ "),
        format!("{FIXTURE}// no line break at the end"),
    ];
    for text in forms {
        let mut world = World::new();
        world.load_prefabs("units.ron", text).unwrap();
        assert_spawns_the_captain(&mut world);
    }
}

#[test]
fn a_file_can_turn_on_rons_extensions_and_spell_out_an_infinity() {
    let prefabs = r#""a": (components: { "Health": 3, "Weapon": (range: inf), "Transform2d": (scale: (-1, 1)) })"#;
    let mut world = World::new();
    world.load_prefabs("a.ron", format!("#![enable(unwrap_newtypes)]\n{}", file(prefabs))).unwrap();
    let prefab = world.prefab("a").unwrap();
    assert_eq!(prefab.get(), Some(&Health(3)));
    assert_eq!(prefab.get(), Some(&Weapon { damage: 0, range: Some(f32::INFINITY) }));
    assert_eq!(
        prefab.get(),
        Some(&Transform2d { scale: Vec2::new(-1.0, 1.0), ..Transform2d::IDENTITY })
    );
}

#[test]
fn overrides_replace_and_add_components_of_the_root_alone() {
    let mut world = world();
    let owner = world.spawn(());
    for health in [None, Some(Health(1)), None] {
        let at = LocalTransform::from_xyz(9.0, 0.0, 0.0);
        let soldier = spawn(&mut world, "soldier", (health.clone(), at, OwnedBy(owner)));
        assert_eq!(world.get(soldier), Some(&health.unwrap_or(Health(10))));
        assert_eq!((world.get(soldier), world.get(soldier)), (Some(&at), Some(&Team::Red)));
        let sword = children(&world, soldier)[0];
        assert_eq!(world.get::<LocalTransform>(sword).unwrap().position, Vec3::new(0.5, 1.0, 0.0));
    }
    assert_eq!(world.singleton::<Related<OwnedBy>>().sources(owner).count(), 3);
    world.despawn(owner).unwrap();
    assert!(world.is_empty());
}

#[test]
fn loading_a_file_again_updates_what_extends_it_and_leaves_entities_and_handles_alone() {
    let mut world = world();
    world.load_prefabs("elite.ron", file(r#""elite": (extends: "soldier")"#)).unwrap();
    let (old, veteran) = (world.prefab("elite").unwrap(), spawn(&mut world, "elite", ()));
    world
        .load_prefabs("units.ron", file(r#""soldier": (components: { "Health": (11) })"#))
        .unwrap();
    assert!(world.singleton::<Prefabs>().names().eq(["elite", "soldier"]));
    assert_eq!(world.prefab("elite").unwrap().get(), Some(&Health(11)));
    assert_eq!((old.get(), world.get(veteran)), (Some(&Health(10)), Some(&Health(10))));
}

#[test]
fn files_loaded_and_reloaded_in_any_order_give_what_one_file_with_all_their_prefabs_gives() {
    let described = |world: &World| {
        let prefabs = world.singleton::<Prefabs>();
        let describe = |name| {
            let prefab = prefabs.get(name).unwrap();
            format!("{name}: {prefab:?} {:?}", prefab.get::<Health>())
        };
        prefabs.names().map(describe).collect::<Vec<_>>()
    };
    let (mut rng, mut world) = (fastrand::Rng::with_seed(1), World::new());
    let (mut files, mut accepted) = (vec![String::new(); 4], 0);
    for health in 0..400 {
        let (number, mut entries) = (rng.usize(..4), Vec::new());
        // A file mostly defines its own two names, and sometimes one of the next file's.
        for name in (2 * number..).take([1, 2, 2, 2, 2, 3][rng.usize(..6)]) {
            let other = rng.usize(..8);
            entries.push(match rng.u8(..3) {
                0 => format!(r#""p{name}": (extends: "p{other}"),"#),
                1 => format!(r#""p{name}": (children: [(children: [(extends: "p{other}")])]),"#),
                _ => format!(r#""p{name}": (components: {{ "Health": ({health}) }}),"#),
            });
        }
        let text = entries.concat();
        let (mut wanted, mut at_once) = (files.clone(), World::new());
        wanted[number].clone_from(&text);
        let is_sound = at_once.load_prefabs("all", file(&wanted.concat())).is_ok();
        assert_eq!(world.load_prefabs(&number.to_string(), file(&text)).is_ok(), is_sound);
        if is_sound {
            assert_eq!(described(&world), described(&at_once));
            (files, accepted) = (wanted, accepted + 1);
        }
    }
    assert!((50..350).contains(&accepted), "{accepted} loads have been accepted");
}

mod declared_behaviour {
    use super::*;

    #[derive(Component, Clone, Deserialize)]
    #[component(requires = [Weapon, Morale], on_add = enlist)]
    struct Guard;

    #[derive(Component, Clone, Debug, Default, PartialEq, Deserialize)]
    #[component(sparse)]
    struct Morale(u32);

    #[derive(Component, Clone, Debug, PartialEq, Deserialize)]
    #[component(transient, name = Picture)]
    struct Sprite(String);

    #[derive(Component, Clone, Deserialize)]
    #[component(on_add = vanish)]
    struct Ghost;

    /// For each `Guard`: its damage, its morale, and its parent.
    #[singleton]
    #[derive(Default)]
    struct Roll(Vec<(u32, u32, Option<Entity>)>);

    fn enlist(world: &mut World, guard: Entity) {
        let parent = world.singleton::<Hierarchy>().parent(guard);
        let entry = (
            world.get::<Weapon>(guard).unwrap().damage,
            world.get::<Morale>(guard).unwrap().0,
            parent,
        );
        world.singleton_mut::<Roll>().0.push(entry);
    }

    fn vanish(world: &mut World, ghost: Entity) {
        world.despawn(ghost).unwrap();
    }

    #[test]
    fn hooks_see_the_required_sparse_and_transient_components_and_the_parent() {
        let prefabs = r#"
            "guard": (components: { "Guard": (), "Picture": ("guard.png") }),
            "gate": (extends: "guard", components: { "Weapon": (damage: 2) }, children: [
                (extends: "guard", components: { "Morale": (5), "Sprite": ("dog.png") }),
            ])"#;
        let mut world = World::new();
        world.load_prefabs("a.ron", file(prefabs)).unwrap();
        let gate = spawn(&mut world, "gate", Morale(9));
        let copy = world.clone_entity(gate).unwrap();
        let roll = [(2, 9, None), (0, 5, Some(gate)), (2, 9, None), (0, 5, Some(copy))];
        assert_eq!(world.singleton::<Roll>().0, roll);
        assert_eq!(world.get(children(&world, copy)[0]), Some(&Sprite("dog.png".to_owned())));
    }

    #[test]
    fn an_entity_that_its_hook_despawns_gets_no_children() {
        let mut world = world();
        let prefabs = r#""haunt": (children: [(extends: "soldier", components: { "Ghost": () }), (extends: "sword")])"#;
        world.load_prefabs("a.ron", file(prefabs)).unwrap();
        let haunt = spawn(&mut world, "haunt", ());
        assert_eq!((children(&world, haunt).len(), world.len()), (1, 3));
    }
}

#[test]
fn a_clone_that_panics_leaves_no_part_of_a_row() {
    #[derive(Component, Deserialize)]
    struct Brittle(bool);

    impl Clone for Brittle {
        fn clone(&self) -> Self {
            assert!(!self.0, "it breaks");
            Self(false)
        }
    }

    let prefabs = r#""bad": (components: { "Health": (1), "Brittle": (true) }),
        "good": (components: { "Health": (2), "Brittle": (false) })"#;
    let mut world = World::new();
    world.load_prefabs("a.ron", file(prefabs)).unwrap();
    assert!(catch_unwind(AssertUnwindSafe(|| spawn(&mut world, "bad", ()))).is_err());
    let good = spawn(&mut world, "good", ());
    assert!(world.query::<(Entity, &Health)>().eq([(good, &Health(2))]));
}

mod in_a_game {
    use super::*;

    #[derive(Component, Clone, Serialize, Deserialize)]
    struct Flash;

    #[system(group = Startup)]
    fn load(world: &mut World) {
        world.load_prefabs("units.ron", FIXTURE).unwrap();
    }

    #[system(group = FixedStep)]
    fn recruit(prefabs: &Prefabs, commands: &mut Commands) {
        let soldier = commands.spawn_prefab(prefabs.get("soldier").unwrap(), Health(3));
        commands.insert(soldier, Title("private".to_owned()));
        commands.spawn_display_prefab(prefabs.get("sword").unwrap(), Flash);
    }

    fn builder() -> AppBuilder {
        App::builder().only(module_path!())
    }

    #[test]
    fn commands_spawn_prefabs_through_rollbacks_and_saves() {
        let (mut tested, mut loaded) =
            (builder().sync_test().build().unwrap(), builder().build().unwrap());
        tested.step(3);
        loaded.load(&tested.save().unwrap()).unwrap();
        tested.step(2);
        loaded.step(2);
        assert_eq!(loaded.checksum().unwrap(), tested.checksum().unwrap());

        let world = tested.world();
        assert_eq!(world.query::<(&Health, &Title)>().filter(|it| it.0.0 == 3).count(), 5);
        let flashes: Vec<_> = world.query_filtered::<Entity, With<Flash>>().collect();
        assert_eq!(flashes.len(), 5);
        assert!(flashes.iter().all(|&flash| children(world, flash)[0].is_display()));
    }

    #[test]
    fn a_prefab_makes_the_same_world_as_the_bundles_that_it_describes() {
        let [mut from_prefab, mut typed] = [(); 2].map(|()| builder().build().unwrap());
        spawn(from_prefab.world_mut(), "sword", Health(1));
        let world = typed.world_mut();
        let sword = world.spawn((Weapon { damage: 3, range: Some(1.5) }, Health(1)));
        let gem = world.spawn(Title("gem".to_owned()));
        world.set_parent(gem, sword).unwrap();
        assert_eq!(from_prefab.save().unwrap(), typed.save().unwrap());
    }
}

#[test]
fn an_override_takes_the_place_of_the_prefabs_value_before_any_hook_runs() {
    #[derive(Component, Clone, serde::Deserialize)]
    #[component(on_add = |w, e| pay(w, e, 1), on_remove = |w, e| pay(w, e, -1))]
    struct Wage(i32);

    #[singleton(transient)]
    #[derive(Default)]
    struct Payments(Vec<i32>);

    fn pay(world: &mut World, worker: Entity, sign: i32) {
        let wage = world.get::<Wage>(worker).unwrap().0;
        world.singleton_mut::<Payments>().0.push(sign * wage);
    }

    let mut world = World::new();
    world.load_prefabs("a.ron", file(r#""smith": (components: { "Wage": (3) })"#)).unwrap();
    let master = spawn(&mut world, "smith", Wage(8));
    world.despawn(master).unwrap();
    assert_eq!(world.singleton::<Payments>().0, [8, -8]);
}
