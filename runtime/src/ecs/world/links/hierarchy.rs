//! Parents and children: the singleton that lists them, and the methods that change it.

use std::hash::Hasher;
use std::{fmt, iter};

use super::children::{Children, Rank};
use super::index::Links;
use crate::base::stamp::Stamp;
use crate::ecs::data::{
    AsSingleton, Checksum, CloneFns, Data, Declaration, Descriptor, FROZEN, Saved, Singleton,
    StateVTable, Value, describe_impls,
};
use crate::ecs::entity::{DeadEntity, Entity, PerRealm, Realm};
use crate::ecs::storage::Bundle;
use crate::ecs::world::{HierarchyError, SlotId, World};

/// Which entity is whose child: a singleton that any system can read.
///
/// Change it with [`World::set_parent`] or [`Commands::set_parent`](crate::Commands::set_parent).
/// A child is despawned with its parent, and its `LocalTransform` is relative to its parent's.
pub struct Hierarchy {
    /// By the realm of the child.
    children: PerRealm<Children>,
    /// Tells this value from any clone that a game may put in its place.
    identity: Stamp,
}

/// Two hierarchies of one version have the same links.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct LinksVersion([[Stamp; 2]; 2]);

impl Singleton for Hierarchy {}

impl Data for Hierarchy {
    type DeclaredAs = AsSingleton;
    const DESCRIPTOR: Descriptor<Self> = {
        let mut vtable = StateVTable::with_checksum(|this: &Self, sum| {
            let links = this.links(Realm::Simulation);
            sum.write_usize(links.len());
            links.by_source().for_each(|link| link.checksum(sum));
        });
        // Snapshots leave the links of display entities alone, in both directions.
        vtable.clone_fns =
            Some(CloneFns { clone_from: Self::copy_simulation, ..CloneFns::NEW.unwrap() });
        let vtable =
            vtable.rewind(Self::copy_simulation).frozen_if(FROZEN).saved(Self::CODEC).described();
        Descriptor::singleton(Declaration::built_in("Hierarchy"), vtable)
            .shared()
            .default(Some(|| Self::new(PerRealm::default())))
    };
}

impl Hierarchy {
    pub(super) fn new(children: PerRealm<Children>) -> Self {
        Self { children, identity: Stamp::new() }
    }

    pub(crate) fn copy_simulation(&mut self, source: &Self) {
        self.children[Realm::Simulation].copy_from(&source.children[Realm::Simulation]);
    }

    /// The links whose children are of one realm.
    #[inline]
    pub(super) fn links(&self, realm: Realm) -> &Links {
        &self.children[realm].links
    }

    /// An entity's parent.
    #[inline]
    pub fn parent(&self, child: Entity) -> Option<Entity> {
        self.links(child.realm()).target(child)
    }

    /// An entity's parent, its parent's parent, and so on.
    pub fn ancestors(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        iter::successors(self.parent(entity), |&ancestor| self.parent(ancestor))
    }

    /// An entity's children, in the order of their ids. The display children of a simulation
    /// entity are left out, so that no tick can depend on them.
    pub fn children(&self, parent: Entity) -> impl Iterator<Item = Entity> {
        self.children[parent.realm()].by_id(parent)
    }

    /// The same entities as [`children`](Self::children), from the first that was attached to the
    /// last. To move a child to the end, detach it and attach it again.
    ///
    /// Restores and loads keep this order. Like the order of rows, it is not in checksums.
    pub fn children_in_order(&self, parent: Entity) -> impl Iterator<Item = Entity> {
        self.links(parent.realm()).sources(parent)
    }

    /// A display entity's place among its siblings, for [`World::set_display_rank`].
    pub(in crate::ecs::world) fn display_rank(&self, child: Entity) -> Rank {
        self.children[Realm::Display].rank(child)
    }

    /// An entity's children that are display entities. It is for the frame phases alone.
    pub fn display_children(&self, parent: Entity) -> impl Iterator<Item = Entity> {
        self.children[Realm::Display].by_id(parent)
    }

    /// The children in the simulation and then the display children, each in the order of their ids.
    pub(crate) fn all_children(&self, parent: Entity) -> impl Iterator<Item = Entity> {
        self.children.0.iter().flat_map(move |children| children.by_id(parent))
    }

