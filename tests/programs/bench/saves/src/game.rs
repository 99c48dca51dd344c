//! A world of random values, so that a compressor gains no more than in a real one.

use std::path::PathBuf;
use std::{env, process};

use common::Outcome;
use serde::{Deserialize, Serialize};
use tickwork::AppBuilder;
use tickwork::glam::Vec3;
use tickwork::prelude::*;
use tickwork::replay::Replay;

#[derive(Component, Clone, Serialize, Deserialize)]
struct Velocity(Vec3);

#[derive(Component, Clone, Serialize, Deserialize)]
struct Health {
    now: u16,
    most: u16,
}

#[system(group = FixedStep)]
fn walk(at: &mut LocalTransform, velocity: &Velocity, time: &EcsTime) {
    at.position += velocity.0 * time.delta();
}

/// It leaves out the systems of the other workloads.
pub fn builder() -> AppBuilder {
    App::builder().only(module_path!())
}

/// `count` entities of which `movers` move, after one frame.
pub fn started(builder: AppBuilder, count: usize, movers: usize) -> App {
    let (mut app, mut rng) = (builder.build().expect("it is valid"), fastrand::Rng::with_seed(1));
    let mut vector = || Vec3::from([(); 3].map(|()| rng.f32()));
    let mut row = |_| {
        let health = Health { now: 300, most: 500 };
        (LocalTransform::from_position(vector() * 1_000.0), health, Velocity(vector()))
    };
    app.world_mut().spawn_batch((0..movers).map(&mut row));
    app.world_mut().spawn_batch((movers..count).map(row).map(|(at, health, _)| (at, health)));
    app.tick_fixed(0.02);
    app
}

pub fn temporary(name: &str) -> PathBuf {
    env::temp_dir().join(format!("tickwork-bench-{}-{name}", process::id()))
}

/// Fails unless a seek in the app's recording, from its last keyframe, arrives at the present.
pub fn check_recording(app: &App) -> Outcome {
    let mut replay = Replay::new(builder().build()?, app.recording()?)?;
    replay.seek(app.world().singleton::<EcsTime>().tick())?;
    if replay.app().checksum() == app.checksum() {
        Ok(())
    } else {
        Err("the replay differs".into())
    }
}
