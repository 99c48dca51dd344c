//! What a save calls each type and system, and which of them a load can find.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tickwork::prelude::*;
use tickwork::{AppBuilder, SaveError};

#[derive(Component, Serialize, Deserialize)]
struct Mast(u8);

#[derive(Component, Serialize, Deserialize)]
#[serde(bound = "")]
struct Crate<T: Serialize + DeserializeOwned>(T);

#[derive(Serialize, Deserialize)]
struct Apples;

#[derive(Serialize, Deserialize)]
struct Fruit;

#[singleton(manual)]
#[derive(Serialize, Deserialize)]
struct Storm;

fn bare() -> AppBuilder {
    App::builder().systems::<()>()
}

fn holding(bundle: impl Bundle) -> App {
    let mut app = bare().build().unwrap();
    app.world_mut().spawn(bundle);
    app
}

mod before {
    use super::{Component, Deserialize, Serialize};

    #[derive(Component, Serialize, Deserialize)]
    pub struct Anchor(pub u8);
}

mod after {
    use super::{Component, Deserialize, Serialize};

    #[derive(Component, Serialize, Deserialize)]
    #[component(name = Anchor)]
    pub struct Weight(pub u8);
}

#[test]
fn a_kept_name_keeps_the_order_of_rows_the_checksum_and_the_bytes() {
    fn play(renamed: impl Component) -> (Vec<Entity>, u64, Vec<u8>) {
        let mut app = holding(Mast(1));
        app.world_mut().spawn(renamed);
        (app.world().query::<Entity>().collect(), app.checksum().unwrap(), app.save().unwrap())
    }
    assert_eq!(play(before::Anchor(2)), play(after::Weight(2)));
}

#[test]
fn two_types_of_one_name_are_an_error_before_anything_is_written() {
    let mut app = bare().loadable::<before::Anchor>().loadable::<after::Weight>().build().unwrap();
    app.world_mut().spawn(before::Anchor(1));
    assert_eq!(
        app.save().unwrap_err().to_string(),
        "`saves::names::after::Weight` and `saves::names::before::Anchor` are both `Anchor` in a \
         save; give the newer one another name, with `name = …` in its attribute"
    );
    let bytes = holding(before::Anchor(1)).save().unwrap();
    assert!(matches!(app.load(&bytes), Err(SaveError::SameName { .. })));
}

mod port {
    #[tickwork::system(group = tickwork::phase::FixedStep)]
    pub fn row(_: &mut tickwork::Local<u8>) {}
}

mod starboard {
    #[tickwork::system(group = tickwork::phase::Physics)]
    pub fn row(_: &mut tickwork::Local<u8>) {}
}

#[test]
fn two_systems_of_one_name_cannot_both_have_state() {
    let app = App::builder().systems::<(port::row, starboard::row)>().build().unwrap();
    let Err(SaveError::SameName { name, paths, .. }) = app.save() else { panic!() };
    assert_eq!(name, "Local of row");
    assert_eq!(paths, ["saves::names::port::row", "saves::names::starboard::row"]);
}

#[test]
fn a_load_makes_components_that_the_app_has_never_met() {
    let mut app = bare().build().unwrap();
    app.load(&holding(Mast(3)).save().unwrap()).unwrap();
    assert_eq!(app.world().query::<&Mast>().next().unwrap().0, 3);
}

#[test]
fn a_generic_component_must_be_named_and_its_argument_can_be_renamed() {
    let bytes = holding(Crate(Apples)).save().unwrap();
    assert_eq!(
        bare().build().unwrap().load(&bytes),
        Err(SaveError::Unknown("Crate<Apples>".into()))
    );
    bare().loadable::<Crate<Apples>>().build().unwrap().load(&bytes).unwrap();

    let mut app =
        bare().loadable::<Crate<Fruit>>().rename_saved("Apples", "Fruit").build().unwrap();
    app.load(&bytes).unwrap();
    assert_eq!(app.world().query::<&Crate<Fruit>>().count(), 1);
}

#[test]
fn a_manual_singleton_comes_and_goes_with_the_save() {
    let mut app = bare().build().unwrap();
    let calm = app.save().unwrap();
    app.world_mut().set_singleton(Storm);
    let stormy = app.save().unwrap();
    app.load(&calm).unwrap();
    assert!(app.world().get_singleton::<Storm>().is_none());
    app.load(&stormy).unwrap();
    assert!(app.world().get_singleton::<Storm>().is_some());
}

mod unsaved {
    use tickwork::prelude::*;

    #[derive(Component)]
    struct Socket;

    #[singleton]
    #[derive(Default)]
    struct Cache;

    #[derive(Event, Clone)]
    struct Ping;

    #[system(group = FixedStep)]
    fn poll(_: &mut EventReader<Ping>) {}

    #[test]
    fn all_that_is_neither_serializable_nor_transient_is_named_at_once() {
        let save = |builder: tickwork::AppBuilder| {
            let mut app = builder.only(module_path!()).build().unwrap();
            app.world_mut().spawn(Socket);
            app.save()
        };
        let names = ["Cache", "EventReader<Ping> of poll, state 1", "Socket"].map(String::from);
        assert_eq!(save(App::builder()), Err(tickwork::SaveError::NotSerializable(names.into())));
        save(App::builder().transient::<Socket>().transient::<Cache>().transient::<Ping>())
            .unwrap();
    }
}

mod sides {
    use tickwork::prelude::*;

    struct Server;
    struct Client;

    #[system(group = FixedStep, tag = Server)]
    fn referee(_: &mut Local<u8>) {}

    #[system(group = FixedStep, tag = Client)]
    fn predict(_: &mut Local<u8>) {}

    #[test]
    fn a_client_joins_from_the_save_of_a_server_with_systems_of_its_own() {
        let mut server = App::builder().only(module_path!()).tag::<Server>().build().unwrap();
        let mut client = App::builder().only(module_path!()).tag::<Client>().build().unwrap();
        server.step(503);
        client.load(&server.save().unwrap()).unwrap();
        assert_eq!(client.world().singleton::<EcsTime>().tick(), 503);
        assert_eq!(client.checksum(), server.checksum());
    }
}
