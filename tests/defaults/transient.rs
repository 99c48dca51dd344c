//! The reads of transient types that only `build` can see. `ui-tests` has the rest.

use tickwork::prelude::*;

#[singleton]
#[derive(Default)]
struct Wind;

#[derive(Component)]
struct Marked;

#[singleton(transient)]
#[derive(Default)]
struct Menu {
    is_open: bool,
}

#[system(group = FixedStep)]
fn sail(_: &Wind) {}

#[system(group = FixedStep)]
fn blow(_: &mut Wind) {}

#[system(group = FixedStep, filter = tickwork::Or<(With<Marked>, With<LocalTransform>)>)]
fn march(_: Entity) {}

#[group(parent = Physics, run_if = |menu: &Menu| !menu.is_open)]
struct Play;

#[system(group = Play)]
fn idle() {}

#[system(group = Update, run_if = |menu: &Menu| menu.is_open)]
fn draw_menu(_: &Wind) {}

#[track_caller]
fn assert_refused(builder: AppBuilder, item: &str, name: &str) {
    let error = builder.build().unwrap_err().to_string();
    let start = format!("`{item}` runs in the ticks, so it cannot depend on `{name}`");
    assert!(error.starts_with(&start) && error.contains("`transient`"), "{error}");
}

#[test]
fn a_tick_cannot_read_what_the_builder_has_made_transient() {
    assert_refused(App::builder().systems::<sail>().transient::<Wind>(), "sail", "Wind");
    assert_refused(App::builder().systems::<march>().transient::<Marked>(), "march", "Marked");
    assert!(App::builder().systems::<(blow, draw_menu)>().transient::<Wind>().build().is_ok());
}

#[test]
fn a_ticks_condition_cannot_read_a_transient_singleton() {
    assert_refused(App::builder().systems::<Play>(), "Play", "Menu");
    let builder = App::builder().systems::<sail>().run_if::<sail, _>(|menu: &Menu| menu.is_open);
    assert_refused(builder, "sail", "Menu");
}
