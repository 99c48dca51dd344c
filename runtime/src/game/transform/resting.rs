//! Tells which parents of many still entities have been drawn again without having moved.
//!
//! Writes are known only by blocks of rows. So a level's root is drawn whenever a neighbour in its
//! table is written, and all that is below it would be composed again. For such a *large* parent the
//! last drawn value is kept. If the new one equals it, the parent is *resting*, and a walk (`traversal`)
//! does not go on to its children on its account.

use rustc_hash::FxHashMap;

use super::compose::Compose;
use super::traversal::Rows;
use crate::ecs::{ComponentId, Entity, Hierarchy, Location, Storage};

/// All that an entity adds to the space of its children.
struct Pose<T> {
    parent: Option<Entity>,
    /// Whether it has all three transforms, and so is relative to that parent.
    is_interpolated: bool,
    /// Its drawn transform, before that is put into world space.
    drawn: Option<T>,
}

impl<T: Compose> Pose<T> {
    fn is_known_to_equal(&self, other: &Self) -> bool {
        let has_same_value = match (&self.drawn, &other.drawn) {
            (Some(ours), Some(theirs)) => ours.is_known_to_equal(theirs),
            (ours, theirs) => ours.is_none() && theirs.is_none(),
        };
        has_same_value
            && (self.parent, self.is_interpolated) == (other.parent, other.is_interpolated)
    }
}

/// The large parents of one type of transform, each with its pose when it was last drawn, if known.
pub(super) struct LargeParents<T>(FxHashMap<Entity, Option<Pose<T>>>);

impl<T> Default for LargeParents<T> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<T: Compose> LargeParents<T> {
    /// Must be called after a frame that did not call [`find_resting`](Self::find_resting).
    pub(super) fn clear(&mut self) {
        self.0.clear();
    }

    pub(super) fn add(&mut self, parent: Entity, storage: &Storage) {
        if self.0.len() == self.0.capacity() {
            self.0.retain(|&parent, _| storage.locate_any(parent).is_some());
        }
        self.0.entry(parent).or_default();
    }

    /// Notes the poses of the large parents among the `fresh` rows, and lists those that are resting,
    /// in the order of their ids. `ids` are the transform and its two copies.
    pub(super) fn find_resting(
        &mut self,
        (storage, hierarchy): (&Storage, &Hierarchy),
        fresh: &[Rows],
        ids @ [.., render]: [ComponentId; 3],
        resting: &mut Vec<Entity>,
    ) {
        resting.clear();
        let mut note = |entity: Entity, at: Location, last: &mut Option<Pose<T>>| {
            let table = storage.table(at.table);
            let pose = Pose {
                parent: hierarchy.parent(entity),
                is_interpolated: ids.iter().all(|&id| table.has(id)),
                drawn: storage.get(render, table, at.row()).map(T::of_render),
            };
            let is_resting = last.as_ref().is_some_and(|last| last.is_known_to_equal(&pose));
            resting.extend(is_resting.then_some(entity));
            *last = Some(pose);
        };
        // Whichever of the two searches is shorter, so that many still parents cost nothing.
        if self.0.len() * fresh.len() < fresh.iter().map(|(_, rows)| rows.len()).sum() {
            let is_fresh = |at: &Location| {
                fresh.iter().any(|(table, rows)| *table == at.table && rows.contains(&at.row()))
            };
            for (&entity, last) in &mut self.0 {
                if let Some(at) = storage.locate_any(entity).filter(is_fresh) {
                    note(entity, at, last);
                }
            }
        } else {
            for &entity in
                fresh.iter().flat_map(|(id, it)| &storage.table(*id).entities()[it.clone()])
            {
                if let Some(last) = self.0.get_mut(&entity) {
                    note(entity, storage.locate_any(entity).expect("it is in a table"), last);
                }
            }
        }
        resting.sort_unstable();
    }
}
