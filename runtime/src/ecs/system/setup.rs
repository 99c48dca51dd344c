//! What a system's parameters make their states with.

use crate::ecs::access::TypeInfo;
use crate::ecs::data::Descriptor;
use crate::ecs::entity::Realm;
use crate::ecs::storage::RollbackPolicy;
use crate::ecs::world::{Owner, Slot, SlotKey, SlotMeta, Subscriber, World};
use crate::order::NodeRef;

/// The world and the system that a parameter is being made for.
pub struct Setup<'a> {
    pub(super) world: &'a mut World,
    pub(super) system: NodeRef,
    policy: RollbackPolicy,
    /// The number of ticks from one of the system's runs to the next.
    period: u32,
    /// How many private slots its earlier parameters have taken.
    private_slots: usize,
    /// What [`before_each_run`](Self::before_each_run) was given.
    pub(super) index_updates: Vec<fn(&mut World)>,
    /// An event that the system reads, and whose clones share mutable state with other readers'.
    pub(super) shared_event: Option<TypeInfo>,
}

impl<'a> Setup<'a> {
    pub(super) fn new(
        world: &'a mut World,
        system: NodeRef,
        policy: RollbackPolicy,
        period: u32,
    ) -> Self {
        let (index_updates, shared_event) = (Vec::new(), None);
        Self { world, system, policy, period, private_slots: 0, index_updates, shared_event }
    }

    /// Has `update` called once at the start of each run, however many threads share the run.
    ///
    /// It comes before the rows are selected, because selecting marks the rows that the system is
    /// about to write. An update that came later would take those marks for writes that it has seen.
    pub(crate) fn before_each_run(&mut self, update: fn(&mut World)) {
        self.index_updates.push(update);
    }

    /// The system's next private slot, which is in checksums only if `checked`.
    ///
    /// The slot belongs to the world and outlasts the system, so each `World::run` finds it again.
    /// It is returned as a subscriber, for those parameters that go on to ask for events or removals.
    pub(super) fn private_slot<T: 'static>(
        &mut self,
        descriptor: &Descriptor<T>,
        checked: bool,
    ) -> Subscriber {
        let position = self.private_slots;
        self.private_slots += 1;
        let policy = match self.policy {
            _ if descriptor.transient => RollbackPolicy::Transient,
            RollbackPolicy::Checked if !checked => RollbackPolicy::Unchecked,
            policy => policy,
        };
        // A system that both frames and ticks run has one slot for each.
        let is_transient = policy == RollbackPolicy::Transient;
        // The address of a system's definition tells it from every other in this process.
        let address = self.system.payload().map_or(0, |it| std::ptr::from_ref(it).addr());
        let key = SlotKey::private::<T>(address, 2 * position + usize::from(is_transient));
        let owner = Some(Owner { system: self.system, position });
        let meta = SlotMeta { key, owner, policy, is_lazy: false };
        let slot = self.world.slots.find_or_add(meta, || Slot::new(descriptor));
        self.world.slots[slot].fill();
        let in_frames = self.policy == RollbackPolicy::Transient;
        let side = if in_frames { Realm::Display } else { Realm::Simulation };
        Subscriber { slot, side, period: self.period }
    }
}
