//! The hierarchy's frame on bevy: a tick, interpolation into `Transform`, and propagation.

use std::hint::black_box;
use std::iter::zip;

use bevy_app::{App, PostUpdate};
use bevy_ecs::prelude::*;
use bevy_transform::prelude::*;
use bevy_transform::systems::StaticTransformOptimizations;
use common::bodies::{self, ALPHA, STEP};
use common::measure::{Engine, Entry};
use common::scenes::hierarchy::{self, COUNT, PROBE};
use tickwork::glam::{Quat, Vec3};
use tickwork::transform::LocalTransform;

#[derive(Component)]
struct Current(LocalTransform);

#[derive(Component)]
struct Previous(LocalTransform);

#[derive(Component)]
struct Velocity(Vec3);

#[derive(Component)]
struct Spin(Quat);

fn tick(mut movers: Query<(&mut Previous, &mut Current, &Velocity, &Spin)>) {
    let delta = black_box(STEP);
    for (mut previous, mut current, velocities, spins) in
        movers.contiguous_iter_mut().expect("dense")
    {
        let transforms = zip(previous.bypass_change_detection(), current.bypass_change_detection());
        for ((previous, current), (velocity, spin)) in transforms.zip(zip(velocities, spins)) {
            previous.0 = current.0;
            bodies::advance(&mut current.0, velocity.0, spin.0, delta);
        }
    }
}

/// Propagation skips a `Transform` that is not marked as changed, so this marks them all at once.
fn interpolate(mut movers: Query<(&Previous, &Current, &mut Transform)>) {
    let alpha = black_box(ALPHA);
    for (previous, current, mut drawn) in movers.contiguous_iter_mut().expect("dense") {
        drawn.mark_all_as_changed();
        let rows = zip(previous, current).zip(drawn.bypass_change_detection());
        for ((Previous(from), Current(to)), drawn) in rows {
            // bevy has another version of glam, so the values cross as arrays.
            drawn.translation = from.position.lerp(to.position, alpha).to_array().into();
            let rotation = from.rotation.slerp(to.rotation, alpha);
            drawn.rotation = bevy_math::Quat::from_array(rotation.to_array());
            drawn.scale = [from.scale + (to.scale - from.scale) * alpha; 3].into();
        }
    }
}

pub fn entry() -> Entry {
    let mut app = App::new();
    app.add_plugins(TransformPlugin)
        // As its documentation advises for a scene in which everything moves.
        .insert_resource(StaticTransformOptimizations::Disabled)
        .add_systems(PostUpdate, (tick, interpolate).chain().before(TransformSystems::Propagate));

    let world = app.world_mut();
    let rows = bodies::random(COUNT).map(|body| {
        let motion = (Velocity(body.velocity), Spin(body.spin));
        (Previous(body.at), Current(body.at), motion, Transform::IDENTITY)
    });
    let entities: Vec<_> = world.spawn_batch(rows).collect();
    for (index, &child) in entities.iter().enumerate() {
        if let Some(parent) = hierarchy::parent(index) {
            world.entity_mut(child).insert(ChildOf(entities[parent]));
        }
    }

    let frame = |app: &mut App| app.world_mut().run_schedule(PostUpdate);
    Entry::new(Engine::Baseline("bevy_transform"), app, frame, move |app| {
        let entities = || entities.iter().map(|&entity| app.world().entity(entity));
        let locals: Vec<_> = entities().filter_map(|one| Some(one.get::<Current>()?.0)).collect();
        let drawn = entities().filter_map(|one| one.get::<GlobalTransform>());
        let probes = drawn.map(|at| at.transform_point(PROBE.to_array().into()).to_array().into());
        hierarchy::checksum(&locals, probes)
    })
}
