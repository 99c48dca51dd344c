//! Keeps the index of one relation in step with its components.

use super::{Related, Relation};
use crate::ecs::data::Descriptor;
use crate::ecs::entity::{Entity, Realm};
use crate::ecs::storage::{DataType, Table};
use crate::ecs::world::{Links, RelationCallbacks, Repair, SlotKey, World};

#[doc(hidden)]
impl<R: Relation> Descriptor<R> {
    #[must_use]
    pub const fn relation(mut self) -> Self {
        self.info.is_relation = true;
        self.is_hooked = true;
        self.callbacks.relation = Some(
            &const {
                RelationCallbacks {
                    despawns: R::DESPAWNS_WITH_TARGET,
                    add_slot: World::singleton_slot::<Related<R>>,
                    sync: sync::<R>,
                    unlink: unlink::<R>,
                    first_source: first_source::<R>,
                    target: stated_target::<R>,
                    set_target: set_target::<R>,
                    sources: sources::<R>,
                    repair: repair::<R>,
                }
            },
        );
        self
    }
}

/// What the entity's component points at.
fn stated_target<R: Relation>(world: &World, source: Entity) -> Option<Entity> {
    world.storage.get_any(source).map(R::target)
}

fn set_target<R: Relation>(world: &mut World, source: Entity, target: Entity) {
    let (id, at) = (world.storage.id_of::<R>(), world.storage.locate_any(source));
    if let Some(link) = at.and_then(|at| world.storage.get_mut::<R>(id, at)) {
        link.set_target(target);
    }
}

fn indexed_target<R: Relation>(world: &World, source: Entity) -> Option<Entity> {
    world.get_singleton::<Related<R>>()?.indexes[source.realm()].target(source)
}

fn unlink<R: Relation>(world: &mut World, source: Entity) {
    let Some(slot) = world.slots.find(SlotKey::singleton::<Related<R>>()) else { return };
    let related = world.slots[slot].get::<Related<R>>();
    // A mutable borrow marks the index as changed, so it is taken only if there is a link.
    if related.is_some_and(|it| it.indexes[source.realm()].target(source).is_some()) {
        world.slot_mut::<Related<R>>(slot).indexes[source.realm()].unlink(source);
    }
}

/// Makes the index agree with the component of `source`. Returns `true` if its target is dead.
fn sync<R: Relation>(world: &mut World, source: Entity) -> bool {
    let stated = stated_target::<R>(world, source);
    // To the simulation, a display entity does not exist.
    let exists = |target: &Entity| {
        target.realm() <= source.realm() && world.storage.locate_any(*target).is_some()
    };
    match stated.filter(exists) {
        Some(target) if indexed_target::<R>(world, source) == Some(target) => false,
        Some(target) if !world.is_dying(target) => {
            let index = &mut world.singleton_mut::<Related<R>>().indexes[source.realm()];
            while let Some(linked) = index.conflict(source, target) {
                index.unlink(linked);
            }
            index.link(source, target, None);
            false
        }
        _ => {
            unlink::<R>(world, source);
            stated.is_some()
        }
    }
}

fn first_source<R: Relation>(world: &mut World, target: Entity) -> Option<Entity> {
    loop {
        let indexes = &world.get_singleton::<Related<R>>()?.indexes;
        let source = indexes.0.iter().find_map(|index| index.first_source(target))?;
        if stated_target::<R>(world, source) == Some(target) {
            return Some(source);
        }
        // A restore has taken this source away, and `repair` has not run since.
        unlink::<R>(world, source);
    }
}

fn sources<R: Relation>(world: &World, target: Entity, most: usize) -> Vec<Entity> {
    let indexes = world.get_singleton::<Related<R>>().into_iter().flat_map(|it| &it.indexes.0);
    indexes.flat_map(|index| index.sources(target)).take(most).collect()
}

/// Finds the links that the index and the components disagree on, and calls [`sync`] for each. Returns
/// the sources whose targets are dead.
fn repair<R: Relation>(world: &mut World, repair: Repair<'_>) -> Vec<Entity> {
    let is_transient = world.storage.types.is_transient(&const { DataType::of::<R>() });
    let realms = match repair {
        Repair::FrameSide | Repair::Of(_) if !is_transient => &[Realm::Display][..],
        _ => &[Realm::Simulation, Realm::Display],
    };
    let mut doubtful = Vec::new();
    for &realm in realms {
        list_doubtful::<R>(world, repair, realm, &mut doubtful);
    }
    // What the frames see must not depend on how the links were found.
    if repair != Repair::Load {
        doubtful.sort_unstable();
        doubtful.dedup();
    }
    doubtful.retain(|&source| {
        // After a load, the id that a display entity points at may mean another entity.
        let is_replaced = |target: Entity| target.realm() < source.realm();
        (repair == Repair::Load && stated_target::<R>(world, source).is_some_and(is_replaced))
            || sync::<R>(world, source)
    });
    doubtful
}

/// Lists the sources in one realm whose links are wrong or missing.
fn list_doubtful<R: Relation>(
    world: &World,
    repair: Repair<'_>,
    realm: Realm,
    doubtful: &mut Vec<Entity>,
) {
    let (storage, none) = (&world.storage, Links::default());
    let index = world.get_singleton::<Related<R>>().map_or(&none, |it| &it.indexes[realm]);
    let is_gone = |target: Entity| {
        storage.locate_any(target).is_none() || (repair == Repair::Load && target.realm() < realm)
    };
    if let Repair::Of(entities) = repair {
        for &entity in entities {
            let (stated, indexed) = (stated_target::<R>(world, entity), index.target(entity));
            doubtful.extend((entity.realm() == realm && stated != indexed).then_some(entity));
            doubtful.extend(is_gone(entity).then(|| index.sources(entity)).into_iter().flatten());
        }
        return;
    }
    let wrong = index.by_target().filter(|&(source, target)| {
        is_gone(target) || stated_target::<R>(world, source) != Some(target)
    });
    doubtful.extend(wrong.map(|(source, _)| source));
    let holders = storage.tables_with(storage.id_of::<R>(), realm).flat_map(Table::entities);
    doubtful.extend(holders.filter(|&&holder| index.target(holder).is_none()));
}
