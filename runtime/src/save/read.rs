//! Decodes a save for a world, and checks all that the runtime relies on. The world is only read.

use std::collections::HashSet;
use std::mem;

use super::catalog::{self, Index, Name};
use super::locals::{self, SavedLocals};
use super::{
    Catalog, LOCALS, MOST_INDEXES, MOST_PARTS, SPARSE, SaveError, SaveMode, envelope, on_demand,
};
use crate::ecs::codec::{Decoder, Fault, within};
use crate::ecs::{
    Column, DataType, Entity, Ids, Loaded, LoadedSet, LoadedTable, Location, RollbackPolicy, Slot,
    SlotId, SlotMeta, Versions, World,
};

/// A save that is decoded and checked.
pub(crate) struct Decoded {
    loaded: Loaded,
    /// The state of systems that this world has not yet run through `World::run`.
    new_slots: Vec<(SlotMeta, Slot)>,
}

impl Decoded {
    /// Replaces the simulation of the world that the save was read for.
    pub(crate) fn apply(mut self, world: &mut World) {
        for (meta, slot) in self.new_slots {
            on_demand::make_slots(meta.owner.expect("it is a system's").system, world);
            let id = world.slots().find(meta.key).expect("the system has made it");
            self.loaded.slots.push((id, slot));
        }
        world.adopt(self.loaded);
    }
}

/// A decoder that is at the save's list of types.
pub(super) fn open(file: &[u8], limit: usize) -> Result<Decoder<'_>, SaveError> {
    let mut decoder = Decoder::new(envelope::open(file, limit)?, limit);
    if envelope::lists_names(file) {
        super::names::read_list(&mut decoder).map_err(SaveError::framing)?;
    }
    Ok(decoder)
}

pub(crate) fn read(file: &[u8], world: &World, catalog: &Catalog) -> Result<Decoded, SaveError> {
    let decoder = open(file, catalog.limit)?;
    let mut reader = Reader {
        world,
        catalog,
        decoder,
        listed: Vec::new(),
        sets: Vec::new(),
        stored: HashSet::new(),
        locals: SavedLocals::default(),
        new_slots: Vec::new(),
    };
    let types = reader.types()?;
    let ids = reader.unused_ids().map_err(SaveError::framing)?;
    let tables = (0..reader.count("tables")?).map(|_| reader.table(&types));
    let tables = tables.collect::<Result<_, _>>()?;
    if let Some(index) = reader.listed.iter().position(|&listed| !listed) {
        return Err(SaveError::Corrupt(format!("the id {index} is neither alive nor unused")));
    }
    let slots = reader.slots(&types)?;
    if reader.decoder.remaining() > 0 {
        return Err(SaveError::Corrupt("it goes on after its last value".to_owned()));
    }
    Ok(Decoded {
        loaded: Loaded { ids, tables, sets: reader.sets, slots },
        new_slots: reader.new_slots,
    })
}

struct Reader<'a> {
    world: &'a World,
    catalog: &'a Catalog,
    decoder: Decoder<'a>,
    /// For each entity index, whether the save has listed it. Each must be listed exactly once.
    listed: Vec<bool>,
    sets: Vec<LoadedSet>,
    /// The places in the list of types of those whose values have been met.
    stored: HashSet<usize>,
    locals: SavedLocals,
    new_slots: Vec<(SlotMeta, Slot)>,
}

/// One entry in a save's list of component types.
struct SavedType<'a> {
    name: &'a str,
    version: u32,
    /// `None` if its values are dropped.
    component: Option<DataType>,
}

pub(super) fn check_version(name: &Name, saved: u32, versions: Versions) -> Result<(), SaveError> {
    let readable = versions.oldest..=versions.current;
    if readable.contains(&saved) {
        return Ok(());
    }
    Err(SaveError::Version { name: name.to_string(), saved, readable })
}

/// Reads what comes before a slot's value, and gives the decoder that value's version.
pub(super) fn read_slot_name(decoder: &mut Decoder<'_>) -> Result<Name, Fault> {
    let (system, kind) = (decoder.name()?.to_owned(), decoder.name()?.to_owned());
    let ordinal = decoder.number()?;
    decoder.version = decoder.number()?;
    Ok(Name { system, kind, ordinal })
}

fn twice(name: impl std::fmt::Display) -> SaveError {
    SaveError::Corrupt(format!("it holds `{name}` twice"))
}

impl<'a> Reader<'a> {
    fn count(&mut self, what: &str) -> Result<usize, SaveError> {
        let count = self.decoder.count().and_then(|count| within(count, MOST_PARTS, what));
        count.map_err(SaveError::framing)
    }

    /// Has the values of `name`, which come next, refused if they would lose a field.
    fn check_fields(&mut self, name: &Name) {
        if self.catalog.mode == SaveMode::Play {
            self.decoder.check_fields(self.catalog.discarded_fields(name));
        }
    }

