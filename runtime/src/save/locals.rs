//! Matches the `Local`s in a save with those of today's systems, by the names of their parameters.
//!
//! Each `Local` is saved under its ordinal, and an earlier entry lists the names of the system's
//! `Local`s in that order. A save of format 1 has no such lists, so its `Local`s go by position.

use std::collections::BTreeMap;

use super::catalog::{Name, words};
use super::{Catalog, SaveError, SaveMode};
use crate::ecs::codec::{Decoder, Encoder};
use crate::ecs::{Definition, SlotId, World};
use crate::order::NodeRef;

/// The kind under which every `Local` is saved.
pub(super) const KIND: &str = "Local";

pub(super) fn names_of(system: NodeRef) -> Vec<String> {
    Definition::of(system).signature.local_names()
}

/// The names of the `Local`s of each system in a save, by the system's name there.
#[derive(Default)]
pub(super) struct SavedLocals(pub(super) BTreeMap<String, Vec<String>>);

impl SavedLocals {
    /// Whether the game has discarded the `Local` that is saved as `saved`, with `system.parameter`.
    pub(super) fn is_discarded(&self, saved: &Name, catalog: &Catalog) -> bool {
        let name = self.0.get(&saved.system).and_then(|names| names.get(saved.ordinal));
        // A system cannot have changed a `Local` that it takes as `_`.
        name.is_some_and(|name| name.is_empty() || catalog.discarded_fields(saved).contains(name))
    }

    /// The ordinal that the `Local` saved as `saved` has in today's `system`; `None` if it is to be
    /// dropped.
    pub(super) fn ordinal_in(
        &self,
        system: NodeRef,
        saved: &Name,
        catalog: &Catalog,
    ) -> Result<Option<usize>, SaveError> {
        let Some(saved_names) = self.0.get(&saved.system) else { return Ok(Some(saved.ordinal)) };
        let Some(name) = saved_names.get(saved.ordinal) else {
            return Err(SaveError::Corrupt(format!("`{saved}` is not in its system's list")));
        };
        // A path on the builder may name the system as it was saved, or as it is now.
        let local_in = |path: &'_ str| -> Option<String> {
            let (owner, local) = path.split_once('.')?;
            let is_owner = |name: &str| words(name, owner).next().is_some();
            (is_owner(&saved.system) || is_owner(system.name())).then(|| local.to_owned())
        };
        let (names, mut renamed) = (names_of(system), name.clone());
        for (old, new) in &catalog.renamed {
            if !names.contains(&renamed) && local_in(old).as_ref() == Some(&renamed) {
                renamed = local_in(new).unwrap_or_else(|| new.clone());
            }
        }
        // Only `Local`s without a name can share one, and those go by their order.
        let earlier = saved_names[..saved.ordinal].iter().filter(|other| *other == name).count();
        let found = (0..names.len()).filter(|&at| names[at] == renamed).nth(earlier);
        if found.is_some() {
            return Ok(found);
        }
        if catalog.mode == SaveMode::Replay {
            // The parameter in its place has probably been renamed, unless the save has that too.
            let is_new = names.get(saved.ordinal).is_some_and(|it| !saved_names.contains(it));
            return Ok(is_new.then_some(saved.ordinal));
        }
        if catalog.drops(saved) || self.is_discarded(saved, catalog) {
            return Ok(None);
        }
        Err(SaveError::UnknownLocal { system: system.name().to_owned(), name: name.clone() })
    }
}

/// Whether a slot is a `Local` of the simulation whose default is neither zero nor empty.
pub(super) fn has_own_default(world: &World, id: SlotId) -> bool {
    let entry = world.slots().entry(id);
    let data = entry.slot.data_type();
    let is_local = entry.meta.owner.is_some() && data.info.saved_kind() == KIND;
    if !is_local || !entry.is_simulated() || data.versions.is_none() {
        return false;
    }
    let mut encoder = Encoder::new(Vec::new());
    let is_written = entry.slot.new_empty().encode(&mut encoder).is_ok();
    let bytes = encoder.into_bytes();
    !(is_written && Decoder::new(&bytes, usize::MAX).skip_blank().is_ok_and(|is_blank| is_blank))
}
