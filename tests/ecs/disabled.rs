//! Entities that systems and queries skip.

use serde::{Deserialize, Serialize};
use tickwork::Disabled;
use tickwork::glam::Vec3;
use tickwork::prelude::*;

#[derive(Component, Clone, PartialEq, Serialize, Deserialize)]
struct Age(u32);

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(sparse)]
struct Dozing(u32);

#[singleton(transient)]
#[derive(Default)]
struct Seen(Vec<(&'static str, Entity)>);

#[system(group = FixedStep)]
fn grow(age: &mut Age, at: &mut LocalTransform) {
    age.0 += 1;
    at.position.x += 1.0;
}

#[system(group = FixedStep)]
fn doze(dozing: &mut Dozing) {
    dozing.0 += 1;
}

#[system(group = FixedStep, with = Disabled)]
fn visit_disabled(entity: Entity, ages: &Query<&Age>, dozing: &Query<&Dozing>, seen: &mut Seen) {
    assert!(ages.is_empty() && !ages.contains(entity));
    assert!(dozing.is_empty() && !dozing.contains(entity));
    seen.0.push(("disabled", entity));
}

#[system(group = FixedStep, added = Age)]
fn greet(entity: Entity, seen: &mut Seen) {
    seen.0.push(("added", entity));
}

fn app_with_one() -> (App, Entity) {
    let mut app = App::builder().only(module_path!()).sync_test_saves().build().unwrap();
    let entity = app.world_mut().spawn((Age(0), Dozing(0), LocalTransform::IDENTITY));
    (app, entity)
}

#[test]
fn a_disabled_entity_is_skipped_until_it_is_enabled_and_is_not_new_then() {
    let (mut app, entity) = app_with_one();
    app.step(2);
    app.world_mut().insert(entity, Disabled).unwrap();
    app.step(1);
    let all = app.world().query::<(&Age, Option<&Disabled>)>();
    assert_eq!((app.world().query::<Entity>().count(), all.count()), (0, 1));
    app.world_mut().remove::<Disabled>(entity).unwrap();
    app.step(1);

    let world = app.world();
    assert_eq!(
        (world.get::<Age>(entity).unwrap().0, world.get::<Dozing>(entity).unwrap().0),
        (3, 3)
    );
}

#[test]
fn only_systems_that_name_it_see_it() {
    let mut app = App::builder().only(module_path!()).build().unwrap();
    let entity = app.world_mut().spawn((Age(0), Dozing(0), Disabled));
    for enabled in [false, true, false, true] {
        app.world_mut().remove::<Disabled>(entity).unwrap();
        app.world_mut().insert(entity, (!enabled).then_some(Disabled)).unwrap();
        app.step(1);
    }
    let seen = ["disabled", "added", "disabled"].map(|what| (what, entity));
    assert_eq!(app.world().singleton::<Seen>().0, seen);
}

#[test]
fn it_comes_to_rest_and_follows_the_origin() {
    let (mut app, entity) = app_with_one();
    app.step(2);
    app.world_mut().insert(entity, Disabled).unwrap();
    app.world_mut().shift_origin(Vec3::Y);
    app.tick_fixed(1.5 / 60.0);
    let drawn = app.world().get::<RenderTransform>(entity).unwrap();
    assert_eq!(drawn.position, Vec3::new(2.0, 1.0, 0.0));
}

#[test]
fn a_game_can_save_a_component_of_its_own_by_that_name() {
    #[derive(Component, Clone, Serialize, Deserialize)]
    struct Disabled(u8);

    let (mut app, entity) = app_with_one();
    app.world_mut().insert(entity, (Disabled(4), tickwork::Disabled)).unwrap();
    let save = app.save().unwrap();
    let (mut app, _) = app_with_one();
    app.load(&save).unwrap();
    let both = app.world().query_filtered::<&Disabled, With<tickwork::Disabled>>();
    assert_eq!(both.single().unwrap().0, 4);
}
