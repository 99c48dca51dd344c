//! Colliders and bodies on children, and in prefabs.

use std::f32::consts::FRAC_PI_2;

use super::contacts::{events, listening};
use super::physics::Sensor;
use super::*;

#[test]
fn the_colliders_of_descendants_make_one_body() {
    let mut app = listening(app());
    let ground = floor(&mut app);
    let world = app.world_mut();
    let table = world.spawn((at(0.0, 3.0), Body::Dynamic));
    let frame = world.spawn_child(table, at(0.0, -1.0)).unwrap();
    let legs =
        [-1.0, 1.0].map(|x| world.spawn_child(frame, (at(x, 0.0), cuboid(0.5, 0.5))).unwrap());
    world.spawn_child(table, (Collider::ball(0.5), Sensor)).unwrap();
    app.step(120);
    assert_at(&app, table, (0.0, 1.5));
    assert_near(solver(&app).body(table).unwrap().mass(), 2.0, 1e-5);
    let pairs: Vec<_> = events(&mut app).0.iter().map(|it| (it.colliders, it.bodies)).collect();
    assert_eq!(pairs, legs.map(|leg| ([ground, leg], [ground, table])));

    app.world_mut().get_mut::<Transform>(frame).unwrap().position.y = -0.25;
    app.step(120);
    assert_at(&app, table, (0.0, 0.75));
}

#[test]
fn a_childs_collider_is_fixed_without_the_body_and_gone_while_that_is_disabled() {
    let mut app = app();
    let raft = app.world_mut().spawn(Body::Kinematic);
    app.world_mut().spawn_child(raft, (at(0.0, -0.5), cuboid(2.0, 0.5))).unwrap();
    let rider = block(&mut app, 0.0, 0.5);
    app.step(60);
    app.world_mut().remove::<Body>(raft).unwrap();
    app.step(60);
    assert_at(&app, rider, (0.0, 0.5));
    give(&mut app, raft, (Body::Fixed, Disabled));
    app.step(60);
    assert!(position(&app, rider).y < -3.0);
}

#[test]
fn a_fixed_collider_follows_its_ancestors() {
    let mut app = app();
    let level = app.world_mut().spawn(at(0.0, 0.0));
    let room = app.world_mut().spawn_child(level, ()).unwrap();
    app.world_mut().spawn_child(room, (at(0.0, -0.5), cuboid(5.0, 0.5))).unwrap();
    let lodger = block(&mut app, 0.0, 0.5);
    app.step(90);
    app.world_mut().get_mut::<Transform>(level).unwrap().position.y = -3.0;
    app.step(120);
    assert_at(&app, lodger, (0.0, -2.5));
}

#[test]
fn a_body_under_a_turned_and_scaled_parent_falls_downwards_and_sleeps() {
    let mut app = app();
    floor(&mut app);
    let parent =
        app.world_mut().spawn(scaled(at(10.0, 1.0), 2.0).with_rotation(rotation(FRAC_PI_2)));
    let child = app
        .world_mut()
        .spawn_child(parent, (at(1.0, 0.0), Body::Dynamic, cuboid(0.25, 0.25)))
        .unwrap();
    app.step(150);
    assert_at(&app, child, (10.0, 0.5));
    assert!(solver(&app).body(child).unwrap().is_sleeping());
}

#[test]
fn a_dynamic_child_stays_when_physics_moves_its_parent_and_any_other_follows() {
    let mut app = weightless();
    let world = app.world_mut();
    let parent = world.spawn((Body::Dynamic, Velocity::linear(vector(3.0, 0.0))));
    let [dynamic, kinematic, fixed] =
        [(Body::Dynamic, 2.0), (Body::Kinematic, 4.0), (Body::Fixed, 6.0)].map(|(kind, y)| {
            world.spawn_child(parent, (at(0.0, y), kind, cuboid(0.5, 0.5))).unwrap()
        });
    let [pushed, met] = [4.0, 6.0].map(|y| ball(&mut app, 4.0, y));
    app.step(120);
    assert_at(&app, dynamic, (0.0, 2.0));
    assert_at(&app, kinematic, (6.0, 4.0));
    assert_at(&app, fixed, (6.0, 6.0));
    assert!(position(&app, pushed).x > 6.9 && position(&app, met).x > 4.5);
}

#[test]
fn a_prefab_has_bodies_and_a_joint_and_so_has_a_clone() {
    let zeros = if DIMENSIONS == 2 { "" } else { ", 0" };
    let transform = if DIMENSIONS == 2 { "Transform2d" } else { "LocalTransform" };
    let file = format!(
        r#"(version: 1, prefabs: {{
            "lamp": (
                components: {{ "{MODULE}::Body": Fixed }},
                children: [(components: {{
                    "{transform}": (position: (0, -1{zeros})),
                    "{MODULE}::Body": Dynamic,
                    "{MODULE}::Collider": Ball(radius: 0.5),
                    "{MODULE}::Material": (restitution: 0.8),
                    "{MODULE}::Mass": (3),
                    "{MODULE}::Joint": (kind: Rope(length: 2)),
                }})],
            ),
        }})"#
    );
    let mut app = app();
    let world = app.world_mut();
    world.load_prefabs("lamps.ron", &file).unwrap();
    let first = world.spawn_prefab(&world.prefab("lamp").unwrap(), at(0.0, 5.0));
    let second = world.clone_entity(first).unwrap();
    world.teleport(second, at(9.0, 5.0)).unwrap();
    app.step(120);
    for (hook, x) in [(first, 0.0), (second, 9.0)] {
        let bulb = app.world().singleton::<Hierarchy>().children(hook).next().unwrap();
        assert_at(&app, bulb, (x, 3.0));
        assert_near(solver(&app).body(bulb).unwrap().mass(), 3.0, 1e-5);
    }
}

#[test]
fn a_prefab_that_could_mean_either_dimension_is_told_both_names() {
    let file = r#"(version: 1, prefabs: { "stone": (components: { "Body": Dynamic }) })"#;
    let error = app().world_mut().load_prefabs("stones.ron", file).unwrap_err().to_string();
    assert!(
        error.contains("`tickwork::physics2d::Body`")
            && error.contains("`tickwork::physics3d::Body`"),
        "{error}"
    );
}
