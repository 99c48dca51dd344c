//! Types that hold a `&'static str`. They compile beside the feature, and no save is left unloadable.

use serde::{Deserialize, Deserializer, Serialize};
use tickwork::SaveError;
use tickwork::prelude::*;

#[derive(Component, Clone, Default, Serialize, Deserialize)]
struct Name(&'static str);

#[test]
fn a_type_that_borrows_compiles_and_a_save_names_it() {
    #[singleton]
    #[derive(Clone, Default, Serialize, Deserialize)]
    struct Title(Option<&'static str>);

    #[derive(Component, Clone, Serialize, Deserialize)]
    #[serde(bound(deserialize = "'de: 'static"))]
    struct Crew(Vec<Name>);

    #[derive(Component, Clone, Serialize, Deserialize)]
    enum Post {
        Manned(#[serde(bound(deserialize = "'de:'static"))] Name),
    }

    #[system(group = FixedStep)]
    fn hail(_: &mut Local<Option<&'static str>>, _: &Title) {}

    let mut app = App::builder().systems::<hail>().build().unwrap();
    app.world_mut().spawn((Name("Ada"), Crew(Vec::new()), Post::Manned(Name("Bo"))));
    let names = ["Crew", "Local<Option<&str>> of hail, state 1", "Name", "Post", "Title"];
    assert_eq!(app.save(), Err(SaveError::NotSerializable(names.map(String::from).into())));
    assert!(app.snapshot().is_ok());
}

#[test]
fn a_local_that_borrows_out_of_sight_compiles_and_is_not_written() {
    type Names = Vec<&'static str>;

    #[system(group = FixedStep)]
    fn by_alias(names: &mut Local<Names>) {
        names.push("Ada");
    }

    #[system(group = FixedStep)]
    fn by_field(_: &mut Local<Name>) {}

    let builders = [App::builder().systems::<by_alias>(), App::builder().systems::<by_field>()];
    for (builder, expected) in builders.into_iter().zip(["Local of by_alias", "Local of by_field"])
    {
        let mut app = builder.build().unwrap();
        app.step(1);
        let error = app.save().unwrap_err();
        assert!(
            matches!(&error, SaveError::Unwritable { name, .. } if name == expected),
            "{error}"
        );
    }
}

#[test]
fn a_transient_type_may_deserialize_in_any_way() {
    #[derive(Component, Serialize)]
    #[component(transient)]
    struct Icon(&'static str);

    impl<'de: 'static> Deserialize<'de> for Icon {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            <&str>::deserialize(deserializer).map(Self)
        }
    }

    let mut app = App::builder().systems::<()>().build().unwrap();
    app.world_mut().spawn(Icon("ship.png"));
    assert!(app.save().is_ok());
}

#[test]
fn a_type_that_borrows_only_while_it_is_read_comes_back() {
    #[derive(Component, Clone, Debug, PartialEq, Serialize)]
    #[serde(transparent)]
    struct Code(String);

    impl<'de> Deserialize<'de> for Code {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            <&str>::deserialize(deserializer).map(|text| Self(text.to_owned()))
        }
    }

    let mut app = App::builder().systems::<()>().build().unwrap();
    let door = app.world_mut().spawn(Code("open".to_owned()));
    let save = app.save().unwrap();
    app.world_mut().despawn(door).unwrap();
    app.load(&save).unwrap();
    assert_eq!(app.world().get(door), Some(&Code("open".to_owned())));
}
