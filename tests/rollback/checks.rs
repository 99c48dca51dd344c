//! State that cannot be kept is named all at once, and before it appears.

use serde::{Deserialize, Serialize};
use tickwork::prelude::*;
use tickwork::{SaveError, SnapshotError};

fn names<const N: usize>(names: [&str; N]) -> Vec<String> {
    names.map(String::from).into()
}

mod dungeon {
    use super::*;

    #[derive(Component)]
    pub struct Boss;

    #[derive(Component, Clone)]
    pub struct Loot;

    #[derive(Component)]
    pub struct Curse<T>(pub T);

    #[derive(Component)]
    #[component(transient)]
    pub struct Sprite;

    #[singleton(manual)]
    pub struct Map;

    #[system(group = FixedStep)]
    fn wear_off(_: &mut Curse<u8>, _: Option<&mut Loot>, _: Option<&mut Sprite>) {}

    pub fn builder() -> AppBuilder {
        App::builder().only(module_path!())
    }
}

use dungeon::{Boss, Curse, Loot, Map};

#[test]
fn a_snapshot_names_every_type_that_is_not_clone_once() {
    let mut app = dungeon::builder().singleton(Map).build().unwrap();
    app.world_mut().spawn((Curse(1_u8), Boss));
    app.world_mut().spawn((Boss, Loot));
    let error = app.snapshot().unwrap_err();
    assert_eq!(error, SnapshotError::NotClone(names(["Boss", "Curse<u8>", "Map"])));
    assert!(error.to_string().starts_with("`Boss`, `Curse<u8>`, `Map` cannot"), "{error}");
}

#[test]
fn the_checks_name_types_that_have_not_appeared_yet() {
    let app = dungeon::builder().build().unwrap();
    assert!(app.snapshot().is_ok() && app.save().is_ok());
    let not_clone = names(["Boss", "Curse<u8>", "Map"]);
    assert_eq!(app.check_snapshot(), Err(SnapshotError::NotClone(not_clone)));
    let not_serializable = names(["Boss", "Curse<u8>", "Loot", "Map"]);
    assert_eq!(app.check_save(), Err(SaveError::NotSerializable(not_serializable)));
}

#[test]
fn the_checks_pass_the_runtimes_own_types_and_what_the_builder_made_transient() {
    #[system(group = FixedStep)]
    fn sparkle(commands: &mut Commands) {
        commands.spawn((LocalTransform::IDENTITY, NoInterpolation));
        commands.spawn_display(LocalTransform::IDENTITY);
    }

    let builder = dungeon::builder().systems::<sparkle>().transient::<Boss>().transient::<Loot>();
    let mut app = builder.transient::<Curse<u8>>().transient::<Map>().build().unwrap();
    app.tick_fixed(0.05);
    assert_eq!((app.check_snapshot(), app.check_save()), (Ok(()), Ok(())));
}

mod namesakes {
    use super::*;

    #[derive(Component, Serialize, Deserialize)]
    struct Door;

    #[derive(Component, Serialize, Deserialize)]
    #[component(name = Door)]
    struct Gate;

    #[test]
    fn the_check_of_saves_finds_two_types_of_one_name() {
        let error = App::builder().only(module_path!()).build().unwrap().check_save().unwrap_err();
        assert!(matches!(&error, SaveError::SameName { name, .. } if name == "Door"), "{error}");
    }
}

#[test]
fn a_kind_of_state_that_the_builder_makes_transient_takes_its_ends_with_along() {
    mod menu {
        #[derive(tickwork::prelude::States, Clone, PartialEq, Default)]
        pub enum Page {
            #[default]
            Main,
        }
    }

    let builder = || App::builder().only(concat!(module_path!(), "::menu"));
    assert!(builder().build().unwrap().check_save().is_err());
    assert_eq!(builder().transient::<State<menu::Page>>().build().unwrap().check_save(), Ok(()));
}

#[test]
fn the_builder_refuses_to_make_an_order_transient() {
    #[derive(Event, Clone)]
    #[event(input)]
    struct Dig;

    let error = App::builder().systems::<()>().transient::<Dig>().build().unwrap_err();
    assert!(error.to_string().starts_with("`Dig` is marked `input`"), "{error}");
}
