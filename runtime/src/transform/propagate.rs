//! Puts each child's interpolated transform into world space, where anything above it has changed.
//!
//! Composing after interpolating keeps a child at its distance while its parent turns.
//!
//! A row is *fresh* if this frame has drawn it, or if it is not interpolated and has been written.
//! Its drawn transform then holds its own value. Any other row still holds last frame's result. So
//! the work is to find each fresh entity with no fresh ancestor, and to compose all that is below it.
#![expect(unsafe_code, reason = "a child is written while its parent, in any table, is read")]

use std::any::TypeId;
use std::cell::Cell;
use std::marker::PhantomData;
use std::ops::Range;
use std::ptr;

use rustc_hash::FxHashSet;
use tickwork_macros::singleton;

use super::compose::Compose;
use crate::entity::{Entity, Realm};
use crate::storage::{BLOCK, Location, Storage, TableId, for_each_written};
use crate::world::{Hierarchy, PassState, World};

/// The buffers of a propagation, which are kept so that a frame allocates nothing.
#[singleton(transient)]
#[derive(Default)]
struct Scratch {
    /// By table id.
    tables: Vec<TableView>,
    stack: Vec<(Entity, Space)>,
    /// Entities far from any fresh ancestor, so that no long chain is climbed twice.
    clean: FxHashSet<Entity>,
}

/// The drawn transform that an entity's own is relative to; null for world space.
#[derive(Clone, Copy)]
struct Space(*const ());

struct TableView {
    /// The first drawn transform, of the type being propagated. Null if the table has no such column.
    render: *mut (),
    /// Whether the table has all three transforms. Otherwise its drawn ones are taken as they are.
    is_interpolated: bool,
    is_all_fresh: bool,
    /// By block, if only some are.
    fresh: Vec<bool>,
    /// A bit for each row that has been composed, if any are fresh. Testing it is much cheaper than
    /// finding out from the links that the row is below a fresh one.
    composed: Vec<Cell<u64>>,
}

// SAFETY: the pointers are made anew by each propagation, and used only within it.
unsafe impl Send for Space {}
// SAFETY: as above.
unsafe impl Send for TableView {}

impl TableView {
    #[inline]
    fn is_fresh(&self, row: usize) -> bool {
        self.is_all_fresh || self.fresh.get(row / BLOCK).is_some_and(|&fresh| fresh)
    }

    #[inline]
    fn is_composed(&self, row: usize) -> bool {
        self.composed[row / 64].get() >> (row % 64) & 1 == 1
    }

    #[inline]
    fn set_composed(&self, row: usize) {
        self.composed.get(row / 64).inspect(|bits| bits.update(|bits| bits | 1 << (row % 64)));
    }

    fn set_fresh(&mut self, rows: &Range<usize>, len: usize) {
        self.is_all_fresh = rows.len() == len;
        self.composed.resize(len.div_ceil(64), Cell::new(0));
        if !self.is_all_fresh {
            self.fresh.resize(len.div_ceil(BLOCK), false);
            self.fresh[rows.start / BLOCK..rows.end.div_ceil(BLOCK)].fill(true);
        }
    }
}

/// Follows the interpolation of `T`, whose state lists the rows that it drew.
pub(super) fn propagate<T: Compose>(world: &mut World, state: &mut PassState, alpha: Option<f32>) {
    let mut scratch: Scratch = std::mem::take(world.singleton_mut());
    let (storage, hierarchy) = (&world.storage, world.hierarchy());
    view_tables::<T>(&mut scratch.tables, storage, state);
    scratch.clean.clear();
    let (tables, transform) = (&scratch.tables, PhantomData::<T>);
    let pass = Pass { storage, hierarchy, tables, state, alpha, transform };
    for (id, rows) in &state.drawn {
        let entities = &storage.table(*id).entities()[rows.clone()];
        let view = &tables[id.index()];
        for (row, &entity) in rows.clone().zip(entities).filter(|it| !view.is_composed(it.0)) {
            let Some(parent) = hierarchy.parent_if_linked(entity) else { continue };
            if parent.is_some_and(|parent| pass.is_below_fresh(parent, &mut scratch.clean)) {
                continue;
            }
            let outer = parent.map_or(Space(ptr::null()), |parent| pass.space_of(parent));
            // SAFETY: the world is borrowed mutably, and only the pass reaches the drawn transforms.
            unsafe {
                let space = pass.compose(*id, row, outer);
                hierarchy.for_each_descendant(
                    entity,
                    space,
                    &mut scratch.stack,
                    |entity, outer| {
                        storage
                            .locate_any(entity)
                            .map_or(outer, |at| pass.compose(at.table, at.row(), outer))
                    },
                );
            }
        }
    }
    *world.singleton_mut() = scratch;
}

