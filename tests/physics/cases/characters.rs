//! The character controller.

use super::contacts::{events, listening};
use super::physics::{Character, Movement, Sensor};
use super::queries::ask;
use super::*;

/// A character of height 2, who stands at the origin.
fn hero(app: &mut App) -> Entity {
    app.world_mut().spawn((at(0.0, 1.03), Body::Kinematic, Collider::capsule(0.6, 0.4)))
}

/// Walks for some ticks, and returns the last one's movement.
fn walk(app: &mut App, hero: Entity, speed: f32, ticks: u32) -> Movement {
    let mut last = Movement::default();
    for _ in 0..ticks {
        last = ask(app, move |it| {
            it.move_character(hero, &Character::default(), vector(speed, -1.0) / 60.0)
        });
        app.world_mut().get_mut::<Transform>(hero).unwrap().position += last.translation;
        app.step(1);
    }
    last
}

#[test]
fn a_character_climbs_a_step_passes_a_sensor_and_stops_at_a_wall() {
    let mut app = listening(app());
    floor(&mut app);
    app.world_mut().spawn((at(6.0, 0.0), cuboid(4.0, 0.3)));
    let wall = app.world_mut().spawn((at(6.5, 2.0), cuboid(0.5, 2.0)));
    let gate = app.world_mut().spawn((at(4.0, 2.0), cuboid(0.1, 2.0), Sensor));
    let hero = hero(&mut app);
    let last = walk(&mut app, hero, 4.0, 120);
    assert_at(&app, hero, (6.0 - 0.4 - 0.02, 1.32));
    assert!(
        last.is_grounded
            && last.hits.iter().any(|hit| hit.collider == wall && hit.normal.x < -0.99)
    );
    assert!(events(&mut app).0.iter().any(|it| it.colliders == [gate, hero]));
}

#[test]
fn a_character_climbs_a_gentle_slope_and_no_steep_one() {
    for (slope, climbs) in [(0.5, true), (1.1, false)] {
        let mut app = app();
        floor(&mut app);
        app.world_mut().spawn((at(2.0, 0.0).with_rotation(rotation(slope)), cuboid(20.0, 0.01)));
        let hero = hero(&mut app);
        walk(&mut app, hero, 4.0, 120);
        assert_eq!(position(&app, hero).y > 2.0, climbs, "{slope}: {}", position(&app, hero));
    }
}

#[test]
fn a_character_rides_on_a_platform_and_is_not_grounded_in_the_air() {
    let mut app = app();
    let moving = Velocity::linear(vector(2.0, 0.0));
    let platform =
        app.world_mut().spawn((at(0.0, -0.5), Body::Kinematic, cuboid(2.0, 0.5), moving));
    let hero = hero(&mut app);
    walk(&mut app, hero, 0.0, 10);
    let landed = position(&app, hero).x;
    assert!(walk(&mut app, hero, 0.0, 120).is_grounded);
    assert_near(position(&app, hero).x - landed, 4.0, 0.02);
    app.world_mut().despawn(platform).unwrap();
    assert!(!walk(&mut app, hero, 0.0, 1).is_grounded);
}
