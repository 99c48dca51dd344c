//! A snapshot and a restore of the headline frame's world, against copying its bytes twice.

use common::checksum::Checksum;
use common::measure::{Engine, Entry};
use tickwork::prelude::*;

use super::frame;
use crate::column::Column;
use crate::components::{Spin, Velocity};

pub const COUNT: usize = 10_000;

/// Every component of every entity, as floats.
fn floats(app: &mut App) -> Vec<f32> {
    let mut transforms: Vec<LocalTransform> = app.column();
    transforms.extend(Column::<PrevTransform>::column(app).iter().map(LocalTransform::from));
    transforms.extend(Column::<RenderTransform>::column(app).iter().map(LocalTransform::from));
    let mut floats = Vec::new();
    for at in transforms {
        floats.extend(at.position.extend(at.scale).to_array());
        floats.extend(at.rotation.to_array());
    }
    floats.extend(app.column().into_iter().flat_map(|Velocity(velocity)| velocity.to_array()));
    floats.extend(app.column().into_iter().flat_map(|Spin(spin)| spin.to_array()));
    floats
}

pub fn entries() -> Vec<Entry> {
    let mut app = frame::app_without_skipping(COUNT);
    let live = floats(&mut app);
    let copy = vec![0.0; live.len()];
    vec![
        Entry::new(
            Engine::Tickwork,
            (app, tickwork::Snapshot::default()),
            |(app, snapshot)| {
                app.snapshot_into(snapshot).expect("every component is `Clone`");
                app.restore(snapshot).expect("it is this app's");
            },
            // The ticks show that the snapshot holds the state, and that a restore brings it back.
            |(app, snapshot)| {
                app.step(3);
                app.restore(snapshot).expect("it is this app's");
                Checksum::of([floats(app)])
            },
        ),
        Entry::new(
            Engine::Baseline("two copies"),
            (live, copy),
            |(live, copy)| {
                copy.copy_from_slice(live);
                live.copy_from_slice(std::hint::black_box(copy));
            },
            |(_, copy)| Checksum::of([copy.clone()]),
        ),
    ]
}
