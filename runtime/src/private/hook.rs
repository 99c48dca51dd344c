//! Calls an `on_create` or `on_destroy` hook, or lets the `const` check say that it is none.

use crate::world::World;

pub struct Hook<F>(pub F);

pub struct Fits<const YES: bool>;

impl<F: Fn(&mut World)> Hook<F> {
    /// Tells a closure the type of its parameter.
    pub const fn closure(hook: F) -> Self {
        Self(hook)
    }

    pub fn call(self, world: &mut World) -> Fits<true> {
        self.0(world);
        Fits
    }
}

/// Method lookup tries this when the bound above fails.
pub trait NotHook {
    fn call(&self, _: &mut World) -> Fits<false> {
        Fits
    }
}

impl<F> NotHook for Hook<F> {}

pub const fn fits<const YES: bool>(_: fn(&mut World) -> Fits<YES>) -> bool {
    YES
}
