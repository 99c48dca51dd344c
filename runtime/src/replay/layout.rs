//! Takes the checksum as the recorded build would have, although the game's types have grown since.
//!
//! A new field, a new singleton or a renamed system changes the checksum of every tick, even if the
//! game plays as before. But a checksum is a sum over values. So the share of what is new can be
//! taken out, and the share of what has changed can be worked out in the old way.
//!
//! The recording does not list its build's fields. A field that its saves do not name *may* be new, and
//! counts as new once leaving it out gives the recorded checksum, which does not happen by chance.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hasher;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::baseline::BlockHashes;
use crate::app::App;
use crate::base::hash::stable_hash;
use crate::ecs::{
    Checksummer, ComponentId, FieldFilter, FieldName, InterpolationRole, SlotId, Table, Value,
    World,
};
use crate::replay::recording::{Recording, ReplayError};
use crate::save::{self, Lookup, Name, Outline, Stored};

/// The most sets of fields that are tried for one tick.
const MOST_TRIALS: usize = 512;

/// How this build's state differs in shape from the recorded build's.
#[derive(Default)]
pub(crate) struct Layout {
    new_slots: Vec<SlotId>,
    /// The slots of renamed systems, each with what its checksum started from under the old name.
    renamed: FxHashMap<SlotId, u64>,
    new_fields: Vec<FieldName>,
    /// What holds one of those, each with the change that leaving them out makes to its checksums.
    holders: Vec<(Holder, BlockHashes)>,
    /// The ticks at which no set of new fields has explained the checksum.
    unexplained: BTreeSet<u64>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Component(ComponentId),
    Slot(SlotId),
}

impl Layout {
    /// Compares the slots of an app after Startup with those in a recorded save. A system that the app
    /// lacks is taken as renamed if just one new system keeps the same kinds of state, and from now
    /// on the app loads it so.
    pub(super) fn of(
        app: &mut App,
        recording: &Recording,
        packed: &[u8],
    ) -> Result<Self, ReplayError> {
        let (world, catalog) = app.world_and_catalog();
        let mut saved = Vec::new();
        save::visit_save(
            &recording.unpack(packed, catalog.limit)?,
            catalog.limit,
            &mut |stored, decoder| {
                if let Stored::Slot(name) = stored {
                    saved.push(name);
                }
                decoder.skip()
            },
        )?;
        let names = Lookup::of(world, catalog);
        let known: Vec<_> = saved.iter().filter_map(|name| names.slot(name, catalog)).collect();
        let mut new: Vec<_> = (names.of_slots.iter())
            .filter(|(_, id)| world.slots().entry(*id).is_simulated() && !known.contains(id))
            .filter(|(_, id)| catalog.startup_slots.contains(id))
            .collect();

        let is_gone = |old: &&Name| names.of_slots.iter().all(|it| it.0.system != old.system);
        let gone = saved.iter().filter(is_gone).filter(|old| names.slot(old, catalog).is_none());
        let added = new.iter().map(|(name, _)| name);
        let added = added.filter(|name| saved.iter().all(|old| old.system != name.system));
        catalog.renamed.extend(renamed_systems(gone, added));

        let mut renamed = FxHashMap::default();
        for old in &saved {
            let Some(id) = names.slot(old, catalog) else { continue };
            new.retain(|(_, other)| *other != id);
            let entry = world.slots().entry(id);
            if let Some(owner) = entry.meta.owner.filter(|it| it.system.name() != old.system) {
                let of = |system| format!(" of {system}, state");
                let old_name = old.system.trim_end_matches("()");
                let label = entry.label.replace(&of(owner.system.name()), &of(old_name));
                renamed.insert(id, stable_hash(0, &[&label]));
            }
        }
        Ok(Self { new_slots: new.iter().map(|it| it.1).collect(), renamed, ..Self::default() })
    }

    /// Whether the recorded build's saves hold all of this build's state, as far as is known yet.
    pub(super) fn has_nothing_new(&self) -> bool {
        self.new_slots.is_empty() && self.new_fields.is_empty()
    }

    pub(super) fn is_new(&self, slot: SlotId) -> bool {
        self.new_slots.contains(&slot)
    }

    /// The checksum that the recorded build would take of this world.
    pub(super) fn checksum(&mut self, world: &World) -> Result<u64, ReplayError> {
        let mut total = self.with_recorded_slots(world)?;
        for at in 0..self.holders.len() {
            let mut blocks = std::mem::take(&mut self.holders[at].1);
            let change = self.change(world, self.holders[at].0, &self.new_fields, &mut blocks);
            (total, self.holders[at].1) = (total.wrapping_add(change), blocks);
        }
        Ok(total)
    }

