//! One loaded prefab.

use std::any::TypeId;
use std::fmt;
use std::sync::Arc;

use crate::ecs::{Component, Tree};

/// An entity and its children, ready to be spawned. It is cheap to clone, and works in any world.
///
/// It keeps its values if its file is loaded again.
#[derive(Clone)]
pub struct Prefab(pub(super) Arc<Tree>);

impl Prefab {
    /// The value that it gives to its root entity, whether its own or inherited.
    pub fn get<C: Component>(&self) -> Option<&C> {
        let mut values = self.0.root.values().iter();
        values.find(|value| value.data.info.id == TypeId::of::<C>())?.column.values().first()
    }
}

impl fmt::Debug for Prefab {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> =
            self.0.root.values().iter().map(|it| it.data.info.present_name()).collect();
        let descendants = self.0.descendants.len();
        f.debug_struct("Prefab")
            .field("components", &names)
            .field("descendants", &descendants)
            .finish()
    }
}
