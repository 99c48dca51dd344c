//! The clock's two singletons, and the parts of them that are the simulation's.

use std::hash::Hash;

use crate::data::{About, AsSingleton, Data, Declaration, Keeping, Saved, Singleton};
use crate::time::{EcsTime, FixedConfig};

impl Singleton for EcsTime {}

impl Data for EcsTime {
    type DeclaredAs = AsSingleton;
    const ABOUT: About<Self> = About::singleton(
        Declaration::built_in("EcsTime"),
        Keeping::fed_by(|time: &Self, sum| time.simulated().hash(sum))
            .rewind(|time, to| time.rewind(to.simulated()))
            .saved(Self::CODEC),
    )
    .shared()
    .default(Some(Self::default));
}

impl Singleton for FixedConfig {}

impl Data for FixedConfig {
    type DeclaredAs = AsSingleton;
    /// Two machines that agree may differ in the cap and the rate lock.
    const ABOUT: About<Self> = About::singleton(
        Declaration::built_in("FixedConfig"),
        Keeping::fed_by(|config: &Self, sum| config.step().hash(sum)).saved(Self::CODEC),
    )
    .shared()
    .default(Some(Self::default));
}
