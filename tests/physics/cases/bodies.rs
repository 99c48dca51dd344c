//! What the game does to bodies, and what they do to each other.

use tickwork::glam::Vec3;

use super::physics::{Bullet, GravityScale, Impulse, Layers, Locks, PhysicsConfig, StepPhysics};
use super::*;

#[test]
fn a_stack_stands_and_falls_asleep_and_wakes_when_its_floor_goes() {
    let mut app = app();
    let ground = floor(&mut app);
    let stack = [0.5, 1.5, 2.5].map(|y| block(&mut app, 0.0, y));
    app.step(120);
    assert_at(&app, stack[2], (0.0, 2.5));
    assert!(stack.iter().all(|&it| solver(&app).body(it).unwrap().is_sleeping()));

    app.world_mut().despawn(ground).unwrap();
    app.step(30);
    assert!(position(&app, stack[2]).y < 1.5);
}

#[test]
fn a_body_without_a_collider_falls_too() {
    let mut app = app();
    let point = app.world_mut().spawn(Body::Dynamic);
    app.step(60);
    assert_near(velocity(&app, point).linear.y, -GRAVITY, 1e-3);
}

#[test]
fn a_sleeping_body_follows_each_component_that_is_written() {
    type Edit = fn(&mut World, Entity);
    let edits: [Edit; 5] = [
        |world, it| world.get_mut::<Velocity>(it).unwrap().linear.y = 5.0,
        |world, it| world.get_mut::<Transform>(it).unwrap().position.y = 2.0,
        |world, it| world.insert(it, Impulse::linear(vector(0.0, 5.0))).unwrap(),
        |world, it| world.insert(it, GravityScale(-3.0)).unwrap(),
        |world, _| world.singleton_mut::<PhysicsConfig>().gravity.y = 30.0,
    ];
    for (number, edit) in edits.into_iter().enumerate() {
        let mut app = app();
        floor(&mut app);
        let sleeper = block(&mut app, 0.0, 0.5);
        app.step(90);
        assert!(solver(&app).body(sleeper).unwrap().is_sleeping());
        edit(app.world_mut(), sleeper);
        app.step(15);
        assert!(position(&app, sleeper).y > 1.2, "edit {number}: {}", position(&app, sleeper));
    }
}

#[test]
fn a_body_can_change_its_kind_and_its_shape() {
    let mut app = app();
    floor(&mut app);
    let thing = block(&mut app, 0.0, 3.0);
    for kind in [Body::Fixed, Body::Kinematic] {
        give(&mut app, thing, kind);
        app.step(10);
        assert_at(&app, thing, (0.0, 3.0));
    }
    give(&mut app, thing, Body::Dynamic);
    app.step(120);
    assert_at(&app, thing, (0.0, 0.5));
    give(&mut app, thing, cuboid(0.5, 0.25));
    app.step(60);
    assert_at(&app, thing, (0.0, 0.25));
}

fn block_on_a_platform() -> (App, Entity, Entity) {
    let mut app = app();
    let platform = app.world_mut().spawn((at(0.0, -0.5), Body::Kinematic, cuboid(4.0, 0.5)));
    let rider = block(&mut app, 0.0, 0.5);
    app.step(90);
    (app, platform, rider)
}

#[test]
fn a_kinematic_body_carries_another_by_its_velocity_or_by_its_transform() {
    let (mut driven, platform, rider) = block_on_a_platform();
    give(&mut driven, platform, Velocity::linear(vector(1.0, 0.0)));
    driven.step(120);

    let (mut written, ..) = block_on_a_platform();
    for _ in 0..120 {
        written.world_mut().get_mut::<Transform>(platform).unwrap().position.x += 1.0 / 60.0;
        written.step(1);
    }
    for app in [driven, written] {
        assert_at(&app, platform, (2.0, -0.5));
        // It slips until friction has brought it up to speed.
        assert_at(&app, rider, (2.0 - 1.0 / GRAVITY, 0.5));
    }
}

#[test]
fn a_kinematic_body_turns_by_its_velocity() {
    let mut app = app();
    let wheel = app.world_mut().spawn((Body::Kinematic, Velocity::angular(spin(1.5))));
    app.step(60);
    assert_near(angle(&app, wheel), 1.5, 1e-3);
}

#[test]
fn a_teleported_platform_does_not_drag_what_stands_on_it() {
    let (mut app, platform, rider) = block_on_a_platform();
    app.world_mut().teleport(platform, at(2.0, -0.5)).unwrap();
    app.step(1);
    assert!(velocity(&app, rider).linear.length() < 1e-3, "{:?}", velocity(&app, rider));
    app.step(30);
    assert_at(&app, rider, (0.0, 0.5));
}

