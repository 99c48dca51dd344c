//! The character controller.

use super::contacts::{events, listening};
use super::physics::{Character, HitFilter, Movement, Sensor};
use super::queries::ask;
use super::*;

/// A character of height 2, who stands at the origin.
fn hero(app: &mut App) -> Entity {
    app.world_mut().spawn((at(0.0, 1.03), Body::Kinematic, Collider::capsule(0.6, 0.4)))
}

/// Where its centre is above the ground, with the default gap.
const STANDING: f32 = 1.0125;

/// One tick of the manual's rule: it walks, and falls until it is grounded.
fn advance(app: &mut App, hero: Entity, speed: f32, falling: &mut f32) -> Movement {
    *falling += GRAVITY / 60.0;
    let wanted = vector(speed, -*falling) / 60.0;
    let movement = ask(app, move |it| it.move_character(hero, &Character::default(), wanted));
    app.world_mut().get_mut::<Transform>(hero).unwrap().position += movement.translation;
    if movement.is_grounded() {
        *falling = 0.0;
    }
    movement
}

/// Walks for some ticks, and returns the last one's movement.
fn walk(app: &mut App, hero: Entity, speed: f32, ticks: u32) -> Movement {
    let (mut last, mut falling) = (Movement::default(), 0.0);
    for _ in 0..ticks {
        last = advance(app, hero, speed, &mut falling);
        app.step(1);
    }
    last
}

#[test]
fn a_character_keeps_its_speed_and_its_contact_on_any_flat_ground() {
    let shapes = [Collider::capsule(0.6, 0.4), cuboid(0.4, 1.0), Collider::ball(1.0)];
    for (index, ground) in FLAT_GROUNDS.into_iter().enumerate() {
        for (shape, speed) in shapes.iter().flat_map(|it| [(it, 3.0), (it, -7.0)]) {
            let mut app = listening(app());
            ground(&mut app);
            let hero = app.world_mut().spawn((at(0.3, 1.0), Body::Kinematic, shape.clone()));
            walk(&mut app, hero, 0.0, 1);
            for tick in 0..90 {
                let movement = walk(&mut app, hero, speed, 1);
                let error = movement.translation.distance(vector(speed / 60.0, 0.0));
                assert!(
                    movement.is_grounded() && error < 2e-3,
                    "ground {index}, {shape:?}, tick {tick}: {movement:?}"
                );
                assert!(!solver(&app).touching(hero).is_empty(), "ground {index}, tick {tick}");
            }
            assert_at(&app, hero, (0.3 + 1.5 * speed, STANDING));
        }
    }
}

#[test]
fn a_character_climbs_a_step_passes_a_sensor_and_stops_at_a_wall() {
    for (side, speed) in [(1.0, 4.0), (-1.0, 4.0), (1.0, 1.0)] {
        let mut app = listening(app());
        floor(&mut app);
        app.world_mut().spawn((at(side * 5.0, 0.0), cuboid(4.0, 0.3)));
        let wall = app.world_mut().spawn((at(side * 3.5, 2.0), cuboid(0.5, 2.0)));
        let gate = app.world_mut().spawn((at(side * 2.0, 2.0), cuboid(0.1, 2.0), Sensor));
        let hero = hero(&mut app);
        let last = walk(&mut app, hero, side * speed, 200);
        assert_at(&app, hero, (side * (3.0 - 0.4 - 0.01), 0.3 + STANDING));
        assert!(last.is_grounded());
        assert!(last.hits.iter().any(|hit| hit.collider == wall && side * hit.normal.x < -0.99));
        assert!(events(&mut app).0.iter().any(|it| it.colliders == [gate, hero]));
    }
}

#[test]
fn a_character_climbs_a_gentle_slope_and_no_steep_one() {
    for (slope, climbs) in [(0.5_f32, true), (1.1, false), (-0.5, true), (-1.1, false)] {
        let mut app = app();
        floor(&mut app);
        let ramp = at(2.0 * slope.signum(), 0.0).with_rotation(rotation(slope));
        app.world_mut().spawn((ramp, cuboid(20.0, 0.01)));
        let hero = hero(&mut app);
        let last = walk(&mut app, hero, 4.0 * slope.signum(), 120);
        let height = position(&app, hero).y;
        assert!(last.is_grounded(), "{slope}");
        assert!(if climbs { height > 3.0 } else { height < 1.1 }, "{slope}: {height}");
    }
}

#[test]
fn a_character_stands_on_a_gentle_slope_and_slides_off_a_steep_one() {
    for (slope, stands) in [(0.6_f32, true), (1.0, false), (-0.6, true), (-1.0, false)] {
        let mut app = app();
        app.world_mut().spawn((at(0.0, 0.0).with_rotation(rotation(slope)), cuboid(20.0, 0.01)));
        let hero = hero(&mut app);
        give(&mut app, hero, at(0.0, 2.0));
        let last = walk(&mut app, hero, 0.0, 90);
        let downhill = -slope.signum() * position(&app, hero).x;
        assert_eq!(last.is_grounded(), stands, "{slope}");
        assert!(if stands { downhill.abs() < 0.01 } else { downhill > 1.0 }, "{slope}: {downhill}");
    }
}

#[test]
fn a_jump_rises_as_far_as_its_speed_allows() {
    let mut app = app();
    floor(&mut app);
    let hero = hero(&mut app);
    walk(&mut app, hero, 0.0, 10);
    let (mut falling, mut top) = (-5.0, 0.0_f32);
    while !advance(&mut app, hero, 0.0, &mut falling).is_grounded() {
        top = top.max(position(&app, hero).y);
    }
    assert_near(top - STANDING, 5.0 * 5.0 / (2.0 * GRAVITY), 0.05);
    assert_at(&app, hero, (0.0, STANDING));
}

