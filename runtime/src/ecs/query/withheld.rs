//! Tells apart two reasons for which a query gives no transform for an entity.
//!
//! [`Hierarchy::world_transform`](crate::Hierarchy::world_transform) sees each ancestor only through
//! the game's closure, which answers `None` in both cases. An ancestor that *lacks* a transform is
//! skipped. One whose transform a query *withholds*, because the ancestor is disabled or filtered
//! out, makes the answer unknown. Only the query has the storage that can tell which it is, so it
//! reports its misses here.

use std::any::TypeId;
use std::cell::Cell;

use crate::ecs::access::{Access, InterpolationRole};
use crate::ecs::entity::Entity;
use crate::ecs::storage::Storage;

thread_local! {
    /// The entity and the component that are being looked up, until a query withholds them.
    static SOUGHT: Cell<Option<(Entity, TypeId)>> = const { Cell::new(None) };
}

/// An entity has the component, but a query would not give it.
pub(crate) struct Withheld;

/// Calls `look_up`, which should give the `C` of `entity`, and checks an answer of `None`.
#[inline]
pub(crate) fn unless_withheld<'a, C: 'static>(
    entity: Entity,
    look_up: impl FnOnce(Entity) -> Option<&'a C>,
) -> Result<Option<&'a C>, Withheld> {
    let outer = SOUGHT.replace(Some((entity, TypeId::of::<C>())));
    let found = look_up(entity);
    let was_withheld = SOUGHT.replace(outer).is_none();
    if found.is_none() && was_withheld { Err(Withheld) } else { Ok(found) }
}

/// Whether a query could fetch a transform. No other query reports its misses.
pub(super) const fn may_fetch_transform(access: &Access) -> bool {
    let mut index = 0;
    while let Ok(one) = access.nth(index) {
        if matches!(one.info.role, InterpolationRole::Source) {
            return true;
        }
        index += 1;
    }
    false
}

/// Reports that a query has no row for `entity`.
#[inline]
pub(super) fn note_miss(storage: &Storage, entity: Entity) {
    if let Some((sought, component)) = SOUGHT.get()
        && sought == entity
        && has(storage, entity, component)
    {
        SOUGHT.set(None);
    }
}

#[cold]
fn has(storage: &Storage, entity: Entity, component: TypeId) -> bool {
    let id = storage.types.id(component);
    storage.locate(entity).is_some_and(|at| storage.has(id, storage.table(at.table), at.row()))
}
