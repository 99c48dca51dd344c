//! Gives a tick its entries of the log, as input and events.

use crate::app::App;
use crate::base::hash::stable_hash;
use crate::ecs::{Inboxes, SlotId, World};
use crate::game::input::{PlayerEntry, RawInput, TickInput};
use crate::netplay::PresentPlayers;
use crate::netplay::orders::OrderTypes;
use crate::netplay::protocol::Entry;

/// What a match carries.
#[derive(Default)]
pub(crate) struct Feed {
    /// The slot of each type of action's `Input`. An entry names one by its index, its *kind*.
    pub(super) inputs: Vec<SlotId>,
    pub(crate) orders: OrderTypes,
}

impl Feed {
    /// It carries the input in the slot `named`, and any other that a tick may read. The rest stays on
    /// this machine, and is idle to the ticks, so that it changes no checksum.
    pub(crate) fn new(app: &mut App, named: Option<SlotId>, orders: &OrderTypes) -> Self {
        let (world, schedule) = (app.world(), app.schedule());
        let may_be_read = |&slot: &SlotId| {
            let id = world.slots()[slot].data_type().info.id;
            Some(slot) == named
                || schedule.simulation().any(|(_, access)| {
                    access.type_accesses().any(|it| it.info.id == id)
                        || (access.is_exclusive() && !world.slots().entry(slot).meta.is_lazy)
                })
        };
        let (inputs, others): (Vec<_>, Vec<_>) =
            world.input_actions().map(|(slot, _)| slot).partition(may_be_read);
        for slot in others {
            app.world_mut().forget_input_of_last_tick(slot);
        }
        Self { inputs, orders: orders.clone() }
    }

    /// Of the names and the order of the actions.
    pub(crate) fn actions_fingerprint(&self, world: &World) -> u64 {
        let carried = world.input_actions().filter(|(slot, _)| self.inputs.contains(slot));
        carried.fold(0, |hash, (_, names)| stable_hash(hash, names))
    }

    /// Prepares the world for a tick with these entries.
    pub(super) fn give<'e>(
        &self,
        world: &mut World,
        entries: impl Iterator<Item = &'e Entry> + Clone,
    ) {
        let mut given = TickInput::default();
        for entry in entries.clone() {
            match entry {
                Entry::Input { player, kind, input } => {
                    let Some(&slot) = self.inputs.get(usize::from(*kind)) else { continue };
                    given.of_player(slot, *player).follow_with(input);
                }
                Entry::Order { .. } => {}
                Entry::Change(change) => {
                    PresentPlayers::update(world, change.roster.players());
                    // A machine that goes lets go of everything.
                    for &player in &change.leaving {
                        for &slot in &self.inputs {
                            *given.of_player(slot, player) = RawInput::default();
                        }
                    }
                }
            }
        }
        for PlayerEntry { slot, player, input } in &mut given.players {
            input.release_what_was_held(&world.input_of_last_tick(*slot, *player));
        }
        given.give_to(world);
        self.deliver(world, entries, Inboxes::RolledBack);
    }

    /// Sends a tick's events: who has left and joined, and then the orders, from the lowest player's.
    pub(super) fn deliver<'e>(
        &self,
        world: &mut World,
        entries: impl Iterator<Item = &'e Entry>,
        inboxes: Inboxes,
    ) {
        let mut orders = Vec::new();
        for entry in entries {
            match entry {
                Entry::Change(change) => _ = world.put_in_inboxes(&change.events(), None, inboxes),
                Entry::Order { player, order } => orders.push((*player, order)),
                Entry::Input { .. } => {}
            }
        }
        orders.sort_by_key(|(player, _)| *player);
        for (player, order) in orders {
            self.orders.deliver(world, order, player, inboxes);
        }
    }
}
