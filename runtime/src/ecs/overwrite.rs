//! Overwrites single values from their saved form, for a tool that does not know their types.
//!
//! No hook is called. Once all values are in place, the caller must rebuild the derived singletons.

use crate::ecs::codec::{Decoder, Fault};
use crate::ecs::entity::Entity;
use crate::ecs::storage::ComponentId;
use crate::ecs::world::{SlotId, World};

impl World {
    /// Replaces a slot's value as a load would. After an error the slot is as it was.
    pub(crate) fn overwrite_slot(
        &mut self,
        id: SlotId,
        decoder: &mut Decoder<'_>,
    ) -> Result<(), Fault> {
        let mut loaded = self.slots[id].decode(decoder)?;
        self.slots[id].load(&mut loaded);
        Ok(())
    }

    /// Replaces a component that the entity has. It must not be a relation, whose index would go stale.
    pub(crate) fn overwrite_component(
        &mut self,
        entity: Entity,
        id: ComponentId,
        decoder: &mut Decoder<'_>,
    ) -> Result<(), Fault> {
        self.storage.decode_value(entity, id, decoder)
    }
}
