//! Motions whose formulas are in any book of mechanics.

use std::f32::consts::TAU;

use super::physics::{
    Damping, Force, GravityScale, Impulse, Joint, JointKind, Mass, Material, PhysicsConfig,
};
use super::*;

/// The mean time between the moments at which `value` rises through zero.
fn period(app: &mut App, ticks: u16, value: impl Fn(&App) -> f32) -> f32 {
    let (mut last, mut rises) = (value(app), Vec::new());
    for tick in 0..ticks {
        app.step(1);
        let now = value(app);
        if last < 0.0 && now >= 0.0 {
            rises.push((f32::from(tick) + last / (last - now)) / 60.0);
        }
        last = now;
    }
    (rises[rises.len() - 1] - rises[0]) / f32::from(u8::try_from(rises.len() - 1).unwrap())
}

#[test]
fn free_fall_covers_half_of_g_t_squared_at_any_tick_rate() {
    for hz in [30_u8, 60, 144] {
        let mut app = builder().singleton(FixedConfig::from_hz(f32::from(hz))).build().unwrap();
        let stone = ball(&mut app, 0.0, 0.0);
        app.step(2 * u32::from(hz));
        assert_near(velocity(&app, stone).linear.y, -GRAVITY * 2.0, 1e-3);
        // Each of the four substeps first gains its speed, which adds g t dt / 8.
        assert_near(
            position(&app, stone).y,
            -GRAVITY * 2.0 * (1.0 + 1.0 / 8.0 / f32::from(hz)),
            2e-3,
        );
    }
}

#[test]
fn a_pendulum_has_the_period_of_its_length() {
    let (length, swing) = (2.0_f32, 0.1_f32);
    let mut app = app();
    let hook = app.world_mut().spawn(Body::Fixed);
    let place = vector(swing.sin(), -swing.cos()) * length;
    let rod = hinge().to(hook).with_anchors(-place, Vector::ZERO);
    let bob =
        app.world_mut().spawn((at(place.x, place.y), Body::Dynamic, Collider::ball(0.05), rod));
    let expected = TAU * (length / GRAVITY).sqrt() * (1.0 + swing * swing / 16.0);
    assert_near(period(&mut app, 600, |app| position(app, bob).x), expected, 0.005 * expected);
}

#[test]
fn a_bounce_reaches_the_square_of_the_restitution() {
    for restitution in [0.5, 0.8] {
        let mut app = app();
        floor(&mut app);
        let rubber = ball(&mut app, 0.0, 5.5);
        give(&mut app, rubber, Material { restitution, ..Material::default() });
        app.step(70);
        let heights = (0..60).map(|_| (app.step(1), position(&app, rubber).y - 0.5).1);
        assert_near(heights.fold(0.0, f32::max), 5.0 * restitution * restitution, 0.1);
    }
}

#[test]
fn a_mass_on_a_spring_has_the_period_of_their_ratio() {
    let mut app = weightless();
    let wall = app.world_mut().spawn(Body::Fixed);
    let spring = Joint::new(JointKind::Spring { rest_length: 2.0, stiffness: 18.0, damping: 0.0 });
    let weight = ball(&mut app, 2.5, 0.0);
    give(&mut app, weight, (Mass(2.0), spring.to(wall)));
    assert_near(period(&mut app, 400, |app| position(app, weight).x - 2.0), TAU / 3.0, 0.02);
}

#[test]
fn friction_stops_a_block_after_v_squared_over_two_mu_g() {
    let mut app = app();
    floor(&mut app);
    let sledge = block(&mut app, 0.0, 0.5);
    let material = Material { friction: 0.25, ..Material::default() };
    give(&mut app, sledge, (material, Velocity::linear(vector(4.0, 0.0))));
    app.step(150);
    assert_near(position(&app, sledge).x, 16.0 / (2.0 * 0.25 * GRAVITY), 0.05);
}

#[test]
fn a_force_lasts_and_an_impulse_strikes_once() {
    let mut app = weightless();
    let [pushed, struck] = [0.0, 5.0].map(|y| block(&mut app, 0.0, y));
    give(&mut app, pushed, (Mass(4.0), Force::linear(vector(8.0, 0.0))));
    let mut impulse = Impulse::default();
    impulse.add_at(vector(2.0, 0.0), vector(0.0, -0.5));
    give(&mut app, struck, impulse);
    app.step(60);
    assert_near(velocity(&app, pushed).linear.x, 2.0, 1e-4);
    assert_near(velocity(&app, struck).linear.x, 2.0, 1e-5);
    // A square with a side and a mass of 1 has an inertia of 1/6.
    assert_near(speed_of(velocity(&app, struck).angular), 6.0, 1e-3);
    assert_eq!(app.world().get(struck), Some(&Impulse::default()));

    app.world_mut().remove::<Force>(pushed).unwrap();
    app.step(60);
    assert_near(velocity(&app, pushed).linear.x, 2.0, 1e-4);
}

#[test]
fn a_body_weighs_its_density_times_its_scaled_size() {
    let mut app = weightless();
    let lead = Material { density: 3.0, ..Material::default() };
    let large = app.world_mut().spawn((
        scaled(at(0.0, 0.0), 4.0),
        Body::Dynamic,
        Collider::ball(0.5),
        lead,
    ));
    app.step(1);
    assert_near(
        solver(&app).body(large).unwrap().mass(),
        3.0 * UNIT_BALL * 2.0_f32.powi(DIMENSIONS),
        1e-3,
    );
}

#[test]
fn damping_and_a_scale_of_gravity_do_what_they_say() {
    let mut app = app();
    let [slowed, balloon] = [0.0, 5.0].map(|y| ball(&mut app, 0.0, y));
    let drag = Damping { linear: 1.0, angular: 0.0 };
    give(&mut app, slowed, (GravityScale(0.0), drag, Velocity::linear(vector(1.0, 0.0))));
    give(&mut app, balloon, GravityScale(-0.5));
    app.step(60);
    assert_near(velocity(&app, slowed).linear.x, (-1.0_f32).exp(), 0.005);
    assert_near(velocity(&app, balloon).linear.y, GRAVITY / 2.0, 1e-3);
}

#[test]
fn a_game_in_pixels_falls_as_one_in_metres() {
    let mut app = builder().singleton(PhysicsConfig::with_units_per_metre(100.0)).build().unwrap();
    let stone = app.world_mut().spawn((Body::Dynamic, Collider::ball(50.0)));
    app.step(60);
    assert_near(velocity(&app, stone).linear.y, -981.0, 0.1);
}
