//! One player's input for one tick or one frame, as a plain value.

use std::fmt;

use crate::ecs::{Checksum, Checksummer, Declaration, Describe, Value};

/// What a player can do: an enum without fields that derives this trait, `Clone` and `Copy`.
///
/// Each of its variants, of which there can be 64, can be held, and has an axis and a motion.
/// [`Input`](crate::Input) has an example.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an action",
    note = "put `#[derive(Action, Clone, Copy)]` on its declaration"
)]
pub trait Action: Copy + Send + Sync + 'static {
    #[doc(hidden)]
    const DECLARATION: Declaration;
    #[doc(hidden)]
    const NAMES: &'static [&'static str];
    /// An `f32` for each variant.
    #[doc(hidden)]
    type Values: AsRef<[f32]> + AsMut<[f32]> + Copy + PartialEq + Send + Sync;
    #[doc(hidden)]
    const ZEROS: Self::Values;

    #[doc(hidden)]
    fn index(self) -> usize;
}

/// No action at all, for a session of a game that has only orders.
impl Action for () {
    const DECLARATION: Declaration = Declaration::built_in("()");
    const NAMES: &'static [&'static str] = &[];
    type Values = [f32; 0];
    const ZEROS: Self::Values = [];

    fn index(self) -> usize {
        panic!("`()` stands for no action; declare an enum with `#[derive(Action, Clone, Copy)]`")
    }
}

/// What one player did in one tick, or in one frame. A game can record it, send it and set it.
///
/// ```
/// # use tickwork::{PlayerInput, prelude::*};
/// # #[derive(Action, Clone, Copy)] enum Move { Jump }
/// let mut input = PlayerInput::default();
/// input.set_held(Move::Jump, true);
/// assert!(input.just_pressed(Move::Jump));
///
/// let next = input.continued();
/// assert!(next.held(Move::Jump) && !next.just_pressed(Move::Jump));
/// ```
#[derive(Clone, Copy)]
pub struct PlayerInput<A: Action> {
    pub(super) held: u64,
    pub(super) pressed: u64,
    pub(super) released: u64,
    pub(super) axes: A::Values,
    pub(super) motion: A::Values,
}

fn bit(action: impl Action) -> u64 {
    1 << action.index()
}

impl<A: Action> PlayerInput<A> {
    /// Whether the action is down.
    pub fn held(&self, action: A) -> bool {
        self.held & bit(action) != 0
    }

    /// Whether it went down since the last tick or frame, even if it is up again. To a system with
    /// `every` or under `repeat`, that is since its own last turn.
    pub fn just_pressed(&self, action: A) -> bool {
        self.pressed & bit(action) != 0
    }

    /// Whether it went up since the last tick or frame.
    pub fn just_released(&self, action: A) -> bool {
        self.released & bit(action) != 0
    }

    /// The axis's latest position, such as a stick's.
    pub fn axis(&self, action: A) -> f32 {
        self.axes.as_ref()[action.index()]
    }

    /// The sum of the motion since the last tick or frame, such as a mouse's.
    pub fn motion(&self, action: A) -> f32 {
        self.motion.as_ref()[action.index()]
    }

    /// Puts the action down or up. It counts as just pressed or released only if that is a change.
    pub fn set_held(&mut self, action: A, held: bool) {
        if held != self.held(action) {
            self.held ^= bit(action);
            *if held { &mut self.pressed } else { &mut self.released } |= bit(action);
        }
    }

    /// Sets an axis. A value that is not finite counts as zero.
    pub fn set_axis(&mut self, action: A, position: f32) {
        self.axes.as_mut()[action.index()] = finite(position);
    }

    /// Adds to a motion. A value that is not finite counts as zero.
    pub fn add_motion(&mut self, action: A, amount: f32) {
        add(&mut self.motion.as_mut()[action.index()], amount);
    }

    /// What follows if the player does nothing: the same held actions and axes, and no edge or
    /// motion. It is the right guess at a remote player's next input.
    #[must_use]
    pub fn continued(&self) -> Self {
        Self { held: self.held, axes: self.axes, ..Self::default() }
    }

    /// The input after this one, if the devices are as in `now`: releases count, presses do not.
    pub(super) fn settled_as(&self, now: &Self) -> Self {
        Self { released: self.held & !now.held, ..now.continued() }
    }

    /// Takes what is held, and the axes, from `other`. What stops being held counts as released.
    pub(super) fn hold_as(&mut self, other: &Self) {
        self.released |= self.held & !other.held;
        (self.held, self.axes) = (other.held, other.axes);
    }

