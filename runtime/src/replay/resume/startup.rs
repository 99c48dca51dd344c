//! Takes a running app back to before Startup, and runs that again.

use std::hash::Hasher;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use crate::app::App;
use crate::base::stamp::Stamp;
use crate::ecs::{Checksummer, Domain, Entity, Slot, SlotId, World};
use crate::replay::recording::ReplayError;
use crate::save::{self, Names};

/// What Startup found, and what it has made outside the simulation.
#[derive(Default)]
pub(crate) struct Startup {
    /// The simulation before it; `None` if Startup cannot run again.
    before: Option<Vec<u8>>,
    /// The constants that had a value before it.
    earlier_constants: Vec<Constant>,
    /// The constants that it has set or changed.
    constants: Vec<SlotId>,
    /// Until it ends, the display entities from before it; afterwards, its own.
    display: Vec<Entity>,
}

struct Constant {
    slot: SlotId,
    stamp: Stamp,
    is_default: bool,
}

fn constants(world: &World) -> impl Iterator<Item = (SlotId, &Slot)> {
    let slots = world.slots().ids().map(|id| (id, &world.slots()[id]));
    slots.filter(|(_, slot)| slot.data_type().info.domain == Domain::Constant && slot.is_filled())
}

fn is_default(slot: &Slot) -> bool {
    let [value, default] = [slot, &slot.new_empty()].map(|slot| {
        let mut sum = Checksummer::new(0);
        slot.checksum(&mut sum);
        slot.is_filled().then(|| sum.finish())
    });
    value == default
}

impl Startup {
    /// Must be called just before Startup runs.
    pub(crate) fn begin(app: &App) -> Self {
        let constant = |(id, slot): (_, &Slot)| {
            let is_default = is_default(slot);
            Constant { slot: id, stamp: slot.borrow_stamp(), is_default }
        };
        Self {
            before: save::write_keyframe(app.world(), app.catalog(), &Names::AtFirstUse).ok(),
            earlier_constants: constants(app.world()).map(constant).collect(),
            constants: Vec::new(),
            display: app.world().display_entities().collect(),
        }
    }

    /// Must be called just after it.
    pub(crate) fn end(&mut self, world: &World) {
        for (id, slot) in constants(world) {
            match self.earlier_constants.iter().find(|earlier| earlier.slot == id) {
                Some(earlier) if earlier.stamp == slot.borrow_stamp() => {}
                // The value that the builder gave it is gone.
                Some(earlier) if !earlier.is_default => self.before = None,
                _ => self.constants.push(id),
            }
        }
        self.earlier_constants.clear();
        self.find_own_display(world);
    }

    /// Leaves out what belongs to a transient state, which is not entered again.
    fn find_own_display(&mut self, world: &World) {
        let storage = world.storage();
        let is_of_transient_state = |entity| {
            let mut types = storage.components_of(entity).map(|(id, ..)| &storage.types[id].data);
            types.any(|data| data.info.name == "EndsWith" && storage.types.is_transient(data))
        };
        self.display.sort_unstable();
        let new = world.display_entities().filter(|it| self.display.binary_search(it).is_err());
        self.display = new.filter(|&entity| !is_of_transient_state(entity)).collect();
    }

    /// Runs Startup again on what it first found. Returns `false`, with nothing done, if it cannot.
    pub(super) fn run_again(&mut self, app: &mut App) -> Result<bool, ReplayError> {
        let Some(before) = &self.before else { return Ok(false) };
        // A load keeps these slots if the save lacks them, and here Startup is to fill them.
        app.world_and_catalog().1.startup_slots.clear();
        app.load(before)?;
        for entity in self.display.drain(..) {
            // The game may have despawned it.
            _ = app.world.despawn(entity);
        }
        app.world.unfix_constants(&self.constants);
        let earlier: Vec<_> = app.world.display_entities().collect();
        let run = |app: &mut App| app.run_startup_phase().unwrap_or_else(|error| panic!("{error}"));
        let outcome = catch_unwind(AssertUnwindSafe(|| app.guarded(run)));
        self.display = earlier;
        self.find_own_display(&app.world);
        outcome.unwrap_or_else(|panic| resume_unwind(panic));
        Ok(true)
    }
}
