//! Gathers the colliders around a character, and moves it among them.

use super::controller::Solid;
use super::convert::to_rapier;
use super::dimension::Vector;
use super::mistake::Checked;
use super::rapier::geometry::{Aabb, Cuboid, SharedShape};
use super::rapier::math::Pose;
use super::rapier::parry::bounding_volume::BoundingVolume;
use super::tree::Placed;
use super::walk::{Movement, Obstacle, Walk};
use super::{Character, Colliders, HitFilter};
use crate::ecs::Entity;

impl Colliders {
    /// Works out how far an entity's collider gets when it tries to move by `translation`, which includes
    /// its fall. It slides along walls, climbs steps and slopes, rides on a kinematic body, and leaves
    /// a collider that it begins inside.
    ///
    /// It meets what its [`Layers`](super::super::Layers) do, apart from sensors. An entity without a
    /// usable collider does not move.
    ///
    /// # Panics
    /// If `translation` is not finite, or `character` has a value that is negative or NaN.
    #[track_caller]
    pub fn move_character(
        &self,
        entity: Entity,
        character: &Character,
        translation: Vector,
    ) -> Movement {
        if let Err(problem) = character.check() {
            panic!("the `Character` of entity {entity:?} {problem}");
        }
        assert!(
            translation.is_finite(),
            "entity {entity:?} cannot move by {translation}, which is not finite"
        );
        let Some(own) = self.tree.get(entity) else { return Movement::default() };

        let size = own.bounds.extents().max_element();
        let leeway = size * (1.0 + character.step_height + character.snap_distance + character.gap);
        let region = own.bounds.loosened(translation.length() + leeway);
        let filter = HitFilter::SOLID.except(own.body());
        let around =
            self.select(region, |it| filter.admits(it) && it.spec.layers.meets(own.spec.layers));
        let obstacles: Vec<_> = around.iter().flat_map(|it| self.obstacles(it, region)).collect();
        Walk::new(own, character, &obstacles).finish(to_rapier(translation), self.delta)
    }

    /// What there is of a collider in `region`. Casts at a long floor are rough, so a box is cut to that.
    fn obstacles<'a>(&'a self, placed: &'a Placed, region: Aabb) -> Vec<Obstacle<'a>> {
        let platform = self.platforms.get(&placed.body());
        let pose = platform.map_or(placed.pose, |it| it.after_step(placed.pose, self.delta));
        let region = region.transform_by(&pose.inverse());
        let mut solids = Vec::new();
        if let Some(parts) = placed.shape.as_composite_shape() {
            for index in parts.bvh().intersect_aabb(&region) {
                parts.map_part_at(index, &mut |_, part, _| {
                    solids.push(Solid { shape: SharedShape(part.clone_dyn().into()), pose });
                });
            }
        } else if let Some(cuboid) = placed.shape.as_cuboid() {
            solids.extend(cuboid.local_aabb().intersection(&region).map(|cut| Solid {
                shape: SharedShape::new(Cuboid::new(cut.half_extents())),
                pose: pose * Pose::from_translation(cut.center()),
            }));
        } else {
            solids.push(Solid { shape: placed.shape.clone(), pose });
        }
        solids.into_iter().map(|solid| Obstacle { placed, solid, platform }).collect()
    }
}
