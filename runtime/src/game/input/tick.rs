//! The input of one tick as a value, for code that does not know the game's types of action.

use std::mem;
use std::sync::{Arc, Weak};

use super::{Action, Input, PlayerInput, RawInput};
use crate::ecs::{RollbackPolicy, SlotId, World};

/// The input of one tick, for every player and every type of action. It can be read from a world that
/// is about to run the tick, and given to any world of the same app that is at the tick before.
///
/// A player's input is *implied* if it holds what the last tick held, with no press, release or motion.
/// Only the players whose input is not implied are listed, so for most ticks this is empty.
#[derive(Default)]
pub(crate) struct TickInput {
    pub(crate) players: Vec<PlayerEntry>,
}

/// What one player does in a tick, with one type of action.
pub(crate) struct PlayerEntry {
    /// The slot of that type's [`Input`]. Another process knows the slot only by its label.
    pub(crate) slot: SlotId,
    pub(crate) player: u8,
    pub(crate) input: RawInput,
}

impl TickInput {
    /// Overwrites this with what the world's next tick gets, if it begins now.
    pub(crate) fn read_next_tick(&mut self, world: &World) {
        self.players.clear();
        for (slot, callbacks) in world.inputs().filter(|it| world.slots()[it.0].is_filled()) {
            (callbacks.read_next)(world, slot, &mut self.players);
        }
    }

    /// One player's entry, which is added as idle if there is none.
    pub(crate) fn of_player(&mut self, slot: SlotId, player: u8) -> &mut RawInput {
        let found = self.players.iter().position(|it| (it.slot, it.player) == (slot, player));
        let index = found.unwrap_or_else(|| {
            self.players.push(PlayerEntry { slot, player, input: RawInput::default() });
            self.players.len() - 1
        });
        &mut self.players[index].input
    }

    /// After ticks that were given their input: drops what was fed before them, and goes on holding
    /// what the latest given input holds.
    pub(crate) fn carry_on(world: &mut World) {
        world.for_each_input(|world, slot, callbacks| {
            if world.slots()[slot].is_filled() {
                (callbacks.carry_on)(world, slot);
            }
        });
    }

    /// Gives the world's next tick exactly this input, whatever has been fed to its controls.
    pub(crate) fn give_to(&self, world: &mut World) {
        world.for_each_input(|world, slot, callbacks| {
            if world.slots()[slot].is_filled() {
                (callbacks.imply_next)(world, slot);
            }
            self.players
                .iter()
                .filter(|it| it.slot == slot)
                .for_each(|entry| (callbacks.set_next)(world, entry));
        });
    }
}

/// The extension of each `Input`.
pub(super) struct InputCallbacks {
    actions: &'static [&'static str],
    /// Lists each player whose input for the next tick is not the implied one.
    read_next: fn(&World, SlotId, &mut Vec<PlayerEntry>),
    /// Gives every player the implied input for the next tick.
    imply_next: fn(&mut World, SlotId),
    set_next: fn(&mut World, &PlayerEntry),
    read_last: fn(&World, SlotId, u8) -> RawInput,
    forget_last: fn(&mut World, SlotId),
    swap_pending: fn(&mut World, SlotId, u8, &RawInput) -> RawInput,
    set_own: fn(&mut World, SlotId, Weak<u8>),
    carry_on: fn(&mut World, SlotId),
}

