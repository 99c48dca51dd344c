//! Values that physics cannot use.

use std::sync::{Arc, Mutex};

use super::physics::{Damping, Force, Impulse, Joint, JointKind, Mass, Material, PhysicsConfig};
use super::*;
use crate::support::panic_of;

/// The message for the second entity of a world, which is a dynamic ball apart from `bundle`.
pub fn mistake(bundle: impl Bundle) -> String {
    let mut app = app();
    floor(&mut app);
    let culprit = ball(&mut app, 0.0, 1.0);
    give(&mut app, culprit, bundle);
    let message = panic_of(|| app.step(1));
    assert!(message.contains("of entity 1v1"), "{message}");
    message
}

#[test]
fn each_unusable_value_is_an_error_that_names_its_entity_and_its_component() {
    let line = [0.0, 1.0, 2.0, 3.0].map(|x| vector(x, 2.0 * x));
    let material = Material::default();
    let cases = [
        (
            mistake(Collider::ball(-0.5)),
            "the `Collider` of entity 1v1 has the radius -0.5, which must be",
        ),
        (mistake((Collider::ball(f32::NAN), Body::Fixed)), "has the radius NaN"),
        (mistake(cuboid(1.0, f32::INFINITY)), "has the half extent inf"),
        (mistake(cuboid(1e30, 1e30)), "is too large"),
        (mistake(Collider::capsule(-1.0, 1.0)), "has the half height -1.0"),
        (mistake(Collider::convex_hull([])), "enclose no space"),
        (mistake(Collider::convex_hull(line)), "enclose no space"),
        (mistake(Collider::convex_hull([Vector::NAN; 4])), "has the point"),
        (mistake(Mass(-1.0)), "the `Mass` of entity 1v1 has the value -1.0"),
        (mistake(Mass(0.0)), "above zero"),
        (mistake(Mass(f32::NAN)), "has the value NaN"),
        (mistake(Material { density: -2.0, ..material }), "has the density -2.0"),
        (mistake(Material { friction: f32::NAN, ..material }), "has the friction NaN"),
        (mistake(Damping { linear: -1.0, angular: 0.0 }), "the `Damping`"),
        (mistake(at(f32::NAN, 0.0)), "has the position"),
        (mistake(Velocity::linear(Vector::NAN)), "the `Velocity`"),
        (mistake(Force::angular(spin(f32::INFINITY))), "the `Force`"),
        (mistake(Impulse::linear(Vector::NAN)), "the `Impulse`"),
        (mistake((Mass(1e-20), Impulse::angular(spin(1e30)))), "beyond the range of numbers"),
        (mistake(Joint::new(JointKind::Rope { length: -1.0 })), "has the length -1.0"),
        (mistake(hinge().with_limits(1.0, -1.0)), "with the least first"),
        (mistake(hinge().with_axis(Vector::ZERO)), "a direction"),
        (mistake(Joint::default().with_limits(0.0, 1.0)), "only a revolute or a prismatic joint"),
        (
            mistake(hinge().to(Entity::from_bits(1 << 32).unwrap())),
            "entity 0v1, which has no `Body`",
        ),
        (mistake(hinge().to(Entity::from_bits(1 << 32 | 1).unwrap())), "joins a body to itself"),
    ];
    for (message, expected) in cases {
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn an_ancestor_with_a_bad_transform_is_the_one_that_is_named() {
    let mut app = app();
    let level = app.world_mut().spawn(at(f32::NAN, 0.0));
    (0..9).for_each(|_| _ = app.world_mut().spawn_child(level, Collider::ball(1.0)));
    let message = panic_of(|| app.step(1));
    assert!(
        message.contains("of entity 0v1 has the position") && !message.contains('\n'),
        "{message}"
    );
}

#[test]
fn the_rest_goes_on_and_a_mended_body_returns() {
    let errors = Arc::new(Mutex::new(Vec::new()));
    let noted = Arc::clone(&errors);
    let mut app = builder()
        .on_error(move |error| noted.lock().unwrap().push(error.to_string()))
        .build()
        .unwrap();
    floor(&mut app);
    let [sound, broken] = [0.0, 3.0].map(|x| block(&mut app, x, 2.0));
    app.world_mut().spawn_child(broken, Collider::ball(0.2)).unwrap();
    app.step(1);
    give(&mut app, broken, Mass(-1.0));
    app.world_mut().singleton_mut::<PhysicsConfig>().substeps = 0;
    app.step(90);
    assert_at(&app, sound, (0.0, 0.5));
    assert_at(&app, broken, (3.0, 2.0));
    let first = errors.lock().unwrap()[0].clone();
    assert!(
        first.contains("the `Mass` of entity 2v1") && first.contains("the substeps 0"),
        "{first}"
    );

    app.world_mut().get_mut::<Mass>(broken).unwrap().0 = 1.0;
    app.step(90);
    assert_at(&app, broken, (3.0, 0.5));
}
