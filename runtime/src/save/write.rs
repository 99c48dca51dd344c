//! Writes a world. Nothing in the bytes depends on the order in which it met its types.

use std::collections::{BTreeMap, BTreeSet};

use super::catalog::{self, Name, NamedSlot};
use super::envelope::{self, HEADER};
use super::{
    Catalog, LOCALS, MOST_INDEXES, MOST_PARTS, Names, SPARSE, SaveError, locals, on_demand,
};
use crate::ecs::codec::{Encoder, Fault, within};
use crate::ecs::{
    Column, DataKind, DataType, Entity, OwnWork, Slot, SlotId, Table, Versions, World,
};

/// The types and slots to write, all checked to be serializable and to have distinct names.
struct Contents<'w> {
    world: &'w World,
    /// The component types by name, each with its index in the save's list of types.
    types: BTreeMap<&'w str, (usize, Versions)>,
    slots: Vec<(Name, &'w Slot, Versions)>,
    /// The names of the `Local`s of each system that has any among those slots.
    locals: BTreeMap<String, Vec<String>>,
}

/// Writes the values of one column.
type WriteColumn = fn(&DataType, &Column, &mut Encoder) -> Result<(), Fault>;

pub(crate) fn write(world: &World, catalog: &Catalog) -> Result<Vec<u8>, SaveError> {
    write_with(world, catalog, &Names::AtFirstUse)
}

/// The save is read back, since only a type's `Deserialize` knows whether it accepts what its
/// `Serialize` wrote.
pub(crate) fn write_with(
    world: &World,
    catalog: &Catalog,
    names: &Names,
) -> Result<Vec<u8>, SaveError> {
    let _timing = world.start_timing(OwnWork::Saves);
    let bytes = encode(world, catalog, names, |_, column, encoder| column.encode(encoder))?;
    super::read(&bytes, world, catalog).map_err(SaveError::reading_back)?;
    Ok(bytes)
}

/// A save that is quick to write and that compresses well, for a recording. It is not read back, and
/// each column of previous or drawn copies repeats its first value, since no tick depends on those.
pub(crate) fn write_keyframe(
    world: &World,
    catalog: &Catalog,
    names: &Names,
) -> Result<Vec<u8>, SaveError> {
    let _timing = world.start_timing(OwnWork::Saves);
    encode(world, catalog, names, |data, column, encoder| match data.info.role {
        crate::ecs::InterpolationRole::Copy => {
            encoder.repeat(column.len(), |encoder| column.encode_row(0, encoder))
        }
        _ => column.encode(encoder),
    })
}