impl World {
    /// The slot of each `Input` that is not transient, and the names of its actions.
    pub(crate) fn input_actions(&self) -> impl Iterator<Item = (SlotId, &'static [&'static str])> {
        self.inputs().map(|(slot, callbacks)| (slot, callbacks.actions))
    }

    pub(crate) fn input_of_last_tick(&self, slot: SlotId, player: u8) -> RawInput {
        (self.input_callbacks(slot).read_last)(self, slot, player)
    }

    /// Makes every player idle in the last tick.
    pub(crate) fn forget_input_of_last_tick(&mut self, slot: SlotId) {
        if self.slots()[slot].is_filled() {
            (self.input_callbacks(slot).forget_last)(self, slot);
        }
    }

    /// Replaces what a player has been fed since the last tick.
    pub(crate) fn swap_pending_input(
        &mut self,
        slot: SlotId,
        player: u8,
        new: &RawInput,
    ) -> RawInput {
        (self.input_callbacks(slot).swap_pending)(self, slot, player, new)
    }

    /// Has an `Input` act as this player's outside the ticks, until the number is dropped.
    pub(crate) fn set_own_player(&mut self, slot: SlotId, player: Option<&Arc<u8>>) {
        (self.input_callbacks(slot).set_own)(
            self,
            slot,
            player.map_or(Weak::new(), Arc::downgrade),
        );
    }

    fn input_callbacks(&self, slot: SlotId) -> &'static InputCallbacks {
        self.slots()[slot].data_type().callbacks.extension().expect("the slot is an `Input`'s")
    }

    fn for_each_input(&mut self, mut visit: impl FnMut(&mut Self, SlotId, &InputCallbacks)) {
        for index in 0..self.slots().with_frame_callback().len() {
            let slot = self.slots().with_frame_callback()[index];
            if let Some(callbacks) = self.callbacks_if_input(slot) {
                visit(self, slot, callbacks);
            }
        }
    }

    fn inputs(&self) -> impl Iterator<Item = (SlotId, &'static InputCallbacks)> {
        let slots = self.slots().with_frame_callback().iter();
        slots.filter_map(|&slot| Some((slot, self.callbacks_if_input(slot)?)))
    }

    /// `None` unless the slot is that of an `Input` which is not transient.
    #[inline]
    fn callbacks_if_input(&self, slot: SlotId) -> Option<&'static InputCallbacks> {
        let entry = self.slots().entry(slot);
        let callbacks = entry.slot.data_type().callbacks.extension()?;
        (entry.meta.policy != RollbackPolicy::Transient).then_some(callbacks)
    }
}

impl<A: Action> Input<A> {
    pub(super) const CALLBACKS: InputCallbacks = InputCallbacks {
        actions: A::NAMES,
        read_next: Self::read_next,
        imply_next: Self::imply_next,
        set_next: |world, PlayerEntry { slot, player, input }| {
            Self::edit_next_tick(world, *slot, |all| {
                all.player_mut(*player).set_next_tick(input.typed());
            });
        },
        read_last: |world, slot, player| {
            let input: &Self = world.slots()[slot].get().expect("it has a default");
            RawInput::of(&input.player(player).tick)
        },
        forget_last: |world, slot| {
            for controls in &mut world.slot_mut::<Self>(slot).players {
                controls.tick = PlayerInput::default();
            }
        },
        swap_pending: |world, slot, player, new| {
            let controls = world.slot_mut::<Self>(slot).player_mut(player);
            RawInput::of(&mem::replace(&mut controls.pending, new.typed()))
        },
        set_own: |world, slot, own| world.slot_mut::<Self>(slot).own = own,
        carry_on: |world, slot| {
            for controls in &mut world.slot_mut::<Self>(slot).players {
                controls.pending = controls.next_tick.unwrap_or(controls.tick).continued();
            }
        },
    };

    fn read_next(world: &World, slot: SlotId, found: &mut Vec<PlayerEntry>) {
        let input: &Self = world.slots()[slot].get().expect("it has a default");
        for (player, controls) in (0..=u8::MAX).zip(&input.players) {
            let next = controls.of_next_tick();
            if next != controls.tick.continued() {
                found.push(PlayerEntry { slot, player, input: RawInput::of(&next) });
            }
        }
    }

    fn imply_next(world: &mut World, slot: SlotId) {
        Self::edit_next_tick(world, slot, |all| {
            for controls in &mut all.players {
                controls.set_next_tick(controls.tick.continued());
            }
        });
    }

    /// Giving a tick its input does not count as a borrow of the simulation. No checksum covers that
    /// input yet, and snapshots never skip an `Input`.
    #[inline]
    fn edit_next_tick(world: &mut World, slot: SlotId, edit: impl FnOnce(&mut Self)) {
        world.edit_slot_unstamped(slot, edit);
    }
}
