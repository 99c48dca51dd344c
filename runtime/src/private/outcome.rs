//! Turns whatever a system returns into one type, by the best means that its error offers.

use std::fmt::{Debug, Display};

use crate::ecs::Outcome;

pub struct Returned<T>(pub T);

impl Returned<()> {
    #[inline(always)]
    #[expect(clippy::inline_always, reason = "it is in every row's loop")]
    pub fn outcome(self) -> Outcome {
        Ok(())
    }
}

impl<E: Display> Returned<Result<(), E>> {
    #[inline]
    pub fn outcome(self) -> Outcome {
        self.0.map_err(|error| error.to_string())
    }
}

/// Method lookup tries this when the error has no `Display`.
pub trait ByDebug {
    fn outcome(self) -> Outcome;
}

impl<E: Debug> ByDebug for Returned<Result<(), E>> {
    #[inline]
    fn outcome(self) -> Outcome {
        self.0.map_err(|error| format!("{error:?}"))
    }
}

/// Method lookup tries this last. It is for a type that the `const` check refuses.
pub trait Unreturnable {
    fn outcome(&self) -> Outcome {
        Ok(())
    }
}

impl<T> Unreturnable for Returned<T> {}

pub trait Returnable {}

impl Returnable for () {}

impl<E: Debug> Returnable for Result<(), E> {}
