//! A pass over all entities that can stop at a deadline, and go on in a later frame.
//!
//! It goes by the entities' indices. Rows move while the game runs, so a pass over the tables would
//! miss some entities and meet others twice.

use std::time::Instant;

use crate::ecs::{Entity, Location, Realm, TableId, World};

/// What a visit to one entity took, roughly, as a share of the work between two looks at the clock.
#[derive(Clone, Copy)]
pub(super) enum Effort {
    Slight = 1,
    /// A value was described.
    Great = 64,
}

const EFFORT_PER_LOOK: u32 = 512;

/// The realm and the index to go on from.
pub(super) struct Walk(Realm, usize);

impl Default for Walk {
    fn default() -> Self {
        Self(Realm::Simulation, 0)
    }
}

impl Walk {
    /// Returns whether it has come to the end. The entities come in ascending order.
    pub(super) fn run(
        &mut self,
        world: &World,
        deadline: Instant,
        mut visit: impl FnMut(Entity, Location) -> Effort,
    ) -> bool {
        let mut effort = 0;
        loop {
            for (entity, at) in world.storage().located_from(self.0, self.1) {
                effort += visit(entity, at) as u32;
                if effort >= EFFORT_PER_LOOK {
                    effort = 0;
                    if Instant::now() >= deadline {
                        self.1 = entity.index() + 1;
                        return false;
                    }
                }
            }
            if self.0 == Realm::Display {
                return true;
            }
            *self = Self(Realm::Display, 0);
        }
    }
}

/// Something that is worked out once for each table that a walk meets.
pub(super) struct PerTable<T>(Vec<Option<T>>);

impl<T: Copy> PerTable<T> {
    pub(super) fn new(world: &World) -> Self {
        Self(vec![None; world.storage().table_count()])
    }

    pub(super) fn get(&mut self, table: TableId, make: impl FnOnce() -> T) -> T {
        *self.0[table.index()].get_or_insert_with(make)
    }
}
