//! Choosing systems, and fitting a library's to the game.

use tickwork::AppBuilder;
use tickwork::prelude::*;

use crate::support::{Log, log};

struct Server;
struct Client;

macro_rules! named {
    ($name:ident $($arguments:tt)*) => {
        #[system($($arguments)*)]
        pub fn $name(log: &mut Log) {
            log.note(stringify!($name));
        }
    };
}

mod weather {
    use super::*;

    #[group(parent = FixedStep)]
    pub struct Weather;

    named!(wind group = Weather);
    named!(rain group = Weather);
}

mod weather_report {
    use super::*;

    #[group(parent = FixedStep, tag = Client)]
    pub struct Effects;

    named!(announce group = Effects);
    named!(judge group = FixedStep, tag = Server);
    named!(chat group = FixedStep, tag = [Client, Server]);
}

use weather::{Weather, rain, wind};
use weather_report::judge;

fn here() -> AppBuilder {
    App::builder().only(module_path!())
}

fn one_tick(builder: AppBuilder) -> String {
    let mut app = builder.build().unwrap();
    app.step(1);
    log(&mut app).join(" ")
}

#[test]
fn the_builder_selects_by_module_by_tag_or_by_list() {
    let weather = concat!(module_path!(), "::weather");
    assert_eq!(one_tick(here()), "wind rain announce judge chat");
    assert_eq!(one_tick(App::builder().only(weather)), "wind rain");
    assert_eq!(one_tick(App::builder().only(weather).systems::<judge>()), "wind rain judge");
    assert_eq!(one_tick(App::builder().systems::<(judge, Weather)>()), "wind rain judge");
    assert_eq!(one_tick(here().tag::<Server>()), "wind rain judge chat");
    assert_eq!(one_tick(here().tag::<Client>()), "wind rain announce chat");
}

#[test]
fn the_builder_gates_orders_and_excludes_what_the_game_does_not_own() {
    let server = || here().tag::<Server>();
    assert_eq!(
        one_tick(server().order::<judge, Weather>().order::<rain, wind>()),
        "judge rain wind chat"
    );
    assert_eq!(one_tick(server().exclude::<Weather>()), "judge chat");
    assert_eq!(
        one_tick(server().run_if::<Weather, _>(|time: &EcsTime| time.tick() > 1)),
        "judge chat"
    );
    assert_eq!(one_tick(server().run_if::<FixedStep, _>(|| false)), "");
}

#[test]
fn an_empty_module_that_is_required_is_an_error_that_says_what_to_add() {
    let error =
        here().require(module_path!()).require("sky::clouds").build().unwrap_err().to_string();
    assert!(error.contains("`sky::clouds`") && error.contains("use sky as _;"), "{error}");
}

#[test]
fn a_singleton_outside_the_selection_is_made_only_when_it_is_reached() {
    let app = App::builder().systems::<()>().build().unwrap();
    app.snapshot().expect("`Log` is not `Clone`, but it does not exist yet");
    assert!(app.world().singleton::<Log>().0.is_empty());
    assert!(app.snapshot().is_err());
}
