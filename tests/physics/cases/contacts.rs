//! The events of contacts.

use tickwork::glam::Vec3;

use super::physics::{ContactEnded, ContactStarted, Material, Sensor};
use super::*;

pub fn listening(mut app: App) -> App {
    events(&mut app);
    app
}

/// Takes the events since the last call.
pub fn events(app: &mut App) -> (Vec<ContactStarted>, Vec<ContactEnded>) {
    let world = app.world_mut();
    (world.events().read().collect(), world.events().read().collect())
}

fn counts(app: &mut App, ticks: u32) -> (usize, usize) {
    app.step(ticks);
    let (started, ended) = events(app);
    (started.len(), ended.len())
}

#[test]
fn a_landing_has_its_point_its_normal_and_the_momentum_that_it_stopped() {
    let mut app = listening(app());
    let ground = floor(&mut app);
    let stone = ball(&mut app, 2.0, 2.5);
    app.step(90);
    let (started, ended) = events(&mut app);
    let [landing] = started[..] else { panic!("{started:?}") };
    assert_eq!(
        (landing.colliders, landing.bodies, ended.len()),
        ([ground, stone], [ground, stone], 0)
    );
    assert_eq!(landing.both_ways(), [(ground, stone), (stone, ground)]);
    assert!(
        landing.point.distance(vector(2.0, 0.0)) < 0.01
            && landing.normal.distance(Vector::Y) < 1e-3
    );
    let momentum = solver(&app).body(stone).unwrap().mass() * (2.0 * GRAVITY * 2.0).sqrt();
    assert_near(landing.impulse, momentum, 0.1 * momentum);
    assert_eq!(
        (solver(&app).touching(stone), solver(&app).touching(ground)),
        (vec![ground], vec![stone])
    );
}

#[test]
fn a_contact_ends_once_however_a_collider_goes() {
    type Ending = fn(&mut World, Entity);
    let endings: [Ending; 4] = [
        |world, it| world.despawn(it).unwrap(),
        |world, it| world.insert(it, Disabled).unwrap(),
        |world, it| drop(world.remove::<Collider>(it)),
        |world, it| world.teleport(it, at(500.0, 500.0)).unwrap(),
    ];
    for (number, ending) in endings.into_iter().enumerate() {
        for which in 0..2 {
            let mut app = listening(app());
            let pair = [floor(&mut app), block(&mut app, 0.0, 0.5)];
            assert_eq!(counts(&mut app, 60), (1, 0));
            ending(app.world_mut(), pair[which]);
            assert_eq!(counts(&mut app, 1), (0, 1), "ending {number} of collider {which}");
            assert_eq!(counts(&mut app, 40), (0, 0));
        }
    }
}

#[test]
fn no_contact_starts_or_ends_by_a_new_material_or_a_shift_of_the_origin() {
    let mut app = listening(app());
    let pair = [floor(&mut app), block(&mut app, 0.0, 0.5)];
    assert_eq!(counts(&mut app, 60), (1, 0));
    for entity in pair {
        give(&mut app, entity, Material { friction: 0.9, ..Material::default() });
        assert_eq!(counts(&mut app, 40), (0, 0));
    }
    app.world_mut().shift_origin(Vec3::new(300.0, -70.0, 0.0));
    assert_eq!(counts(&mut app, 40), (0, 0));
}

#[test]
fn a_sensor_reports_a_dynamic_a_kinematic_and_a_very_fast_body_and_stops_none() {
    for (kind, speed) in [(Body::Dynamic, 6.0), (Body::Kinematic, 6.0), (Body::Dynamic, 300.0)] {
        let mut app = listening(weightless());
        app.world_mut().spawn((at(3.0, 0.0), cuboid(0.2, 2.0), Sensor));
        let passing = ball(&mut app, 0.0, 0.0);
        give(&mut app, passing, (kind, Velocity::linear(vector(speed, 0.0))));
        app.step(60);
        let (started, ended) = events(&mut app);
        assert_eq!((started.len(), ended.len()), (1, 1), "{kind:?} at {speed}");
        assert!(started[0].is_sensor);
        assert_near(position(&app, passing).x, speed, 0.01);
    }
}

#[test]
fn a_sensor_that_appears_around_a_sleeping_body_reports_it() {
    let mut app = listening(app());
    floor(&mut app);
    block(&mut app, 0.0, 0.5);
    assert_eq!(counts(&mut app, 90), (1, 0));
    app.world_mut().spawn((at(0.0, 1.0), Collider::ball(0.3), Sensor));
    assert_eq!(counts(&mut app, 1), (1, 0));
}

#[test]
fn the_events_of_one_step_are_in_the_order_of_their_colliders() {
    let mut app = listening(app());
    let blocks = [4.0, -2.0, 0.0, 6.0, -4.0, 2.0].map(|x| block(&mut app, x, 0.5));
    let ground = floor(&mut app);
    app.step(1);
    let pairs: Vec<_> = events(&mut app).0.iter().map(|it| it.colliders).collect();
    assert_eq!(pairs, blocks.map(|it| [it, ground]));
}
