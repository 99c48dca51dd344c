//! Reads the positions of rows, in world space.
//!
//! This is the part of an update that is compiled for each `Nearby<T, F>`. The rest sees a [`Source`].

use std::iter;
use std::marker::PhantomData;
use std::ops::Range;

use glam::Vec3;

use super::ancestors::{Ancestors, Pose, Poses};
use super::positioned::{Point, Positioned};
use super::space::BlockPositions;
use crate::ecs::{Access, ComponentId, Entity, Filter, Hierarchy, Storage, Table, Term, World};
use crate::game::transform::Composition;

/// The entities that one index holds, and their positions.
pub(super) trait Source: Poses {
    /// What the filter names, if a sparse component is among that.
    fn sparse_filter(&self) -> Option<Access>;

    /// Whether any row of `table` could be in the index.
    fn matches(&self, table: &Table) -> bool;

    /// Gives each of `rows` its position, or NaN if it is not in the index. It tells `ancestors` of
    /// each entity that a position depends on.
    fn read(
        &self,
        table: &Table,
        rows: Range<usize>,
        out: &mut BlockPositions,
        ancestors: &mut Ancestors,
    );
}

pub(super) struct TypedSource<'w, T, F: Filter> {
    storage: &'w Storage,
    hierarchy: &'w Hierarchy,
    ids: (ComponentId, F::Ids),
    /// `None` if no position depends on a parent.
    compose: Option<fn(&T, &T) -> T>,
    filter: PhantomData<F>,
}

impl<'w, T: Positioned, F: Filter> TypedSource<'w, T, F> {
    pub(super) fn new(world: &'w World) -> Self {
        let (storage, hierarchy) = (world.storage(), world.hierarchy());
        let composition = T::DESCRIPTOR.callbacks.extension::<Composition>();
        let compose = composition.filter(|_| !hierarchy.is_empty()).and_then(Composition::compose);
        Self { storage, hierarchy, ids: <(&T, F)>::ids(storage), compose, filter: PhantomData }
    }

    fn get(&self, entity: Entity) -> Option<&'w T> {
        let at = self.storage.locate_any(entity)?;
        self.storage.get(self.ids.0, self.storage.table(at.table), at.row())
    }

    /// It composes in the order of `Hierarchy::world_transform`, and so gives the same bits.
    fn in_world(&self, entity: Entity, own: &T, ancestors: &mut Ancestors) -> Vec3 {
        let mut composed = None;
        if let Some(compose) = self.compose {
            for ancestor in self.hierarchy.ancestors(entity) {
                ancestors.add(ancestor, self.storage, self.hierarchy, self);
                if let Some(outer) = self.get(ancestor) {
                    composed = Some(compose(outer, composed.as_ref().unwrap_or(own)));
                }
            }
        }
        composed.as_ref().unwrap_or(own).position().to_vec3()
    }
}

impl<T: Positioned, F: Filter> Poses for TypedSource<'_, T, F> {
    fn component(&self) -> ComponentId {
        self.ids.0
    }

    fn pose(&self, entity: Entity) -> Pose {
        self.get(entity).map_or(Pose::Absent, |own| own.bits().map_or(Pose::Unknown, Pose::Bits))
    }
}

impl<T: Positioned, F: Filter> Source for TypedSource<'_, T, F> {
    fn sparse_filter(&self) -> Option<Access> {
        F::has_sparse(self.ids.1).then_some(F::ACCESS)
    }

    fn matches(&self, table: &Table) -> bool {
        <(&T, F)>::matches_table(self.ids, table) && !F::hides(table)
    }

    fn read(
        &self,
        table: &Table,
        rows: Range<usize>,
        out: &mut BlockPositions,
        ancestors: &mut Ancestors,
    ) {
        let (storage, (id, filter)) = (self.storage, self.ids);
        if let Some(column) = table.column(id).filter(|_| !F::has_sparse(filter)) {
            let values = &column.values::<T>()[rows.clone()];
            out.set(0, values.iter().map(|own| own.position().to_vec3()));
            if self.compose.is_some() {
                for (at, &entity) in table.entities()[rows].iter().enumerate() {
                    if self.hierarchy.parent(entity).is_some() {
                        out.set(at, iter::once(self.in_world(entity, &values[at], ancestors)));
                    }
                }
            }
            return;
        }
        let position = |row| {
            let own = F::pointers(filter, storage, table, row).and(storage.get(id, table, row));
            let entity = table.entities()[row];
            own.map_or(Vec3::NAN, |own| self.in_world(entity, own, ancestors))
        };
        out.set(0, rows.map(position));
    }
}
