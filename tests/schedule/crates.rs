//! Order across crates.

use tickwork::prelude::*;
use tickwork_tests::library::{Weather, blow, pour};

#[system(group = LateUpdate, after = blow)]
fn dry() {}

#[system(group = Weather, after = blow, before = pour)]
fn thunder() {}

#[system(group = LateUpdate, before = pour)]
fn shelter() {}

#[test]
fn a_game_orders_its_systems_around_and_inside_a_librarys_group() {
    let app = App::builder().only(module_path!()).systems::<Weather>().headless().build().unwrap();
    let order = app.schedule().systems_in::<LateUpdate>();
    assert_eq!(order, ["shelter", "blow", "thunder", "pour", "dry"]);
}
