//! The clock's two singletons, and the parts of them that are the simulation's.

use std::any::TypeId;
use std::hash::Hash;

use super::singletons::register;
use super::slots::Slots;
use super::{SlotId, World};
use crate::data::{About, AsSingleton, Data, Declaration, Keeping, Saved, Singleton};
use crate::time::{EcsTime, FixedConfig};

/// Every world has both, and a frame reaches them too often to look them up.
pub(super) struct ClockSlots {
    time: SlotId,
    config: SlotId,
}

impl ClockSlots {
    pub(super) fn register(slots: &mut Slots, transient: &[TypeId]) -> Self {
        Self {
            config: register::<FixedConfig>(
                slots,
                transient.contains(&TypeId::of::<FixedConfig>()),
            ),
            time: register::<EcsTime>(slots, transient.contains(&TypeId::of::<EcsTime>())),
        }
    }
}

impl World {
    #[inline]
    pub(crate) fn time(&self) -> &EcsTime {
        self.slots[self.clock.time].get().expect("it has a default")
    }

    #[inline]
    pub(crate) fn time_mut(&mut self) -> &mut EcsTime {
        self.filled(self.clock.time)
    }

    /// For a change of settings that no frame or tick is about to pass to the clock.
    pub(crate) fn adopt_config(&mut self) {
        let config = self.fixed_config();
        self.time_mut().configure(config);
    }

    #[inline]
    pub(crate) fn fixed_config(&self) -> FixedConfig {
        *self.slots[self.clock.config].get().expect("it has a default")
    }
}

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
