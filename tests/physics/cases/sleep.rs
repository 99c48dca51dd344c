//! Neither sleep nor a limit changes how a body moves.

use super::physics::{Locks, Motor};
use super::*;

#[test]
fn a_slow_body_drifts_and_turns_for_as_long_as_it_touches_nothing() {
    let mut app = weightless();
    let [drifting, turning, still] = [0.0, 5.0, 10.0].map(|y| block(&mut app, 0.0, y));
    give(&mut app, drifting, Velocity::linear(vector(0.02, 0.0)));
    give(&mut app, turning, Velocity::angular(spin(0.02)));
    app.step(300);
    assert_near(position(&app, drifting).x, 0.1, 1e-3);
    assert_near(angle(&app, turning), 0.1, 1e-3);
    assert!(solver(&app).body(still).unwrap().is_sleeping());
}

#[test]
fn a_slow_motor_keeps_turning_a_wheel_on_the_ground() {
    let mut app = app();
    floor(&mut app);
    let [wheel, cart] = [(); 2].map(|()| ball(&mut app, 0.0, 0.5));
    let slow = Motor::Velocity { target: 0.04, max_force: 100.0 };
    give(&mut app, cart, Locks::ROTATION);
    give(&mut app, wheel, hinge().to(cart).with_motor(slow));
    app.step(300);
    assert_near(angle(&app, wheel), 0.2, 0.01);
}

#[test]
fn a_fast_spin_is_kept() {
    let mut app = weightless();
    let wheel = ball(&mut app, 0.0, 0.0);
    give(&mut app, wheel, Velocity::angular(spin(150.0)));
    app.step(10);
    assert_near(speed_of(velocity(&app, wheel).angular), 150.0, 0.1);
}

#[test]
fn a_fixed_collider_that_is_spawned_or_moved_into_a_sleeping_body_lifts_it() {
    let mut app = app();
    floor(&mut app);
    let bodies = [0.0, 5.0].map(|x| block(&mut app, x, 0.5));
    let waiting = app.world_mut().spawn((at(5.0, -0.4), cuboid(1.0, 0.2)));
    app.step(90);
    assert!(bodies.iter().all(|&it| solver(&app).body(it).unwrap().is_sleeping()));
    app.world_mut().spawn((at(0.0, 0.0), cuboid(1.0, 0.2)));
    give(&mut app, waiting, at(5.0, 0.0));
    app.step(90);
    for body in bodies {
        assert_near(position(&app, body).y, 0.7, 0.01);
    }
}
