//! What stands still costs nothing.

use super::*;

fn tiles(app: &mut App, body: Option<Body>) {
    let tiles = app
        .world_mut()
        .spawn_batch((0..2_000_i16).map(|x| (at(f32::from(x), -0.5), cuboid(0.5, 0.5))));
    for (tile, body) in tiles.into_iter().zip(body.into_iter().cycle()) {
        give(app, tile, body);
    }
}

#[test]
fn rapier_has_only_the_fixed_colliders_near_a_body_that_rolls_over_many() {
    for body in [None, Some(Body::Fixed)] {
        let mut app = app();
        tiles(&mut app, body);
        let wheel = ball(&mut app, 0.0, 0.5);
        give(&mut app, wheel, Velocity { linear: vector(12.0, 0.0), angular: spin(-24.0) });
        for _ in 0..300 {
            app.step(1);
            assert!(solver(&app).rapier().colliders.len() < 16);
        }
        let end = position(&app, wheel);
        assert!(end.x > 30.0 && end.y > 0.45, "{end}");
    }
}

#[test]
fn a_tall_body_brings_in_no_more_tiles_than_it_is_wide() {
    let mut app = app();
    tiles(&mut app, None);
    let pole = app.world_mut().spawn((at(500.0, 30.0), Body::Dynamic, cuboid(0.5, 30.0)));
    app.step(10);
    assert_at(&app, pole, (500.0, 30.0));
    assert!(solver(&app).rapier().colliders.len() < 5);
}

#[test]
fn a_world_that_sleeps_is_not_stepped_even_if_its_rows_are_borrowed() {
    let mut app = app();
    tiles(&mut app, None);
    block(&mut app, 5.0, 0.5);
    app.step(90);
    let before = format!("{:?}", solver(&app));
    let snapshot = app.snapshot().unwrap();
    assert_eq!(app.world_mut().query_mut::<&mut Transform>().count(), 2_001);
    app.step(5);
    app.restore(&snapshot).unwrap();
    app.step(5);
    assert_eq!(format!("{:?}", solver(&app)), before);
}
