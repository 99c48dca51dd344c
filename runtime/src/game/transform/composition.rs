//! Gathers what the world does with each [`Compose`] type, so that it can do it without the type.

use super::compose::Compose;
use super::jumps::{shift_all, shift_one};
use super::propagate::propagate;
use super::reparent::rebase;
use super::tree::compose_drawn;
use crate::ecs::world::Composition;

impl Composition {
    pub(crate) const fn of<T: Compose>() -> Self {
        Self {
            propagate: propagate::<T>,
            compose_all: compose_drawn::<T>,
            shift_all: shift_all::<T>,
            shift_one: shift_one::<T>,
            rebase: rebase::<T>,
        }
    }
}
