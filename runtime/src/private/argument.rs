//! Probes the value of an argument, whose type has no name, by method lookup.
//!
//! The inherent method is found where its bounds hold, and otherwise the fallback. `const` code can
//! call neither, so the answer is in the type that they return.

use crate::ecs::{Condition, RunIf, World};
use crate::game::state::{States, on_change};

pub struct Argument<T>(pub T);

pub struct Fits<T, const YES: bool>(pub T);

impl<F: Fn(&mut World)> Argument<F> {
    /// Tells a closure the type of its parameter.
    pub const fn closure(hook: F) -> Self {
        Self(hook)
    }

    pub fn run_as_hook(self, world: &mut World) -> Fits<(), true> {
        self.0(world);
        Fits(())
    }
}

impl<S: States> Argument<S> {
    pub fn on_enter(self) -> Fits<Condition, true> {
        Fits(on_change(self.0, false))
    }

    pub fn on_exit(self) -> Fits<Condition, true> {
        Fits(on_change(self.0, true))
    }
}

pub trait Misfit {
    fn run_as_hook(&self, _: &mut World) -> Fits<(), false> {
        Fits(())
    }

    fn on_enter(&self) -> Fits<Condition, false> {
        Fits((|| false).into_condition())
    }

    fn on_exit(&self) -> Fits<Condition, false> {
        self.on_enter()
    }
}

impl<T> Misfit for Argument<T> {}

pub const fn fits<T, const YES: bool>(_: fn(&mut World) -> Fits<T, YES>) -> bool {
    YES
}
