//! Parents and children. The links live beside the tables, so making one moves no row.

use std::collections::{BTreeMap, BTreeSet};
use std::iter;

use super::{HierarchyError, SlotId, World};
use crate::data::{
    AsSingleton, Checksum, Data, Declaration, Descriptor, Saved, Singleton, StateVTable,
};
use crate::entity::{DeadEntity, Entity, PerRealm, Realm};

/// The links of the children of one realm.
#[derive(Clone, Debug, Default)]
struct Links {
    parents: BTreeMap<Entity, Entity>,
    /// Parent, then child.
    children: BTreeSet<(Entity, Entity)>,
}

impl Links {
    fn children(&self, parent: Entity) -> impl Iterator<Item = Entity> {
        let from = self.children.range((parent, Entity::LOWEST)..);
        from.take_while(move |link| link.0 == parent).map(|link| link.1)
    }
}

/// Which entity is whose child: a singleton that any system can read.
///
/// Change it with [`World::set_parent`] or [`Commands::set_parent`](crate::Commands::set_parent).
/// A child is despawned with its parent, and its `LocalTransform` is relative to its parent's.
#[derive(Clone, Debug)]
pub struct Hierarchy(PerRealm<Links>);

impl Singleton for Hierarchy {}

impl Data for Hierarchy {
    type DeclaredAs = AsSingleton;
    const DESCRIPTOR: Descriptor<Self> = Descriptor::singleton(
        Declaration::built_in("Hierarchy"),
        StateVTable::with_checksum(|this: &Self, sum| {
            this.0[Realm::Simulation].parents.checksum(sum);
        })
        .rewind(|this, to| this.0[Realm::Simulation].clone_from(&to.0[Realm::Simulation]))
        .saved(Self::CODEC),
    )
    .shared()
    .default(Some(|| Self(PerRealm::default())));
}

impl Hierarchy {
    /// An entity's parent.
    pub fn parent(&self, child: Entity) -> Option<Entity> {
        self.0[child.realm()].parents.get(&child).copied()
    }

    /// An entity's parent, its parent's parent, and so on.
    pub fn ancestors(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        iter::successors(self.parent(entity), |&ancestor| self.parent(ancestor))
    }

    /// An entity's children, in the order of their ids. The display children of a simulation
    /// entity are left out, so that no tick can depend on them.
    pub fn children(&self, parent: Entity) -> impl Iterator<Item = Entity> {
        self.0[parent.realm()].children(parent)
    }

    /// An entity's children that are display entities. It is for the frame phases alone.
    pub fn display_children(&self, parent: Entity) -> impl Iterator<Item = Entity> {
        self.0[Realm::Display].children(parent)
    }

    pub(crate) fn all_children(&self, parent: Entity) -> impl Iterator<Item = Entity> {
        self.0.0.iter().flat_map(move |links| links.children(parent))
    }

    /// Each entity that has children and no parent, once.
    pub(crate) fn roots(&self) -> impl Iterator<Item = Entity> {
        let links = self.0.0.iter().flat_map(|links| &links.children);
        let first_links = links.filter(|&&(parent, child)| {
            self.parent(parent).is_none() && self.all_children(parent).next() == Some(child)
        });
        first_links.map(|&(parent, _)| parent)
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.0.0.iter().all(|links| links.parents.is_empty())
    }

    fn link(&mut self, child: Entity, parent: Entity) -> Result<(), HierarchyError> {
        if parent.realm() > child.realm() {
            return Err(HierarchyError::DisplayParent { child, parent });
        }
        // Only an entity with children can be an ancestor. Asking first keeps a deep chain cheap.
        let has_children = self.children(child).next().is_some();
        if child == parent || (has_children && self.ancestors(parent).any(|a| a == child)) {
            return Err(HierarchyError::Loop { child, parent });
        }
        self.unlink(child);
        let links = &mut self.0[child.realm()];
        links.parents.insert(child, parent);
        links.children.insert((parent, child));
        Ok(())
    }

    fn unlink(&mut self, child: Entity) -> Option<Entity> {
        let links = &mut self.0[child.realm()];
        let parent = links.parents.remove(&child)?;
        links.children.remove(&(parent, child));
        Some(parent)
    }
}