    /// That checksum, but with every field.
    fn with_recorded_slots(&self, world: &World) -> Result<u64, ReplayError> {
        let mut total = world.checksum()?;
        for &id in self.new_slots.iter().chain(self.renamed.keys()) {
            let entry = world.slots().entry(id);
            if entry.is_checksummed() {
                total = total.wrapping_sub(entry.sum()?);
                if !self.is_new(id) {
                    total =
                        total.wrapping_add(self.slot_sum(world, id, &mut FieldFilter::default()));
                }
            }
        }
        Ok(total)
    }

    fn slot_sum(&self, world: &World, id: SlotId, filter: &mut FieldFilter) -> u64 {
        let entry = world.slots().entry(id);
        if !entry.is_checksummed() {
            return 0;
        }
        let seed = self.renamed.get(&id).copied();
        let seed = seed.unwrap_or_else(|| stable_hash(0, &[&entry.label]));
        Checksummer::filtered(filter, seed, |sum| entry.slot.checksum(sum))
    }

    /// What leaving out `fields` adds to the checksums of one holder's values.
    fn change(
        &self,
        world: &World,
        holder: Holder,
        fields: &[FieldName],
        blocks: &mut BlockHashes,
    ) -> u64 {
        let filter = || FieldFilter { left_out: fields.to_vec(), met: None };
        match holder {
            Holder::Slot(id) => {
                let whole = self.slot_sum(world, id, &mut FieldFilter::default());
                self.slot_sum(world, id, &mut filter()).wrapping_sub(whole)
            }
            Holder::Component(id) => {
                let seed = world.storage().types[id].seed;
                let change = |table: &Table, index, rows: Range<usize>| {
                    let whole = rows_sum(table, index, rows.clone(), seed, None);
                    Some(
                        rows_sum(table, index, rows, seed, Some(&mut filter())).wrapping_sub(whole),
                    )
                };
                blocks.total(world.storage(), id, &change).unwrap_or(0)
            }
        }
    }

    /// Looks for more new fields, without which the world has the `recorded` checksum of its tick.
    /// Returns whether it has found them.
    pub(super) fn explain(
        &mut self,
        app: &App,
        recording: &Recording,
        recorded: u64,
    ) -> Result<bool, ReplayError> {
        let (world, tick) = (app.world(), app.world().time().tick());
        if self.unexplained.contains(&tick) {
            return Ok(false);
        }
        let held = self.fields_by_holder(world);
        let candidates = self.unsaved_fields(app, recording, &held)?;
        let wanted = recorded.wrapping_sub(self.with_recorded_slots(world)?);
        let mut changes = FxHashMap::default();
        let mut sets = subsets(&candidates).map(|set| [&self.new_fields[..], &set].concat());
        let found = sets.find(|set| {
            let total = held.iter().fold(0_u64, |total, (holder, fields)| {
                let own: Vec<_> = set.iter().copied().filter(|it| fields.contains(it)).collect();
                if own.is_empty() {
                    return total;
                }
                total.wrapping_add(*changes.entry((*holder, own)).or_insert_with_key(|(_, own)| {
                    self.change(world, *holder, own, &mut BlockHashes::default())
                }))
            });
            total == wanted
        });
        drop(sets);
        let Some(found) = found else {
            self.unexplained.insert(tick);
            return Ok(false);
        };
        let holders = held.iter().filter(|(_, fields)| found.iter().any(|it| fields.contains(it)));
        let holders = holders.map(|it| it.0).chain(self.holders.iter().map(|it| it.0));
        let holders: FxHashMap<_, _> = holders.map(|it| (it, BlockHashes::default())).collect();
        (self.holders, self.new_fields) = (holders.into_iter().collect(), found);
        Ok(true)
    }

    /// The fields that are in the checksum now, at any depth.
    fn fields_by_holder(&self, world: &World) -> Vec<(Holder, BTreeSet<FieldName>)> {
        let (storage, mut held) = (world.storage(), FxHashMap::<_, FieldFilter>::default());
        let listing = || FieldFilter { left_out: Vec::new(), met: Some(BTreeSet::new()) };
        for table in storage.simulation_tables().chain(storage.simulation_sets()) {
            for (index, &id) in table.components().iter().enumerate() {
                if storage.types[id].data.info.role != InterpolationRole::Copy {
                    let filter = held.entry(Holder::Component(id)).or_insert_with(listing);
                    rows_sum(table, index, 0..table.len(), 0, Some(filter));
                }
            }
        }
        for id in world.slots().ids().filter(|&id| !self.is_new(id)) {
            self.slot_sum(world, id, held.entry(Holder::Slot(id)).or_insert_with(listing));
        }
        held.into_iter().filter_map(|(holder, filter)| Some((holder, filter.met?))).collect()
    }