    /// The first of [`all_children`](Self::all_children).
    #[inline]
    pub(in crate::ecs::world) fn first_child(&self, parent: Entity) -> Option<Entity> {
        if self.is_empty() {
            return None;
        }
        self.children.0.iter().find_map(|children| children.next_by_id(parent, None))
    }

    /// Each entity that has children and no parent, once.
    pub(crate) fn roots(&self) -> impl Iterator<Item = Entity> {
        let (simulation, display) = (self.links(Realm::Simulation), self.links(Realm::Display));
        let display_only = display.nodes().filter(|it| simulation.node(it.0).is_none());
        let nodes = simulation.nodes().chain(display_only);
        nodes.filter(|(_, node)| node.target.is_none()).map(|(entity, _)| entity)
    }

    /// `None` if the entity has neither a parent nor a child, and otherwise its parent if it has one.
    #[inline]
    #[expect(clippy::option_option, reason = "one lookup answers both questions")]
    pub(crate) fn parent_if_linked(&self, entity: Entity) -> Option<Option<Entity>> {
        let node = self.links(entity.realm()).node(entity);
        node.or_else(|| self.links(Realm::Display).node(entity)).map(|node| node.target)
    }

    /// Visits everything below `root`, each after its parent but otherwise in no order. `visit` is
    /// given what it returned for the parent, or `state` for a child of the root.
    #[inline]
    pub(crate) fn for_each_descendant<S: Copy>(
        &self,
        root: Entity,
        state: S,
        stack: &mut Vec<(Entity, S)>,
        mut visit: impl FnMut(Entity, S) -> S,
    ) {
        let display = Some(self.links(Realm::Display)).filter(|links| links.len() > 0);
        let display_child =
            |entity: Entity| display.filter(|_| !entity.is_display())?.first_source(entity);
        stack.extend(display_child(root).map(|child| (child, state)));
        let mut next = self.links(root.realm()).first_source(root).map(|child| (child, state));
        while let Some((entity, outer)) = next.or_else(|| stack.pop()) {
            let node = self.links(entity.realm()).node(entity).copied().unwrap_or_default();
            let inner = visit(entity, outer);
            next = None;
            let mut queue = |entity: Option<Entity>, state| {
                if let Some(waiting) = entity.and_then(|entity| next.replace((entity, state))) {
                    stack.push(waiting);
                }
            };
            queue(node.later, outer);
            queue(node.first_source, inner);
            queue(display_child(entity), inner);
        }
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.children.0.iter().all(|children| children.links.len() == 0)
    }

    pub(in crate::ecs::world) fn has_display_children(&self) -> bool {
        self.links(Realm::Display).len() > 0
    }

    pub(crate) fn version(&self) -> LinksVersion {
        LinksVersion(self.children.0.each_ref().map(|children| children.links.stamps()))
    }

    pub(crate) fn identity(&self) -> Stamp {
        self.identity
    }
}

impl Clone for Hierarchy {
    fn clone(&self) -> Self {
        Self::new(self.children.clone())
    }
}

describe_impls! {
    // From each child of the simulation to its parent.
    [] Hierarchy: |this| {
        let links = this.links(Realm::Simulation).by_source();
        Value::Map(links.map(|(child, parent)| (Value::Entity(child), Value::Entity(parent))).collect())
    };
}

impl fmt::Debug for Hierarchy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let pairs = self.children.0.iter().flat_map(|children| children.links.by_source());
        f.write_str("Hierarchy ").and_then(|()| f.debug_map().entries(pairs).finish())
    }
}

impl World {
    /// Spawns an entity as the child of another, and as a display entity if that is one. The child's
    /// `on_add` hooks run before it is attached.
    ///
    /// # Errors
    /// If the parent is dead; nothing is spawned then. If one of those hooks despawns the parent or
    /// the child, the child is not left behind, and the error names it.
    pub fn spawn_child(
        &mut self,
        parent: Entity,
        bundle: impl Bundle,
    ) -> Result<Entity, DeadEntity> {
        self.check_parent(parent)?;
        let child = self.ids[parent.realm()].take();
        self.spawn_reserved_child(child, parent, bundle).map(|()| child)
    }

