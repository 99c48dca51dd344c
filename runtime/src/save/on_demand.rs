//! The state of systems that the simulation runs through `World::run`, and not from its schedule.
//!
//! Such a system gets its slots on its first run, so the app that loads them may not have them yet.
//! A load must not touch the world until the whole file is checked. So the system is first made in
//! a scratch world, whose slots say how to decode the values.

use super::catalog::{self, Name};
use super::{Catalog, SaveError};
use crate::ecs::{Realm, Slot, SlotMeta, System, World};
use crate::order::NodeRef;

/// Gives `world` the slots that a tick's `World::run` of the system would.
pub(crate) fn make_slots(system: NodeRef, world: &mut World) {
    // A system that cannot be made has never run, so no save holds its state.
    _ = world.with_visible(Realm::Simulation, |world| System::new(system, world, 1));
}

/// Fails if an app that has not run `system` would take its state for another system's.
pub(super) fn check(
    name: &Name,
    system: NodeRef,
    world: &World,
    catalog: &Catalog,
) -> Result<(), SaveError> {
    match find(name, world, catalog)?.and_then(|(meta, _)| meta.owner) {
        Some(other) if other.system != system => {
            let paths = [system, other.system].map(catalog::path_of);
            Err(SaveError::SameName { name: name.to_string(), paths })
        }
        _ => Ok(()),
    }
}

/// An empty slot for the state that is saved as `name`; `None` if that is to be dropped.
pub(super) fn find(
    name: &Name,
    world: &World,
    catalog: &Catalog,
) -> Result<Option<(SlotMeta, Slot)>, SaveError> {
    let is_named = |system: &NodeRef| {
        name.system.trim_end_matches(catalog::ON_DEMAND) == system.name()
            || catalog.renamed.iter().any(|(_, new)| new == system.name())
    };
    // The linker may have lost a system that this world has run.
    let owners = world.slots().entries().iter().filter_map(|entry| Some(entry.meta.owner?.system));
    let mut systems: Vec<_> =
        catalog.systems.iter().copied().chain(owners).filter(is_named).collect();
    if !name.system.ends_with(catalog::ON_DEMAND) {
        systems.retain(|system| catalog.scheduled.contains(system));
    } else if systems.iter().any(|system| catalog.in_selected_modules.contains(system)) {
        systems.retain(|system| catalog.in_selected_modules.contains(system));
    }

    let mut scratch = World::with_transient(catalog.transient.clone());
    for system in systems {
        if catalog.scheduled.contains(&system) {
            _ = System::new(system, &mut scratch, 1);
        }
        make_slots(system, &mut scratch);
    }
    let found = catalog::slots(&scratch, |_| true).find(name, catalog)?;
    Ok(found.map(|id| (scratch.slots().entry(id).meta, scratch.slots()[id].new_empty())))
}
