//! The three passes of interpolation, for any one interpolated component.
//!
//! They skip the rows that are at rest. After the copy, every row's previous value equals its present
//! one, and stays so until one of the two is written. So the next copy needs only the rows written
//! since, and those are also the only ones whose drawn value depends on alpha. A frame draws them,
//! and whatever else was written since the last frame: an entity that has just stopped, whose
//! previous value the copy has written, or a drawn value that a frame system has changed.

use std::ops::Range;

use tickwork_macros::Component;

use super::interpolated::Passes;
use crate::base::stamp::Stamp;
use crate::ecs::{
    Checkpoint, Column, ComponentId, Entity, LinksVersion, MatchedTables, Realm, Storage, Table,
    TableId, With, Without, World, WriteVersion, for_each_written,
};

/// Draws an entity exactly where the last tick left it.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct NoInterpolation;

/// What the passes of one component keep between runs. A new one makes them skip nothing.
#[derive(Default)]
pub(super) struct PassState {
    /// The ids of the component, its previous copy, its drawn copy, and `NoInterpolation`.
    pub(super) ids: [ComponentId; 4],
    /// The tables that each pass visits, so that the others cost it nothing.
    pub(super) orphaned: MatchedTables,
    pub(super) without_prev: MatchedTables,
    pub(super) without_render: MatchedTables,
    pub(super) with_prev: MatchedTables,
    pub(super) with_both: MatchedTables,
    /// The end of the last copy, and of the last drawing.
    pub(super) copied_at: Checkpoint,
    pub(super) drawn_at: Checkpoint,
    /// Whether the last drawing had an alpha, and the identity of the hierarchy that it used.
    pub(super) blended: bool,
    pub(super) hierarchy: Stamp,
    /// The version of the links that the last drawing propagated along, if it propagated.
    pub(super) links: Option<LinksVersion>,
    /// The rows that the last drawing drew.
    pub(super) drawn: Vec<(TableId, Range<usize>)>,
    /// Kept for its buffer.
    pub(super) found: Vec<Entity>,
}

/// A table with at least this many rows gets its copies all at once, and frees its old columns.
const MANY_ROWS: usize = 1 << 14;

pub(super) fn ensure_copies<T: Passes>(world: &mut World, state: &mut PassState) {
    let PassState { ids, orphaned, without_prev, without_render, found, .. } = state;
    if [&*orphaned, without_prev, without_render].iter().all(|it| it.has_no_rows(world.storage())) {
        return;
    }
    let changes_before = world.storage().structure_changes();
    found.clear();
    found.extend(world.query_cached::<Entity, (With<T::Prev>, Without<T>)>(orphaned));
    for entity in found.drain(..) {
        _ = (world.remove::<T::Prev>(entity), world.remove::<T::Render>(entity));
    }

    // Rows join their new tables in the order in which they are found here.
    let [present, prev, render, _] = *ids;
    let lacking = world.query_cached::<Entity, (With<T>, Without<T::Prev>)>(without_prev);
    found.extend(present.is_sparse().then_some(lacking).into_iter().flatten());
    let tables = if present.is_sparse() { 0 } else { without_prev.visible(world.storage()).len() };
    for at in 0..tables {
        let id = without_prev.visible(world.storage())[at];
        let table = world.storage().table(id);
        if let Some(values) = table.column(present).map(Column::values::<T>)
            && values.len() >= MANY_ROWS
            && !(table.entities()[0].is_display()
                || table.has(render)
                || prev.is_sparse()
                || render.is_sparse())
        {
            let previous = Column::of(values.iter().map(T::to_prev).collect());
            let drawn = Column::of(values.iter().map(T::to_render).collect());
            world.add_columns(id, vec![(prev, previous), (render, drawn)]);
        } else {
            found.extend(table.entities());
            found.drain(..).for_each(|entity| complete::<T>(world, entity));
        }
    }
    found.extend(
        world.query_cached::<Entity, (With<T>, With<T::Prev>, Without<T::Render>)>(without_render),
    );
    found.drain(..).for_each(|entity| complete::<T>(world, entity));
    world.changes_for_copies += world.storage().structure_changes() - changes_before;
}

/// Gives an entity whichever copies it lacks, in one move.
fn complete<T: Passes>(world: &mut World, entity: Entity) {
    let Some(value) = world.get::<T>(entity) else { return };
    _ = match (world.get::<T::Prev>(entity), world.get::<T::Render>(entity)) {
        (None, None) => world.insert(entity, (value.to_prev(), value.to_render())),
        (None, Some(_)) => world.insert(entity, value.to_prev()),
        (Some(_), None) => world.insert(entity, value.to_render()),
        (Some(_), Some(_)) => Ok(()),
    };
}

