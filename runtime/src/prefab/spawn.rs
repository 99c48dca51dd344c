//! Spawns prefabs, at once or as a command.

use super::handle::Prefab;
use crate::ecs::{Bundle, Entity, Realm, World, impl_commands};

impl World {
    /// Spawns a prefab and its children, and returns its root.
    ///
    /// `overrides` adds to the root's components or replaces them; pass `()` for none. Each entity
    /// goes straight to its table, and gets its required components and its hooks as from a bundle.
    #[inline]
    pub fn spawn_prefab(&mut self, prefab: &Prefab, overrides: impl Bundle) -> Entity {
        self.spawn_tree_in(Realm::Simulation, &prefab.0, overrides)
    }

    /// Like [`spawn_prefab`](Self::spawn_prefab), as [display entities](Self::spawn_display).
    pub fn spawn_display_prefab(&mut self, prefab: &Prefab, overrides: impl Bundle) -> Entity {
        self.spawn_tree_in(Realm::Display, &prefab.0, overrides)
    }
}

impl_commands! {
    /// Spawns a prefab; see [`World::spawn_prefab`].
    pub fn spawn_prefab(&mut self, prefab: &Prefab, overrides: impl Bundle) -> Spawned {
        self.spawn_prefab_in(Realm::Simulation, prefab.clone(), overrides)
    }

    /// Spawns a prefab as display entities; see [`spawn_display`](Self::spawn_display).
    pub fn spawn_display_prefab(&mut self, prefab: &Prefab, overrides: impl Bundle) -> Spawned {
        self.spawn_prefab_in(Realm::Display, prefab.clone(), overrides)
    }

    fn spawn_prefab_in(&mut self, realm: Realm, prefab: Prefab, overrides: impl Bundle) -> Spawned {
        self.spawn_with(realm, move |world, root| {
            world.spawn_tree(root, &prefab.0, overrides);
            Ok(())
        })
    }
}
