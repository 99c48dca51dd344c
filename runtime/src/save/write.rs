//! Writes a world. Nothing in the bytes depends on the order in which it met its types.

use std::collections::{BTreeMap, BTreeSet};

use super::catalog::{self, Name};
use super::envelope::{self, HEADER};
use super::{Catalog, MOST_PARTS, MOST_PLACES, SaveError};
use crate::codec::{Encoder, within};
use crate::entity::{Entity, Realm};
use crate::storage::{ColumnCodec, ComponentType, Table};
use crate::world::{Slot, SlotCodec, SlotId, World};

/// All that there is to write, once it is known that it can be.
struct Contents<'w> {
    world: &'w World,
    /// Each with its place in the list of them.
    types: BTreeMap<&'w str, (usize, ColumnCodec)>,
    slots: Vec<(Name, &'w Slot, SlotCodec)>,
}

pub(crate) fn write(world: &World, catalog: &Catalog) -> Result<Vec<u8>, SaveError> {
    let columns = world.storage.simulated().flat_map(|table| world.storage.columns(table));
    let components = columns.map(|(tabled, _)| (tabled.label.as_str(), &tabled.component));
    let is_simulated = |id| world.slots.entry(id).is_simulated();
    let contents = Contents::of(world, catalog, components, is_simulated)?;
    let mut encoder = Encoder::new(vec![0; HEADER]);
    contents.write_types(&mut encoder)?;
    contents.write_unused_ids(&mut encoder)?;
    write_count(&mut encoder, world.storage.simulated().count(), "tables")?;
    world.storage.simulated().try_for_each(|table| contents.write_table(table, &mut encoder))?;
    contents.write_slots(&mut encoder)?;
    let mut bytes = encoder.into_bytes();
    envelope::seal(&mut bytes, catalog.limit).map(|()| bytes)
}

fn write_count(encoder: &mut Encoder, count: usize, what: &str) -> Result<(), SaveError> {
    encoder.count(within(count, MOST_PARTS, what).map_err(SaveError::framing)?);
    Ok(())
}

fn write_ids(encoder: &mut Encoder, ids: &[Entity]) {
    encoder.count(ids.len());
    for id in ids {
        encoder.count(id.index());
        encoder.number(id.to_bits() >> 32);
    }
}

/// Fails if a save could not hold the given types and slots.
pub(crate) fn check(
    world: &World,
    catalog: &Catalog,
    components: &[ComponentType],
    slots: &[SlotId],
) -> Result<(), SaveError> {
    let labels: Vec<_> = components.iter().map(|component| component.facts.label()).collect();
    let components = labels.iter().map(String::as_str).zip(components);
    Contents::of(world, catalog, components, |id| slots.contains(&id)).map(drop)
}

impl<'w> Contents<'w> {
    fn of(
        world: &'w World,
        catalog: &Catalog,
        components: impl Iterator<Item = (&'w str, &'w ComponentType)>,
        is_wanted: impl Fn(SlotId) -> bool,
    ) -> Result<Self, SaveError> {
        let (mut types, mut slots, mut lacking) = (BTreeMap::new(), Vec::new(), BTreeSet::new());
        for (label, component) in components {
            match component.codec {
                Some(codec) => _ = types.insert(label, (0, codec)),
                None => _ = lacking.insert(label.to_owned()),
            }
        }
        for (name, id) in catalog::slot_names(world) {
            let entry = world.slots.entry(id);
            match entry.slot.about().codec {
                _ if !is_wanted(id) => {}
                Some(codec) => slots.push((name, &entry.slot, codec)),
                None => _ = lacking.insert(entry.label.clone()),
            }
        }
        if !lacking.is_empty() {
            return Err(SaveError::NotSerializable(lacking.into_iter().collect()));
        }

        let (components, known_slots) = (catalog.components(world), catalog::slots(world));
        types.keys().try_for_each(|&label| components.check(&Name::of_type(label)))?;
        slots.iter().try_for_each(|(name, ..)| known_slots.check(name))?;
        types.values_mut().enumerate().for_each(|(at, (number, _))| *number = at);
        Ok(Self { world, types, slots })
    }

    fn write_types(&self, encoder: &mut Encoder) -> Result<(), SaveError> {
        write_count(encoder, self.types.len(), "component types")?;
        for (label, (_, codec)) in &self.types {
            encoder.name(label).map_err(|fault| SaveError::writing(label, fault))?;
            encoder.number(codec.versions.written());
        }
        Ok(())
    }

    /// Even a retired place is listed, so that the size of a file bounds that of its indexes.
    fn write_unused_ids(&self, encoder: &mut Encoder) -> Result<(), SaveError> {
        let (free, places) = self.world.ids[Realm::Simulation].parts();
        encoder.count(within(places, MOST_PLACES, "entities").map_err(SaveError::framing)?);
        write_ids(encoder, free);

        let mut is_retired = vec![true; places];
        let living = self.world.storage.simulated().flat_map(Table::entities);
        living.chain(free).for_each(|id| is_retired[id.index()] = false);
        let retired: Vec<_> = (0..places).filter(|&place| is_retired[place]).collect();
        encoder.count(retired.len());
        for place in retired {
            encoder.count(place);
        }
        Ok(())
    }

    fn write_table(&self, table: &Table, encoder: &mut Encoder) -> Result<(), SaveError> {
        write_ids(encoder, table.entities());
        for &entity in table.entities() {
            encoder.living.insert(entity, ());
        }
        encoder.count(self.world.storage.columns(table).count());
        for (tabled, column) in self.world.storage.columns(table) {
            let (number, codec) = self.types[tabled.label.as_str()];
            encoder.count(number);
            (codec.write)(column, encoder)
                .map_err(|fault| SaveError::writing(&tabled.label, fault))?;
        }
        Ok(())
    }

    fn write_slots(&self, encoder: &mut Encoder) -> Result<(), SaveError> {
        write_count(encoder, self.slots.len(), "singletons and states of systems")?;
        for (name, slot, codec) in &self.slots {
            let mut write = || {
                encoder.name(&name.system)?;
                encoder.name(&name.kind)?;
                encoder.count(name.ordinal);
                encoder.number(codec.versions.written());
                (codec.write)(slot, encoder)
            };
            write().map_err(|fault| SaveError::writing(&name.to_string(), fault))?;
        }
        Ok(())
    }
}
