//! The README's game with 10,000 balls. Prints a frame's nanoseconds per ball, and a ball's height.

use std::time::Instant;

use tickwork::glam::Vec3;
use tickwork::prelude::*;

const BALLS: u16 = 10_000;

#[derive(Component)]
struct Velocity(Vec3);

#[singleton]
struct Gravity(Vec3);

impl Default for Gravity {
    fn default() -> Self {
        Self(Vec3::new(0.0, -9.81, 0.0))
    }
}

#[system(group = FixedStep, before = integrate)]
fn fall(velocity: &mut Velocity, gravity: &Gravity, time: &EcsTime) {
    velocity.0 += gravity.0 * time.delta();
}

#[system(group = FixedStep, before = Interpolate)]
fn integrate(transform: &mut LocalTransform, velocity: &Velocity, time: &EcsTime) {
    transform.position += velocity.0 * time.delta();
}

fn main() -> Result<(), BuildError> {
    let mut app = App::new()?;
    let spawn = |_| app.world_mut().spawn((LocalTransform::IDENTITY, Velocity(Vec3::X)));
    let balls: Vec<_> = (0..BALLS).map(spawn).collect();
    app.tick_fixed(0.5 / 60.0);
    let mut best = f64::MAX;
    for _ in 0..120 {
        let start = Instant::now();
        app.tick_fixed(1.0 / 60.0);
        best = best.min(start.elapsed().as_secs_f64());
    }
    let height = app.world().get::<RenderTransform>(balls[0]).unwrap().position.y;
    println!("{} {height:.3}", best * 1e9 / f64::from(BALLS));
    Ok(())
}
