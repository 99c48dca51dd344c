//! One player's input with each action as its number, for code that does not know the game's types.

use super::value::add;
use super::{Action, PlayerInput};
use crate::base::lists::copy_list;

/// One player's input for one tick.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct RawInput {
    /// A bit for each action that is held, just pressed, and just released.
    pub(crate) buttons: [u64; 3],
    /// The axes and the motions that are not zero.
    pub(crate) values: [Vec<(u8, f32)>; 2],
}

impl RawInput {
    pub(crate) const MAX_ACTIONS: usize = 64;

    pub(super) fn of<A: Action>(input: &PlayerInput<A>) -> Self {
        let listed = |values: &[f32]| {
            let mut list = Vec::new();
            for (action, &value) in (0..).zip(values).filter(|it| *it.1 != 0.0) {
                list.push((action, value));
            }
            list
        };
        let values = [listed(input.axes.as_ref()), listed(input.motion.as_ref())];
        Self { buttons: [input.held, input.pressed, input.released], values }
    }

    /// It leaves out the axes and motions of actions that `A` lacks, and adds up those that it lists twice.
    pub(super) fn typed<A: Action>(&self) -> PlayerInput<A> {
        let [held, pressed, released] = self.buttons;
        let mut input = PlayerInput::<A> { held, pressed, released, ..Default::default() };
        for (sums, values) in [&mut input.axes, &mut input.motion].into_iter().zip(&self.values) {
            for &(action, value) in values {
                sums.as_mut()
                    .get_mut(usize::from(action))
                    .into_iter()
                    .for_each(|sum| add(sum, value));
            }
        }
        input
    }

    pub(crate) fn pressed(&self) -> u64 {
        self.buttons[1]
    }

    /// As [`PlayerInput::continued`].
    pub(crate) fn continued(&self) -> Self {
        Self { buttons: [self.buttons[0], 0, 0], values: [self.values[0].clone(), Vec::new()] }
    }

    /// Makes it span the `next` input too.
    pub(crate) fn follow_with(&mut self, next: &Self) {
        let ([_, pressed, released], [held, next_pressed, next_released]) =
            (self.buttons, next.buttons);
        self.buttons = [held, pressed | next_pressed, released | next_released];
        copy_list(&mut self.values[0], &next.values[0]);
        self.values[1].extend(&next.values[1]);
    }

    /// Adds a release of each action that `previous` held and this does not.
    pub(crate) fn release_what_was_held(&mut self, previous: &Self) {
        self.buttons[2] |= previous.buttons[0] & !self.buttons[0];
    }

    /// Drops the release of each action that `previous` did not hold, and that this does not press.
    pub(crate) fn release_only_what_was_held(&mut self, previous: &Self) {
        self.buttons[2] &= previous.buttons[0] | self.pressed();
    }
}
