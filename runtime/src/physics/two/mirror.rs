//! Makes rapier's character controller treat left and right alike.
//!
//! In two dimensions it measures a slope by an angle that has a sign. So it takes whatever rises to the
//! left for gentle ground, and neither steps onto that nor slides off it. Such a move is made in a mirror.

use super::rapier::control::KinematicCharacterController;
use super::rapier::geometry::{SharedShape, TypedShape};
use super::rapier::math::{Pose, Vector};
use super::shared::controller::{Bump, Slide, Solid};

pub(super) fn slide(slide: &Slide) -> (Vector, Vec<Bump>) {
    let (moved, bumps) = slide.run();
    let KinematicCharacterController { up, max_slope_climb_angle, .. } = slide.controller;
    let is_misjudged =
        |it: &Bump| up.dot(it.normal) > -0.01 && up.angle_to(it.normal) < -max_slope_climb_angle;
    if !bumps.iter().any(is_misjudged) {
        return (moved, bumps);
    }
    let in_mirror = Slide {
        controller: KinematicCharacterController { up: mirror(up), ..slide.controller },
        character: mirror_solid(&slide.character),
        obstacles: slide.obstacles.iter().map(mirror_solid).collect(),
        translation: mirror(slide.translation),
    };
    let (moved, bumps) = in_mirror.run();
    let back = |it: Bump| Bump { point: mirror(it.point), normal: mirror(it.normal), ..it };
    (mirror(moved), bumps.into_iter().map(back).collect())
}

fn mirror(vector: Vector) -> Vector {
    Vector::new(-vector.x, vector.y)
}

fn mirror_solid(Solid { shape, pose }: &Solid) -> Solid {
    let mirrored = match shape.as_typed_shape() {
        TypedShape::Segment(it) => Some(SharedShape::segment(mirror(it.a), mirror(it.b))),
        TypedShape::ConvexPolygon(it) => {
            SharedShape::convex_polyline(it.points().iter().rev().copied().map(mirror).collect())
        }
        // A ball, a rectangle and an upright capsule are their own mirror images.
        _ => None,
    };
    Solid {
        shape: mirrored.unwrap_or_else(|| shape.clone()),
        pose: Pose::from_parts(mirror(pose.translation), pose.rotation.inverse()),
    }
}
