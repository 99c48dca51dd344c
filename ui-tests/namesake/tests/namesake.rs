//! A test with the name and the module of its library.

#[path = "../src/rules.rs"]
mod rules;

#[tickwork::system(after = namesake::rules::walk, before = rules::aim)]
fn turn() {}

#[test]
fn the_librarys_systems_and_their_copies_all_run() {
    let app = tickwork::App::new().unwrap();
    let order = app.schedule().systems_in::<tickwork::phase::Update>();
    assert_eq!(order, ["aim", "fire", "walk", "turn", "aim", "fire", "walk"]);
}
