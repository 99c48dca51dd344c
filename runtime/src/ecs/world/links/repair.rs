//! Mends the indexes of relations after entities have come or gone without hooks.
//!
//! The links of display entities and of transient relations are in no snapshot. They can be wrong once
//! a restore has taken away an entity at either end, or has parked one or brought it back. Whatever
//! does that *doubts* the entity, and the next repair checks only the links of the doubted.

use std::mem;

use crate::ecs::entity::{Entity, Realm};
use crate::ecs::world::{Repair, World};

/// More doubted entities than this are not listed, which bounds the list of an app that runs no frame.
const MOST_LISTED: usize = 1 << 16;

/// The entities whose links the next repair must check.
#[derive(Default)]
pub(in crate::ecs::world) struct Doubted {
    entities: Vec<Entity>,
    is_everyone: bool,
    /// An empty list, kept for its buffer.
    spare: Vec<Entity>,
}

impl World {
    #[inline]
    pub(in crate::ecs::world) fn doubt_links_of(&mut self, entity: Entity) {
        if !self.storage.types.hooked().is_empty() {
            match self.doubted.entities.len() {
                MOST_LISTED => self.doubt_all_links(),
                _ => self.doubted.entities.push(entity),
            }
        }
    }

    pub(in crate::ecs::world) fn doubt_links_of_dead(&mut self, entities: &[Entity]) {
        if !self.storage.types.hooked().is_empty() {
            for &entity in entities {
                if self.storage.locate_any(entity).is_none() {
                    self.doubt_links_of(entity);
                }
            }
        }
    }

    pub(in crate::ecs::world) fn doubt_all_links(&mut self) {
        self.doubted.is_everyone = true;
    }

    /// Repairs the doubted links. In the mode that skips nothing it checks all that are in no snapshot.
    #[inline]
    pub(in crate::ecs::world) fn repair_frame_links(&mut self) {
        self.doubted.is_everyone |= !self.storage.clock.skips;
        // A source that is parked with its target may itself be a target.
        while self.doubted.is_everyone || !self.doubted.entities.is_empty() {
            let Doubted { entities, is_everyone, spare } = &mut self.doubted;
            let (mut doubted, is_everyone) =
                (mem::replace(entities, mem::take(spare)), mem::take(is_everyone));
            self.repair_links(if is_everyone { Repair::FrameSide } else { Repair::Of(&doubted) });
            doubted.clear();
            self.doubted.spare = doubted;
        }
    }

    /// Makes the indexes of relations agree with the components again, and calls no hook.
    pub(in crate::ecs::world) fn repair_links(&mut self, repair: Repair<'_>) {
        for at in 0..self.storage.types.hooked().len() {
            let id = self.storage.types.hooked()[at];
            let Some(relation) = self.relation(id) else { continue };
            let dangling =
                self.with_visible(Realm::Display, |world| (relation.repair)(world, repair));
            self.without_hooks(|world| {
                for source in dangling {
                    let may_wait = relation.despawns && repair != Repair::Load;
                    let target = (relation.target)(world, source).filter(|_| may_wait);
                    if !target.is_some_and(|target| world.park_source(source, target, false)) {
                        world.lose_target(source, id);
                    }
                }
            });
        }
    }
}
