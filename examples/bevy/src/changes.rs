//! tickwork's half of the mirroring: at the end of each frame, it lists what bevy must change.
//!
//! `Removed` and `changed` report what a restore or a load did, just as they report what a tick did.

use tickwork::prelude::*;

use crate::game::Model;

/// The plugin empties both lists after each frame. It is transient, so a restore leaves it alone.
#[singleton(transient)]
#[derive(Default)]
pub struct Changes {
    /// The entities that are no longer drawn. Apply these first: after a restore, an id can be in
    /// both lists, and then means a new entity.
    pub removed: Vec<Entity>,
    /// The entities that are new, have moved, or have another model.
    pub drawn: Vec<(Entity, Model, RenderTransform)>,
}

#[system(group = LateUpdate)]
fn list_removed(
    models: &mut EventReader<Removed<Model>>,
    transforms: &mut EventReader<Removed<RenderTransform>>,
    changes: &mut Changes,
) {
    changes.removed.extend(models.read().map(Removed::entity));
    changes.removed.extend(transforms.read().map(Removed::entity));
}

#[system(group = LateUpdate, after = list_removed, changed = [Model, RenderTransform])]
fn list_drawn(entity: Entity, model: &Model, at: &RenderTransform, changes: &mut Changes) {
    changes.drawn.push((entity, *model, *at));
}
