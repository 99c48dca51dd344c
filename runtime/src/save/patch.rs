//! A patch: new values for some singletons, inboxes and components, encoded as in a save.
//!
//! A recording holds one where the host has changed values between two ticks, and no structure.

use super::SaveError;
use super::catalog::{self, Catalog, Index, Name, NamedSlot};
use super::read::{check_version, read_slot_name};
use super::write::write_entry;
use crate::ecs::codec::{Decoder, Encoder};
use crate::ecs::{
    ChangeCursor, Checkpoint, Entity, EntityMap, InterpolationRole, SlotId, Table, World,
};

/// The simulation's entities. The codec keeps a link between two entities only if both are among them.
fn living(world: &World) -> EntityMap<()> {
    let mut living = EntityMap::default();
    for &entity in world.storage().simulation_tables().flat_map(Table::entities) {
        living.insert(entity, ());
    }
    living
}

/// Writes the patches of one world. It caches the slots' names, since a game that sends orders in
/// every tick needs a patch in every tick.
#[derive(Default)]
pub(crate) struct PatchWriter(Vec<NamedSlot>);

impl PatchWriter {
    /// A patch of `slots`, and of the rows written after `rows_since`. Returns `None` if a patch cannot
    /// hold one of those values. The caller must then write a whole save.
    pub(crate) fn write(
        &mut self,
        world: &World,
        catalog: &Catalog,
        slots: &[SlotId],
        rows_since: Option<Checkpoint>,
    ) -> Result<Option<Vec<u8>>, SaveError> {
        if self.0.len() != world.slots().entries().len() {
            self.0 = catalog::slot_names(world, |system| catalog.is_on_demand(system));
        }
        let mut encoder = Encoder::new(Vec::new());
        if !slots.iter().all(|&slot| world.is_inbox(slot)) {
            encoder.living = living(world);
        }
        encoder.count(slots.len());
        for NamedSlot { name, id, .. } in self.0.iter().filter(|it| slots.contains(&it.id)) {
            let entry = world.slots().entry(*id);
            let is_on_demand = entry.meta.owner.is_some_and(|it| catalog.is_on_demand(it.system));
            match entry.slot.data_type().versions {
                Some(versions) if entry.slot.is_filled() && !is_on_demand => {
                    write_entry(&mut encoder, name, versions, |it| entry.slot.encode(it))?;
                }
                _ => return Ok(None),
            }
        }
        let Some(since) = rows_since else { return Ok(Some(encoder.into_bytes())) };

        let (storage, cursor) = (world.storage(), ChangeCursor::exact(world.storage(), since));
        for table in storage.simulation_tables().chain(storage.simulation_sets()) {
            for (index, (component, column)) in storage.columns(table).enumerate() {
                let mut rows = Vec::new();
                cursor.column(table, index).for_each(|written| rows.extend(written));
                if rows.is_empty() || component.data.info.role == InterpolationRole::Copy {
                    continue;
                }
                // A relation has an index, which only a load keeps in step with it.
                let (Some(versions), None) =
                    (component.data.versions, component.data.callbacks.relation)
                else {
                    return Ok(None);
                };
                let failed = |fault| SaveError::writing(&component.label, fault);
                encoder.name(&component.label).map_err(failed)?;
                encoder.number(versions.current);
                encoder.count(rows.len());
                for row in rows {
                    encoder.write(&table.entities()[row]).map_err(failed)?;
                    column.encode_row(row, &mut encoder).map_err(failed)?;
                }
            }
        }
        Ok(Some(encoder.into_bytes()))
    }
}

/// Applies patches to one world. It caches an index of the world's slots by name, with the number of
/// slots at the time, and rebuilds the index when a slot has been added.
#[derive(Default)]
pub(crate) struct PatchReader(Option<(usize, Index<SlotId>)>);

impl PatchReader {
    /// A value that this world has no place for is skipped, since the build may have changed. After
    /// an error the world is patched in part.
    pub(crate) fn apply(
        &mut self,
        patch: &[u8],
        world: &mut World,
        catalog: &Catalog,
    ) -> Result<(), SaveError> {
        let slots = world.slots().entries().len();
        self.0.take_if(|(known, _)| *known != slots);
        let (_, index) = self.0.get_or_insert_with(|| {
            (slots, catalog::slots(world, |system| catalog.is_on_demand(system)))
        });
        let (mut decoder, mut knows_living) = (Decoder::new(patch, catalog.limit), false);
        for _ in 0..decoder.count().map_err(SaveError::framing)? {
            let name = read_slot_name(&mut decoder).map_err(SaveError::framing)?;
            let failed = |fault| SaveError::reading(&name.to_string(), fault);
            let id = match index.find(&name, catalog) {
                Ok(None) | Err(SaveError::Unknown(_)) => {
                    decoder.skip().map_err(failed)?;
                    continue;
                }
                found => found?.expect("it was matched above"),
            };
            if !world.is_inbox(id) && !std::mem::replace(&mut knows_living, true) {
                decoder.living = living(world);
            }
            let versions = world.slots()[id].data_type().versions.expect("only those are found");
            check_version(&name, decoder.version, versions)?;
            world.overwrite_slot(id, &mut decoder).map_err(failed)?;
        }
        let has_values = knows_living || decoder.remaining() > 0;
        while decoder.remaining() > 0 {
            apply_rows(&mut decoder, world)?;
        }
        if has_values {
            world.rebuild_derived();
        }
        Ok(())
    }
}

fn apply_rows(decoder: &mut Decoder<'_>, world: &mut World) -> Result<(), SaveError> {
    let name = decoder.name().map_err(SaveError::framing)?;
    let failed = |fault| SaveError::reading(name, fault);
    decoder.version = decoder.number().map_err(failed)?;
    for _ in 0..decoder.count().map_err(failed)? {
        let (entity, storage): (Entity, _) = (decoder.read().map_err(failed)?, world.storage());
        let found = storage.components_of(entity).find_map(|(id, ..)| {
            let component = &storage.types[id];
            let is_plain = component.data.callbacks.relation.is_none()
                && !entity.is_display()
                && !storage.types.is_transient(&component.data);
            Some((id, component.data.versions?)).filter(|_| is_plain && component.label == name)
        });
        match found {
            Some((id, versions)) => {
                check_version(&Name::of_type(name), decoder.version, versions)?;
                world.overwrite_component(entity, id, decoder).map_err(failed)?;
            }
            None => decoder.skip().map_err(failed)?,
        }
    }
    Ok(())
}