    /// This input, with a release of each action that `previous` held and this does not.
    pub(super) fn following(self, previous: &Self) -> Self {
        Self { released: self.released | previous.held & !self.held, ..self }
    }

    /// Whether it has a press, a release or motion.
    pub(super) fn has_news(&self) -> bool {
        *self != self.continued()
    }

    /// This input and the `next`, as one that spans them both.
    pub(super) fn joined(mut self, next: &Self) -> Self {
        for (sum, more) in self.motion.as_mut().iter_mut().zip(next.motion.as_ref()) {
            add(sum, *more);
        }
        let (pressed, released) = (self.pressed | next.pressed, self.released | next.released);
        Self { pressed, released, motion: self.motion, ..*next }
    }

    /// The fields, in the order in which they are compared, checksummed and serialized.
    fn parts(&self) -> (u64, u64, u64, &[f32], &[f32]) {
        (self.held, self.pressed, self.released, self.axes.as_ref(), self.motion.as_ref())
    }
}

pub(super) fn finite(value: f32) -> f32 {
    // Adding zero turns −0 into 0, so that inputs that compare equal have equal bits.
    if value.is_finite() { value + 0.0 } else { 0.0 }
}

/// Adds to a value, which stays finite.
pub(super) fn add(sum: &mut f32, amount: f32) {
    *sum = (*sum + finite(amount)).clamp(f32::MIN, f32::MAX);
}

impl<A: Action> Default for PlayerInput<A> {
    fn default() -> Self {
        Self { held: 0, pressed: 0, released: 0, axes: A::ZEROS, motion: A::ZEROS }
    }
}

impl<A: Action> PartialEq for PlayerInput<A> {
    fn eq(&self, other: &Self) -> bool {
        self.parts() == other.parts()
    }
}

impl<A: Action> Checksum for PlayerInput<A> {
    fn checksum(&self, sum: &mut Checksummer) {
        self.parts().checksum(sum);
    }
}

/// The actions that are not idle.
impl<A: Action> Describe for PlayerInput<A> {
    fn describe(&self) -> Value {
        let actions = A::NAMES.iter().enumerate().filter_map(|(at, &name)| {
            let flags =
                [("held", self.held), ("pressed", self.pressed), ("released", self.released)];
            let flags = flags.into_iter().filter(|(_, bits)| bits >> at & 1 != 0);
            let numbers = [("axis", self.axes.as_ref()[at]), ("motion", self.motion.as_ref()[at])];
            let numbers = numbers.into_iter().filter(|&(_, number)| number != 0.0);
            let fields: Vec<_> = flags
                .map(|(field, _)| (field.to_owned(), Value::Bool(true)))
                .chain(numbers.map(|(field, number)| (field.to_owned(), Value::F32(number))))
                .collect();
            (!fields.is_empty()).then(|| (name.to_owned(), Value::Struct(String::new(), fields)))
        });
        Value::Struct("PlayerInput".to_owned(), actions.collect())
    }
}

impl<A: Action> fmt::Debug for PlayerInput<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = |bits: u64| -> Vec<_> {
            let names = A::NAMES.iter().enumerate();
            names.filter_map(|(at, name)| (bits >> at & 1 != 0).then_some(name)).collect()
        };
        f.debug_struct("PlayerInput")
            .field("held", &names(self.held))
            .field("just_pressed", &names(self.pressed))
            .field("just_released", &names(self.released))
            .field("axes", &self.axes.as_ref())
            .field("motion", &self.motion.as_ref())
            .finish()
    }
}

#[cfg(feature = "serde")]
mod encoding {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::{Action, PlayerInput, finite};

    impl<A: Action> Serialize for PlayerInput<A> {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            self.parts().serialize(serializer)
        }
    }

    /// A game that has gained actions since reads them as idle.
    impl<'de, A: Action> Deserialize<'de> for PlayerInput<A> {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            let (held, pressed, released, axes, motion): (u64, u64, u64, Vec<f32>, Vec<f32>) =
                Deserialize::deserialize(deserializer)?;
            let (given, known) = (axes.len().max(motion.len()), A::NAMES.len());
            if given > known {
                let message = format!("the input has {given} actions, and this game only {known}");
                return Err(serde::de::Error::custom(message));
            }
            let mut input = Self { held, pressed, released, ..Self::default() };
            let axes = input.axes.as_mut().iter_mut().zip(axes);
            let motion = input.motion.as_mut().iter_mut().zip(motion);
            axes.chain(motion).for_each(|(value, given)| *value = finite(given));
            Ok(input)
        }
    }
}
