//! Matches the display entities that a replayed tick spawns with those of its earlier runs, so that
//! the frame phases go on with the ones that they know.

use std::hash::{Hash, Hasher};
use std::mem;

use super::lifetime::Lifetime;
use super::mode::TickMode;
use crate::ecs::data::Checksummer;
use crate::ecs::entity::{Entity, Realm};
use crate::ecs::world::World;

impl World {
    /// At the end of a tick: calls [`match_spawn`](Self::match_spawn) for each display entity that
    /// the tick spawned. Those of a silent tick are discarded. Returns whether any parked entity
    /// may have come back.
    #[inline]
    pub(in crate::ecs::world) fn match_display_spawns(&mut self) -> bool {
        if self.display.spawned.is_empty() {
            return false;
        }
        let mut spawned = mem::take(&mut self.display.spawned);
        for entity in spawned.drain(..) {
            if self.is_silent() {
                self.despawn_unseen(entity);
            } else if self.storage.locate_any(entity).is_some() {
                self.with_visible(Realm::Display, |world| world.match_spawn(entity));
            }
        }
        self.display.spawned = spawned;
        self.tick_mode() == TickMode::Replayed
    }

    /// Logs a display entity that the running tick has spawned. If an earlier run of the tick
    /// spawned an equal one, at most one of the two may be in the world. The old one is preferred,
    /// since frames may have animated it or given it a mesh.
    fn match_spawn(&mut self, new: Entity) {
        let (hash, now) = (self.hash_display(new), self.now());
        let Some(entry) = self.history.log.record(hash, Some(new)) else { return };
        let Some(old) = entry.entity else { return };
        let parking = self.display.parkings.get(old).copied();
        let lifetime = self
            .display
            .lifetimes
            .get(old)
            .map_or(Lifetime::new(now), |it| it.spawned_again(now.point));
        if parking.is_some_and(|parking| parking.announced) {
            // The frame phases have seen the old one go, so the new one starts afresh.
            entry.entity = Some(new);
            self.display.lifetimes.insert(new, lifetime);
            return self.drop_one_parked(old);
        }
        if parking.is_some() {
            self.unpark(old, self.hierarchy().parent(new));
        }
        // The old one takes over the children and the sources of the new one. If it is dead, a frame system has
        // despawned it, as when an effect has played to its end, and the effect must not play again.
        if self.contains(old) {
            self.display.lifetimes.insert(old, lifetime);
            while let Some(child) = self.hierarchy().first_child(new)
                && self.set_parent(child, old).is_ok()
            {}
            self.redirect_sources(new, old);
        }
        while let Some(child) = self.hierarchy().first_child(new) {
            self.despawn_tree(child);
        }
        self.despawn_unseen(new);
    }

    /// Points each relation that points at `from` at `to` instead.
    fn redirect_sources(&mut self, from: Entity, to: Entity) {
        for at in 0..self.storage.types.hooked().len() {
            let Some(relation) = self.relation(self.storage.types.hooked()[at]) else { continue };
            while let Some(source) = (relation.first_source)(self, from) {
                (relation.set_target)(self, source, to);
                (relation.sync)(self, source);
            }
        }
    }

    /// Two display entities are equal if this hash is. It covers the components and the parent, but
    /// of a parent that is a display entity only that there is one, since its id differs from run
    /// to run.
    fn hash_display(&self, entity: Entity) -> u64 {
        let mut sum = Checksummer::new(0);
        let parent = self.hierarchy().parent(entity);
        parent.map(|parent| Some(parent).filter(|parent| !parent.is_display())).hash(&mut sum);
        for (id, column, row) in self.storage.components_of(entity) {
            id.hash(&mut sum);
            column.feed(row, &mut sum);
        }
        sum.finish()
    }
}
