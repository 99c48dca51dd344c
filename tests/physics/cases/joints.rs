//! Joints, with their limits and motors.

use super::physics::{Joint, JointKind, Motor};
use super::*;

/// A block at the origin, with a joint to a fixed body there.
fn jointed(mut app: App, joint: Joint) -> (App, Entity, Entity) {
    let base = app.world_mut().spawn((Body::Fixed, cuboid(0.3, 0.3)));
    let part = block(&mut app, 0.0, 0.0);
    give(&mut app, part, joint.to(base));
    (app, base, part)
}

#[test]
fn a_fixed_joint_holds_a_body_at_its_anchor_and_its_rest_rotation() {
    let weld = Joint::new(JointKind::Fixed).with_anchors(Vector::ZERO, vector(0.5, 0.0));
    let (mut app, _, part) = jointed(app(), weld.with_rest_rotation(rotation(0.4)));
    app.step(90);
    assert_at(&app, part, (0.5, 0.0));
    assert_near(angle(&app, part), 0.4, 0.01);
}

#[test]
fn a_prismatic_joint_slides_to_its_limit() {
    let rail = Joint::new(JointKind::Prismatic).with_axis(vector(3.0, -4.0)).with_limits(-1.0, 2.5);
    let (mut app, _, part) = jointed(app(), rail);
    app.step(120);
    assert_at(&app, part, (1.5, -2.0));
}

#[test]
fn a_motor_keeps_its_speed_within_its_force_and_can_be_changed() {
    let turning = |target, max_force| hinge().with_motor(Motor::Velocity { target, max_force });
    let (mut app, base, wheel) = jointed(app(), turning(2.0, 100.0));
    app.step(10);
    assert_near(speed_of(velocity(&app, wheel).angular), 2.0, 0.01);
    // The block's inertia is 1/6, so this torque takes 3 from its speed in a second.
    give(&mut app, wheel, turning(-9.0, 0.5).to(base));
    app.step(60);
    assert_near(speed_of(velocity(&app, wheel).angular), -1.0, 0.02);
}

#[test]
fn a_motor_goes_to_its_position_unless_a_limit_comes_first() {
    let servo =
        hinge().with_motor(Motor::Position { target: 1.0, stiffness: 100.0, damping: 20.0 });
    for (joint, expected) in [(servo, 1.0), (servo.with_limits(-0.5, 0.5), 0.5)] {
        let (mut app, _, part) = jointed(app(), joint);
        app.step(90);
        assert_near(angle(&app, part), expected, 0.02);
    }
}

#[test]
fn joined_bodies_collide_only_if_the_joint_says_so() {
    for kind in [Body::Fixed, Body::Kinematic] {
        let rope = Joint::new(JointKind::Rope { length: 2.0 });
        for (joint, height) in [(rope, -2.0), (rope.colliding(), 0.8)] {
            let (mut app, base, part) = jointed(app(), joint);
            give(&mut app, base, kind);
            give(&mut app, part, at(0.0, 1.0));
            app.step(120);
            assert_at(&app, part, (0.0, height));
        }
    }
}

#[test]
fn a_body_hangs_from_its_joint_only_while_both_ends_are_there() {
    type Edit = fn(&mut World, Entity, Entity);
    let edits: [Edit; 3] = [
        |world, base, _| world.despawn(base).unwrap(),
        |world, base, _| world.insert(base, Disabled).unwrap(),
        |world, _, part| _ = world.remove::<Joint>(part),
    ];
    for edit in edits {
        let (mut app, base, part) = jointed(app(), Joint::new(JointKind::Spherical));
        app.step(90);
        assert_at(&app, part, (0.0, 0.0));
        edit(app.world_mut(), base, part);
        app.step(60);
        assert!(position(&app, part).y < -4.0);
    }
}

#[test]
fn a_joint_follows_a_fixed_body_that_is_moved_and_a_child_adds_a_second_joint() {
    let (mut app, left, part) = jointed(app(), Joint::new(JointKind::Rope { length: 5.0 }));
    let right = app.world_mut().spawn((at(3.0, 0.0), Body::Fixed));
    app.world_mut()
        .spawn_child(part, Joint::new(JointKind::Rope { length: 5.0 }).to(right))
        .unwrap();
    app.step(5);
    give(&mut app, left, at(-3.0, 0.0));
    app.step(150);
    assert_at(&app, part, (0.0, -4.0));
}
