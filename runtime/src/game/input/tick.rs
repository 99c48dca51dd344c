//! The input of one tick as a value, for code that does not know the game's types of action.

use super::value::finite;
use super::{Action, Input, PlayerInput};
use crate::ecs::{RollbackPolicy, SlotId, World};

/// The input of one tick, for every player and every type of action. It can be read from a world that
/// is about to run the tick, and given to any world of the same app that is at the tick before.
///
/// A player's input is *implied* if it holds what the last tick held, with no press, release or motion.
/// Only the players whose input is not implied are listed, so for most ticks this is empty.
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
    /// What the world's next tick gets, if it begins now.
    pub(crate) fn of_next_tick(world: &World) -> Self {
        let mut players = Vec::new();
        for (slot, callbacks) in world.inputs().filter(|it| world.slots()[it.0].is_filled()) {
            (callbacks.read_next)(world, slot, &mut players);
        }
        Self { players }
    }

    /// Gives the world's next tick exactly this input, whatever has been fed to its controls.
    pub(crate) fn give_to(&self, world: &mut World) {
        for (slot, callbacks) in world.inputs().collect::<Vec<_>>() {
            if world.slots()[slot].is_filled() {
                (callbacks.imply_next)(world, slot);
            }
            self.players
                .iter()
                .filter(|it| it.slot == slot)
                .for_each(|entry| (callbacks.set_next)(world, entry));
        }
    }
}

/// One player's input for one tick, with each action as its number.
pub(crate) struct RawInput {
    /// A bit for each action that is held, just pressed, and just released.
    pub(crate) buttons: [u64; 3],
    /// The axes and the motions that are not zero.
    pub(crate) values: [Vec<(u8, f32)>; 2],
}

impl RawInput {
    pub(crate) const MAX_ACTIONS: usize = 64;
}

/// The extension of each `Input`.
pub(super) struct InputCallbacks {
    actions: &'static [&'static str],
    /// Lists each player whose input for the next tick is not the implied one.
    read_next: fn(&World, SlotId, &mut Vec<PlayerEntry>),
    /// Gives every player the implied input for the next tick.
    imply_next: fn(&mut World, SlotId),
    set_next: fn(&mut World, &PlayerEntry),
}

impl World {
    /// The slot of each `Input` that is not transient, and the names of its actions.
    pub(crate) fn input_actions(&self) -> impl Iterator<Item = (SlotId, &'static [&'static str])> {
        self.inputs().map(|(slot, callbacks)| (slot, callbacks.actions))
    }

    fn inputs(&self) -> impl Iterator<Item = (SlotId, &'static InputCallbacks)> {
        let inputs = self.slots().extended::<InputCallbacks>();
        inputs.filter(|&(id, _)| self.slots().entry(id).meta.policy != RollbackPolicy::Transient)
    }
}

impl<A: Action> Input<A> {
    pub(super) const CALLBACKS: InputCallbacks = InputCallbacks {
        actions: A::NAMES,
        read_next: Self::read_next,
        imply_next: Self::imply_next,
        set_next: Self::set_next,
    };

    fn read_next(world: &World, slot: SlotId, found: &mut Vec<PlayerEntry>) {
        let input: &Self = world.slots()[slot].get().expect("it has a default");
        for (player, controls) in (0..=u8::MAX).zip(&input.players) {
            let next = controls.of_next_tick();
            if next != controls.tick.continued() {
                let values = [next.axes, next.motion].map(|values| {
                    (0..).zip(values.as_ref().iter().copied()).filter(|it| it.1 != 0.0).collect()
                });
                let input = RawInput { buttons: [next.held, next.pressed, next.released], values };
                found.push(PlayerEntry { slot, player, input });
            }
        }
    }

    fn imply_next(world: &mut World, slot: SlotId) {
        for controls in &mut world.slot_mut::<Self>(slot).players {
            controls.set_next_tick(controls.tick.continued());
        }
    }

    fn set_next(world: &mut World, PlayerEntry { slot, player, input }: &PlayerEntry) {
        let [held, pressed, released] = input.buttons;
        let mut next = PlayerInput::<A> { held, pressed, released, ..Default::default() };
        for (target, values) in [&mut next.axes, &mut next.motion].into_iter().zip(&input.values) {
            for &(action, value) in values {
                target.as_mut()[usize::from(action)] = finite(value);
            }
        }
        world.slot_mut::<Self>(*slot).player_mut(*player).set_next_tick(next);
    }
}
