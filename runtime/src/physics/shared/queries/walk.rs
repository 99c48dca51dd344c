//! The stages of one character's move.
//!
//! rapier's controller does the sliding and the climbing. It is given the level and the upright part of a
//! move one after the other, since it can lose the former when a character presses into the ground. The
//! ground is found here, where it can be told from a steep slope, and where its platform is known.

use std::f32::consts::PI;

use super::controller::{Bump, Slide, Solid};
use super::convert::{from_rapier, to_rapier};
use super::dimension::{self, slide};
use super::rapier::control::KinematicCharacterController;
use super::rapier::geometry::Ray;
use super::rapier::math::{Pose, Vector};
use super::rapier::parry::query::{self, ShapeCastOptions};
use super::tree::Placed;
use super::{Body, Character, Hit, Platform};

/// How far a character can go.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Movement {
    /// In world space. Add it to the character's position.
    pub translation: dimension::Vector,
    /// What it then stands on. A slope that is steeper than [`Character::max_slope`] is no ground.
    pub ground: Option<Hit>,
    /// The walls, slopes and ceilings that it has run into on the way, in that order.
    pub hits: Vec<Hit>,
}

impl Movement {
    /// Whether it then stands on something.
    pub const fn is_grounded(&self) -> bool {
        self.ground.is_some()
    }
}

/// A collider near the character, or one segment or triangle of it.
pub(super) struct Obstacle<'a> {
    pub(super) placed: &'a Placed,
    /// Where it will be after this tick's step, as far as that is known.
    pub(super) solid: Solid,
    pub(super) platform: Option<&'a Platform>,
}

pub(super) struct Walk<'a> {
    settings: &'a Character,
    controller: KinematicCharacterController,
    up: Vector,
    height: f32,
    gap: f32,
    start: Vector,
    character: Solid,
    obstacles: &'a [Obstacle<'a>],
    hits: Vec<Hit>,
}

// These are in gaps. The ground is sought with a shape that keeps less than a gap, so that it meets no wall.
// A character stands higher than a gap, so that the controller meets no seam of the ground.
const TOO_NEAR: f32 = 0.25;
const PROBE: f32 = 0.5;
const STANDING: f32 = 1.25;

impl<'a> Walk<'a> {
    /// How often a character is pushed out of the collider that it is deepest in.
    const MAX_PUSHES: usize = 4;

