//! Birds that find each other with `Nearby`, which takes other vector instructions on each platform.
//!
//! Every answer goes into the checksum, and some are also checked against brute force.

use serde::{Deserialize, Serialize};
use tickwork::glam::{Vec2, Vec3};
use tickwork::prelude::*;
use tickwork::{Point, Positioned};

const BIRDS: u16 = 400;

/// A running hash of what a bird has found.
#[derive(Component, Clone, Serialize, Deserialize)]
struct Bird(u64);

impl Bird {
    fn note<P: Point>(&mut self, found: impl IntoIterator<Item = (Entity, P)>) {
        for (entity, _) in found {
            self.0 = self.0.wrapping_mul(31) ^ entity.to_bits();
        }
    }
}

/// One in eight flies. The others sit in two woods that are far apart, and on a lattice that makes ties.
#[derive(Component, Clone, Serialize, Deserialize)]
struct Flying;

#[system(group = Startup)]
fn hatch(world: &mut World) {
    let mut leader = None;
    for number in 0..BIRDS {
        let [x, y, z] = [7, 11, 13].map(|step| f32::from(number * step % 23) / 2.0);
        let at = match number % 50 {
            1 => Vec3::new(x, f32::INFINITY, z),
            21 => Vec3::new(f32::NAN, y, z),
            2 => Vec3::new(x, y, z) * 1e30,
            3..=20 => Vec3::new(x + 1e6, y, z),
            _ => Vec3::new(x, y, f32::from(number / 23)),
        };
        let places = (LocalTransform::from_position(at), Transform2d::from_position(at.truncate()));
        let bird = world.spawn((Bird(0), places));
        if number % 8 == 0 && at.max_element() < 1e7 {
            world.insert(bird, Flying).expect("it is alive");
            // Every other one follows the one before it.
            match leader.take() {
                Some(leader) => world.set_parent(bird, leader).expect("both are alive"),
                None => leader = Some(bird),
            }
        }
    }
}

#[system(group = FixedStep, with = Flying, every = 10)]
fn fly(
    own: Entity,
    bird: &mut Bird,
    solid: &mut LocalTransform,
    flat: &mut Transform2d,
    in_space: &Nearby<LocalTransform>,
    in_plane: &Nearby<Transform2d>,
) {
    bird.note(in_space.within(solid.position, 3.0));
    bird.note(in_plane.within(flat.position, 1.5));
    bird.note(in_plane.nearest_where(flat.position, f32::INFINITY, |other| other != own));
    if let Some((_, perch)) = in_space.nearest(solid.position + 0.75, 50.0) {
        solid.position = solid.position.lerp(perch, 0.3) - 0.2;
    }
    flat.position = solid.position.truncate();
    flat.rotation += 0.1;
}

fn check<T: Positioned + tickwork::transform::Compose>(
    nearby: &Nearby<T>,
    (all, tree): (&Query<(Entity, &T)>, &Hierarchy),
    (centre, radius): (T::Point, f32),
    squared_distance: fn(T::Point, T::Point) -> f32,
) {
    let square = |(entity, _)| {
        let place = tree.world_transform(entity, |it| Some(all.get(it)?.1))?;
        Some((squared_distance(place.position(), centre), entity))
    };
    let mut inside: Vec<_> = all.iter().filter_map(square).collect();
    inside.retain(|(square, _)| *square <= radius * radius);
    inside.sort_by_key(|(_, entity)| *entity);
    assert!(nearby.within(centre, radius).map(|it| it.0).eq(inside.iter().map(|it| it.1)));
    let nearest = inside.iter().min_by(|a, b| a.0.total_cmp(&b.0));
    assert_eq!(nearby.nearest(centre, radius).map(|it| it.0), nearest.map(|it| it.1));
}

#[system(group = FixedStep, after = fly, every = 10)]
fn check_by_brute_force(
    in_space: &Nearby<LocalTransform>,
    in_plane: &Nearby<Transform2d>,
    solid: &Query<(Entity, &LocalTransform)>,
    flat: &Query<(Entity, &Transform2d)>,
    tree: &Hierarchy,
    time: &EcsTime,
) {
    let turn = u8::try_from(time.tick() / 10 % 256).expect("it is below 256");
    let [x, y, z] = [5, 7, 11].map(|period| f32::from(turn % period) * 1.25);
    let centre = Vec3::new(if turn % 3 == 0 { x + 1e6 } else { x }, y, z);
    let radius = [0.5, 1.0, 2.5, 5.0, 12.0, 2e6, f32::NAN, 3.0][usize::from(turn % 8)];
    check(in_space, (solid, tree), (centre, radius), Vec3::distance_squared);
    check(in_plane, (flat, tree), (centre.truncate(), radius), Vec2::distance_squared);
}
