//! Reads a save or a patch without the game's types, which may have changed since it was written.

use std::collections::BTreeMap;

use super::catalog::{self, Index, Name, NamedSlot};
use super::read::{open, read_slot_name};
use super::{Catalog, LOCALS, SPARSE, SaveError};
use crate::ecs::codec::{Decoder, Fault};
use crate::ecs::{DataType, Entity, InterpolationRole, SlotId, Value, World};

/// Whose value comes next in a save or a patch.
pub(crate) enum Stored<'a> {
    Component(&'a str, Entity),
    Slot(Name),
}

/// Must read or skip one value.
type Visit<'a> = &'a mut dyn FnMut(Stored<'_>, &mut Decoder<'_>) -> Result<(), Fault>;

/// Visits each value of a save, and returns its entities.
pub(crate) fn visit_save(
    file: &[u8],
    limit: usize,
    visit: Visit<'_>,
) -> Result<Vec<Entity>, SaveError> {
    let mut decoder = open(file, limit)?;
    let entities = visit_tables(&mut decoder, visit).map_err(SaveError::framing)?;
    visit_slots(&mut decoder, visit).map_err(SaveError::framing)?;
    Ok(entities)
}

/// Visits each value of a patch.
pub(crate) fn visit_patch(patch: &[u8], limit: usize, visit: Visit<'_>) -> Result<(), SaveError> {
    let decoder = &mut Decoder::new(patch, limit);
    let outcome = visit_slots(decoder, visit).and_then(|()| {
        while decoder.remaining() > 0 {
            let name = decoder.name()?;
            decoder.version = decoder.number()?;
            for _ in 0..decoder.count()? {
                visit(Stored::Component(name, decoder.read()?), decoder)?;
            }
        }
        Ok(())
    });
    outcome.map_err(SaveError::framing)
}

fn ids(decoder: &mut Decoder<'_>) -> Result<Vec<Entity>, Fault> {
    let ids = (0..decoder.count()?).map(|_| {
        let (index, generation) = (decoder.number::<u32>()?, decoder.number::<u32>()?);
        Entity::from_bits(u64::from(generation) << 32 | u64::from(index))
            .ok_or_else(|| Fault::corrupt("an id has generation 0"))
    });
    ids.collect()
}

fn visit_tables(decoder: &mut Decoder<'_>, visit: Visit<'_>) -> Result<Vec<Entity>, Fault> {
    let types = (0..decoder.count()?).map(|_| Ok((decoder.name()?, decoder.number::<u32>()?)));
    let types = types.collect::<Result<Vec<_>, Fault>>()?;
    // The number of indexes, the free ids, and the retired indexes.
    decoder.number::<u64>()?;
    ids(decoder)?;
    (0..decoder.count()?).try_for_each(|_| decoder.number::<u32>().map(drop))?;

    let mut all = Vec::new();
    for _ in 0..decoder.count()? {
        let entities = ids(decoder)?;
        for _ in 0..decoder.count()? {
            let listed = types.get(decoder.number::<usize>()?);
            let (name, _) = listed.ok_or_else(|| Fault::corrupt("a type is not in the list"))?;
            entities.iter().try_for_each(|&it| visit(Stored::Component(name, it), decoder))?;
        }
        all.extend(entities);
    }
    Ok(all)
}

fn visit_slots(decoder: &mut Decoder<'_>, visit: Visit<'_>) -> Result<(), Fault> {
    (0..decoder.count()?).try_for_each(|_| match read_slot_name(decoder)? {
        name if name.system == LOCALS => decoder.skip(),
        name if name.system == SPARSE => decoder.list(|set| {
            let entities: Vec<Entity> = set.read()?;
            entities.iter().try_for_each(|&it| visit(Stored::Component(&name.kind, it), set))
        }),
        name => visit(Stored::Slot(name), decoder),
    })
}

/// Finds what a saved name means in one world, as a load would.
pub(crate) struct Lookup {
    components: Index<DataType>,
    slots: Index<SlotId>,
    /// Each slot of the world, with the name that a save gives it.
    pub(crate) of_slots: Vec<(Name, SlotId)>,
}

impl Lookup {
    pub(crate) fn of(world: &World, catalog: &Catalog) -> Self {
        let is_on_demand = |system| catalog.is_on_demand(system);
        let named = catalog::slot_names(world, is_on_demand).into_iter();
        Self {
            components: catalog::components(world),
            slots: catalog::slots(world, is_on_demand),
            of_slots: named.map(|NamedSlot { name, id, .. }| (name, id)).collect(),
        }
    }

    /// `None` if a load would refuse or drop its values.
    pub(crate) fn component(&self, saved: &str, catalog: &Catalog) -> Option<DataType> {
        self.components.find(&Name::of_type(saved), catalog).ok()?
    }

    /// `None` if a load would refuse or drop its value.
    pub(crate) fn slot(&self, saved: &Name, catalog: &Catalog) -> Option<SlotId> {
        self.slots.find(saved, catalog).ok()?
    }
}

/// The values in a save for which a world has a place, without the previous and the drawn copies.
#[derive(Default)]
pub(crate) struct Outline {
    /// Sorted.
    pub(crate) entities: Vec<Entity>,
    /// By the present names of their types.
    pub(crate) components: BTreeMap<String, BTreeMap<Entity, Value>>,
    pub(crate) slots: Vec<(SlotId, Value)>,
}

impl Outline {
    /// A [`Value`] takes up to a hundred times the bytes that it has in a save.
    const MOST_BYTES: usize = 1 << 23;

    /// `None` for a save that is too large for this.
    pub(crate) fn of(
        file: &[u8],
        world: &World,
        catalog: &Catalog,
    ) -> Result<Option<Self>, SaveError> {
        if file.len() > Self::MOST_BYTES {
            return Ok(None);
        }
        let (names, mut outline) = (Lookup::of(world, catalog), Self::default());
        // By saved name; `None` for a type that is left out.
        let mut columns = BTreeMap::<String, Option<(String, Vec<(Entity, Value)>)>>::new();
        outline.entities = visit_save(file, catalog.limit, &mut |stored, decoder| {
            match stored {
                Stored::Component(name, entity) => {
                    if !columns.contains_key(name) {
                        let info = names.component(name, catalog).map(|data| data.info);
                        let info = info.filter(|info| info.role != InterpolationRole::Copy);
                        let column = info.map(|info| (info.present_name(), Vec::new()));
                        columns.insert(name.to_owned(), column);
                    }
                    let Some(Some((_, values))) = columns.get_mut(name) else {
                        return decoder.skip();
                    };
                    values.push((entity, Value::of_tree(decoder.tree()?)));
                }
                Stored::Slot(name) => {
                    let Some(id) = names.slot(&name, catalog) else { return decoder.skip() };
                    outline.slots.push((id, Value::of_tree(decoder.tree()?)));
                }
            }
            Ok(())
        })?;
        outline.entities.sort_unstable();
        let columns = columns.into_values().flatten();
        outline.components = columns.map(|(name, it)| (name, it.into_iter().collect())).collect();
        Ok(Some(outline))
    }

    pub(crate) fn slot(&self, id: SlotId) -> Option<&Value> {
        self.slots.iter().find(|slot| slot.0 == id).map(|slot| &slot.1)
    }
}
