//! A save of every component of physics keeps opening. Never make the two files anew.

use super::contacts::{events, listening};
use super::physics::{
    Bullet, Character, Damping, Force, GravityScale, Impulse, Joint, JointKind, Layers, Locks,
    Mass, Material, Motor, PhysicsConfig, Sensor,
};
use super::*;

const CONFIG: PhysicsConfig =
    PhysicsConfig { gravity: Vector::NEG_Y, units_per_metre: 2.0, substeps: 3 };

/// The tick after which the save was made.
const TICKS: u32 = 30;

/// The game of the stored save, with its falling and its resting body.
fn yard() -> (App, [Entity; 2]) {
    let mut app = builder().singleton(CONFIG).build().unwrap();
    floor(&mut app);
    let (falling, resting) = (ball(&mut app, -9.0, 50.0), block(&mut app, -5.0, 0.5));
    let world = app.world_mut();
    let hull = Collider::convex_hull(Vector::AXES.into_iter().chain([-Vector::ONE]));
    let layers = Layers { member_of: 6, collides_with: 9 };
    for shape in [Collider::capsule(0.5, 0.25), hull].into_iter().chain(own_shapes()) {
        let material = Material { friction: 0.25, restitution: 0.75, density: 3.0 };
        world.spawn((at(30.0, 30.0), shape, material, layers, Sensor));
    }
    world.spawn((at(20.0, 9.0), Body::Kinematic, Character { gap: 0.03, ..Character::default() }));
    let pushes = (Force::angular(spin(0.5)), Impulse::default(), GravityScale(0.5));
    let damping = Damping { linear: 0.1, angular: 0.2 };
    world.spawn((
        at(25.0, 9.0),
        Body::Dynamic,
        pushes,
        damping,
        Mass(4.0),
        Locks::ROTATION,
        Bullet,
    ));

    let hook = world.spawn((at(9.0, 9.0), Body::Fixed));
    let push = Motor::Position { target: 0.5, stiffness: 9.0, damping: 1.0 };
    for joint in [
        hinge().with_motor(Motor::Velocity { target: 1.0, max_force: 5.0 }),
        Joint::new(JointKind::Prismatic).with_limits(-1.0, 2.0).with_motor(push),
        Joint::new(JointKind::Fixed).with_rest_rotation(rotation(0.25)).colliding(),
        Joint::new(JointKind::Spherical).with_anchors(vector(0.25, 0.0), vector(0.0, 0.5)),
        Joint::new(JointKind::Rope { length: 2.0 }),
        Joint::new(JointKind::Spring { rest_length: 1.0, stiffness: 9.0, damping: 0.5 }),
    ] {
        world.spawn((at(9.0, 9.0), Body::Dynamic, joint.to(hook)));
    }
    (app, [falling, resting])
}

fn all<C: Component + Clone>(app: &App) -> Vec<(Entity, C)> {
    let mut all: Vec<_> =
        app.world().query::<(Entity, &C)>().map(|(entity, it)| (entity, it.clone())).collect();
    all.sort_by_key(|(entity, _)| *entity);
    all
}

#[test]
fn the_stored_save_has_every_component_and_its_bodies_go_on() {
    let (described, [falling, resting]) = yard();
    let mut loaded = listening(app());
    loaded.load(STORED).unwrap();
    macro_rules! assert_same {
        ($($type:ty),*) => {$(
            assert!(!all::<$type>(&loaded).is_empty());
            assert_eq!(all::<$type>(&loaded), all::<$type>(&described));
        )*};
    }
    assert_same!(Body, Collider, Joint, Material, Layers, Sensor, Character, Force, Impulse);
    assert_same!(Mass, Damping, GravityScale, Locks, Bullet);
    assert_eq!(*loaded.world().singleton::<PhysicsConfig>(), CONFIG);

    loaded.step(120 - TICKS);
    // It has fallen for two seconds at a gravity of 1.
    assert_at(&loaded, falling, (-9.0, 48.0));
    assert_at(&loaded, resting, (-5.0, 0.5));
    assert_eq!(solver(&loaded).touching(resting).len(), 1);
    assert!(events(&mut loaded).0.is_empty(), "the contact had started before the save");
}
