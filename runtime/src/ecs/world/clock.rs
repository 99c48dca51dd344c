//! The clock's two singletons, and the parts of them that are the simulation's.

use std::hash::Hash;

use super::{SlotId, World};
use crate::ecs::access::Domain;
use crate::ecs::data::{AsSingleton, Data, Declaration, Descriptor, Saved, Singleton, StateVTable};
use crate::ecs::data::{FROZEN, Value, describe_impls};
use crate::time::{EcsTime, FixedConfig};

impl World {
    #[inline]
    pub(crate) fn time(&self) -> &EcsTime {
        self.slots[SlotId::TIME].get().expect("it has a default")
    }

    #[inline]
    pub(crate) fn time_mut(&mut self) -> &mut EcsTime {
        self.slot_mut(SlotId::TIME)
    }

    /// Gives the clock the present `FixedConfig` now. Frames and ticks do that by themselves.
    pub(crate) fn adopt_config(&mut self) {
        let config = self.fixed_config();
        self.time_mut().configure(config);
    }

    #[inline]
    pub(crate) fn fixed_config(&self) -> FixedConfig {
        *self.slots[SlotId::FIXED_CONFIG].get().expect("it has a default")
    }
}

impl Singleton for EcsTime {}

impl Data for EcsTime {
    type DeclaredAs = AsSingleton;
    const DESCRIPTOR: Descriptor<Self> = Descriptor::singleton(
        Declaration::built_in("EcsTime"),
        StateVTable::with_checksum(|time: &Self, sum| time.simulated().hash(sum))
            .rewind(|time, to| time.rewind(to.simulated()))
            .saved(Self::CODEC)
            .described(),
    )
    .shared()
    .domain(Domain::Shared)
    .default(Some(Self::default));
}

impl Singleton for FixedConfig {}

impl Data for FixedConfig {
    type DeclaredAs = AsSingleton;
    /// Only the step is checksummed: two machines that agree may differ in the cap and the rate lock.
    const DESCRIPTOR: Descriptor<Self> = Descriptor::singleton(
        Declaration::built_in("FixedConfig"),
        StateVTable::with_checksum(|config: &Self, sum| config.step().hash(sum))
            .frozen_if(FROZEN)
            .saved(Self::CODEC)
            .described(),
    )
    .shared()
    .default(Some(Self::default));
}

describe_impls! {
    [] EcsTime: |time| Value::of_struct("EcsTime", [
        ("tick", time.tick().describe()),
        ("elapsed", time.elapsed().as_secs_f64().describe()),
        ("time_scale", time.time_scale().describe().unchecked()),
        ("paused", time.is_paused().describe().unchecked()),
        ("frame_count", time.frame_count().describe().unchecked()),
        ("spills", time.spills().describe().unchecked()),
    ]);
    [] FixedConfig: |config| Value::of_struct("FixedConfig", [("hz", config.hz().describe())]);
}