fn encode(
    world: &World,
    catalog: &Catalog,
    names: &Names,
    write: WriteColumn,
) -> Result<Vec<u8>, SaveError> {
    let contents = Contents::of_present(world, catalog)?;
    let mut encoder = match names {
        Names::AtFirstUse => Encoder::new(vec![0; HEADER]),
        Names::Listed(first) => Encoder::listing_names(vec![0; HEADER], first),
    };
    contents.write_types(&mut encoder)?;
    contents.write_unused_ids(&mut encoder)?;
    write_count(&mut encoder, world.storage().simulation_tables().count(), "tables")?;
    world
        .storage()
        .simulation_tables()
        .try_for_each(|table| contents.write_table(table, write, &mut encoder))?;
    contents.write_slots(&mut encoder)?;
    let list = matches!(names, Names::Listed(_)).then(|| encoder.list_of_names());
    let magic = if list.is_some() { envelope::LISTING_MAGIC } else { envelope::MAGIC };
    let mut bytes = encoder.into_bytes();
    bytes.splice(HEADER..HEADER, list.unwrap_or_default());
    envelope::seal(&mut bytes, magic, catalog.limit)?;
    Ok(bytes)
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

/// Writes one entry of the section that follows the tables.
pub(super) fn write_entry(
    encoder: &mut Encoder,
    name: &Name,
    versions: Versions,
    write_value: impl FnOnce(&mut Encoder) -> Result<(), Fault>,
) -> Result<(), SaveError> {
    let written =
        encoder.name(&name.system).and_then(|()| encoder.name(&name.kind)).and_then(|()| {
            encoder.count(name.ordinal);
            encoder.number(versions.current);
            write_value(encoder)
        });
    written.map_err(|fault| SaveError::writing(&name.to_string(), fault))
}

/// Fails if a save could not hold the given slots, or a component that the simulation could come to hold.
pub(crate) fn check(world: &World, catalog: &Catalog, slots: &[SlotId]) -> Result<(), SaveError> {
    let components = || world.possible_types(DataKind::Component);
    let labels: Vec<_> = components().map(|component| component.info.label()).collect();
    let components = labels.iter().map(String::as_str).zip(components());
    Contents::of(world, catalog, components, |id| slots.contains(&id)).map(drop)
}

/// Fails if a save could not hold a type that the simulation has now. It looks at no value.
pub(crate) fn check_present(world: &World, catalog: &Catalog) -> Result<(), SaveError> {
    Contents::of_present(world, catalog).map(drop)
}

impl<'w> Contents<'w> {
    fn of_present(world: &'w World, catalog: &Catalog) -> Result<Self, SaveError> {
        let tables = world.storage().simulation_tables().chain(world.storage().simulation_sets());
        let columns = tables.flat_map(|table| world.storage().columns(table));
        let components = columns.map(|(component, _)| (component.label.as_str(), &component.data));
        Self::of(world, catalog, components, |id| world.slots().entry(id).is_simulated())
    }

    fn of(
        world: &'w World,
        catalog: &Catalog,
        components: impl Iterator<Item = (&'w str, &'w DataType)>,
        is_wanted: impl Fn(SlotId) -> bool,
    ) -> Result<Self, SaveError> {
        let (mut types, mut slots, mut lacking) = (BTreeMap::new(), Vec::new(), BTreeSet::new());
        let mut locals = BTreeMap::new();
        for (label, component) in components {
            match component.versions {
                Some(versions) => _ = types.insert(label, (0, versions)),
                None => _ = lacking.insert(component.info.present_name()),
            }
        }
        let is_on_demand = |system| catalog.is_on_demand(system);
        for NamedSlot { name, id, .. } in catalog::slot_names(world, is_on_demand) {
            let entry = world.slots().entry(id);
            match entry.slot.data_type().versions {
                _ if !is_wanted(id) => {}
                Some(versions) => {
                    if let Some(owner) = entry.meta.owner.filter(|owner| is_on_demand(owner.system))
                    {
                        on_demand::check(&name, owner.system, world, catalog)?;
                    }
                    if let Some(owner) = entry.meta.owner.filter(|_| name.kind == locals::KIND) {
                        locals.insert(name.system.clone(), locals::names_of(owner.system));
                    }
                    slots.push((name, &entry.slot, versions));
                }
                None => _ = lacking.insert(entry.present_name()),
            }
        }
        if !lacking.is_empty() {
            return Err(SaveError::NotSerializable(lacking.into_iter().collect()));
        }

        let (components, known_slots) =
            (catalog::components(world), catalog::slots(world, is_on_demand));
        types.keys().try_for_each(|&label| components.check(&Name::of_type(label)))?;
        slots.iter().try_for_each(|(name, ..)| known_slots.check(name))?;
        types.values_mut().enumerate().for_each(|(at, (number, _))| *number = at);
        Ok(Self { world, types, slots, locals })
    }

    fn write_types(&self, encoder: &mut Encoder) -> Result<(), SaveError> {
        write_count(encoder, self.types.len(), "component types")?;
        for (label, (_, versions)) in &self.types {
            encoder.name(label).map_err(|fault| SaveError::writing(label, fault))?;
            encoder.number(versions.current);
        }
        Ok(())
    }

    /// Retired indices are listed too. Every index then takes at least a byte of the file, so a
    /// small file cannot make a load allocate for many.
    fn write_unused_ids(&self, encoder: &mut Encoder) -> Result<(), SaveError> {
        let (free, indexes) = self.world.simulation_ids().parts();
        encoder.count(within(indexes, MOST_INDEXES, "entities").map_err(SaveError::framing)?);
        write_ids(encoder, free);

        let mut is_retired = vec![true; indexes];
        let living = self.world.storage().simulation_tables().flat_map(Table::entities);
        living.chain(free).for_each(|id| is_retired[id.index()] = false);
        let retired: Vec<_> = (0..indexes).filter(|&index| is_retired[index]).collect();
        encoder.count(retired.len());
        for index in retired {
            encoder.count(index);
        }
        Ok(())
    }

    fn write_table(
        &self,
        table: &Table,
        write: WriteColumn,
        encoder: &mut Encoder,
    ) -> Result<(), SaveError> {
        write_ids(encoder, table.entities());
        for &entity in table.entities() {
            encoder.living.insert(entity, ());
        }
        encoder.count(self.world.storage().columns(table).count());
        for (component, column) in self.world.storage().columns(table) {
            let (number, _) = self.types[component.label.as_str()];
            encoder.count(number);
            write(&component.data, column, encoder)
                .map_err(|fault| SaveError::writing(&component.label, fault))?;
        }
        Ok(())
    }

    fn write_slots(&self, encoder: &mut Encoder) -> Result<(), SaveError> {
        let storage = self.world.storage();
        let mut sets: Vec<_> = storage.simulation_sets().collect();
        sets.sort_by_key(|set| &storage.types[set.components()[0]].label);
        let entries = sets.len() + self.locals.len() + self.slots.len();
        write_count(encoder, entries, "singletons and states of systems")?;
        for set in sets {
            let (component, column) = storage.columns(set).next().expect("a set has one column");
            let name = Name { system: SPARSE.to_owned(), ..Name::of_type(&component.label) };
            write_entry(encoder, &name, self.types[component.label.as_str()].1, |encoder| {
                encoder.list(|list| {
                    list.write(set.entities())?;
                    column.encode(list)
                })
            })?;
        }
        for (system, names) in &self.locals {
            let name = Name { system: LOCALS.to_owned(), ..Name::of_type(system) };
            write_entry(encoder, &name, Versions::FIRST, |encoder| encoder.write(names))?;
        }
        for (name, slot, versions) in &self.slots {
            write_entry(encoder, name, *versions, |encoder| slot.encode(encoder))?;
        }
        Ok(())
    }
}
