//! A frame of moving entities in families of four: a root, two children and a grandchild.

use tickwork::glam::Vec3;
use tickwork::prelude::*;

use super::movers;
use crate::bodies;
use crate::checksum::Checksum;
use crate::measure::{Engine, Entry};

pub const COUNT: usize = 10_000;

/// A point on each entity. Where it is drawn shows both the position and the rotation.
pub const PROBE: Vec3 = Vec3::ONE;

/// The index of the parent of the entity with this index.
pub fn parent(index: usize) -> Option<usize> {
    match index % 4 {
        0 => None,
        1 => Some(index - 1),
        _ => Some(index - 2),
    }
}

/// Where the [`PROBE`] of entity `index` is in world space, given every entity's local transform.
fn probe(locals: &[LocalTransform], index: usize) -> Vec3 {
    std::iter::successors(Some(index), |&index| parent(index))
        .map(|index| locals[index])
        .fold(PROBE, |point, at| at.position + at.rotation * (point * at.scale))
}

/// The simulation's bits, and how far the drawn probes trail it. Both are in the order of spawning.
pub fn checksum(locals: &[LocalTransform], drawn: impl Iterator<Item = Vec3>) -> Checksum {
    let lag = |(index, drawn)| f64::from(probe(locals, index).distance(drawn));
    let near = drawn.enumerate().map(lag).sum();
    Checksum { near, ..Checksum::of(locals.iter().map(bodies::floats)) }
}

pub fn linked() -> Entry {
    families(|app, _| bodies::frame(app))
}

/// Before each frame, one child is detached and attached again.
pub fn relinked() -> Entry {
    families(|app, [parent, child]| {
        app.world_mut().remove_parent(child).expect("it is alive");
        app.world_mut().set_parent(child, parent).expect("there is no cycle");
        bodies::frame(app);
    })
}

/// `frame` is also given a parent and its child.
fn families(frame: fn(&mut App, [Entity; 2])) -> Entry {
    let (mut app, entities) = movers::app(COUNT);
    for (index, &child) in entities.iter().enumerate() {
        if let Some(parent) = parent(index) {
            app.world_mut().set_parent(child, entities[parent]).expect("there is no cycle");
        }
    }
    let pair = [entities[0], entities[1]];
    let frame = move |app: &mut App| frame(app, pair);
    entry(Engine::Tickwork, app, entities, frame, |drawn, index| {
        drawn[index].position + drawn[index].rotation * (PROBE * drawn[index].scale)
    })
}

/// The same entities with no parents. Only the checksum combines their transforms.
pub fn unlinked() -> Entry {
    let (app, entities) = movers::app(COUNT);
    entry(Engine::Baseline("unlinked"), app, entities, bodies::frame, probe)
}

fn entry(
    engine: Engine,
    mut app: App,
    entities: Vec<Entity>,
    frame: impl Fn(&mut App) + Send + 'static,
    drawn_probe: fn(&[LocalTransform], usize) -> Vec3,
) -> Entry {
    bodies::first_frame(&mut app);
    Entry::new(engine, app, frame, move |app| {
        let transforms = |&entity: &Entity| {
            let drawn = app.world().get::<RenderTransform>(entity)?;
            Some((*app.world().get::<LocalTransform>(entity)?, LocalTransform::from(drawn)))
        };
        let (locals, drawn): (Vec<_>, Vec<_>) = entities.iter().filter_map(transforms).unzip();
        checksum(&locals, (0..COUNT).map(|index| drawn_probe(&drawn, index)))
    })
}
