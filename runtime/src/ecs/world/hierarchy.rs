//! Parents and children. The links live beside the tables, so making one moves no row.

use std::hash::Hasher;
use std::{fmt, iter};

use super::attachment::Rank;
use super::links::{CHILDREN, HIGHER, LOWER, Links, LinksVersion};
use super::{HierarchyError, SlotId, World};
use crate::base::stamp::Stamp;
use crate::ecs::data::{
    AsSingleton, Checksum, CloneFns, Data, Declaration, Descriptor, FROZEN, Saved, Singleton,
    StateVTable, Value, describe_impls,
};
use crate::ecs::entity::{DeadEntity, Entity, PerRealm, Realm};

/// Which entity is whose child: a singleton that any system can read.
///
/// Change it with [`World::set_parent`] or [`Commands::set_parent`](crate::Commands::set_parent).
/// A child is despawned with its parent, and its `LocalTransform` is relative to its parent's.
pub struct Hierarchy {
    /// By the realm of the child.
    links: PerRealm<Links>,
    /// Tells this value from any clone that a game may put in its place.
    identity: Stamp,
}

impl Singleton for Hierarchy {}

impl Data for Hierarchy {
    type DeclaredAs = AsSingleton;
    const DESCRIPTOR: Descriptor<Self> = {
        let mut vtable = StateVTable::with_checksum(|this: &Self, sum| {
            let links = &this.links[Realm::Simulation];
            sum.write_usize(links.len());
            links.pairs(Realm::Simulation).for_each(|link| link.checksum(sum));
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
    fn new(links: PerRealm<Links>) -> Self {
        Self { links, identity: Stamp::new() }
    }

    pub(crate) fn copy_simulation(&mut self, source: &Self) {
        self.links[Realm::Simulation].clone_from(&source.links[Realm::Simulation]);
    }

    /// An entity's parent.
    #[inline]
    pub fn parent(&self, child: Entity) -> Option<Entity> {
        self.links[child.realm()].parent(child)
    }

    /// An entity's parent, its parent's parent, and so on.
    pub fn ancestors(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        iter::successors(self.parent(entity), |&ancestor| self.parent(ancestor))
    }

    /// An entity's children, in the order of their ids. The display children of a simulation
    /// entity are left out, so that no tick can depend on them.
    pub fn children(&self, parent: Entity) -> impl Iterator<Item = Entity> {
        self.links[parent.realm()].children(parent)
    }

    /// The same entities as [`children`](Self::children), from the first that was attached to the
    /// last. To move a child to the end, detach it and attach it again.
    ///
    /// Restores and loads keep this order. Like the order of rows, it is not in checksums.
    pub fn children_in_order(&self, parent: Entity) -> impl Iterator<Item = Entity> {
        self.links[parent.realm()].children_as_attached(parent)
    }

    /// A display entity's place among its siblings, for [`World::set_display_rank`].
    pub(super) fn display_rank(&self, child: Entity) -> Rank {
        self.links[Realm::Display].order.rank(child)
    }

    /// An entity's children that are display entities. It is for the frame phases alone.
    pub fn display_children(&self, parent: Entity) -> impl Iterator<Item = Entity> {
        self.links[Realm::Display].children(parent)
    }

    pub(crate) fn all_children(&self, parent: Entity) -> impl Iterator<Item = Entity> {
        self.links.0.iter().flat_map(move |links| links.children(parent))
    }

    pub(super) fn first_child(&self, parent: Entity) -> Option<Entity> {
        self.links.0.iter().find_map(|links| links.next_child(parent, None))
    }

    /// Each entity that has children and no parent, once.
    pub(crate) fn roots(&self) -> impl Iterator<Item = Entity> {
        let [simulation, display] = &self.links.0;
        let display_only =
            display.nodes(Realm::Simulation).filter(|it| simulation.node(it.0).is_none());
        let nodes = simulation
            .nodes(Realm::Simulation)
            .chain(display_only)
            .chain(display.nodes(Realm::Display));
        nodes.filter(|(_, node)| node.parent.is_none()).map(|(entity, _)| entity)
    }

    /// `None` if the entity has neither a parent nor a child, and otherwise its parent if it has one.
    #[inline]
    #[expect(clippy::option_option, reason = "one lookup answers both questions")]
    pub(crate) fn parent_if_linked(&self, entity: Entity) -> Option<Option<Entity>> {
        let node = self.links[entity.realm()].node(entity);
        node.or_else(|| self.links[Realm::Display].node(entity)).map(|node| node.parent)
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
        let display = Some(&self.links[Realm::Display]).filter(|links| links.len() > 0);
        let display_children = |entity: Entity| {
            display.filter(|_| !entity.is_display())?.node(entity)?.edges[CHILDREN]
        };
        let own = self.links[root.realm()].node(root).and_then(|node| node.edges[CHILDREN]);
        stack.extend(display_children(root).map(|child| (child, state)));
        let mut next = own.map(|child| (child, state));
        while let Some((entity, outer)) = next.or_else(|| stack.pop()) {
            let edges =
                self.links[entity.realm()].node(entity).map_or([None; 3], |node| node.edges);
            let inner = visit(entity, outer);
            next = None;
            let mut queue = |entity: Option<Entity>, state| {
                if let Some(waiting) = entity.and_then(|entity| next.replace((entity, state))) {
                    stack.push(waiting);
                }
            };
            queue(edges[LOWER], outer);
            queue(edges[HIGHER], outer);
            queue(edges[CHILDREN], inner);
            queue(display_children(entity), inner);
        }
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.links.0.iter().all(|links| links.len() == 0)
    }

    pub(super) fn has_display_children(&self) -> bool {
        self.links[Realm::Display].len() > 0
    }

    pub(crate) fn version(&self) -> LinksVersion {
        LinksVersion(self.links.0.each_ref().map(Links::stamps))
    }

    pub(crate) fn identity(&self) -> Stamp {
        self.identity
    }

    fn check_link(&self, child: Entity, parent: Entity) -> Result<(), HierarchyError> {
        if parent.realm() > child.realm() {
            return Err(HierarchyError::DisplayParent { child, parent });
        }
        // If the child is n steps above the parent, it has at least n descendants. So the climb can
        // end with those, and hanging a small tree on a long chain costs little.
        let mut climb = self.ancestors(parent).zip(self.links[child.realm()].descendants(child));
        if child == parent || climb.any(|(ancestor, _)| ancestor == child) {
            return Err(HierarchyError::Loop { child, parent });
        }
        Ok(())
    }
}

impl Clone for Hierarchy {
    fn clone(&self) -> Self {
        Self::new(self.links.clone())
    }
}

describe_impls! {
    // From each child of the simulation to its parent.
    [] Hierarchy: |this| {
        let links = this.links[Realm::Simulation].pairs(Realm::Simulation);
        Value::Map(links.map(|(child, parent)| (Value::Entity(child), Value::Entity(parent))).collect())
    };
}

impl fmt::Debug for Hierarchy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let pairs = PerRealm::new(|realm| self.links[realm].pairs(realm)).0.into_iter().flatten();
        f.write_str("Hierarchy ").and_then(|()| f.debug_map().entries(pairs).finish())
    }
}

impl World {
    /// Makes one entity the child of another. Its `LocalTransform` keeps its value, and from now on
    /// is relative to the parent. To keep its place, call
    /// [`set_parent_in_place`](Self::set_parent_in_place).
    ///
    /// # Errors
    /// If either is dead, if the child would be its own ancestor, or if a display entity would be
    /// the parent of a simulation entity. Nothing changes then.
    pub fn set_parent(&mut self, child: Entity, parent: Entity) -> Result<(), HierarchyError> {
        self.check_link(child, parent)?;
        // The sync test discards the display entities of its replays. Linking one could overwrite the
        // links of a later entity that has its parent's index.
        if !(child.is_display() && self.history.in_sync_test) {
            self.relink(child, Some(parent));
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn check_link(&self, child: Entity, parent: Entity) -> Result<(), HierarchyError> {
        self.locate(child).and(self.locate(parent)).map_err(HierarchyError::Dead)?;
        // A hook that replaces each despawned child would otherwise keep the parent alive for ever.
        if self.is_dying(parent) {
            return Err(HierarchyError::Dead(DeadEntity(parent)));
        }
        self.hierarchy().check_link(child, parent)
    }

    /// Puts a display entity that has been linked again back in its old place among its siblings.
    pub(super) fn set_display_rank(&mut self, child: Entity, rank: Rank) {
        self.slots[SlotId::HIERARCHY].edit_unstamped(|hierarchy: &mut Hierarchy| {
            let links = &mut hierarchy.links[Realm::Display];
            if let Some(parent) = links.parent(child) {
                links.order.set_rank(child, parent, rank);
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
    pub(super) fn relink(&mut self, child: Entity, parent: Option<Entity>) -> Option<Entity> {
        let old = self.hierarchy().parent(child);
        if old == parent {
            return old;
        }
        // Its drawn transform changes, though no component does.
        self.storage.locate_any(child).inspect(|&at| self.storage.mark_entity(at));
        let change = |hierarchy: &mut Hierarchy| {
            let links = &mut hierarchy.links[child.realm()];
            if old.is_some() {
                links.unlink(child);
            }
            if let Some(parent) = parent {
                links.link(child, parent);
            }
        };
        match child.realm() {
            Realm::Simulation => change(self.slot_mut(SlotId::HIERARCHY)),
            Realm::Display => self.slots[SlotId::HIERARCHY].edit_unstamped(change),
        }
        old
    }

    /// Despawns from the leaves up, which needs no stack however deep the tree is.
    #[inline]
    pub(crate) fn despawn_tree(&mut self, root: Entity) {
        let mut entity = root;
        while self.hierarchy().parent_if_linked(entity).is_some() {
            while let Some(child) = self.hierarchy().first_child(entity) {
                entity = child;
            }
            let Some(parent) = self.relink(entity, None).filter(|_| entity != root) else { break };
            self.despawn_alone(entity);
            entity = parent;
        }
        self.despawn_alone(root);
    }
}

#[cfg(feature = "serde")]
mod saved {
    use rustc_hash::FxHashMap;

    use super::{Entity, Hierarchy, Links, PerRealm, Realm, Saved, World};
    use crate::ecs::codec::{Decoder, Fault};
    use crate::ecs::data::Codec;

    impl Saved for Hierarchy {
        const CODEC: Option<Codec<Self>> = Codec::new(
            |this, encoder| {
                let lives = |entity: Entity| encoder.living.get(entity).is_some();
                let links = in_saved_order(&this.links[Realm::Simulation]);
                encoder
                    .write(&links.filter(|link| lives(link.0) && lives(link.1)).collect::<Vec<_>>())
            },
            |decoder| Ok(Self::new(PerRealm([decoder.list(read_links)?, Links::default()]))),
        );
    }

    /// The links in the order of the children's ids, except that siblings trade places so as to come
    /// in the order of attachment, in which a load links them.
    fn in_saved_order(links: &Links) -> impl Iterator<Item = (Entity, Entity)> {
        let mut waiting = FxHashMap::default();
        links.pairs(Realm::Simulation).map(move |(child, parent)| {
            if links.order.is_by_id(parent) {
                return (child, parent);
            }
            let siblings =
                waiting.entry(parent).or_insert_with(|| links.children_as_attached(parent));
            (siblings.next().expect("it lists every child"), parent)
        })
    }

    fn read_links(decoder: &mut Decoder<'_>) -> Result<Links, Fault> {
        let mut links = Links::default();
        while decoder.has_more() {
            decoder.spend::<(Entity, Entity)>(2)?;
            let (child, parent) = decoder.list(|link| Ok((link.living()?, link.living()?)))?;
            if links.parent(child).is_some() {
                return Err(Fault::corrupt(format_args!("entity {child:?} has two parents")));
            }
            links.link(child, parent);
        }
        // No way down from a root leads into a loop, so a loop is whatever is left over.
        let roots = links.nodes(Realm::Simulation).filter(|(_, node)| node.parent.is_none());
        if roots.flat_map(|(root, _)| links.descendants(root)).count() < links.len() {
            return Err(Fault::corrupt("an entity is its own ancestor"));
        }
        Ok(links)
    }

    impl World {
        /// Despawns the display entities whose parent is of the simulation.
        pub(in crate::ecs::world) fn despawn_display_children(&mut self) {
            let links = &self.hierarchy().links[Realm::Display];
            let children =
                links.nodes(Realm::Simulation).flat_map(|(parent, _)| links.children(parent));
            for child in children.collect::<Vec<_>>() {
                self.despawn_tree(child);
            }
        }
    }
}
