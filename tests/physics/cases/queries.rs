//! Rays and shapes, against geometry that can be worked out by hand.

use super::physics::{Colliders, HitFilter, Layers, Sensor};
use super::*;

pub fn ask<T>(app: &mut App, question: impl FnOnce(&Colliders) -> T) -> T {
    Colliders::with(app.world_mut(), question)
}

#[singleton(transient)]
#[derive(Default)]
struct Below(Option<Entity>);

#[system(group = FixedStep)]
fn look_down(below: &mut Below, colliders: &Colliders) {
    let hit = colliders.cast_ray(vector(0.0, 5.0), Vector::NEG_Y, 9.0, HitFilter::SOLID);
    below.0 = hit.map(|it| it.collider);
}

#[test]
fn a_system_sees_the_colliders_as_they_are_when_it_begins() {
    let mut app = App::builder().systems::<look_down>().build().unwrap();
    for spawn in [floor, |app: &mut App| block(app, 0.0, 2.0)] {
        let top = spawn(&mut app);
        app.step(1);
        assert_eq!(app.world().singleton::<Below>().0, Some(top));
    }
}

fn first_to_the_right(app: &mut App, filter: HitFilter) -> Option<Entity> {
    ask(app, move |it| {
        it.cast_ray(Vector::ZERO, Vector::X, f32::INFINITY, filter).map(|hit| hit.collider)
    })
}

#[test]
fn a_ray_gives_the_distance_the_point_and_the_normal_before_any_step() {
    let mut app = app();
    let parent = app.world_mut().spawn((at(4.0, 0.0), Body::Dynamic));
    let target = app.world_mut().spawn_child(parent, (at(6.0, 0.0), Collider::ball(5.0))).unwrap();
    let cast = |length| {
        move |it: &Colliders| {
            it.cast_ray(vector(0.0, 3.0), vector(2.0, 0.0), length, HitFilter::SOLID)
        }
    };
    let hit = ask(&mut app, cast(7.0)).unwrap();
    assert_eq!((hit.collider, hit.body), (target, parent));
    assert_near(hit.distance, 6.0, 1e-4);
    assert!(
        hit.point.distance(vector(6.0, 3.0)) < 1e-4
            && hit.normal.distance(vector(-0.8, 0.6)) < 1e-4
    );
    assert_eq!(ask(&mut app, cast(5.9)), None);
}

#[test]
fn a_shape_stops_where_it_touches() {
    let mut app = app();
    let ground = floor(&mut app);
    let cast = |it: &Colliders| {
        it.cast_shape(&Collider::ball(0.5), at(0.0, 4.5), vector(3.0, -4.0), 9.0, HitFilter::SOLID)
    };
    let hit = ask(&mut app, cast).unwrap();
    assert_eq!(hit.collider, ground);
    assert_near(hit.distance, 5.0, 0.005);
    assert!(
        hit.point.distance(vector(3.0, 0.0)) < 0.02 && hit.normal.distance(Vector::Y) < 0.01,
        "{hit:?}"
    );
}

#[test]
fn a_filter_leaves_out_sensors_other_layers_and_a_whole_body() {
    let mut app = app();
    let world = app.world_mut();
    let sensor = world.spawn((at(2.0, 0.0), Collider::ball(0.5), Sensor));
    let body = world.spawn(Body::Kinematic);
    let part = world.spawn_child(body, (at(4.0, 0.0), Collider::ball(0.5))).unwrap();
    let plain = world.spawn((at(6.0, 0.0), Collider::ball(0.5)));
    let red = world.spawn((
        at(8.0, 0.0),
        Collider::ball(0.5),
        Layers { member_of: 4, ..Layers::default() },
    ));
    let solid = HitFilter::SOLID;
    for (filter, expected) in [
        (HitFilter::ALL, sensor),
        (solid, part),
        (solid.except(body), plain),
        (solid.on_layers(6), red),
    ] {
        assert_eq!(first_to_the_right(&mut app, filter), Some(expected));
    }
}

#[test]
fn numbers_that_are_not_finite_hit_nothing() {
    let mut app = app();
    floor(&mut app);
    ask(&mut app, |it| {
        let (above, all) = (vector(0.0, 1.0), HitFilter::ALL);
        assert!(it.cast_ray(above, Vector::NEG_Y, 9.0, all).is_some());
        for (origin, direction, length) in [
            (Vector::NAN, Vector::NEG_Y, 9.0),
            (above, Vector::NAN, 9.0),
            (above, Vector::ZERO, 9.0),
            (above, Vector::NEG_Y, f32::NAN),
        ] {
            assert_eq!(it.cast_ray(origin, direction, length, all), None);
        }
        assert_eq!(it.overlapping(&Collider::ball(9.0), at(f32::NAN, 0.0), all), []);
        assert_eq!(it.at_point(Vector::NAN, all), []);
    });
}

/// The balls lie on a grid, so that many are equally far away.
#[test]
fn the_answers_are_those_of_brute_force_through_edits_and_restores() {
    let (mut app, mut dice) = (app(), fastrand::Rng::with_seed(7));
    let mut place = move || f32::from(dice.i8(-6..6));
    let (mut dice, mut snapshot) = (fastrand::Rng::with_seed(8), app.snapshot().unwrap());
    let mut hits = 0;
    for round in 0..300 {
        let balls: Vec<_> = app.world().query::<Entity>().collect();
        match (dice.u8(..20), dice.choice(balls)) {
            (0, _) if round > 50 => app.restore(&snapshot).unwrap(),
            (1..3, _) => snapshot = app.snapshot().unwrap(),
            (3..6, Some(it)) => app.world_mut().despawn(it).unwrap(),
            (6..10, Some(it)) => give(&mut app, it, at(place(), place())),
            (10, Some(it)) => give(&mut app, it, Disabled),
            _ => _ = app.world_mut().spawn((at(place(), place()), Collider::ball(0.25))),
        }
        let mut all: Vec<_> =
            app.world().query::<(Entity, &Transform)>().map(|(it, at)| (it, at.position)).collect();
        all.sort_by_key(|it| it.0);
        let from = vector(place() + 0.5, place());
        let ahead = all.iter().filter(|it| it.1.y == from.y && it.1.x > from.x);
        let first = ahead.min_by(|a, b| a.1.x.total_cmp(&b.1.x)).map(|it| it.0);
        let within = |centre: Vector, radius| {
            all.iter()
                .filter(|it| it.1.distance(centre) < radius)
                .map(|it| it.0)
                .collect::<Vec<_>>()
        };
        let expected = (first, first, within(from, 2.25), within(from - vector(0.4, 0.0), 0.25));
        let actual = ask(&mut app, move |it| {
            let (start, all) = (at(from.x, from.y), HitFilter::ALL);
            (
                it.cast_ray(from, Vector::X, 99.0, all).map(|hit| hit.collider),
                it.cast_shape(&Collider::ball(0.2), start, Vector::X, 99.0, all)
                    .map(|hit| hit.collider),
                it.overlapping(&Collider::ball(2.0), start, all),
                it.at_point(from - vector(0.4, 0.0), all),
            )
        });
        assert_eq!(actual, expected, "round {round}");
        hits += usize::from(first.is_some());
    }
    assert!(hits > 100, "{hits}");
}
