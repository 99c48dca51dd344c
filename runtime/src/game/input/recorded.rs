//! How a recording reads and sets the input of a tick, without knowing the type of its actions.

use super::value::finite;
use super::{Action, Input, PlayerInput};
use crate::ecs::world::{InputCallbacks, RawInput, SlotId, World};

impl<A: Action> Input<A> {
    pub(super) const HOOK: InputCallbacks =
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
