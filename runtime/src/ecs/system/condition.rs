//! `run_if`: a function of singletons that decides whether a system or a group runs.

use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use crate::ecs::access::{Access, AccessMode};
use crate::ecs::data::Singleton;
use crate::ecs::world::{MissingSingleton, World};

/// A function that takes singletons by `&` and returns a `bool`. `Singletons` is inferred.
///
/// ```
/// # use tickwork::prelude::*;
/// #[singleton]
/// #[derive(Clone, Default)]
/// struct Lives(u32);
///
/// fn is_alive(lives: &Lives) -> bool {
///     lives.0 > 0
/// }
///
/// #[system(run_if = is_alive)]
/// fn steer() {}
/// ```
#[diagnostic::on_unimplemented(
    message = "this cannot be used as `run_if`",
    label = "not a function of singletons that returns `bool`",
    note = "a condition takes only singletons, each by `&`, as in `fn is_alive(lives: &Lives) -> bool`",
    note = "if it is a state, write `in_state(…)` around it"
)]
pub trait RunIf<Singletons>: Send + 'static {
    #[doc(hidden)]
    fn into_condition(self) -> Condition;
}

type Test = dyn Fn(&World) -> Result<bool, MissingSingleton> + Send;

/// A `run_if` with its type erased.
pub struct Condition {
    pub(crate) access: Access,
    pub(crate) register: fn(&mut World),
    pub(crate) check_needs: fn(&World) -> Result<(), MissingSingleton>,
    pub(crate) test: Box<Test>,
    /// Set if it stands for an `on_enter` or an `on_exit`.
    pub(crate) change: Option<StateChange>,
}

/// The change of state that a system runs on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct StateChange {
    pub(crate) is_exit: bool,
    /// Of the direction, the kind of state and its value; `None` if that kind is transient.
    pub(crate) hash: Option<u64>,
}

impl Condition {
    /// Any number of conditions that share this one's function, which need not be `Clone`.
    pub(crate) fn copies(self) -> impl Iterator<Item = Self> {
        let shared = Arc::new(Mutex::new(self.test));
        std::iter::repeat(shared).map(move |test| Self {
            test: Box::new(move |world| test.lock().unwrap_or_else(PoisonError::into_inner)(world)),
            ..self
        })
    }
}

impl fmt::Debug for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Condition").finish_non_exhaustive()
    }
}

fn needed<S: Singleton>(world: &World) -> Result<&S, MissingSingleton> {
    world.get_singleton().ok_or(MissingSingleton::of(&S::DESCRIPTOR.info))
}

macro_rules! function {
    ($($item:ident $index:tt)*) => {
        #[diagnostic::do_not_recommend]
        #[allow(unused_variables, reason = "a function may take nothing")]
        impl<Function, $($item: Singleton),*> RunIf<($($item,)*)> for Function
        where
            Function: Fn($(&$item),*) -> bool + Send + 'static,
        {
            fn into_condition(self) -> Condition {
                Condition {
                    access: const { Access::All(&[$(Access::one($item::DESCRIPTOR.info, AccessMode::Read)),*]) },
                    register: |world| { $(world.singleton_slot::<$item>();)* },
                    check_needs: |world| {
                        $(needed::<$item>(world)?;)*
                        Ok(())
                    },
                    test: Box::new(move |world| Ok(self($(needed::<$item>(world)?),*))),
                    change: None,
                }
            }
        }
    };
}

for_tuples!(function);