    /// Spawns `child`, whose id has been taken already, and despawns it if it cannot be attached.
    pub(crate) fn spawn_reserved_child(
        &mut self,
        child: Entity,
        parent: Entity,
        bundle: impl Bundle,
    ) -> Result<(), DeadEntity> {
        self.spawn_reserved(child, bundle);
        self.with_visible(Realm::Display, |world| {
            world.set_parent(child, parent).map_err(|_| {
                _ = world.despawn(child);
                DeadEntity(child)
            })
        })
    }

    /// Makes one entity the child of another. Its `LocalTransform` keeps its value, and from now on
    /// is relative to the parent. To keep its place, call
    /// [`set_parent_in_place`](Self::set_parent_in_place).
    ///
    /// # Errors
    /// If either is dead, if the child would be its own ancestor, or if a display entity would be
    /// the parent of a simulation entity. Nothing changes then.
    pub fn set_parent(&mut self, child: Entity, parent: Entity) -> Result<(), HierarchyError> {
        self.check_link(child, parent)?;
        // The sync test discards the display entities that its repeated ticks spawn. Linking one could
        // evict the links of a later entity that has the same index as `parent`.
        if !(child.is_display() && self.is_silent()) {
            self.relink(child, Some(parent));
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn check_link(&self, child: Entity, parent: Entity) -> Result<(), HierarchyError> {
        self.locate(child).and(self.check_parent(parent)).map_err(HierarchyError::Dead)?;
        if parent.realm() > child.realm() {
            return Err(HierarchyError::DisplayParent { child, parent });
        }
        // If the child is n steps above the parent, it has at least n descendants. So the climb takes
        // no more steps than the child has descendants, and attaching to a long chain costs little.
        let tree = self.hierarchy();
        let mut climb = tree.ancestors(parent).zip(tree.links(child.realm()).descendants(child));
        if child == parent || climb.any(|(ancestor, _)| ancestor == child) {
            return Err(HierarchyError::Loop { child, parent });
        }
        Ok(())
    }

    /// An entity whose despawn has begun counts as dead. A hook that replaces each despawned child
    /// would otherwise keep the parent alive for ever.
    #[inline]
    fn check_parent(&self, parent: Entity) -> Result<(), DeadEntity> {
        self.locate(parent)?;
        if self.is_dying(parent) { Err(DeadEntity(parent)) } else { Ok(()) }
    }

    /// Puts a display entity that has been linked again back in its old place among its siblings.
    pub(in crate::ecs::world) fn set_display_rank(&mut self, child: Entity, rank: Rank) {
        self.slots[SlotId::HIERARCHY].edit_unstamped(|hierarchy: &mut Hierarchy| {
            if let Some(parent) = hierarchy.parent(child).filter(|parent| parent.is_display()) {
                hierarchy.children[Realm::Display].attach(child, parent, Some(rank));
            }
        });
    }

    /// Detaches an entity from its parent, and returns that parent.
    ///
    /// # Errors
    /// If the entity is dead.
    pub fn remove_parent(&mut self, child: Entity) -> Result<Option<Entity>, DeadEntity> {
        self.locate(child)?;
        Ok(self.relink(child, None))
    }

    #[inline]
    pub(crate) fn hierarchy(&self) -> &Hierarchy {
        self.slots[SlotId::HIERARCHY].get().expect("it has a default")
    }

    /// Gives an entity another parent or none, and returns the one that it had.
    pub(in crate::ecs::world) fn relink(
        &mut self,
        child: Entity,
        parent: Option<Entity>,
    ) -> Option<Entity> {
        let old = self.hierarchy().parent(child);
        if old == parent {
            return old;
        }
        // The child's drawn transform changes, though no component does, so its row is marked.
        self.storage.locate_any(child).inspect(|&at| self.storage.mark_entity(at));
        let change = |hierarchy: &mut Hierarchy| match parent {
            Some(parent) => hierarchy.children[child.realm()].attach(child, parent, None),
            None => hierarchy.children[child.realm()].detach(child),
        };
        match child.realm() {
            Realm::Simulation => change(self.slot_mut(SlotId::HIERARCHY)),
            // Snapshots leave out these links, so the slot still counts as unchanged.
            Realm::Display => self.slots[SlotId::HIERARCHY].edit_unstamped(change),
        }
        old
    }
}
