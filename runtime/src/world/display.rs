//! What becomes of display entities when the simulation beside them is replaced.

use super::{FrameEvent, World};
use crate::data::{AsComponent, Component, Data, Declaration, Descriptor, StateVTable};
use crate::entity::{Entity, Realm};

/// The tick that spawned a display entity.
pub(super) struct SpawnedIn(u64);

impl Component for SpawnedIn {}

impl Data for SpawnedIn {
    type DeclaredAs = AsComponent;
    const DESCRIPTOR: Descriptor<Self> =
        Descriptor::component(Declaration::built_in("SpawnedIn"), StateVTable::NOTHING);
}

impl World {
    /// Must be called for each new display entity.
    pub(crate) fn record_spawn_tick(&mut self, entity: Entity) {
        if self.time().in_tick() {
            let tick = SpawnedIn(self.time().tick());
            _ = self.with_visible(Realm::Display, |world| world.insert(entity, tick));
        }
    }

    /// The last step of a restore or a load. It despawns the display entities that ticks after the
    /// restored one spawned, since a replay of those ticks spawns them again.
    pub(super) fn despawn_discarded_display(&mut self) {
        let (now, id) = (self.time().tick(), self.storage.id_of::<SpawnedIn>());
        let mut discarded = Vec::new();
        for table in self.storage.display_tables() {
            let ticks = table.column(id).map_or(&[][..], |ticks| ticks.values());
            let rows = table.entities().iter().zip(ticks);
            discarded
                .extend(rows.filter(|(_, SpawnedIn(tick))| *tick > now).map(|(&entity, _)| entity));
        }
        for entity in discarded {
            self.despawn_tree(entity);
        }
        self.emit(FrameEvent::Replaced);
    }
}