#[test]
fn a_shift_of_the_origin_changes_no_motion() {
    let play = |shift: f32| {
        let (mut app, platform, rider) = block_on_a_platform();
        app.world_mut().spawn((at(20.0, -0.5), cuboid(4.0, 0.5)));
        let sleeper = block(&mut app, 20.0, 0.5);
        give(&mut app, platform, Velocity::linear(vector(1.0, 0.0)));
        app.step(90);
        let thrown = ball(&mut app, 18.0, 3.0);
        app.step(5);
        app.world_mut().shift_origin(Vec3::new(shift, shift, 0.0));
        app.step(60);
        [platform, rider, sleeper, thrown].map(|it| position(&app, it) - vector(shift, shift))
    };
    for (still, shifted) in play(0.0).into_iter().zip(play(-256.0)) {
        assert!(still.distance(shifted) < 0.01, "{still} and {shifted}");
    }
}

#[test]
fn a_disabled_body_is_gone_and_returns_with_its_velocity() {
    let mut app = weightless();
    let [hidden, other] = [0.0, -2.0].map(|x| ball(&mut app, x, 0.0));
    give(&mut app, hidden, Velocity::linear(vector(0.0, 0.6)));
    give(&mut app, other, Velocity::linear(vector(4.0, 0.0)));
    app.step(1);
    give(&mut app, hidden, Disabled);
    app.step(59);
    assert_at(&app, other, (2.0, 0.0));
    app.world_mut().remove::<Disabled>(hidden).unwrap();
    app.step(59);
    assert_at(&app, hidden, (0.0, 0.6));
}

#[test]
fn colliders_meet_only_on_each_others_layers() {
    let mut app = app();
    floor(&mut app);
    let [meets, ghost] = [(0.0, 1), (3.0, 2)].map(|(x, collides_with)| {
        let entity = block(&mut app, x, 1.0);
        give(&mut app, entity, Layers { member_of: 2, collides_with });
        entity
    });
    app.step(60);
    assert_at(&app, meets, (0.0, 0.5));
    assert!(position(&app, ghost).y < -3.0);
}

#[test]
fn a_locked_body_does_not_tip_over() {
    let mut app = app();
    app.world_mut().spawn((at(-0.9, -0.5), cuboid(0.5, 0.5)));
    let ledge_walker = block(&mut app, 0.0, 0.5);
    give(&mut app, ledge_walker, Locks::ROTATION);
    app.step(60);
    assert_at(&app, ledge_walker, (0.0, 0.5));
}

#[test]
fn a_fast_body_stops_at_a_thin_wall_and_a_bullet_at_a_thin_body() {
    for body in [None, Some(Body::Dynamic)] {
        let mut app = weightless();
        let wall = app.world_mut().spawn((at(12.0, 0.0), cuboid(0.05, 2.0)));
        let fast = Velocity::linear(vector(300.0, 0.0));
        let shot = app.world_mut().spawn((Body::Dynamic, Collider::ball(0.05), fast));
        if let Some(body) = body {
            give(&mut app, wall, body);
            give(&mut app, shot, Bullet);
        }
        app.step(6);
        assert!(
            position(&app, shot).x < position(&app, wall).x,
            "{body:?}: {}",
            position(&app, shot)
        );
    }
}

#[test]
fn a_long_body_that_spins_stops_at_a_thin_wall_beside_it() {
    let mut app = weightless();
    app.world_mut().spawn((at(0.0, 2.0), cuboid(5.0, 0.02)));
    let pinned =
        physics::Locks { position: !physics::Locks::ROTATION.position, ..Default::default() };
    let bar = app.world_mut().spawn((
        Body::Dynamic,
        cuboid(3.0, 0.05),
        pinned,
        Velocity::angular(spin(12.0)),
    ));
    for _ in 0..30 {
        app.step(1);
        assert!(3.0 * angle(&app, bar).sin().abs() < 2.1, "its end is through the wall");
    }
}

#[test]
fn a_sleeping_body_that_is_struck_hard_stops_at_a_wall_that_was_far_from_both() {
    let mut app = weightless();
    app.world_mut().spawn((at(2.0, 0.0), cuboid(0.02, 2.0)));
    let pebble = app.world_mut().spawn((Body::Dynamic, Collider::ball(0.1)));
    app.step(60);
    let bouncy = physics::Material { restitution: 1.0, density: 1000.0, friction: 0.0 };
    let fast = Velocity::linear(vector(90.0, 0.0));
    app.world_mut().spawn((at(-0.21, 0.0), Body::Dynamic, Collider::ball(0.1), bouncy, fast));
    app.step(1);
    assert!((1.0..2.0).contains(&position(&app, pebble).x), "{}", position(&app, pebble));
}

#[test]
fn a_condition_stops_physics_and_display_entities_take_no_part() {
    let until_tick_30 = |time: &EcsTime| time.tick() <= 30;
    let mut app = builder().run_if::<StepPhysics, _>(until_tick_30).build().unwrap();
    let shown = app.world_mut().spawn_display((at(0.0, -0.6), Body::Dynamic, cuboid(5.0, 0.1)));
    let stone = ball(&mut app, 0.0, 0.0);
    app.step(60);
    assert_near(velocity(&app, stone).linear.y, -GRAVITY / 2.0, 1e-3);
    assert_at(&app, shown, (0.0, -0.6));
}
