//! Finds the entities that have gained, lost or written a sparse component.
//!
//! None of those marks the entity's row in its table. A sparse set has write logs of its own, but
//! they do not say which entity a row used to hold, so each set's list of entities is copied here.

use super::source::Source;
use crate::ecs::{ChangeCursor, ComponentId, Entity, PerRealm, Realm, Storage};

/// The sparse components that one index depends on.
pub(super) struct SparseSets(Vec<Holders>);

/// The entities that had one component at the last update, in the order of its set.
struct Holders {
    component: ComponentId,
    /// Whether the component is the position, and not only a part of the filter.
    is_read: bool,
    entities: PerRealm<Vec<Entity>>,
}

impl SparseSets {
    pub(super) fn of(source: &dyn Source, storage: &Storage) -> Self {
        let filter = source.sparse_filter();
        let named = (0..).map_while(|at| filter.as_ref()?.mentioned(at).ok());
        let components = named.map(|it| storage.types.id(it.info.id)).chain([source.component()]);
        let holders = |component| Holders {
            component,
            is_read: component == source.component(),
            entities: PerRealm::default(),
        };
        Self(components.filter(|it| it.is_sparse()).map(holders).collect())
    }

    /// Adds to `stale` each entity that may have changed since the last call. Some may be dead.
    pub(super) fn list_changed(
        &mut self,
        storage: &Storage,
        cursor: ChangeCursor<'_>,
        stale: &mut Vec<Entity>,
    ) {
        let realms = [Realm::Simulation, Realm::Display];
        for Holders { component, is_read, entities } in &mut self.0 {
            for realm in realms.into_iter().filter(|&realm| realm <= storage.visible_realm()) {
                let (set, known) = (storage.sparse_table(*component, realm), &mut entities[realm]);
                let present = set.entities();
                stale.extend(known.drain(present.len().min(known.len())..));
                let changed = if *is_read { cursor.column(set, 0) } else { cursor.entities(set) };
                changed.below(known.len()).for_each(|rows| {
                    for (known, &present) in known[rows.clone()].iter_mut().zip(&present[rows]) {
                        if *known != present {
                            stale.extend([std::mem::replace(known, present), present]);
                        } else if *is_read {
                            stale.push(present);
                        }
                    }
                });
                let new = &present[known.len()..];
                stale.extend(new);
                known.extend(new);
            }
        }
    }
}
