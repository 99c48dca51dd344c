//! Ground that is made of many parts acts as one surface.

use super::physics::{Layers, Material};
use super::*;

const ICE: Material = Material { friction: 0.0, restitution: 0.0, density: 1.0 };

/// A body without friction that has settled at x = 0.25, and is then set going.
fn launch(app: &mut App, shape: Collider, speed: f32) -> Entity {
    let body = app.world_mut().spawn((at(0.25, 0.5), Body::Dynamic, shape, ICE));
    app.step(10);
    give(app, body, Velocity::linear(vector(speed, 0.0)));
    body
}

#[test]
fn a_body_glides_over_any_flat_ground() {
    for (index, ground) in FLAT_GROUNDS.into_iter().enumerate() {
        for shape in [cuboid(0.5, 0.5), Collider::ball(0.5), Collider::capsule(0.0, 0.5)] {
            for speed in [0.7, -3.0, 9.0] {
                let mut app = app();
                ground(&mut app);
                let body = launch(&mut app, shape.clone(), speed);
                for tick in 0..90 {
                    app.step(1);
                    let now = velocity(&app, body).linear;
                    assert!(
                        now.distance(vector(speed, 0.0)) < 0.01 * speed.abs(),
                        "ground {index}, {shape:?} at {speed}, tick {tick}: {now}"
                    );
                }
                assert_at(&app, body, (0.25 + 1.5 * speed, 0.5));
            }
        }
    }
}

#[test]
fn friction_stops_a_box_on_tiles_as_on_one_floor() {
    for ground in FLAT_GROUNDS {
        let mut app = app();
        ground(&mut app);
        let body = launch(&mut app, cuboid(1.0, 0.5), 6.0);
        give(&mut app, body, Material::default());
        app.step(120);
        assert_near(position(&app, body).x - 0.25, 6.0 * 6.0 / (2.0 * 0.5 * GRAVITY), 0.1);
    }
}

#[test]
fn a_box_slides_up_where_terrain_begins_to_rise() {
    let mut app = app();
    app.world_mut().spawn(terrain([(-5.0, 0.0), (2.0, 0.0), (22.0, 2.0)].into_iter()));
    let body = launch(&mut app, cuboid(0.5, 0.5), 3.0);
    app.step(120);
    assert!(position(&app, body).x > 4.5, "{}", position(&app, body));
}

#[test]
fn a_low_step_on_tiles_still_stops_a_box() {
    let mut app = app();
    tiles(&mut app);
    app.world_mut().spawn((at(2.5, 0.0), cuboid(0.5, 0.03)));
    let body = launch(&mut app, cuboid(1.0, 0.5), 1.0);
    app.step(120);
    assert!(position(&app, body).x < 1.01, "{}", position(&app, body));
}

#[test]
fn a_corner_that_is_pushed_into_a_corner_of_tiles_stays_out() {
    let config = physics::PhysicsConfig { gravity: vector(7.0, -7.0), ..Default::default() };
    let mut app = builder().singleton(config).build().unwrap();
    tiles(&mut app);
    app.world_mut().spawn((at(1.5, 0.5), cuboid(0.5, 0.5)));
    let body = block(&mut app, 0.4, 0.6);
    app.step(120);
    assert_at(&app, body, (0.5, 0.5));
}

#[test]
fn a_tile_that_a_body_passes_through_hides_nothing() {
    let mut app = weightless();
    let other_layer = Layers { member_of: 2, collides_with: 2 };
    app.world_mut().spawn((at(0.0, -0.498), cuboid(2.0, 0.5), other_layer));
    app.world_mut().spawn((at(2.5, -0.498), cuboid(0.5, 0.5)));
    let body = launch(&mut app, cuboid(0.5, 0.5), 0.5);
    app.step(180);
    assert!(velocity(&app, body).linear.x < 0.45, "it has met the second tile's side");
}

#[test]
fn a_floor_that_is_added_beside_another_makes_no_seam() {
    let mut app = app();
    app.world_mut().spawn((at(20.8, -0.5), cuboid(20.0, 0.5)));
    let body = app.world_mut().spawn((at(0.25, 0.5), Body::Dynamic, cuboid(0.5, 0.5), ICE));
    app.step(1);
    app.world_mut().spawn((at(-19.2, -0.5), cuboid(20.0, 0.5)));
    give(&mut app, body, (at(0.25, 0.498), Velocity::linear(vector(0.5, 0.0))));
    app.step(60);
    assert_at(&app, body, (0.75, 0.5));
}