/// A table that must be copied whole is added to `deferred`, if there is that list, and not copied.
pub(super) fn copy_prev<T: Passes>(
    world: &mut World,
    state: &mut PassState,
    mut deferred: Option<&mut Vec<TableId>>,
) {
    let [present, prev, ..] = state.ids;
    if present.is_sparse() || prev.is_sparse() {
        let chunks = world.query_all::<(&mut T::Prev, &T)>().chunks();
        return chunks.for_each(|(prev, present)| T::copy_to_prev(prev, present));
    }
    let storage = world.storage();
    let copied = storage.types[present].since(storage.clock.since(state.copied_at));
    for &id in state.with_prev.refresh(storage, |table| table.has(present) && table.has(prev)) {
        // Ticks do not see display entities, so the checkpoint says nothing about them.
        let is_display = world.storage().table(id).realm() == Realm::Display;
        let since = if is_display { WriteVersion::BEGINNING } else { copied };
        let (mut previous, others) = world.split_table::<T::Prev>(id, prev);
        let (values, value_writes) = others.read::<T>(present);
        let logs = [others.row_writes, value_writes, previous.writes].map(|log| (log, since));
        for_each_written(logs, values.len(), |rows| {
            // Rows whose copy is deferred are marked here too.
            let previous = previous.rows(rows.clone());
            match &mut deferred {
                Some(deferred) if rows.len() == values.len() => deferred.push(id),
                _ => T::copy_to_prev(previous, &values[rows]),
            }
        });
    }
    // After a checkpoint every system must mark its tables again, so one is taken only if needed.
    if !state.with_prev.is_none(world.storage()) {
        state.copied_at = world.storage().clock.checkpoint();
    }
}

/// Whether a frame can tell which rows to draw from the write logs of their tables.
pub(super) fn can_skip(storage: &Storage, state: &PassState) -> bool {
    storage.clock.skips
        && storage.visible_realm() == Realm::Display
        && !state.ids.iter().any(|id| id.is_sparse())
}

/// With no `alpha`, everything is drawn where the last tick left it.
///
/// It lists the rows that it drew in the state, and leaves it to the caller to set `drawn_at`.
pub(super) fn interpolate<T: Passes>(world: &mut World, state: &mut PassState, alpha: Option<f32>) {
    let blend = alpha.map(T::blender);
    let draw = |exact: bool, prev: &[T::Prev], present: &[T], render: &mut [T::Render]| match &blend
    {
        Some(blend) if !exact => blend(prev, present, render),
        _ => render
            .iter_mut()
            .zip(present)
            .for_each(|(render, present)| *render = present.to_render()),
    };
    state.drawn.clear();
    if !can_skip(world.storage(), state) {
        let rows =
            world.query_all::<(Entity, &T::Prev, &T, &mut T::Render, Option<&NoInterpolation>)>();
        for (entities, prev, present, render, opted_out) in rows.chunks() {
            // A display entity moves once a frame, so there is nothing between its positions.
            draw(opted_out.is_some() || entities[0].is_display(), prev, present, render);
        }
        return;
    }

    let (storage, [present, prev, render, opted_out]) = (world.storage(), state.ids);
    let skips = T::SKIPS_AT_REST
        && std::mem::replace(&mut state.blended, alpha.is_some()) == alpha.is_some();
    let drawn = if skips {
        storage.types[present].since(storage.clock.since(state.drawn_at))
    } else {
        WriteVersion::BEGINNING
    };
    let moved = drawn.min(storage.clock.since(state.copied_at));
    let has_all = |table: &Table| [present, prev, render].iter().all(|&id| table.has(id));
    for &id in state.with_both.refresh(storage, has_all) {
        let table = world.storage().table(id);
        let exact = table.realm() == Realm::Display || table.has(opted_out);
        let since = if exact { drawn } else { moved };
        let (mut out, others) = world.split_table::<T::Render>(id, render);
        let (values, value_writes) = others.read::<T>(present);
        let (previous, prev_writes) = others.read::<T::Prev>(prev);
        let logs = [
            (others.row_writes, since),
            (value_writes, since),
            (prev_writes, since),
            (out.writes, drawn),
        ];
        for_each_written(logs, values.len(), |rows: Range<usize>| {
            state.drawn.push((id, rows.clone()));
            draw(exact, &previous[rows.clone()], &values[rows.clone()], out.rows(rows));
        });
    }
}
