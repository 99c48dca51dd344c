//! How a recording reads and sets the input of a tick, without knowing the type of its actions.

use super::value::finite;
use super::{Action, Input, PlayerInput};
use crate::ecs::storage::RollbackPolicy;
use crate::ecs::world::{SlotId, World};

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
///
/// A tick's input is *implied* if it holds what the last tick held, with no press, release or motion.
pub(crate) struct InputCallbacks {
    pub(crate) actions: &'static [&'static str],
    /// Gives each player whose input for the next tick is not the implied one.
    pub(crate) read_next: fn(&World, SlotId, &mut dyn FnMut(u8, RawInput)),
    /// Sets one player's input for the next tick or, with `None`, gives all the implied one.
    pub(crate) set_next: fn(&mut World, SlotId, Option<(u8, &RawInput)>),
}

impl World {
    /// Each `Input` that is not transient.
    pub(crate) fn inputs(&self) -> impl Iterator<Item = (SlotId, &'static InputCallbacks)> {
        let inputs = self.slots.extended::<InputCallbacks>();
        inputs.filter(|&(id, _)| self.slots.entry(id).meta.policy != RollbackPolicy::Transient)
    }
}

impl<A: Action> Input<A> {
    pub(super) const CALLBACKS: InputCallbacks =
        InputCallbacks { actions: A::NAMES, read_next: Self::read_next, set_next: Self::set_next };

    fn read_next(world: &World, slot: SlotId, found: &mut dyn FnMut(u8, RawInput)) {
        let input: &Self = world.slots[slot].get().expect("it has a default");
        for (player, controls) in (0..=u8::MAX).zip(&input.players) {
            let next = controls.of_next_tick();
            if next != controls.tick.continued() {
                let values = [next.axes, next.motion].map(|values| {
                    (0..).zip(values.as_ref().iter().copied()).filter(|it| it.1 != 0.0).collect()
                });
                found(
                    player,
                    RawInput { buttons: [next.held, next.pressed, next.released], values },
                );
            }
        }
    }

    fn set_next(world: &mut World, slot: SlotId, given: Option<(u8, &RawInput)>) {
        let input: &mut Self = world.slot_mut(slot);
        let Some((player, RawInput { buttons: [held, pressed, released], values })) = given else {
            return input.players.iter_mut().for_each(|it| it.set_next_tick(it.tick.continued()));
        };
        let mut next = PlayerInput::<A> {
            held: *held,
            pressed: *pressed,
            released: *released,
            ..Default::default()
        };
        for (target, values) in [&mut next.axes, &mut next.motion].into_iter().zip(values) {
            for &(action, value) in values {
                target.as_mut()[usize::from(action)] = finite(value);
            }
        }
        input.player_mut(player).set_next_tick(next);
    }
}
