//! The simulation's state, copied in memory.

use std::any::TypeId;
use std::collections::BTreeSet;
use std::fmt;

use super::display::SpawnedIn;
use super::slots::Entry;
use super::{Slot, SnapshotError, Standing, Tenancy, World};
use crate::access::Facts;
use crate::entity::{Ids, Realm};
use crate::storage::{ComponentType, Image};

/// The whole state of a simulation at one tick, from [`App::snapshot`](crate::App::snapshot).
///
/// Any app of the same program can restore it. The default is empty: a buffer for
/// [`App::snapshot_into`](crate::App::snapshot_into).
pub struct Snapshot {
    /// `None` until everything has been copied.
    tick: Option<u64>,
    image: Image,
    ids: Ids,
    slots: Vec<(Tenancy, Slot)>,
}

impl Snapshot {
    /// The number of ticks that had run; `None` if the snapshot is empty.
    pub fn tick(&self) -> Option<u64> {
        self.tick
    }
}

impl Default for Snapshot {
    fn default() -> Self {
        let (image, ids) = (Image::default(), Ids::new(Realm::Simulation));
        Self { tick: None, image, ids, slots: Vec::new() }
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Snapshot")
            .field("tick", &self.tick)
            .field("entities", &self.image.entity_count())
            .finish_non_exhaustive()
    }
}

impl World {
    fn simulated_slots(&self) -> impl Iterator<Item = &Entry> {
        self.slots.entries().iter().filter(|entry| entry.is_simulated())
    }

    fn check_cloneable(&self) -> Result<(), SnapshotError> {
        let columns = self.storage.simulated().flat_map(|table| self.storage.columns(table));
        Self::check_copying(columns.map(|(tabled, _)| &tabled.component), self.simulated_slots())
    }

    /// Fails with every one of the given types that a snapshot cannot hold.
    pub(crate) fn check_copying<'a>(
        components: impl Iterator<Item = &'a ComponentType>,
        slots: impl Iterator<Item = &'a Entry>,
    ) -> Result<(), SnapshotError> {
        let lacking = components.filter(|component| !component.clones);
        let (mut not_clone, mut not_send) = (BTreeSet::new(), BTreeSet::new());
        lacking.for_each(|component| _ = not_clone.insert(component.facts.label()));
        for entry in slots {
            match entry.slot.about() {
                about if !about.clones => _ = not_clone.insert(entry.label.clone()),
                about if !about.send => _ = not_send.insert(entry.label.clone()),
                _ => {}
            }
        }
        match (not_clone.is_empty(), not_send.is_empty()) {
            (false, _) => Err(SnapshotError::NotClone(not_clone.into_iter().collect())),
            (_, false) => Err(SnapshotError::NotSend(not_send.into_iter().collect())),
            _ => Ok(()),
        }
    }

    /// The component types that this world has met, and that its simulation could come to hold.
    pub(crate) fn met_components(&self) -> impl Iterator<Item = ComponentType> {
        let is_for_display = |id| id == TypeId::of::<SpawnedIn>();
        self.storage.tabled_types().filter(move |component| !is_for_display(component.facts.id))
    }

    pub(crate) fn capture(&self, snapshot: &mut Snapshot) -> Result<(), SnapshotError> {
        self.check_cloneable()?;
        snapshot.tick = None;
        snapshot.image.capture(&self.storage);
        snapshot.ids.copy_from(&self.ids[Realm::Simulation]);
        let mut used = 0;
        for entry in self.simulated_slots() {
            if snapshot.slots.get(used).is_none_or(|(tenancy, _)| tenancy.key != entry.tenancy.key)
            {
                snapshot.slots.insert(used, (entry.tenancy, entry.slot.empty_twin()));
            }
            snapshot.slots[used].0 = entry.tenancy;
            snapshot.slots[used].1.copy_from(&entry.slot);
            used += 1;
        }
        snapshot.slots.truncate(used);
        snapshot.tick = Some(self.time().tick());
        Ok(())
    }

    fn check_fits(&self, snapshot: &Snapshot) -> Result<(), SnapshotError> {
        snapshot.tick.ok_or(SnapshotError::Empty)?;
        let is_marked = |id: TypeId| self.storage.is_marked_transient(id);
        let slots = snapshot.slots.iter().map(|(_, slot)| slot.about().facts);
        let components = self.storage.misfit(&snapshot.image).map(|component| component.facts);
        let misfit: Option<Facts> =
            slots.filter(|facts| is_marked(facts.id)).chain(components).next();
        misfit.map_or(Ok(()), |facts| Err(SnapshotError::TransientHere(facts.label())))
    }

    pub(crate) fn restore(&mut self, snapshot: &Snapshot) -> Result<(), SnapshotError> {
        self.check_fits(snapshot)?;
        let holders = self.holders();
        self.ids[Realm::Simulation].copy_from(&snapshot.ids);
        self.storage.restore(&snapshot.image);
        self.storage.retain_transient(|_| true);
        self.restore_slots(&snapshot.slots);
        self.announce_losses(holders);
        self.despawn_orphans();
        self.settle_display();
        Ok(())
    }

    fn restore_slots(&mut self, saved: &[(Tenancy, Slot)]) {
        for (tenancy, slot) in saved {
            let id = self.slots.find_or_add(*tenancy, || slot.empty_twin());
            if self.slots.entry(id).tenancy.standing != Standing::Transient {
                self.slots[id].rewind_to(slot);
            }
        }
        if self.simulated_slots().count() == saved.len() {
            return;
        }
        // What first got a value in the discarded future goes back to having none.
        for entry in self.slots.entries_mut().iter_mut().filter(|entry| entry.is_simulated()) {
            if saved.iter().all(|(tenancy, _)| tenancy.key != entry.tenancy.key) {
                entry.slot.empty();
            }
        }
    }
}
