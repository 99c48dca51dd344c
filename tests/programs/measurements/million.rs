//! Saves and loads a million entities, checks that they came back, and says how long that took.
//!
//! `cargo run --release -p tickwork-tests --example million`

use std::error::Error;
use std::time::Instant;

use serde::{Deserialize, Serialize};
use tickwork::glam::Vec3;
use tickwork::prelude::*;

#[derive(Component, Serialize, Deserialize)]
struct Velocity(Vec3);

#[derive(Component, Serialize, Deserialize)]
struct Health {
    now: u16,
    most: u16,
}

fn timed<T>(what: &str, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = work();
    println!("{what}: {:.2?}", start.elapsed());
    result
}

fn main() -> Result<(), Box<dyn Error>> {
    let (mut app, mut random) = (App::new()?, fastrand::Rng::with_seed(1));
    app.world_mut().spawn_batch((0..1_000_000).map(|_| {
        let [position, velocity] = [(); 2].map(|()| Vec3::from([(); 3].map(|()| random.f32())));
        let health = Health { now: random.u16(..500), most: 500 };
        (LocalTransform::from_position(position), Velocity(velocity), health)
    }));
    app.tick_fixed(0.02);

    let bytes = timed("save", || app.save())?;
    let mut later = App::new()?;
    timed("load", || later.load(&bytes))?;
    assert_eq!((later.world().len(), later.checksum()?), (1_000_000, app.checksum()?));
    assert!(later.save()? == bytes);
    println!("{} bytes", bytes.len());
    Ok(())
}