impl World {
    /// Makes one entity the child of another. Its `LocalTransform` keeps its value, and from now on
    /// is relative to the parent.
    ///
    /// # Errors
    /// If either is dead, if the child would be its own ancestor, or if a display entity would be
    /// the parent of a simulation entity. Nothing changes then.
    pub fn set_parent(&mut self, child: Entity, parent: Entity) -> Result<(), HierarchyError> {
        self.locate(child).and(self.locate(parent)).map_err(HierarchyError::Dead)?;
        self.hierarchy_mut().link(child, parent)
    }

    /// Detaches an entity from its parent, and returns that parent.
    ///
    /// # Errors
    /// If the entity is dead.
    pub fn remove_parent(&mut self, child: Entity) -> Result<Option<Entity>, DeadEntity> {
        self.locate(child)?;
        Ok(self.hierarchy_mut().unlink(child))
    }

    #[inline]
    pub(crate) fn hierarchy(&self) -> &Hierarchy {
        self.slots[SlotId::HIERARCHY].get().expect("it has a default")
    }

    #[inline]
    fn hierarchy_mut(&mut self) -> &mut Hierarchy {
        self.slot_mut(SlotId::HIERARCHY)
    }

    /// Despawns from the leaves up, which needs no stack however deep the tree is.
    #[inline]
    pub(crate) fn despawn_tree(&mut self, root: Entity) {
        let mut entity = root;
        while !self.hierarchy_mut().is_empty() {
            let hierarchy = self.hierarchy_mut();
            while let Some(child) = hierarchy.all_children(entity).next() {
                entity = child;
            }
            let Some(parent) = hierarchy.unlink(entity).filter(|_| entity != root) else { break };
            self.despawn_alone(entity);
            entity = parent;
        }
        self.despawn_alone(root);
    }

    /// Despawns the display entities whose parent a restore took away.
    pub(super) fn despawn_orphans(&mut self) {
        let hierarchy = self.hierarchy();
        let links = hierarchy.0[Realm::Display].children.iter();
        let orphaned = links.filter(|link| self.storage.locate_any(link.0).is_none());
        for orphan in orphaned.map(|link| link.1).collect::<Vec<_>>() {
            self.despawn_tree(orphan);
        }
    }
}

#[cfg(feature = "serde")]
mod saved {
    use super::{Entity, Hierarchy, Links, PerRealm, Realm, Saved, World};
    use crate::codec::{Decoder, Fault};
    use crate::data::Codec;

    impl Saved for Hierarchy {
        const CODEC: Option<Codec<Self>> = Codec::new(
            |this, encoder| {
                let links = this.0[Realm::Simulation].parents.iter();
                let lives = |entity: &Entity| encoder.living.get(*entity).is_some();
                let links: Vec<_> = links.filter(|link| lives(link.0) && lives(link.1)).collect();
                encoder.write(&links)
            },
            |decoder| Ok(Self(PerRealm([decoder.list(read_links)?, Links::default()]))),
        );
    }

    fn read_links(decoder: &mut Decoder<'_>) -> Result<Links, Fault> {
        let mut links = Links::default();
        while decoder.has_more() {
            decoder.spend::<(Entity, Entity)>(2)?;
            let (child, parent) = decoder.list(|link| Ok((link.living()?, link.living()?)))?;
            if links.parents.insert(child, parent).is_some() {
                return Err(Fault::corrupt(format_args!("entity {child:?} has two parents")));
            }
            links.children.insert((parent, child));
        }
        // No way down from a root leads into a loop, so a loop is whatever is left over.
        let tops = links.parents.iter().filter(|link| !links.parents.contains_key(link.1));
        let (mut waiting, mut reached) = (tops.map(|link| *link.0).collect::<Vec<_>>(), 0);
        while let Some(entity) = waiting.pop() {
            reached += 1;
            waiting.extend(links.children(entity));
        }
        if reached < links.parents.len() {
            return Err(Fault::corrupt("an entity is its own ancestor"));
        }
        Ok(links)
    }

    impl World {
        /// Despawns the display entities whose parent is of the simulation.
        pub(in crate::world) fn despawn_display_children(&mut self) {
            let links = self.hierarchy_mut().0[Realm::Display].children.iter();
            let children = links.filter(|link| !link.0.is_display()).map(|link| link.1);
            for child in children.collect::<Vec<_>>() {
                self.despawn_tree(child);
            }
        }
    }
}
