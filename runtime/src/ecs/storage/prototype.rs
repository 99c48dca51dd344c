//! Spawns an entity from values whose types are known only at run time, as for a clone.

use std::any::TypeId;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use super::bundle::{Parts, Shape};
use super::table::InsertEdge;
use super::{Column, ComponentId, DataType, Storage, Table, TableId};
use crate::ecs::entity::Entity;

/// One value of a component that is `Clone`.
pub(crate) struct ComponentValue {
    pub(crate) data: DataType,
    /// It has one row.
    pub(crate) column: Column,
}

/// The components that copies of one entity start with. It belongs to no world.
pub(crate) struct Prototype {
    values: Box<[Arc<ComponentValue>]>,
    /// A hash of the values' types, under which a world caches where the copies go.
    types: u64,
    /// Whether none of them has a hook, is a relation or requires another.
    is_plain: bool,
}

impl Prototype {
    /// No two values may be of one type.
    pub(crate) fn new(values: Vec<Arc<ComponentValue>>) -> Self {
        let mut hasher = DefaultHasher::new();
        for value in &values {
            value.data.info.id.hash(&mut hasher);
        }
        let is_plain = values.iter().all(|value| value.data.is_plain());
        Self { values: values.into(), types: hasher.finish(), is_plain }
    }

    pub(crate) fn values(&self) -> &[Arc<ComponentValue>] {
        &self.values
    }

    pub(crate) fn is_plain(&self) -> bool {
        self.is_plain
    }
}

/// The realm's empty table, the prototype's types, and the type and shape of the overrides.
pub(super) type CopyKey = (TableId, u64, TypeId, Shape);

/// How to spawn one list of types with one kind of overrides.
pub(super) struct CopyPlan {
    edge: InsertEdge,
    /// For each value that is not overridden: its index in the prototype, and its table's column.
    in_table: Box<[(usize, usize)]>,
    /// Likewise for the sparse ones, each with a column in which its clone waits.
    sparse: Box<[(usize, ComponentId, Column)]>,
}

impl Storage {
    /// Makes a row for `entity` from clones of the prototype's values, and from `overrides`.
    ///
    /// A `Clone` or a `Default` may panic, so they all run before the row is counted.
    #[inline]
    pub(crate) fn spawn_copy<P: Parts>(&mut self, entity: Entity, of: &Prototype, overrides: P) {
        // An `Option` is never plain, so writing it adds the required components too.
        let parts = Some(overrides);
        let key = (TableId::empty(entity.realm()), of.types, TypeId::of::<P>(), Shape::of(&parts));
        let plan = match self.last_copy {
            Some((last, plan)) if last == key => plan,
            _ => self.find_copy_plan::<Option<P>>(key, of),
        };
        let edge = self.clone_values(plan, of, entity);
        self.push(edge, entity, parts);
    }

    #[inline(never)]
    fn find_copy_plan<P: Parts>(&mut self, key: CopyKey, of: &Prototype) -> usize {
        let plan = self.copy_plan_of.get(&key).copied().unwrap_or_else(|| {
            let ((from, .., mut shape), mut overridden) = (key, Vec::new());
            P::register(self, &mut overridden, &mut shape);
            let plan = self.new_copy_plan(from, overridden, of);
            self.copy_plans.push(plan);
            *self.copy_plan_of.entry(key).or_insert(self.copy_plans.len() - 1)
        });
        self.last_copy = Some((key, plan));
        plan
    }

    /// The overrides' ids stay first in the edge, where writing them expects to find them.
    fn new_copy_plan(
        &mut self,
        from: TableId,
        mut ids: Vec<ComponentId>,
        of: &Prototype,
    ) -> CopyPlan {
        let all = of.values.iter().map(|value| self.register_type(&value.data)).enumerate();
        let cloned: Vec<_> = all.filter(|(_, id)| !ids.contains(id)).collect();
        ids.extend(cloned.iter().map(|&(_, id)| id));
        let edge = self.new_insert_edge(from, ids);

        let columns = self.table(edge.target).components();
        let in_table = |&(at, id): &_| Some((at, columns.iter().position(|&it| it == id)?));
        let sparse = cloned.iter().filter(|(_, id)| id.is_sparse());
        CopyPlan {
            edge,
            in_table: cloned.iter().filter_map(in_table).collect(),
            sparse: sparse.map(|&(at, id)| (at, id, of.values[at].data.new_column())).collect(),
        }
    }

    /// Adds the prototype's part of the row. The caller must complete it with `push`.
    fn clone_values(&mut self, plan: usize, of: &Prototype, entity: Entity) -> InsertEdge {
        let edge = self.copy_plans[plan].edge;
        self.stage_required(edge, entity);
        self.activate(edge.target);
        let CopyPlan { in_table, sparse, .. } = &mut self.copy_plans[plan];
        for (at, _, staged) in &mut *sparse {
            // If a later `Clone` panicked last time, this value was left behind.
            staged.clear();
            of.values[*at].column.push_clone(0, staged);
        }

        let unfinished = UnfinishedRow(&mut self.tables[edge.target.index()]);
        for &(at, column) in &*in_table {
            of.values[at].column.push_clone(0, &mut unfinished.0.columns[column]);
        }
        std::mem::forget(unfinished);

        for (_, id, staged) in sparse {
            self.sparse[*id].move_in(entity, staged, 0, self.clock.now());
        }
        edge
    }
}

/// Makes a table's columns as long as its list of entities again, if a `Clone` panics.
struct UnfinishedRow<'a>(&'a mut Table);

impl Drop for UnfinishedRow<'_> {
    fn drop(&mut self) {
        let rows = self.0.len();
        for column in self.0.columns.iter_mut().filter(|column| column.len() > rows) {
            column.drop_row(rows);
        }
    }
}
