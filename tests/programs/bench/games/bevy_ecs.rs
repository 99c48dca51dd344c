//! The game of `tickwork.rs`, on `bevy_ecs`.

use std::time::Instant;

use bevy_ecs::prelude::*;
use glam::{Quat, Vec3};

const BALLS: u16 = 10_000;
const STEP: f32 = 1.0 / 60.0;

#[derive(Clone, Copy)]
struct Transform {
    position: Vec3,
    scale: f32,
    rotation: Quat,
}

#[derive(Component)]
struct Current(Transform);

#[derive(Component)]
struct Previous(Transform);

#[derive(Component)]
struct Drawn(Transform);

#[derive(Component)]
struct Velocity(Vec3);

#[derive(Resource)]
struct Gravity(Vec3);

#[derive(Resource)]
struct Alpha(f32);

fn remember(mut balls: Query<(&mut Previous, &Current)>) {
    for (mut previous, current) in &mut balls {
        previous.0 = current.0;
    }
}

fn fall(mut balls: Query<&mut Velocity>, gravity: Res<Gravity>) {
    for mut velocity in &mut balls {
        velocity.0 += gravity.0 * STEP;
    }
}

fn integrate(mut balls: Query<(&mut Current, &Velocity)>) {
    for (mut current, velocity) in &mut balls {
        current.0.position += velocity.0 * STEP;
    }
}

fn interpolate(mut balls: Query<(&Previous, &Current, &mut Drawn)>, alpha: Res<Alpha>) {
    for (Previous(from), Current(to), mut drawn) in &mut balls {
        drawn.0 = Transform {
            position: from.position.lerp(to.position, alpha.0),
            scale: from.scale + (to.scale - from.scale) * alpha.0,
            rotation: from.rotation.slerp(to.rotation, alpha.0),
        };
    }
}

fn main() {
    let mut world = World::new();
    world.insert_resource(Gravity(Vec3::new(0.0, -9.81, 0.0)));
    world.insert_resource(Alpha(0.5));
    let at = Transform { position: Vec3::ZERO, scale: 1.0, rotation: Quat::IDENTITY };
    let spawn = |_| world.spawn((Current(at), Previous(at), Drawn(at), Velocity(Vec3::X))).id();
    let balls: Vec<_> = (0..BALLS).map(spawn).collect();
    let mut schedule = Schedule::default();
    schedule.add_systems((remember, fall, integrate, interpolate).chain());
    let mut best = f64::MAX;
    for _ in 0..120 {
        let start = Instant::now();
        schedule.run(&mut world);
        best = best.min(start.elapsed().as_secs_f64());
    }
    let height = world.get::<Drawn>(balls[0]).unwrap().0.position.y;
    println!("{} {height:.3}", best * 1e9 / f64::from(BALLS));
}
