//! Finds ghost contacts, which would stop a body at a seam of flat ground.
//!
//! rapier works out the contacts with each tile, and with each segment of a polyline, by themselves. A box
//! that slides over one tile has sunk into it slightly, and so meets the side of the next. That side lies
//! wholly behind the plane in which the box touches the first tile, which is how it is recognised.

use super::rapier::geometry::{Aabb, Collider, ContactManifold, Shape};
use super::rapier::math::{Pose, Rotation, Vector};
use super::rapier::parry::query::{DefaultQueryDispatcher, PersistentQueryDispatcher};
use super::rapier::pipeline::ModifiableManifold;
use super::tree::{Placed, Tree};

/// In metres: surfaces that are this near count as level with each other. rapier lets a body sink as far.
const LEVEL: f32 = 0.005;
/// In metres: a neighbour counts if the body is this near it. It is rapier's distance for a contact.
const NEAR: f32 = 0.02;
/// In radians: a face counts as the one that is touched if its normal is this near the contact's.
const TILT: f32 = 0.01;

/// The fixed colliders in one body's reach.
pub(super) struct InReach<'a> {
    pub(super) colliders: &'a [&'a Placed],
    pub(super) reach: Aabb,
    /// The body's least width.
    pub(super) width: f32,
    /// In the game's units.
    pub(super) metre: f32,
}

impl InReach<'_> {
    /// Of more colliders than this, each is taken to have a seam, which saves comparing every pair.
    const MOST_COMPARED: usize = 4;

    /// Whether one of the colliders may have a seam that the body can slide over. rapier works out each
    /// contact of such a collider anew in every step, so this spares a plain floor and its walls.
    pub(super) fn may_have_seam(&self, own: &Placed) -> bool {
        // rapier mends a mesh's seams itself.
        if own.spec.is_sensor || own.shape.as_trimesh().is_some() {
            return false;
        }
        let mut others =
            self.colliders.iter().filter(|it| it.entity != own.entity && !it.spec.is_sensor);
        self.colliders.len() > Self::MOST_COMPARED
            || own.shape.as_polyline().is_some()
            || others.any(|other| self.may_be_level(own, other))
    }

    /// Two upright boxes are level if a face of each is in one plane, with room for the body in front.
    fn may_be_level(&self, first: &Placed, second: &Placed) -> bool {
        let is_upright_box =
            |it: &Placed| it.shape.as_cuboid().is_some() && it.pose.rotation == Rotation::IDENTITY;
        let level = |step: Vector, room: Vector| {
            step.abs().cmple(Vector::splat(LEVEL * self.metre))
                & room.cmpge(Vector::splat(self.width))
        };
        let (a, b, reach) = (first.bounds, second.bounds, self.reach);
        !(is_upright_box(first) && is_upright_box(second))
            || level(a.maxs - b.maxs, reach.maxs - a.maxs).any()
            || level(a.mins - b.mins, a.mins - reach.mins).any()
    }
}

/// Where a body touches one convex part of a fixed collider. The point and the normal are in world space.
struct Contact<'a> {
    shape: &'a dyn Shape,
    pose: &'a Pose,
    /// The index of the segment or the triangle, in a shape that has such parts.
    part: u32,
    /// On the fixed collider.
    point: Vector,
    /// Out of the fixed collider.
    normal: Vector,
}

impl<'a> Contact<'a> {
    /// `side` is 0 if the fixed collider is the first of the manifold's two, and else 1.
    fn new(
        shape: &'a dyn Shape,
        pose: &'a Pose,
        manifold: &ContactManifold,
        side: usize,
    ) -> Option<Self> {
        let deepest = manifold.find_deepest_contact()?;
        Some(Self {
            shape,
            pose,
            part: [manifold.subshape1, manifold.subshape2][side],
            point: pose * [deepest.local_p1, deepest.local_p2][side],
            normal: pose.rotation * [manifold.local_n1, manifold.local_n2][side],
        })
    }

    /// How far a point is in front of the plane of the contact.
    fn height_of(&self, point: Vector) -> f32 {
        (point - self.point).dot(self.normal)
    }

    /// How far the touched face, edge or corner rises in front of the plane of another contact.
    fn rise_over(&self, other: &Self) -> f32 {
        let direction = self.normal + TILT * other.normal;
        let furthest =
            |part: &dyn Shape| Some(part.as_support_map()?.support_point(self.pose, direction));
        let mut found = furthest(self.shape);
        if let Some(parts) = self.shape.as_composite_shape() {
            parts.map_part_at(self.part, &mut |_, part, _| found = furthest(part));
        }
        other.height_of(found.unwrap_or(self.point))
    }
}