    fn types(&mut self) -> Result<Vec<SavedType<'a>>, SaveError> {
        let (index, mut seen) = (catalog::components(self.world), HashSet::new());
        let types = (0..self.count("component types")?).map(|_| {
            let name = self.decoder.name().map_err(SaveError::framing)?;
            let version = self.decoder.number().map_err(SaveError::framing)?;
            let full_name = Name::of_type(name);
            let component = index.find(&full_name, self.catalog)?;
            if let Some(DataType { info, versions: Some(versions), .. }) = component {
                check_version(&full_name, version, versions)?;
                if !seen.insert(info.id) {
                    return Err(twice(name));
                }
            }
            Ok(SavedType { name, version, component })
        });
        types.collect()
    }

    fn unused_ids(&mut self) -> Result<Ids, Fault> {
        let indexes = within(self.decoder.count()?, MOST_INDEXES, "entities")?;
        self.decoder.spend::<(Entity, Option<(u32, Location)>)>(indexes)?;
        self.listed = vec![false; indexes];
        let free = self.ids()?;
        for _ in 0..self.decoder.count()? {
            self.index()?;
        }
        Ok(Ids::from_parts(free, indexes))
    }

    fn index(&mut self) -> Result<u32, Fault> {
        let index: u32 = self.decoder.number()?;
        match self.listed.get_mut(index as usize).map(|listed| mem::replace(listed, true)) {
            Some(false) => Ok(index),
            Some(true) => Err(Fault::corrupt(format_args!("the id {index} is used twice"))),
            None => Err(Fault::corrupt(format_args!("the id {index} was never given out"))),
        }
    }

    fn ids(&mut self) -> Result<Vec<Entity>, Fault> {
        let ids = (0..self.decoder.count()?).map(|_| {
            let (index, generation) = (self.index()?, self.decoder.number::<u32>()?);
            Entity::from_bits(u64::from(generation) << 32 | u64::from(index))
                .ok_or_else(|| Fault::corrupt(format_args!("the id {index} has generation 0")))
        });
        ids.collect()
    }

    fn table(&mut self, types: &[SavedType<'_>]) -> Result<LoadedTable, SaveError> {
        let entities = self.ids().map_err(SaveError::framing)?;
        if entities.is_empty() {
            return Err(SaveError::Corrupt("a table has no rows".to_owned()));
        }
        for &entity in &entities {
            self.decoder.living.insert(entity, ());
        }
        let (mut columns, mut lowest_allowed) = (Vec::new(), 0);
        for _ in 0..self.count("component types")? {
            let number: usize = self.decoder.number().map_err(SaveError::framing)?;
            let Some(saved) = types.get(number).filter(|_| number >= lowest_allowed) else {
                let cause = "a table's types are repeated, out of order or not in the list";
                return Err(SaveError::Corrupt(cause.to_owned()));
            };
            lowest_allowed = number + 1;
            self.stored.insert(number);
            let column = self.column(saved, entities.len());
            columns.extend(column.map_err(|fault| SaveError::reading(saved.name, fault))?);
        }
        Ok(LoadedTable { entities, columns })
    }

    fn column(
        &mut self,
        saved: &SavedType<'_>,
        rows: usize,
    ) -> Result<Option<(DataType, Column)>, Fault> {
        let Some(data) = saved.component else {
            return (0..rows).try_for_each(|_| self.decoder.skip()).map(|()| None);
        };
        self.decoder.spend::<(Column, Vec<()>)>(1)?;
        self.decoder.version = saved.version;
        self.check_fields(&Name::of_type(saved.name));
        data.new_column().decode(rows, &mut self.decoder).map(|column| Some((data, column)))
    }

    /// Reads the values of a sparse component.
    fn set(&mut self, name: &str, types: &[SavedType<'_>]) -> Result<(), Fault> {
        let number = types.binary_search_by_key(&name, |saved| saved.name);
        let number = number.map_err(|_| Fault::corrupt("it is not in the list of types"))?;
        if !self.stored.insert(number) {
            return Err(Fault::corrupt("its values are in two places"));
        }
        let Some(data) = types[number].component else { return self.decoder.skip() };
        // Its set has an index with a place for every entity.
        self.decoder.spend::<Option<(u32, u32)>>(self.listed.len())?;
        self.decoder.version = types[number].version;
        self.check_fields(&Name::of_type(name));
        let set = self.decoder.list(|decoder| {
            let (mut entities, mut seen) = (Vec::new(), HashSet::new());
            decoder.list(|list| {
                while list.has_more() {
                    let entity = list.living()?;
                    if !seen.insert(entity) {
                        return Err(Fault::corrupt(format_args!("entity {entity:?} has it twice")));
                    }
                    entities.push(entity);
                }
                Ok(())
            })?;
            let values = data.new_column().decode(entities.len(), decoder)?;
            Ok(LoadedSet { data, entities, values })
        })?;
        self.sets.push(set);
        Ok(())
    }

    fn slots(&mut self, types: &[SavedType<'_>]) -> Result<Vec<(SlotId, Slot)>, SaveError> {
        let Self { world, catalog, .. } = *self;
        let index = catalog::slots(world, |system| catalog.is_on_demand(system));
        let (mut slots, mut seen) = (Vec::new(), HashSet::new());
        let mut dropped_local = None;
        for _ in 0..self.count("singletons and states of systems")? {
            let name = read_slot_name(&mut self.decoder).map_err(SaveError::framing)?;
            let failed = |fault| SaveError::reading(&name.to_string(), fault);
            if name.system == SPARSE {
                self.set(&name.kind, types).map_err(failed)?;
                continue;
            }
            if name.system == LOCALS {
                let names = self.decoder.read().map_err(failed)?;
                if self.locals.0.insert(name.kind.clone(), names).is_some() {
                    return Err(twice(name));
                }
                continue;
            }
            let found = match self.find_slot(&index, &name) {
                Err(unknown @ (SaveError::Unknown(_) | SaveError::UnknownLocal { .. }))
                    if catalog.mode == SaveMode::Play && !name.system.is_empty() =>
                {
                    if !self.skip_empty_state(&name).unwrap_or(false) {
                        return Err(unknown);
                    }
                    if name.kind == locals::KIND {
                        dropped_local.get_or_insert(unknown);
                    }
                    continue;
                }
                found => found?,
            };
            let Some((meta, empty)) = found else {
                self.decoder.skip().map_err(failed)?;
                continue;
            };
            if !seen.insert(meta.key) {
                return Err(twice(name));
            }
            let versions = empty.data_type().versions.expect("only serializable slots are found");
            check_version(&name, self.decoder.version, versions)?;
            self.check_fields(&name);
            let slot = empty.decode(&mut self.decoder).map_err(failed)?;
            match world.slots().find(meta.key) {
                Some(id) => slots.push((id, slot)),
                None => self.new_slots.push((meta, slot)),
            }
        }
        let unsaved =
            world.slots().ids().filter(|&id| !seen.contains(&world.slots().entry(id).meta.key));
        let unsaved: Vec<_> = unsaved.collect();
        // A `Local` that was zero may have been renamed, to one that would now start at 3.
        let could_differ = |&id: &SlotId| locals::has_own_default(world, id);
        if let Some(unknown) = dropped_local.filter(|_| unsaved.iter().any(could_differ)) {
            return Err(unknown);
        }
        slots
            .extend(unsaved.iter().filter_map(|&id| Some((id, self.replacement_for_unsaved(id)?))));
        Ok(slots)
    }

    /// An empty slot for the state that is saved as `name`; `None` if that is to be dropped.
    fn find_slot(
        &self,
        index: &Index<SlotId>,
        name: &Name,
    ) -> Result<Option<(SlotMeta, Slot)>, SaveError> {
        let Self { world, catalog, .. } = *self;
        let find = |name: &Name| match index.find(name, catalog) {
            Err(SaveError::Unknown(_)) if !name.system.is_empty() => {
                on_demand::find(name, world, catalog)
            }
            found => {
                Ok(found?.map(|id| (world.slots().entry(id).meta, world.slots()[id].new_empty())))
            }
        };
        if name.kind != locals::KIND || name.system.is_empty() {
            return find(name);
        }
        // The system's first `Local` tells which of today's systems it is.
        let with_ordinal = |ordinal| find(&Name { ordinal, ..name.clone() });
        let first = match with_ordinal(0) {
            Err(SaveError::Unknown(_)) if self.locals.is_discarded(name, catalog) => None,
            first => first?,
        };
        let Some(owner) = first.and_then(|(meta, _)| meta.owner) else { return Ok(None) };
        self.locals.ordinal_in(owner.system, name, catalog)?.map_or(Ok(None), with_ordinal)
    }

    /// Skips the state of a system. Returns whether it holds nothing: no unread event, no entity that
    /// `added` or `changed` has seen, or a `Local` that is zero or empty.
    fn skip_empty_state(&mut self, name: &Name) -> Result<bool, Fault> {
        if name.kind == locals::KIND {
            return self.decoder.skip_blank();
        }
        self.decoder.list(|list| {
            let mut is_empty = true;
            while list.has_more() {
                is_empty &= list.skip_blank()?;
            }
            Ok(is_empty)
        })
    }

    /// The new content of a slot that the save lacks; `None` if it keeps what it has.
    fn replacement_for_unsaved(&self, id: SlotId) -> Option<Slot> {
        let entry = self.world.slots().entry(id);
        if entry.meta.policy == RollbackPolicy::Transient || !entry.slot.is_filled() {
            return None;
        }
        // What exists after Startup can be missing only because the save is from an older game, so
        // it takes its default. Anything else had no value yet when the save was made.
        let is_new = self.catalog.startup_slots.contains(&id);
        let slot = entry.slot.new_empty();
        (!is_new || slot.fill()).then_some(slot)
    }
}