#[test]
fn a_character_that_begins_inside_the_ground_comes_out_on_top() {
    for (index, ground) in FLAT_GROUNDS.into_iter().enumerate() {
        let mut app = app();
        ground(&mut app);
        let hero = hero(&mut app);
        // In 3D the ground is so narrow that from any deeper the shortest way out is sideways.
        give(&mut app, hero, at(0.0, if DIMENSIONS == 2 { 0.0 } else { 0.2 }));
        assert!(walk(&mut app, hero, 0.0, 60).is_grounded(), "ground {index}");
        assert_near(position(&app, hero).y, STANDING, 0.01);
    }
}

#[test]
fn a_character_rides_on_a_platform_however_that_is_moved() {
    #[derive(Clone, Copy, Debug, PartialEq)]
    enum Moved {
        ByVelocity,
        BeforeTheCharacter,
        AfterTheCharacter,
    }
    use Moved::*;

    for way in [ByVelocity, BeforeTheCharacter, AfterTheCharacter] {
        for (x, y) in [(2.0, 0.0), (-1.0, 3.0), (1.0, -3.0)] {
            let mut app = app();
            let platform =
                app.world_mut().spawn((at(0.0, -0.5), Body::Kinematic, cuboid(2.0, 0.5)));
            let hero = hero(&mut app);
            walk(&mut app, hero, 0.0, 10);
            let shift = |app: &mut App, when| {
                if way == when {
                    let at = app.world_mut().get_mut::<Transform>(platform).unwrap();
                    at.position += vector(x, y) / 60.0;
                }
            };
            if way == ByVelocity {
                give(&mut app, platform, Velocity::linear(vector(x, y)));
            }
            let mut falling = 0.0;
            for tick in 0..60 {
                shift(&mut app, BeforeTheCharacter);
                let ground = advance(&mut app, hero, 0.0, &mut falling).ground;
                assert_eq!(ground.map(|it| it.body), Some(platform), "{way:?} {x} {y} {tick}");
                shift(&mut app, AfterTheCharacter);
                app.step(1);
            }
            give(&mut app, platform, Velocity::default());
            walk(&mut app, hero, 0.0, 5);
            assert_at(&app, hero, (x, y + STANDING));

            app.world_mut().despawn(platform).unwrap();
            assert!(!walk(&mut app, hero, 0.0, 1).is_grounded());
        }
    }
}

#[test]
fn a_character_is_never_inside_the_rubble_that_it_runs_and_jumps_over() {
    let shapes = [Collider::capsule(0.6, 0.4), cuboid(0.4, 1.0)];
    for (seed, shape) in (0..16).zip(shapes.iter().cycle()) {
        let (mut app, mut dice) = (app(), fastrand::Rng::with_seed(seed));
        // Wide enough that nothing in 3D leads off it.
        app.world_mut().spawn((scaled(at(0.0, -25.0), 50.0), cuboid(1.0, 0.5)));
        for x in [-9.0, -6.0, -3.0, 3.0, 6.0, 9.0] {
            let corners = Vector::AXES.into_iter().chain([-Vector::ONE]);
            let ridge = terrain([(-1.0, 0.0), (0.0, dice.f32()), (0.5, 0.0)].into_iter());
            let kinds =
                [cuboid(1.0, 0.3), Collider::ball(0.7), Collider::convex_hull(corners), ridge];
            let place = at(x, dice.f32() - 0.5).with_rotation(rotation(dice.f32() * 2.0 - 1.0));
            app.world_mut().spawn((place, dice.choice(kinds).unwrap()));
        }
        let hero = app.world_mut().spawn((at(0.0, 1.1), Body::Kinematic, shape.clone()));
        let (mut speed, mut falling, mut way) = (0.0, 0.0, 0.0);
        for tick in 0..400 {
            if tick % 80 == 0 {
                speed = if dice.bool() { 7.0 } else { -7.0 };
            }
            let movement = advance(&mut app, hero, speed, &mut falling);
            if movement.is_grounded() && dice.u8(..20) == 0 {
                falling = -6.0;
            }
            way += movement.translation.x.abs();
            let (place, shape) = (*app.world().get::<Transform>(hero).unwrap(), shape.clone());
            let others = HitFilter::SOLID.except(hero);
            let inside = ask(&mut app, move |it| it.overlapping(&shape, place, others));
            assert!(inside.is_empty(), "seed {seed}, tick {tick}: {movement:?}");
            assert!(movement.translation.length() < 0.6, "seed {seed}, tick {tick}: {movement:?}");
        }
        assert!(way > 10.0, "seed {seed} went {way}");
    }
}

#[test]
fn a_character_in_pixels_walks_over_tiles_and_up_a_step() {
    let config = physics::PhysicsConfig::with_units_per_metre(50.0);
    let mut app = builder().singleton(config).build().unwrap();
    let in_pixels = |x: f32, y: f32| scaled(at(50.0 * x, 50.0 * y), 50.0);
    for x in -6_i8..2 {
        let top = if x < -2 { 0.25 } else { 0.0 };
        app.world_mut().spawn((in_pixels(x.into(), top - 0.5), cuboid(0.5, 0.5)));
    }
    let hero = app.world_mut().spawn((in_pixels(0.0, 1.0), Body::Kinematic, cuboid(0.4, 1.0)));
    assert!(walk(&mut app, hero, -150.0, 100).is_grounded());
    assert!(position(&app, hero).distance(vector(-5.0, 0.25 + STANDING) * 50.0) < 1.0);
    assert!(!solver(&app).touching(hero).is_empty());
}
