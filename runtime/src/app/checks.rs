//! Judges all the state that a simulation could come to hold, and not only what it holds now.

use super::App;
use crate::access::DataKind;
use crate::storage::RollbackPolicy;
use crate::world::{SlotId, SnapshotError, World};

impl App {
    /// Says whether [`snapshot`](Self::snapshot) will work whatever comes to be spawned or set, so
    /// that a test finds a rare type before a player does.
    ///
    /// It judges each type that is declared within the builder's selection, that a system names,
    /// or that the world has met. It cannot tell that only display entities will have a component:
    /// give such a one to the test's [`transient`](super::AppBuilder::transient).
    ///
    /// # Errors
    /// With the name of each type that is not `transient`, and lacks `Clone` or `Send`.
    pub fn check_snapshot(&self) -> Result<(), SnapshotError> {
        let slots = self.possible_slots().map(|id| self.world.slots.entry(id));
        World::check_cloneable(self.world.possible_types(DataKind::Component), slots)
    }

    /// [`check_snapshot`](Self::check_snapshot) for [`save`](Self::save).
    ///
    /// It judges types and not values, so `save` can still fail where a `Serialize` does, or on a
    /// `Local` that has come to hold a `&'static str`.
    ///
    /// # Errors
    /// With the name of each type that is neither serializable nor `transient`, or of two types
    /// that share a name.
    #[cfg(feature = "serde")]
    pub fn check_save(&self) -> Result<(), crate::save::SaveError> {
        let slots: Vec<_> = self.possible_slots().collect();
        crate::save::check(&self.world, &slots)
    }

    /// Those with a value, and the selection's `manual` singletons that wait for one.
    fn possible_slots(&self) -> impl Iterator<Item = SlotId> {
        self.world.slots.ids().filter(move |&id| {
            let entry = self.world.slots.entry(id);
            let type_id = entry.slot.data_type().info.id;
            let is_selected =
                || self.world.possible_types(DataKind::Singleton).any(|it| it.info.id == type_id);
            entry.meta.policy != RollbackPolicy::Transient
                && (entry.slot.is_filled() || is_selected())
        })
    }
}