    /// The fields that neither the latest save nor the last one names in their holder. Those that have
    /// a name come first, since no save names a tuple's.
    fn unsaved_fields(
        &self,
        app: &App,
        recording: &Recording,
        held: &[(Holder, BTreeSet<FieldName>)],
    ) -> Result<Vec<FieldName>, ReplayError> {
        let (world, catalog) = (app.world(), app.catalog());
        let mut outlines = Vec::new();
        for tick in [world.time().tick(), recording.last_tick()] {
            let save = recording.unpack(recording.save_before(tick)?.packed, catalog.limit)?;
            outlines.extend(Outline::of(&save, world, catalog)?);
        }
        let mut unsaved = BTreeSet::new();
        for (holder, fields) in held.iter().filter(|(_, fields)| !fields.is_empty()) {
            let mut saved = BTreeSet::new();
            for outline in &outlines {
                match *holder {
                    Holder::Slot(id) => _ = outline.slot(id).map(|it| add_names(it, &mut saved)),
                    Holder::Component(id) => {
                        let name = world.storage().types[id].data.info.present_name();
                        let values = outline.components.get(&name).into_iter().flatten();
                        values.for_each(|(_, value)| add_names(value, &mut saved));
                    }
                }
            }
            for &field in fields.iter().filter(|field| !self.new_fields.contains(field)) {
                let name = field.rsplit(['.', '#']).next().unwrap_or(field);
                let is_numbered = name.parse::<usize>().is_ok();
                unsaved
                    .extend((is_numbered || !saved.contains(name)).then_some((is_numbered, field)));
            }
        }
        Ok(unsaved.into_iter().map(|(_, field)| field).collect())
    }
}

/// Each old name with its new one, where only that pair of systems keeps some kinds of state.
fn renamed_systems<'a>(
    gone: impl Iterator<Item = &'a Name>,
    added: impl Iterator<Item = &'a Name>,
) -> Vec<(String, String)> {
    let mut by_kinds = BTreeMap::<_, [Vec<&str>; 2]>::new();
    for (side, names) in [gone.collect::<Vec<_>>(), added.collect()].into_iter().enumerate() {
        let mut systems = BTreeMap::<&str, BTreeSet<_>>::new();
        for name in names.into_iter().filter(|name| !name.system.is_empty()) {
            systems.entry(&name.system).or_default().insert((&name.kind, name.ordinal));
        }
        for (system, kinds) in systems {
            by_kinds.entry(kinds).or_default()[side].push(system);
        }
    }
    let pairs = by_kinds.into_values().filter(|[old, new]| (old.len(), new.len()) == (1, 1));
    pairs.map(|[old, new]| (old[0].to_owned(), new[0].to_owned())).collect()
}

fn rows_sum(
    table: &Table,
    index: usize,
    rows: Range<usize>,
    seed: u64,
    mut filter: Option<&mut FieldFilter>,
) -> u64 {
    let (column, _) = table.column_and_writes(index);
    rows.fold(0, |total, row| {
        let seed = seed ^ table.entities()[row].to_bits();
        total.wrapping_add(if let Some(filter) = &mut filter {
            Checksummer::filtered(filter, seed, |sum| column.feed(row, sum))
        } else {
            let mut sum = Checksummer::new(seed);
            column.feed(row, &mut sum);
            sum.finish()
        })
    })
}

fn add_names<'a>(value: &'a Value, names: &mut BTreeSet<&'a str>) {
    match value {
        Value::Struct(_, fields) | Value::Variant(_, fields) => {
            for (name, field) in fields {
                names.insert(name);
                add_names(field, names);
            }
        }
        Value::List(items) => items.iter().for_each(|item| add_names(item, names)),
        Value::Map(entries) => entries.iter().for_each(|(_, item)| add_names(item, names)),
        _ => {}
    }
}

/// The likeliest sets first: each prefix of `fields`, then each one alone, then each pair.
fn subsets(fields: &[FieldName]) -> impl Iterator<Item = Vec<FieldName>> {
    let prefixes = (0..=fields.len()).map(|len| fields[..len].to_vec());
    let singles = fields.iter().map(|&field| vec![field]);
    let pairs = (1..fields.len()).flat_map(|b| (0..b).map(move |a| [a, b]));
    prefixes
        .chain(singles)
        .chain(pairs.map(|pair| pair.map(|at| fields[at]).to_vec()))
        .take(MOST_TRIALS)
}