    pub(super) fn new(
        own: &Placed,
        settings: &'a Character,
        obstacles: &'a [Obstacle<'a>],
    ) -> Self {
        let up = to_rapier(settings.up.normalize());
        let height = own.shape.compute_local_aabb().extents().dot(up.abs());
        Self {
            settings,
            controller: settings.to_rapier(settings.gap * height),
            up,
            height,
            gap: settings.gap * height,
            start: own.pose.translation,
            character: Solid { shape: own.shape.clone(), pose: own.pose },
            obstacles,
            hits: Vec::new(),
        }
    }

    pub(super) fn finish(mut self, translation: Vector, delta: f32) -> Movement {
        self.leave_colliders();
        let snap = self.settings.snap_distance * self.height;
        let platform_of = |ground: &Bump| self.obstacles[ground.obstacle].platform;
        // A platform that sinks has left a character a little way behind.
        let footing = self.ground_within(snap).filter(|it| {
            let behind = platform_of(it).map_or(0.0, |it| it.recent_travel(self.up, delta));
            it.distance <= self.gap + behind
        });
        let carried = footing.and_then(|it| Some(platform_of(&it)?.velocity_at(it.point) * delta));

        let level = (translation + carried.unwrap_or_default()).reject_from_normalized(self.up);
        // A round foot that has stepped onto an edge must not slip off it again.
        let gripping =
            KinematicCharacterController { min_slope_slide_angle: PI, ..self.controller };
        self.slide(level, gripping);

        let rise = translation.dot(self.up);
        let reach = if footing.is_some() { snap.max(-rise) } else { -rise };
        let ground = (rise <= 0.0).then(|| self.ground_within(reach + self.gap)).flatten();
        match ground {
            Some(ground) => self.character.pose.translation -= self.up * ground.distance,
            None => self.slide(self.up * rise, self.controller),
        }
        // A cast that grazes a corner can miss it.
        self.leave_colliders();
        Movement {
            translation: from_rapier(self.character.pose.translation - self.start),
            ground: ground.map(|it| self.hit(Bump { distance: 0.0, ..it })),
            hits: self.hits,
        }
    }

    fn hit(&self, bump: Bump) -> Hit {
        Hit::new(self.obstacles[bump.obstacle].placed, bump.distance, bump.point, bump.normal)
    }

    fn slide(&mut self, translation: Vector, controller: KinematicCharacterController) {
        if translation.length() <= self.gap * 1e-3 {
            return;
        }
        let (moved, bumps) = slide(&Slide {
            controller,
            character: self.character.clone(),
            obstacles: self.obstacles.iter().map(|it| it.solid.clone()).collect(),
            translation,
        });
        let before = self.character.pose.translation.distance(self.start);
        for bump in bumps {
            self.hits.push(self.hit(Bump { distance: before + bump.distance, ..bump }));
        }
        self.character.pose.translation += moved;
    }

    /// Leaves what has moved into the character, or what it was spawned in. Dynamic bodies leave it.
    fn leave_colliders(&mut self) {
        for _ in 0..Self::MAX_PUSHES {
            let Some((depth, way_out)) = self.deepest_overlap() else { return };
            self.character.pose.translation += way_out * (depth + self.gap);
        }
        // Between two colliders, as inside ground made of tiles, each pushes it into the other.
        if self.deepest_overlap().is_some_and(|(depth, _)| depth > self.gap) {
            self.character.pose.translation = self.start + self.up * self.height / 4.0;
        }
    }

    /// The depth, which is negative for a collider that is only too near, and the direction out.
    fn deepest_overlap(&self) -> Option<(f32, Vector)> {
        // From the very middle of a floor, the way out is then upwards.
        let pose = Pose::from_translation(self.up * self.gap * 0.1) * self.character.pose;
        let is_firm =
            |it: &&Obstacle<'_>| it.placed.spec.owner.is_none_or(|it| it.kind != Body::Dynamic);
        let contacts = self.obstacles.iter().filter(is_firm).filter_map(|it| {
            let Solid { shape, pose: own } = &it.solid;
            query::contact(own, &**shape, &pose, &*self.character.shape, TOO_NEAR * self.gap)
                .ok()?
        });
        contacts.map(|it| (-it.dist, it.normal1)).max_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// What the character would stand on after a drop of at most `reach`. The `distance` is that drop.
    fn ground_within(&self, reach: f32) -> Option<Bump> {
        let lift = (STANDING - PROBE) * self.gap;
        let options = ShapeCastOptions {
            max_time_of_impact: reach + lift,
            target_distance: PROBE * self.gap,
            stop_at_penetration: false,
            compute_impact_geometry_on_penetration: true,
        };
        let Solid { shape, pose } = &self.character;
        let cast = |(obstacle, Obstacle { solid, .. }): (usize, &Obstacle<'_>)| {
            let (at, still) = (&solid.pose, Vector::ZERO);
            let hit =
                query::cast_shapes(at, still, &*solid.shape, pose, -self.up, &**shape, options);
            let drop = hit.ok()??.time_of_impact;
            // A cast's own point and normal are rough where two faces meet.
            let landed = Pose::from_translation(-self.up * drop) * *pose;
            let contact = query::contact(at, &*solid.shape, &landed, &**shape, self.gap).ok()??;
            let (point, normal) = (contact.point1, contact.normal1);
            let error = (contact.dist - options.target_distance) * normal.dot(self.up);
            Some(Bump { obstacle, distance: drop + error - lift, point, normal })
        };
        let mut below: Vec<_> = self.obstacles.iter().enumerate().filter_map(cast).collect();
        below.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        // At the foot of a steep slope it meets that and the ground at about the same time.
        let nearest = below.first()?.distance;
        let mut first = below.into_iter().take_while(|it| it.distance <= nearest + self.gap);
        first.find_map(|it| self.as_ground(it))
    }

    /// `None` if it is too steep. On the edge of a step, what counts is the face on top.
    fn as_ground(&self, bump: Bump) -> Option<Bump> {
        let is_gentle =
            |normal: &Vector| normal.dot(self.up) >= libm::cosf(self.settings.max_slope) - 1e-3;
        let top = || {
            let Solid { shape, pose } = &self.obstacles[bump.obstacle].solid;
            let inwards = -bump.normal.reject_from_normalized(self.up).normalize_or_zero();
            let ray = Ray::new(bump.point + (inwards + 2.0 * self.up) * self.gap, -self.up);
            let hit = shape.cast_ray_and_get_normal(pose, &ray, 4.0 * self.gap, true)?;
            (hit.time_of_impact > 0.0).then_some(hit.normal)
        };
        let normal = Some(bump.normal).filter(is_gentle).or_else(|| top().filter(is_gentle))?;
        Some(Bump { normal, ..bump })
    }
}
