//! Puts each child's interpolated transform into world space, where anything above it has changed.
//!
//! Composing after interpolating keeps a child at its distance while its parent turns.
//! `traversal.rs` finds the rows, and their order.
#![expect(unsafe_code, reason = "a child is written while its parent, in any table, is read")]

use std::any::{Any, TypeId};
use std::ptr;

use rustc_hash::FxHashMap;
use tickwork_macros::singleton;

use super::compose::Compose;
use super::passes::PassState;
use super::resting::LargeParents;
use super::traversal::{DrawnRow, Traversal};
use crate::ecs::{Entity, Location, Realm, Storage, World, for_each_written};

/// What propagations keep from one frame to the next.
#[singleton(transient)]
#[derive(Default)]
struct Scratch {
    /// By the type of the transform, each with that type's [`LargeParents`].
    traversals: FxHashMap<TypeId, (Traversal, Box<dyn Any + Send>)>,
    /// By table id. It is kept for its buffer, as the next is.
    columns: Vec<DrawnColumn>,
    resting: Vec<Entity>,
}

/// A table's drawn transforms, of the type being propagated. It is empty if the table has none.
#[derive(Clone, Copy)]
struct DrawnColumn {
    first: *mut (),
    len: usize,
}

// SAFETY: the pointers are made anew by each propagation, and used only within it.
unsafe impl Send for DrawnColumn {}

/// Follows the interpolation of `T`, whose state lists the rows that it drew.
pub(super) fn propagate<T: Compose>(world: &mut World, state: &mut PassState, alpha: Option<f32>) {
    let mut scratch: Scratch = std::mem::take(world.singleton_mut());
    let (storage, hierarchy) = (world.storage(), world.hierarchy());
    let [local, prev, render, _] = state.ids;
    add_written_rows(storage, state);

    let last_links = state.links.replace(hierarchy.version());

    // A descriptor that is written by hand can hold the composition of another type.
    let drawn_type = storage.types[render].data.info.id;
    assert!(drawn_type == TypeId::of::<T::Render>(), "a type is composed only as itself");
    let (columns, none) = (&mut scratch.columns, DrawnColumn { first: ptr::null_mut(), len: 0 });
    columns.resize(storage.table_count(), none);
    for &id in storage.active_tables() {
        columns[id.index()] = storage.table(id).column(render).map_or(none, |column| DrawnColumn {
            first: column.address::<T::Render>(0).cast(),
            len: storage.table(id).len(),
        });
    }
    let address = |at: Location| {
        let DrawnColumn { first, len } = columns[at.table.index()];
        assert!(at.row() < len, "a step names a row that has a drawn transform");
        first.cast::<T::Render>().wrapping_add(at.row())
    };
    let compose = inlined(
        #[inline(always)]
        |DrawnRow { at, space, is_fresh }| {
            let drawn = address(at);
            // SAFETY: the type and the rows are checked above. The world is borrowed mutably, and no
            // reference to a drawn transform outlives the statement that makes it.
            unsafe {
                // Through memory in both cases, so that the common one is not copied to the stack.
                if !is_fresh {
                    *drawn = draw_at_rest::<T>(storage, state, at, alpha).to_render();
                }
                if let Some(outer) = space.map(address) {
                    *drawn = T::of_render(&*outer).compose(&T::of_render(&*drawn)).to_render();
                }
            }
        },
    );

    let new = || (Traversal::default(), Box::new(LargeParents::<T>::default()) as _);
    let (traversal, large) = scratch.traversals.entry(TypeId::of::<T>()).or_insert_with(new);
    let large: &mut LargeParents<T> = large.downcast_mut().expect("it is kept by its type");
    if last_links.is_none() {
        large.clear();
    }
    let (world_view, ids) = ((storage, hierarchy), [local, prev, render]);
    large.find_resting(world_view, &state.drawn, ids, &mut scratch.resting);
    let (drawn, since) = ((&*state.drawn, &*scratch.resting), storage.clock.since(state.drawn_at));
    if last_links == state.links && traversal.still_holds(world_view, drawn, since) {
        traversal.steps().iter().copied().for_each(compose);
    } else {
        traversal.rebuild(world_view, drawn, ids, compose);
        traversal.large_parents().iter().for_each(|&parent| large.add(parent, storage));
    }
    storage.active_tables().iter().for_each(|id| columns[id.index()] = none);
    *world.singleton_mut() = scratch;
}

/// Lets the caller mark a closure `#[inline(always)]`, which stable Rust refuses after `let`.
fn inlined(closure: impl Fn(DrawnRow)) -> impl Fn(DrawnRow) {
    closure
}

/// Adds to the drawn rows those that are not interpolated and have been written.
fn add_written_rows(storage: &Storage, state: &mut PassState) {
    let [local, prev, render, _] = state.ids;
    let since = storage.types[render].since(storage.clock.since(state.drawn_at));
    for &id in storage.active_tables() {
        let table = storage.table(id);
        if ![local, prev, render].iter().all(|&id| table.has(id)) {
            let logs = [&table.row_writes, table.writes(render).unwrap_or(&table.row_writes)];
            for_each_written(logs.map(|log| (log, since)), table.len(), |rows| {
                state.drawn.push((id, rows));
            });
        }
    }
}

/// What interpolation gives for a row that it skipped. It marks the row, which is about to change.
#[inline(never)]
fn draw_at_rest<T: Compose>(
    storage: &Storage,
    state: &PassState,
    at: Location,
    alpha: Option<f32>,
) -> T {
    let (table, row, [local, prev, render, opted_out]) =
        (storage.table(at.table), at.row(), state.ids);
    storage.mark_written(render, table, row..row + 1);
    let local: &T = storage.get(local, table, row).expect("it is interpolated");
    if let Some(alpha) = alpha.filter(|_| !local.is_exact_at_rest())
        && !(table.has(opted_out) || table.realm() == Realm::Display)
    {
        let prev = storage.get(prev, table, row).expect("it is interpolated");
        return T::blend_one(prev, local, alpha);
    }
    local.clone()
}
