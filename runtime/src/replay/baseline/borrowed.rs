//! Finds the host's changes that no checksum shows, such as one to a `#[checksum(skip)]` field or to
//! the order of children.
//!
//! Whatever was borrowed mutably between two ticks may have changed, so it is recorded. But a frame
//! system may borrow the same values in every frame and change none. So a type that has been
//! borrowed is *watched* for a while: its saved form is hashed after each tick, and a borrow then
//! counts only if that hash has changed.

use std::hash::Hasher;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::changes::Changes;
use crate::base::stamp::Stamp;
use crate::ecs::codec::{Encoder, Fault};
use crate::ecs::{
    BlockSums, ChangeCursor, Checkpoint, Checksummer, ComponentId, InterpolationRole, SlotId,
    Storage, Table, TableId, World,
};

/// How many ticks a type stays watched after its last borrow.
const WATCHED_TICKS: u32 = 32;

/// What the host and the frame phases have borrowed mutably since the last tick.
#[derive(Default)]
pub(super) struct Borrowed {
    /// When borrows were last looked for, and the stamp that each editable slot had then.
    since: Checkpoint,
    stamps: Vec<Stamp>,
    /// What has been found since the last tick.
    found: Changes,
    components: FxHashMap<ComponentId, (Watch, BlockHashes)>,
    slots: FxHashMap<SlotId, Watch>,
}

#[derive(Default)]
struct Watch {
    /// Of the saved form at the end of the last tick; `None` if that is unknown.
    hash: Option<u64>,
    ticks_since_borrow: u32,
}

impl Watch {
    /// Notes a borrow, and returns whether it may have changed something.
    fn borrow(&mut self, hash_now: impl FnOnce() -> Option<u64>) -> bool {
        self.ticks_since_borrow = 0;
        self.hash.is_none() || self.hash != hash_now()
    }

    /// Notes the end of a tick, and returns whether the watch goes on.
    fn renew(&mut self, hash_now: impl FnOnce() -> Option<u64>) -> bool {
        self.ticks_since_borrow += 1;
        let goes_on = self.ticks_since_borrow <= WATCHED_TICKS;
        self.hash = goes_on.then(hash_now).flatten();
        goes_on
    }
}

impl Borrowed {
    /// Takes the present as unchanged, at the end of a tick or after a restore.
    pub(super) fn retake(&mut self, world: &World) {
        (self.found.components, self.found.structure) = (false, false);
        self.found.slots.clear();
        self.components.retain(|&id, (watch, blocks)| {
            watch.renew(|| blocks.total(world.storage(), id, &hash_rows))
        });
        self.slots.retain(|&id, watch| watch.renew(|| hash_slot(world, id)));
        self.ignore_so_far(world);
    }

    /// Forgets the borrows that [`add_to`](Self::add_to) has not seen.
    pub(super) fn ignore_so_far(&mut self, world: &World) {
        self.since = world.storage().clock.checkpoint();
        self.stamps.clear();
        world.editable_slots().for_each(|(_, stamp)| self.stamps.push(stamp));
    }

    /// Adds all that was found since the last tick to the `changes` that checksums show.
    pub(super) fn add_to(&mut self, changes: &mut Changes, world: &World) {
        let found = &mut self.found;
        found.components |= changes.components;
        if !changes.structure && !changes.components {
            for id in borrowed_components(world.storage(), self.since) {
                let (watch, blocks) = self.components.entry(id).or_default();
                found.components |= watch.borrow(|| blocks.total(world.storage(), id, &hash_rows));
            }
        }
        found.slots.append(&mut changes.slots);
        for (index, (id, stamp)) in world.editable_slots().enumerate() {
            let is_borrowed =
                self.stamps.get(index) != Some(&stamp) && world.slots()[id].is_filled();
            if is_borrowed
                && !found.slots.contains(&id)
                && self.slots.entry(id).or_default().borrow(|| hash_slot(world, id))
            {
                found.slots.push(id);
            }
        }
        changes.components = found.components;
        if !found.slots.is_empty() {
            changes.slots.extend(world.slots().ids().filter(|id| found.slots.contains(id)));
            found.slots.clone_from(&changes.slots);
        }
    }
}

/// Each table of the simulation with its id, and each sparse set with none.
fn tables(storage: &Storage) -> impl Iterator<Item = (Option<TableId>, &Table)> {
    let tables = storage.simulation_ids().iter().map(|&id| (Some(id), storage.table(id)));
    tables.chain(storage.simulation_sets().map(|set| (None, set)))
}

fn borrowed_components(storage: &Storage, since: Checkpoint) -> Vec<ComponentId> {
    let (changed, mut borrowed) = (ChangeCursor::exact(storage, since), Vec::new());
    for (_, table) in tables(storage) {
        for (index, &id) in table.components().iter().enumerate() {
            if changed.is_borrowed(table, index)
                && storage.types[id].data.info.role != InterpolationRole::Copy
                && !borrowed.contains(&id)
            {
                borrowed.push(id);
            }
        }
    }
    borrowed
}

/// The hashes of one component's values, kept by block so that still rows cost nothing.
#[derive(Default)]
pub(crate) struct BlockHashes {
    taken_at: Checkpoint,
    tables: FxHashMap<Option<TableId>, BlockSums>,
}

impl BlockHashes {
    /// A sum over all values, so it stays the same when the drawn copies move a row.
    pub(crate) fn total(
        &mut self,
        storage: &Storage,
        id: ComponentId,
        hash_rows: &impl Fn(&Table, usize, Range<usize>) -> Option<u64>,
    ) -> Option<u64> {
        // After a failure the checkpoint is the default, so the next call hashes every row.
        let changed = ChangeCursor::exact(storage, std::mem::take(&mut self.taken_at));
        let (mut earlier, mut total) = (std::mem::take(&mut self.tables), 0_u64);
        for (key, table) in tables(storage) {
            let Some(index) = table.components().iter().position(|&it| it == id) else { continue };
            let mut sums = earlier.remove(&key).unwrap_or_default();
            let hash = |rows| hash_rows(table, index, rows).ok_or(());
            sums.refresh(changed.column(table, index), &hash).ok()?;
            total = total.wrapping_add(sums.total());
            self.tables.insert(key, sums);
        }
        self.taken_at = storage.clock.checkpoint();
        Some(total)
    }
}

fn hash_rows(table: &Table, index: usize, mut rows: Range<usize>) -> Option<u64> {
    let (column, _) = table.column_and_writes(index);
    rows.try_fold(0_u64, |total, row| {
        let seed = table.entities()[row].to_bits();
        Some(total.wrapping_add(hash_saved(seed, |encoder| column.encode_row(row, encoder))?))
    })
}

/// The saved form of the hierarchy depends on the entities too, so a borrow of it always counts.
fn hash_slot(world: &World, id: SlotId) -> Option<u64> {
    let slot = &world.slots()[id];
    let is_whole = slot.is_filled() && !slot.loads_in_part();
    is_whole.then(|| hash_saved(0, |encoder| slot.encode(encoder))).flatten()
}

fn hash_saved(seed: u64, encode: impl FnOnce(&mut Encoder) -> Result<(), Fault>) -> Option<u64> {
    let (mut encoder, mut sum) = (Encoder::new(Vec::new()), Checksummer::new(seed));
    encode(&mut encoder).ok()?;
    sum.write(&encoder.into_bytes());
    Some(sum.finish())
}