/// A fixed collider and a moving one, in rapier's order.
pub(super) struct FixedPair<'a> {
    pub(super) colliders: [&'a Collider; 2],
    /// Which of the two is fixed.
    pub(super) fixed_side: usize,
    /// In the game's units.
    pub(super) metre: f32,
}

impl FixedPair<'_> {
    /// In a manifold's `user_data`.
    const HAS_BEEN_A_GHOST: u32 = 1;

    /// Empties a ghost contact. `stops_it` tells whether the moving collider meets another fixed one.
    pub(super) fn mend(
        &self,
        found: &mut ModifiableManifold<'_>,
        fixed: &Tree,
        stops_it: impl Fn(&Placed) -> bool,
    ) {
        let renewed = (*found.user_data == Self::HAS_BEEN_A_GHOST).then(|| self.renew(found));
        let manifold = renewed.as_ref().unwrap_or(found.manifold);
        let own = self.colliders[self.fixed_side];
        let contact = Contact::new(own.shape(), own.position(), manifold, self.fixed_side);
        if contact.is_some_and(|it| self.is_ghost(&it, fixed, stops_it)) {
            found.solver_contacts.clear();
            *found.user_data = Self::HAS_BEEN_A_GHOST;
        }
    }

    /// rapier keeps a manifold for as long as a body moves along its normal, as one does that passes a
    /// ghost. This works it out anew, and gives the solver the new one.
    fn renew(&self, found: &mut ModifiableManifold<'_>) -> ContactManifold {
        let [first, second] = self.colliders;
        let parts = |it: &ContactManifold| (it.subshape1, it.subshape2);
        let mut all = self.manifolds(first.shape(), first.position(), second);
        let new = all.find(|it| parts(it) == parts(found.manifold)).unwrap_or_default();
        if new.local_n1.abs_diff_eq(found.manifold.local_n1, TILT) {
            *found.user_data = 0;
            return new;
        }
        *found.normal = first.position().rotation * new.local_n1;
        found.solver_contacts.truncate(new.points.len());
        for (contact, point) in found.solver_contacts.iter_mut().zip(&new.points) {
            contact.anchor1 = first.position() * point.local_p1;
            contact.anchor2 = second.position() * point.local_p2;
            contact.dist = point.dist;
        }
        new
    }

    /// Whether a contact is hidden by another of the moving collider's. The test is not symmetric, so two
    /// contacts never hide each other.
    fn is_ghost(
        &self,
        contact: &Contact<'_>,
        fixed: &Tree,
        stops_it: impl Fn(&Placed) -> bool,
    ) -> bool {
        let level = LEVEL * self.metre;
        let hides_it = |other: Contact<'_>| {
            contact.rise_over(&other) <= level && other.rise_over(contact) > level
        };
        // This spares nearly every true contact the search for another.
        let could_hide_it = |neighbour: &&Placed| {
            neighbour.shape.as_support_map().is_none_or(|convex| {
                contact.height_of(convex.support_point(&neighbour.pose, contact.normal)) > level
            })
        };
        let around = Aabb::from_half_extents(contact.point, Vector::splat(level));
        let mut neighbours =
            fixed.overlapping(around).filter(could_hide_it).filter(|it| stops_it(it));
        neighbours.any(|Placed { shape, pose, .. }| {
            let manifolds = self.manifolds(&**shape, pose, self.colliders[1 - self.fixed_side]);
            manifolds.filter_map(|it| Contact::new(&**shape, pose, &it, 0)).any(hides_it)
        })
    }

    /// Where a shape touches a collider, found as rapier finds it.
    fn manifolds(
        &self,
        shape: &dyn Shape,
        pose: &Pose,
        other: &Collider,
    ) -> impl Iterator<Item = ContactManifold> {
        let (offset, near) = (pose.inv_mul(other.position()), NEAR * self.metre);
        let mut found: Vec<ContactManifold> = Vec::new();
        // Shapes that rapier cannot pair leave the list empty.
        _ = DefaultQueryDispatcher.contact_manifolds(
            &offset,
            shape,
            other.shape(),
            near,
            &mut found,
            &mut None,
        );
        found.into_iter().filter(move |it| it.points.iter().any(|point| point.dist < near))
    }
}