/// Makes a view of each table, and adds the fresh rows of those that are not interpolated to `drawn`.
fn view_tables<T: Compose>(views: &mut Vec<TableView>, storage: &Storage, state: &mut PassState) {
    let [local, prev, render, _] = state.ids;
    // A descriptor that is written by hand can hold the composition of another type.
    let drawn_type = storage.types[render].data.info.id;
    assert!(drawn_type == TypeId::of::<T::Render>(), "a type is composed only as itself");
    let since = storage.types[render].since(storage.clock.since(state.drawn_at));
    let unseen = || TableView {
        render: ptr::null_mut(),
        is_interpolated: false,
        is_all_fresh: false,
        fresh: Vec::new(),
        composed: Vec::new(),
    };
    views.resize_with(storage.table_count(), unseen);
    for &id in storage.active_tables() {
        let (table, view) = (storage.table(id), &mut views[id.index()]);
        view.render = table
            .column(render)
            .map_or(ptr::null_mut(), |column| column.address::<T::Render>(0).cast());
        view.is_interpolated = [local, prev, render].iter().all(|&id| table.has(id));
        view.is_all_fresh = false;
        view.fresh.clear();
        view.composed.clear();
        if !view.is_interpolated {
            let logs = [&table.row_writes, table.writes(render).unwrap_or(&table.row_writes)];
            for_each_written(logs.map(|log| (log, since)), table.len(), |rows| {
                state.drawn.push((id, rows));
            });
        }
    }
    for (id, rows) in &state.drawn {
        views[id.index()].set_fresh(rows, storage.table(*id).len());
    }
}

struct Pass<'a, T> {
    storage: &'a Storage,
    hierarchy: &'a Hierarchy,
    tables: &'a [TableView],
    state: &'a PassState,
    alpha: Option<f32>,
    transform: PhantomData<T>,
}

impl<T: Compose> Pass<'_, T> {
    #[inline]
    fn view_of(&self, entity: Entity) -> Option<(&TableView, Location)> {
        let at = self.storage.locate_any(entity)?;
        Some((&self.tables[at.table.index()], at))
    }

    #[inline]
    fn is_fresh(&self, entity: Entity) -> bool {
        self.view_of(entity).is_some_and(|(view, at)| view.is_fresh(at.row()))
    }

    /// Whether `parent` or one of its ancestors is fresh.
    #[inline]
    fn is_below_fresh(&self, parent: Entity, clean: &mut FxHashSet<Entity>) -> bool {
        self.is_fresh(parent) || self.has_fresh_ancestor(parent, clean)
    }

    fn has_fresh_ancestor(&self, entity: Entity, clean: &mut FxHashSet<Entity>) -> bool {
        /// A climb of fewer steps than this is cheaper to repeat than to remember.
        const SHORT: usize = 8;
        let mut climbed = 0;
        for ancestor in self.hierarchy.ancestors(entity).take_while(|it| !clean.contains(it)) {
            if self.is_fresh(ancestor) {
                return true;
            }
            climbed += 1;
        }
        if climbed > SHORT {
            clean.extend(self.hierarchy.ancestors(entity).take(climbed));
        }
        false
    }

    /// The space of an entity's children: its drawn transform or, if it has none, its nearest ancestor's.
    fn space_of(&self, entity: Entity) -> Space {
        let lineage = std::iter::once(entity).chain(self.hierarchy.ancestors(entity));
        let drawn = lineage
            .filter_map(|entity| self.view_of(entity))
            .find(|(view, _)| !view.render.is_null());
        Space(drawn.map_or(ptr::null(), |(view, at)| {
            view.render.cast::<T::Render>().wrapping_add(at.row()).cast()
        }))
    }

    /// Puts a row's drawn transform into world space, and returns the space of its children.
    ///
    /// # Safety
    /// The row must exist, `outer` must be null or a drawn transform, and none may be borrowed.
    #[inline(always)]
    #[expect(clippy::inline_always, reason = "a call for each entity is a fifth of the pass")]
    unsafe fn compose(&self, table: TableId, row: usize, outer: Space) -> Space {
        let view = &self.tables[table.index()];
        view.set_composed(row);
        if view.render.is_null() {
            return outer;
        }
        // SAFETY: `view_tables` checked the type, and the caller vouches for the row and the borrows.
        unsafe {
            let drawn = view.render.cast::<T::Render>().add(row);
            if view.is_interpolated {
                // Through memory in both cases, so that the common one is not copied to the stack.
                if !view.is_fresh(row) {
                    *drawn = self.draw_at_rest(table, row).to_render();
                }
                if let Some(outer) = outer.0.cast::<T::Render>().as_ref() {
                    *drawn = T::of_render(outer).compose(&T::of_render(&*drawn)).to_render();
                }
            }
            Space(drawn.cast())
        }
    }

    /// What interpolation gives for a row that it skipped. It marks the row, which is about to change.
    #[inline(never)]
    fn draw_at_rest(&self, id: TableId, row: usize) -> T {
        let (table, [local, prev, render, opted_out]) = (self.storage.table(id), self.state.ids);
        self.storage.mark_written(render, table, row..row + 1);
        let local: &T = self.storage.get(local, table, row).expect("it is interpolated");
        if let Some(alpha) = self.alpha.filter(|_| !local.is_exact_at_rest())
            && !(table.has(opted_out) || table.realm() == Realm::Display)
        {
            let prev = self.storage.get(prev, table, row).expect("it is interpolated");
            return T::blend_one(prev, local, alpha);
        }
        local.clone()
    }
}
