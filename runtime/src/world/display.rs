//! What becomes of display entities when the simulation beside them is replaced.

use super::{Beat, World};
use crate::data::{About, AsComponent, Component, Data, Declaration, Keeping};
use crate::entity::{Entity, Realm};

/// The tick that spawned a display entity.
pub(super) struct SpawnedIn(u64);

impl Component for SpawnedIn {}

impl Data for SpawnedIn {
    type DeclaredAs = AsComponent;
    const ABOUT: About<Self> =
        About::component(Declaration::built_in("SpawnedIn"), Keeping::NOTHING);
}

impl World {
    /// Follows the spawning of every display entity.
    pub(crate) fn date_display_entity(&mut self, entity: Entity) {
        if self.time().in_tick() {
            let date = SpawnedIn(self.time().tick());
            _ = self.seeing(Realm::Display, |world| world.insert(entity, date));
        }
    }

    /// Ends a restore or a load. What the discarded ticks spawned goes, or a replay would double it.
    pub(super) fn settle_display(&mut self) {
        let (now, id) = (self.time().tick(), self.storage.id_of::<SpawnedIn>());
        let mut unborn = Vec::new();
        for table in self.storage.displayed() {
            let dates = table.column(id).map_or(&[][..], |dates| dates.values());
            let rows = table.entities().iter().zip(dates);
            unborn
                .extend(rows.filter(|(_, SpawnedIn(tick))| *tick > now).map(|(&entity, _)| entity));
        }
        for entity in unborn {
            self.despawn_tree(entity);
        }
        self.beat(Beat::Replaced);
    }
}
