//! Finds the table that a row moves to when it gains or loses components, and caches the answer.

use std::any::TypeId;

use super::bundle::{Parts, RegisterFn, Shape};
use super::required::Required;
use super::sparse::SparseSet;
use super::table::{InsertEdge, RemoveEdge};
use super::{ComponentId, Storage, TableId};
use crate::ecs::data::Data;
use crate::ecs::entity::Entity;

/// What is written to a row along one insert edge.
pub(super) struct Inserted {
    /// The bundle's components, in the bundle's own order.
    pub(super) ids: Box<[ComponentId]>,
    /// What those require, and neither the bundle nor the row's table has.
    pub(super) required: Box<[Required]>,
}

impl Storage {
    /// Where a row of `from` goes when it gains the plain bundle `P`.
    #[inline]
    pub(super) fn insert_edge<P: Parts>(&mut self, from: TableId) -> InsertEdge {
        match self.table(from).last_insert {
            Some((bundle, edge)) if bundle == TypeId::of::<P>() => edge,
            _ => self.switch_insert_edge(from, TypeId::of::<P>(), P::register),
        }
    }

    /// Like `insert_edge`, for any bundle. It also makes the required values that `entity` lacks.
    #[inline]
    pub(super) fn prepare_insert<P: Parts>(
        &mut self,
        entity: Entity,
        from: TableId,
        parts: &P,
    ) -> InsertEdge {
        if const { P::IS_PLAIN } {
            return self.insert_edge::<P>(from);
        }
        let edge = self.find_insert_edge((from, TypeId::of::<P>(), Shape::of(parts)), P::register);
        self.stage_required(edge, entity);
        edge
    }

    fn switch_insert_edge(
        &mut self,
        from: TableId,
        bundle: TypeId,
        register: RegisterFn,
    ) -> InsertEdge {
        let edge = self.find_insert_edge((from, bundle, Shape::WHOLE), register);
        self.tables[from.index()].last_insert = Some((bundle, edge));
        edge
    }

    fn find_insert_edge(
        &mut self,
        key @ (from, _, mut shape): (TableId, TypeId, Shape),
        register: RegisterFn,
    ) -> InsertEdge {
        self.insert_edges.get(&key).copied().unwrap_or_else(|| {
            let mut ids = Vec::new();
            register(self, &mut ids, &mut shape);
            let edge = self.new_insert_edge(from, ids);
            *self.insert_edges.entry(key).or_insert(edge)
        })
    }

    /// The caller should keep the edge, since each call adds one.
    pub(super) fn new_insert_edge(&mut self, from: TableId, ids: Vec<ComponentId>) -> InsertEdge {
        let required = self.missing_requirements(from, &ids);
        let from = self.table(from);
        let mut all = [&from.components[..], &ids].concat();
        all.extend(required.iter().map(|it| it.id));
        let target = self.table_with(from.realm, &mut all);
        let first = ids.first().copied().unwrap_or(ComponentId::UNKNOWN);
        let first_column = self.table(target).column_index(first);
        self.inserted.push(Inserted { ids: ids.into(), required });
        InsertEdge { bundle: self.inserted.len() - 1, target, first_column }
    }

    /// Like `id_of`, without the hash lookup if the last removal from `table` was of a `C` too.
    #[inline]
    pub(crate) fn id_to_remove<C: 'static>(&self, table: TableId) -> ComponentId {
        match self.table(table).last_remove {
            Some(edge) if edge.component == TypeId::of::<C>() => edge.id,
            _ => self.id_of::<C>(),
        }
    }

    /// The set of a component that is declared `sparse`. It needs no hash lookup if the last call was
    /// for a `C` too.
    #[inline]
    pub(super) fn sparse_set<C: Data>(&mut self) -> &mut SparseSet {
        if self.sparse.last_used.0 != Some(TypeId::of::<C>()) {
            self.switch_sparse_set::<C>();
        }
        &mut self.sparse.sets[self.sparse.last_used.1]
    }

    #[cold]
    #[inline(never)]
    fn switch_sparse_set<C: Data>(&mut self) {
        let id = self.register::<C>();
        self.sparse.last_used = (Some(TypeId::of::<C>()), self.sparse.position(id));
    }

    /// Like `register`, by way of `sparse_set`.
    #[inline]
    pub(crate) fn sparse_id<C: Data>(&mut self) -> ComponentId {
        self.sparse_set::<C>().id
    }

    /// Where a row of `from` goes when it loses a component; `None` if that is not in the table.
    pub(super) fn find_remove_edge(
        &mut self,
        from: TableId,
        id: ComponentId,
    ) -> Option<RemoveEdge> {
        let table = self.table(from);
        let column = table.components.iter().position(|&other| other == id)?;
        let component = table.columns[column].value_type();
        let target = self.remove_edges.get(&(from, id)).copied().unwrap_or_else(|| {
            let table = self.table(from);
            let mut rest = table.components.iter().copied().filter(|&other| other != id).collect();
            let target = self.table_with(table.realm, &mut rest);
            *self.remove_edges.entry((from, id)).or_insert(target)
        });
        let edge = RemoveEdge { component, id, column, target };
        Some(*self.tables[from.index()].last_remove.insert(edge))
    }
}
